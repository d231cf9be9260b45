file(GLOB sources CONFIGURE_DEPENDS *.cc)
keyreel_program(keyreel INSTALLED
  SOURCES ${sources}
  PRIVATE keyreel_workflow CLI11::CLI11 gRPC::gpr nlohmann_json::nlohmann_json)
