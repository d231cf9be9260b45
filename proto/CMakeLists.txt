file(GLOB proto_files CONFIGURE_DEPENDS keyreel/v1/*.proto)
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${generated}")
list(TRANSFORM proto_files REPLACE ".*/(.+)\\.proto$" "${generated}/keyreel/v1/\\1.pb.cc" OUTPUT_VARIABLE sources)
list(TRANSFORM sources REPLACE "cc$" h OUTPUT_VARIABLE headers)

# No gRPC stubs: the server and the SDK make their calls from the descriptors, and a game needs none.
add_custom_command(
  OUTPUT ${sources} ${headers}
  COMMAND protobuf::protoc -I "${CMAKE_CURRENT_SOURCE_DIR}" -I "${Protobuf_INCLUDE_DIR}" "--cpp_out=${generated}"
          ${proto_files}
  DEPENDS ${proto_files}
  COMMENT "Generating the protobuf messages"
  VERBATIM)

keyreel_library(proto GENERATED INSTALLED SOURCES ${sources} PUBLIC protobuf::libprotobuf)
target_include_directories(keyreel_proto SYSTEM PUBLIC "$<BUILD_INTERFACE:${generated}>")

install(FILES ${headers} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/keyreel/v1")
install(FILES ${proto_files} DESTINATION "${CMAKE_INSTALL_DATADIR}/keyreel/proto/keyreel/v1")
