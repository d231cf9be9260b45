file(GLOB sources CONFIGURE_DEPENDS *.cc)
keyreel_program(keyreel COMPONENT tools
  SOURCES ${sources}
  PRIVATE keyreel_workflow keyreel_open_cloud keyreel_usage CLI11::CLI11 gRPC::gpr nlohmann_json::nlohmann_json)
keyreel_install_help(keyreel tools)
