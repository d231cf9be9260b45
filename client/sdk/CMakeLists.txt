file(GLOB sources CONFIGURE_DEPENDS *.cc)
keyreel_library(sdk INSTALLED
  SOURCES ${sources}
  PUBLIC keyreel_codec keyreel_edit keyreel_playback absl::time
  PRIVATE keyreel_platform gRPC::grpc++)
