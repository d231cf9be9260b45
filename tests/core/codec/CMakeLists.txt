keyreel_test(codec_test SOURCES blob_test.cc container_test.cc PRIVATE keyreel_bvh keyreel_codec)
