file(GLOB sources CONFIGURE_DEPENDS *.cc)
keyreel_program(keyreel INSTALLED
  SOURCES ${sources}
  PRIVATE keyreel_sdk keyreel_cook keyreel_formats CLI11::CLI11 gRPC::gpr nlohmann_json::nlohmann_json)
