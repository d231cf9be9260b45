keyreel_library(bvh
  SOURCES frames.cc hierarchy.cc losses.cc motion.cc names.cc numbers.cc reader.cc words.cc writer.cc
  PUBLIC keyreel_document
  PRIVATE keyreel_playback)
