add_executable(make_take make_take.cc)
target_link_libraries(make_take PRIVATE keyreel_codec)
set_target_properties(make_take PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
