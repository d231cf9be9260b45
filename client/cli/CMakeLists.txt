keyreel_program(keyreel INSTALLED
  SOURCES command_line.cc console.cc convert_command.cc inspect_command.cc json.cc library_commands.cc main.cc
          sample_command.cc source.cc table.cc temporary_commands.cc upload_command.cc upload_names.cc
  PRIVATE keyreel_sdk keyreel_formats CLI11::CLI11 gRPC::gpr nlohmann_json::nlohmann_json)
