keyreel_test(fbx_writer_test
  SOURCES round_trip_test.cc writer_test.cc
  PRIVATE keyreel_fbx_reader keyreel_fbx_writer keyreel_playback)
