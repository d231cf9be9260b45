install(FILES keyreel.py DESTINATION "${CMAKE_INSTALL_DATADIR}/keyreel/plugins")
keyreel_serve(plugins/keyreel.py keyreel.py)
