file(GLOB sources CONFIGURE_DEPENDS keyreel_blender/*.py keyreel_blender/*.toml)
list(APPEND sources "${PROJECT_SOURCE_DIR}/client/python/keyreel.py")
set(addon "${PROJECT_BINARY_DIR}/plugins/keyreel-blender.zip")

add_custom_command(OUTPUT "${addon}" DEPENDS ${sources} VERBATIM
  COMMAND "${CMAKE_COMMAND}" -E rm -rf keyreel_blender
  COMMAND "${CMAKE_COMMAND}" -E make_directory keyreel_blender "${PROJECT_BINARY_DIR}/plugins"
  COMMAND "${CMAKE_COMMAND}" -E copy ${sources} keyreel_blender
  COMMAND "${CMAKE_COMMAND}" -E tar cf "${addon}" --format=zip keyreel_blender
  COMMENT "Packing the Blender add-on")
add_custom_target(keyreel_blender_addon ALL DEPENDS "${addon}")

install(FILES "${addon}" DESTINATION "${CMAKE_INSTALL_DATADIR}/keyreel/plugins" COMPONENT tools)
keyreel_serve(plugins/keyreel-blender.zip "${addon}" TARGET keyreel_blender_addon)
