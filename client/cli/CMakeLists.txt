target_link_libraries(keyreel_workflow PRIVATE keyreel_shipping)
add_subdirectory(../roblox "${PROJECT_BINARY_DIR}/client/roblox")

file(GLOB sources CONFIGURE_DEPENDS *.cc)
keyreel_program(keyreel COMPONENT tools
  SOURCES ${sources}
  PRIVATE keyreel_workflow keyreel_open_cloud CLI11::CLI11 gRPC::gpr nlohmann_json::nlohmann_json)
