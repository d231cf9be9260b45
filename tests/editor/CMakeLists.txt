find_package(Qt6 REQUIRED COMPONENTS Test)

keyreel_library(test_display SOURCES display.cc PUBLIC keyreel_editor keyreel_test_support)
keyreel_test(editor_test
  SOURCES autosave_test.cc composed_test.cc editor_fixture.cc import_test.cc library_test.cc panels_test.cc
          process_test.cc publish_test.cc sequencer_test.cc timeline_test.cc toolbar_test.cc
  PRIVATE keyreel_test_display keyreel_test_server keyreel_mannequin Qt6::Test)
target_compile_definitions(editor_test PRIVATE KEYREEL_BIN="${PROJECT_BINARY_DIR}/bin")
add_dependencies(editor_test keyreel keyreel-convert keyreel-editor keyreel-server)

find_package(benchmark CONFIG REQUIRED)
keyreel_program(keyreel-editor-bench
  SOURCES editor_bench.cc
  PRIVATE keyreel_filled_library keyreel_test_display Qt6::Test benchmark::benchmark)
