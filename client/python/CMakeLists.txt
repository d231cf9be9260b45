install(FILES keyreel.py DESTINATION "${CMAKE_INSTALL_DATADIR}/keyreel/plugins" COMPONENT tools)
keyreel_serve(plugins/keyreel.py keyreel.py)
