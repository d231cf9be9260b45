file(GLOB sources CONFIGURE_DEPENDS *.cc)
keyreel_program(keyreel-server COMPONENT server
  SOURCES ${sources}
  PRIVATE keyreel_grpc_server keyreel_http keyreel_log keyreel_usage CLI11::CLI11 gRPC::gpr OpenSSL::Crypto)
keyreel_install_help(keyreel-server server)
