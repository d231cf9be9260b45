keyreel_library(fbx_writer
  SOURCES curves.cc geometry.cc layout.cc losses.cc materials.cc models.cc records.cc takes.cc
          tolerances.cc user_properties.cc writer.cc
  PUBLIC keyreel_document
  PRIVATE keyreel_playback ZLIB::ZLIB)
