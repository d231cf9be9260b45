add_subdirectory(store)
add_subdirectory(library)
add_subdirectory(grpc)

keyreel_program(keyreel-server INSTALLED
  SOURCES main.cc
  PRIVATE keyreel_grpc_server CLI11::CLI11 gRPC::gpr spdlog::spdlog)
