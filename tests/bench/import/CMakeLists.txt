find_package(assimp CONFIG REQUIRED)

keyreel_program(import_bench
  SOURCES import_bench.cc
  PRIVATE keyreel_formats absl::str_format assimp::assimp)
set_target_properties(import_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
