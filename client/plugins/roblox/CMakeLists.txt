set(plugin "${PROJECT_BINARY_DIR}/plugins/Keyreel.rbxmx")
set(modules
  logic/commands.lua logic/failure.lua logic/following.lua logic/gateway.lua logic/link.lua logic/pacer.lua
  logic/preferences.lua logic/saving.lua logic/transport.lua logic/url.lua
  studio/panel.lua studio/place.lua studio/rigs.lua studio/stage.lua)

add_custom_command(OUTPUT "${plugin}"
  COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${plugin}" -DSCRIPT=studio/main.lua "-DMODULES=${modules}" -P pack.cmake
  DEPENDS pack.cmake studio/main.lua ${modules}
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  VERBATIM)
add_custom_target(keyreel_roblox_plugin ALL DEPENDS "${plugin}")

install(FILES "${plugin}" DESTINATION "${CMAKE_INSTALL_DATADIR}/keyreel/plugins" COMPONENT tools)
keyreel_serve(plugins/Keyreel.rbxmx "${plugin}" TARGET keyreel_roblox_plugin)
