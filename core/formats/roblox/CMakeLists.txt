find_package(pugixml CONFIG REQUIRED)
# Debian's LZ4 has no CMake package of its own.
find_path(LZ4_INCLUDE_DIR lz4.h REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)

keyreel_library(roblox
  SOURCES binary_reader.cc binary_writer.cc body.cc buried_rig.cc conventions.cc curve_keys.cc curve_reader.cc
          instance.cc losses.cc opaque.cc rerig.cc rig.cc rig_choice.cc roblox.cc sequence_reader.cc
          sequence_writer.cc xml.cc
  PUBLIC keyreel_document
  PRIVATE keyreel_edit pugixml::pugixml zstd::libzstd_shared "${LZ4_LIBRARY}")
target_include_directories(keyreel_roblox SYSTEM PRIVATE "${LZ4_INCLUDE_DIR}")
