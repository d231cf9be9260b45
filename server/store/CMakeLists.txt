file(GLOB migration_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/migrations/sqlite/*.sql")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${migration_files})
set(MIGRATIONS "")
foreach(file ${migration_files})
  file(READ "${file}" sql)
  string(APPEND MIGRATIONS "R\"migration(${sql})migration\",\n")
endforeach()
configure_file(migrations.cc.in migrations.cc @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
keyreel_library(store
  SOURCES ${sources} "${CMAKE_CURRENT_BINARY_DIR}/migrations.cc"
  PUBLIC keyreel_model keyreel_platform absl::synchronization
  PRIVATE SQLite::SQLite3 utf8proc::utf8proc)
