# Inflating is a quarter of the time of a long take with zlib. Debian's libdeflate has no CMake package.
find_library(LIBDEFLATE_LIBRARY deflate REQUIRED)

keyreel_library(fbx_reader
  SOURCES animation.cc ascii.cc baked.cc binary.cc curve.cc fit.cc hierarchy.cc joint_tracks.cc layers.cc
          named_curves.cc objects.cc records.cc rest_pose.cc take.cc
  PUBLIC keyreel_document
  PRIVATE keyreel_edit keyreel_playback "${LIBDEFLATE_LIBRARY}")
