# gRPC answers health checks without these messages, but reflection cannot describe the service to grpcurl.
find_path(GRPC_PROTO_DIR grpc/health/v1/health.proto PATHS ${CMAKE_SYSTEM_PREFIX_PATH} PATH_SUFFIXES share/grpc-proto REQUIRED)
set(health "${CMAKE_CURRENT_BINARY_DIR}/generated/grpc/health/v1/health.pb")
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/generated")
add_custom_command(
  OUTPUT "${health}.cc" "${health}.h"
  COMMAND protobuf::protoc -I "${GRPC_PROTO_DIR}" --cpp_out=generated grpc/health/v1/health.proto
  VERBATIM)
keyreel_library(health GENERATED SOURCES "${health}.cc" PUBLIC protobuf::libprotobuf)
target_include_directories(keyreel_health SYSTEM PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/generated")

keyreel_library(grpc_server
  SOURCES grpc_server.cc services.cc
  PUBLIC keyreel_library
  PRIVATE keyreel_health keyreel_log gRPC::grpc++ gRPC::grpc++_reflection)
