find_package(Boost 1.74 CONFIG REQUIRED)

get_property(paths GLOBAL PROPERTY KEYREEL_SERVED_PATHS)
get_property(files GLOBAL PROPERTY KEYREEL_SERVED_FILES)
get_property(makers GLOBAL PROPERTY KEYREEL_SERVED_TARGETS)
add_custom_command(
  OUTPUT served_files.cc
  COMMAND "${CMAKE_COMMAND}" "-DPATHS=${paths}" "-DFILES=${files}" -DOUTPUT=served_files.cc
          -P "${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake"
  DEPENDS embed.cmake ${files} ${makers}
  COMMENT "Embedding the review page and the plugins"
  VERBATIM)
keyreel_library(served_files GENERATED SOURCES "${CMAKE_CURRENT_BINARY_DIR}/served_files.cc" PUBLIC absl::span absl::strings)
target_include_directories(keyreel_served_files PRIVATE "${PROJECT_SOURCE_DIR}")

# Apart from the rest, so that its fuzz target is quick to build.
keyreel_library(http_urls SOURCES exchange.cc origins.cc replies.cc target.cc
  PUBLIC keyreel_model keyreel_platform PRIVATE absl::cord absl::node_hash_map)

keyreel_library(http
  SOURCES connection.cc content_json.cc converter.cc downloads.cc file_headers.cc gateway.cc listener.cc openapi.cc
          pages.cc parts.cc polls.cc routes.cc uploads.cc workers.cc
  PUBLIC keyreel_errand_folder keyreel_http_urls keyreel_library
  PRIVATE keyreel_log keyreel_served_files Boost::headers nlohmann_json::nlohmann_json OpenSSL::SSL)
target_compile_definitions(keyreel_http PRIVATE KEYREEL_VERSION="${PROJECT_VERSION}")
