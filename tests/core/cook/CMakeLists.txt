keyreel_library(test_clips SOURCES random_clips.cc PUBLIC keyreel_test_support)

keyreel_test(compress_test
  SOURCES compress_test.cc cook_test.cc
  PRIVATE keyreel_cook keyreel_formats keyreel_playback keyreel_test_clips)
add_dependencies(compress_test keyreel-convert)
target_compile_definitions(compress_test PRIVATE KEYREEL_CONVERT_PROGRAM="$<TARGET_FILE:keyreel-convert>")
