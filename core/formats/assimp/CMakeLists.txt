keyreel_library(assimp
  SOURCES exchange.cc placement.cc reader.cc
  PUBLIC keyreel_document
  PRIVATE keyreel_codec)
