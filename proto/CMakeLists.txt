set(services asset_service transfer_service)
set(messages transform skeleton settings clip keyframes mesh manifest asset ${services})
list(TRANSFORM messages REPLACE "(.+)" "${CMAKE_CURRENT_SOURCE_DIR}/keyreel/v1/\\1.proto" OUTPUT_VARIABLE proto_files)

set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${generated}")
list(TRANSFORM messages REPLACE "(.+)" "${generated}/keyreel/v1/\\1.pb.cc" OUTPUT_VARIABLE message_sources)
list(TRANSFORM messages REPLACE "(.+)" "${generated}/keyreel/v1/\\1.pb.h" OUTPUT_VARIABLE message_headers)
list(TRANSFORM services REPLACE "(.+)" "${generated}/keyreel/v1/\\1.grpc.pb.cc" OUTPUT_VARIABLE stub_sources)
list(TRANSFORM services REPLACE "(.+)" "${generated}/keyreel/v1/\\1.grpc.pb.h" OUTPUT_VARIABLE stub_headers)

add_custom_command(
  OUTPUT ${message_sources} ${message_headers} ${stub_sources} ${stub_headers}
  COMMAND protobuf::protoc -I "${CMAKE_CURRENT_SOURCE_DIR}" -I "${Protobuf_INCLUDE_DIR}"
          "--cpp_out=${generated}" "--grpc_out=${generated}"
          "--plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>" ${proto_files}
  DEPENDS ${proto_files}
  COMMENT "Generating the protobuf messages and gRPC stubs"
  VERBATIM)

keyreel_library(proto GENERATED INSTALLED SOURCES ${message_sources} PUBLIC protobuf::libprotobuf)
target_include_directories(keyreel_proto SYSTEM PUBLIC "$<BUILD_INTERFACE:${generated}>")

# A target of its own, so that a game can link playback without gRPC.
keyreel_library(stubs GENERATED INSTALLED SOURCES ${stub_sources} PUBLIC keyreel_proto gRPC::grpc++)

install(FILES ${message_headers} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/keyreel/v1")
install(FILES ${proto_files} DESTINATION "${CMAKE_INSTALL_DATADIR}/keyreel/proto/keyreel/v1")
