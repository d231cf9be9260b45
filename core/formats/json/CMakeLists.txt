keyreel_library(json
  SOURCES composition_json.cc field_path.cc json_text.cc message_reader.cc message_writer.cc properties.cc
  PUBLIC keyreel_document nlohmann_json::nlohmann_json
  PRIVATE keyreel_edit)
