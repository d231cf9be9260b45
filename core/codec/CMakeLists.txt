keyreel_library(codec INSTALLED
  SOURCES blob.cc container.cc fields.cc float_coding.cc geometry_coding.cc keyreel_file.cc patch.cc prediction.cc
          residuals.cc track_coding.cc
          compressed/compressed_clip.cc compressed/decompress.cc compressed/kernels.cc compressed/krc_file.cc
          compressed/lattice.cc compressed/pose_tables.cc compressed/row_writer.cc compressed/rows.cc
          compressed/stream.cc compressed/timeline.cc compressed/unpack.cc
  PUBLIC keyreel_model
  PRIVATE keyreel_platform hwy::hwy zstd::libzstd_shared)
keyreel_exact_floats(keyreel_codec)
