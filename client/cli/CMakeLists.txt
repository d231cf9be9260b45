keyreel_program(keyreel INSTALLED
  SOURCES command_line.cc console.cc convert_command.cc import_flags.cc inspect_command.cc json.cc
          library_commands.cc main.cc reimport_command.cc sample_command.cc source.cc source_files.cc table.cc
          temporary_commands.cc upload_command.cc upload_names.cc uploader.cc
  PRIVATE keyreel_sdk keyreel_formats CLI11::CLI11 gRPC::gpr nlohmann_json::nlohmann_json)
