set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${generated}")
add_custom_command(
  OUTPUT "${generated}/errand.pb.cc" "${generated}/errand.pb.h"
  COMMAND protobuf::protoc -I "${CMAKE_CURRENT_SOURCE_DIR}" -I "${PROJECT_SOURCE_DIR}/proto" -I "${Protobuf_INCLUDE_DIR}"
          "--cpp_out=${generated}" errand.proto
  DEPENDS errand.proto
  VERBATIM)
keyreel_library(errand_messages GENERATED SOURCES "${generated}/errand.pb.cc" PUBLIC keyreel_proto)
target_include_directories(keyreel_errand_messages SYSTEM PUBLIC "${generated}")

# The server links this one, which has no reader or writer.
keyreel_library(errand_folder SOURCES folder.cc PUBLIC keyreel_errand_messages keyreel_codec keyreel_platform)
keyreel_library(errands SOURCES run.cc PRIVATE keyreel_edit keyreel_errand_folder keyreel_formats keyreel_shipping)
