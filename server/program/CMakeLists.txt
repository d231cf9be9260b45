file(GLOB sources CONFIGURE_DEPENDS *.cc)
keyreel_program(keyreel-server COMPONENT server
  SOURCES ${sources}
  PRIVATE keyreel_grpc_server keyreel_http keyreel_log CLI11::CLI11 gRPC::gpr OpenSSL::Crypto)
