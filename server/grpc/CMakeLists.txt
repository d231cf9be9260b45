keyreel_library(grpc_server
  SOURCES asset_service.cc grpc_server.cc transfer_service.cc
  PUBLIC keyreel_library
  PRIVATE keyreel_stubs gRPC::grpc++_reflection spdlog::spdlog)
