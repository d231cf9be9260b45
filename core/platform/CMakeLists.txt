keyreel_library(platform INSTALLED
  SOURCES bytes.cc child_process_posix.cc desktop_posix.cc file_posix.cc open_files_posix.cc process_posix.cc
          secrets_posix.cc socket_posix.cc
  PUBLIC absl::status absl::statusor absl::strings absl::time
  PRIVATE Threads::Threads)
