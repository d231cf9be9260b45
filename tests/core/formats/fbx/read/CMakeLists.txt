keyreel_test(fbx_reader_test
  SOURCES file_test.cc motion_test.cc scene.cc work_test.cc
  PRIVATE keyreel_fbx_reader keyreel_edit keyreel_playback nlohmann_json::nlohmann_json ZLIB::ZLIB)
