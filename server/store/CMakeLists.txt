find_package(CURL 7.87 REQUIRED)
find_package(PostgreSQL 14 REQUIRED)
find_package(pugixml CONFIG REQUIRED)

foreach(database sqlite postgresql)
  file(GLOB migration_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/migrations/${database}/*.sql")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${migration_files})
  set(${database}_migrations "")
  foreach(file ${migration_files})
    file(READ "${file}" sql)
    string(APPEND ${database}_migrations "R\"migration(${sql})migration\",\n")
  endforeach()
endforeach()
configure_file(migrations.cc.in migrations.cc @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
keyreel_library(store
  SOURCES ${sources} "${CMAKE_CURRENT_BINARY_DIR}/migrations.cc"
  PUBLIC keyreel_model keyreel_platform absl::cord absl::synchronization
  PRIVATE CURL::libcurl PostgreSQL::PostgreSQL pugixml::pugixml SQLite::SQLite3 utf8proc::utf8proc)
