keyreel_test(bvh_test SOURCES reader_test.cc writer_test.cc PRIVATE keyreel_bvh keyreel_playback)
