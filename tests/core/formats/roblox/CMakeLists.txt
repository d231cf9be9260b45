keyreel_test(roblox_test
  SOURCES curves_test.cc models.cc reader_test.cc writer_test.cc
  PRIVATE keyreel_codec keyreel_edit keyreel_formats keyreel_roblox zstd::libzstd_shared)
