keyreel_library(platform INSTALLED
  SOURCES bytes.cc file_posix.cc process_posix.cc
  PUBLIC absl::status absl::statusor absl::strings absl::time
  PRIVATE Threads::Threads)
