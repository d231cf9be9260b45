keyreel_library(shipping
  SOURCES character.cc engines.cc file_names.cc lock_file.cc one_skeleton.cc plain_clip.cc settings_file.cc turning.cc
  PUBLIC keyreel_formats
  PRIVATE keyreel_edit keyreel_fbx_writer)
