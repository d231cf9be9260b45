keyreel_test(gltf_test
  SOURCES bad_input_test.cc corpus_test.cc fixtures.cc read_test.cc write_test.cc
  PRIVATE keyreel_gltf keyreel_playback nlohmann_json::nlohmann_json)
