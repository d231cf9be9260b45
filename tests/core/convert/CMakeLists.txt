find_program(KEYREEL_BLENDER blender)

keyreel_test(convert_test
  SOURCES blender_test.cc collada_test.cc fbx_mesh_test.cc fixtures.cc reader_test.cc
  PRIVATE keyreel_formats keyreel_playback absl::str_format)
add_dependencies(convert_test keyreel-convert)
set_property(SOURCE fixtures.cc PROPERTY COMPILE_DEFINITIONS KEYREEL_CONVERT_PROGRAM="$<TARGET_FILE:keyreel-convert>")
set_property(SOURCE blender_test.cc PROPERTY COMPILE_DEFINITIONS KEYREEL_BLENDER_PROGRAM="${KEYREEL_BLENDER}"
  KEYREEL_BLENDER_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/deformed_vertices.py")
