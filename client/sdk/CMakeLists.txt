keyreel_library(sdk INSTALLED
  SOURCES cache.cc call.cc client.cc connection.cc download.cc options.cc
  PUBLIC keyreel_codec keyreel_edit keyreel_playback absl::time
  PRIVATE keyreel_platform keyreel_stubs)
