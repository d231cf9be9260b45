keyreel_test(playback_test SOURCES sampler_test.cc world_test.cc PRIVATE keyreel_playback)
