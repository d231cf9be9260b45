keyreel_test(codec_test SOURCES blob_test.cc container_test.cc patch_test.cc PRIVATE keyreel_bvh keyreel_codec)
keyreel_test(compressed_clip_test SOURCES compressed_clip_test.cc
  PRIVATE keyreel_cook keyreel_test_allocations keyreel_test_clips hwy::hwy)
