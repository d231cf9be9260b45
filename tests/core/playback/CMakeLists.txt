keyreel_test(playback_test
  SOURCES animator_test.cc blueprint_test.cc composed_test.cc player_test.cc sampler_test.cc shot_test.cc world_test.cc
  PRIVATE keyreel_playback keyreel_test_allocations)
keyreel_test(kernels_test SOURCES kernels_test.cc PRIVATE keyreel_playback hwy::hwy)
