set(icons
  arrow-clockwise arrow-counterclockwise arrow-left arrow-repeat arrow-right arrows-angle-expand arrows-fullscreen
  arrows-move bezier2 bounding-box box box-arrow-in-down box-arrow-up broadcast camera-video chat-left-text
  check-square-fill chevron-down chevron-left chevron-right circle-fill cloud-arrow-up diagram-3
  exclamation-triangle-fill eye file-earmark-plus file-zip film flag folder2-open funnel funnel-fill gear hdd-network
  info-circle-fill key layers layout-split list-ul lock-fill pause-fill pc-display people play-fill plug plus-lg repeat
  search skip-end-fill skip-start-fill square tag trash x-lg x-octagon-fill zoom-in zoom-out)
list(TRANSFORM icons REPLACE "(.+)" "${KEYREEL_ICONS}/\\1.svg")
file(GLOB shaders CONFIGURE_DEPENDS viewport/shaders/*)

# The comments in proto/ are the properties' tooltips.
file(GLOB proto_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/proto/keyreel/v1/*.proto")
set(descriptors "${CMAKE_CURRENT_BINARY_DIR}/descriptors.pb")
add_custom_command(
  OUTPUT "${descriptors}"
  COMMAND protobuf::protoc -I "${PROJECT_SOURCE_DIR}/proto" -I "${Protobuf_INCLUDE_DIR}" --include_source_info
          --include_imports "--descriptor_set_out=${descriptors}" ${proto_files}
  DEPENDS ${proto_files}
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS document/*.cc panels/*.cc viewport/*.cc window/*.cc)
keyreel_library(editor
  SOURCES ${sources}
  PUBLIC keyreel_workflow Qt6::Widgets
  PRIVATE Qt6::OpenGL Qt6::Svg nlohmann_json::nlohmann_json)
set_target_properties(keyreel_editor PROPERTIES AUTOMOC ON)
target_compile_definitions(keyreel_editor PUBLIC QT_NO_KEYWORDS)
keyreel_precompile(keyreel_editor qt)
qt6_add_resources(keyreel_editor icons PREFIX /icons BASE "${KEYREEL_ICONS}" FILES ${icons})
qt6_add_resources(keyreel_editor shaders PREFIX / BASE viewport FILES ${shaders})
qt6_add_resources(keyreel_editor descriptors PREFIX / BASE "${CMAKE_CURRENT_BINARY_DIR}" FILES "${descriptors}")

keyreel_program(keyreel-editor
  SOURCES arguments.cc main.cc pictures.cc
  PRIVATE keyreel_editor keyreel_usage CLI11::CLI11 gRPC::gpr)
keyreel_install_help(keyreel-editor editor)
install(TARGETS keyreel-editor COMPONENT editor)
install(FILES keyreel-editor.desktop DESTINATION "${CMAKE_INSTALL_DATADIR}/applications" COMPONENT editor)
install(FILES "${KEYREEL_ICONS}/../../doc/bootstrap-icons/copyright" RENAME bootstrap-icons-copyright OPTIONAL
        DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/keyreel-editor" COMPONENT editor)
