keyreel_test(gltf_test
  SOURCES corpus_test.cc fixtures.cc
  PRIVATE keyreel_gltf keyreel_playback nlohmann_json::nlohmann_json)
