find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
include(GoogleTest)

keyreel_library(test_support
  SOURCES support/files.cc support/samples.cc
  PUBLIC keyreel_model keyreel_platform GTest::gmock)
target_compile_definitions(keyreel_test_support PRIVATE KEYREEL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Makes one test program. Its property-based tests are seeded, so every run tries the same cases.
function(keyreel_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;PRIVATE" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_PRIVATE} keyreel_test_support rapidcheck GTest::gmock_main)
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  # Tests spend their time in the libraries, and compile several times faster unoptimised.
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT "RC_PARAMS=seed=20261225" TIMEOUT 300)
endfunction()

add_subdirectory(core/model)
add_subdirectory(core/codec)
add_subdirectory(core/playback)
add_subdirectory(core/edit)
add_subdirectory(core/formats/bvh)
add_subdirectory(core/formats/fbx/write)
add_subdirectory(core/formats/gltf)
add_subdirectory(core/formats/roblox)
add_subdirectory(core/formats)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(e2e)
add_subdirectory(bench)
add_subdirectory(examples)
add_subdirectory(package)
add_subdirectory(blender)
