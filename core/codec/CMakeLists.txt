keyreel_library(codec INSTALLED
  SOURCES blob.cc container.cc fields.cc float_coding.cc geometry_coding.cc keyreel_file.cc prediction.cc residuals.cc
          track_coding.cc
  PUBLIC keyreel_model
  PRIVATE keyreel_platform zstd::libzstd_shared)
