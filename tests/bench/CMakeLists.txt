add_executable(make_take make_take.cc)
target_link_libraries(make_take PRIVATE keyreel_codec)
keyreel_library(swaying_clips SOURCES swaying_clips.cc PUBLIC keyreel_codec keyreel_test_support)
add_executable(crowd crowd.cc)
keyreel_compile(crowd)
target_link_libraries(crowd PRIVATE keyreel_sdk keyreel_swaying_clips)
add_executable(costs costs.cc)
keyreel_compile(costs)
target_link_libraries(costs PRIVATE keyreel_sdk keyreel_store keyreel_swaying_clips)
set_target_properties(make_take crowd costs PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")

keyreel_library(filled_library SOURCES library_fixture.cc PUBLIC keyreel_grpc_server keyreel_sdk keyreel_swaying_clips)
find_package(benchmark CONFIG REQUIRED)
keyreel_program(keyreel-bench
  SOURCES captures.cc
          cluster_bench.cc
          codec_bench.cc
          counting_relay.cc
          search_bench.cc
          serve_bench.cc
  PRIVATE keyreel_bvh keyreel_cook keyreel_filled_library keyreel_playback keyreel_test_places gRPC::grpc++
          benchmark::benchmark_main hwy::hwy)
