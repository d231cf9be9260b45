# Has a program write its own manual pages and completion scripts into build/share, and installs those with it.
function(keyreel_install_help program component)
  if(CMAKE_CROSSCOMPILING)
    return()
  endif()
  set(share "${PROJECT_BINARY_DIR}/share")
  set(pages "${CMAKE_CURRENT_BINARY_DIR}/man1")
  add_custom_command(TARGET ${program} POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E rm -rf "${pages}"
    COMMAND ${program} manual "${pages}"
    COMMAND "${CMAKE_COMMAND}" -E copy_directory "${pages}" "${share}/man/man1"
    VERBATIM)
  install(DIRECTORY "${pages}" TYPE MAN COMPONENT ${component})

  set(shells bash zsh fish)
  set(scripts bash-completion/completions/${program} zsh/site-functions/_${program} fish/vendor_completions.d/${program}.fish)
  foreach(shell script IN ZIP_LISTS shells scripts)
    cmake_path(GET script PARENT_PATH folder)
    add_custom_command(TARGET ${program} POST_BUILD
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${share}/${folder}"
      COMMAND ${program} completion ${shell} > "${share}/${script}"
      VERBATIM)
    install(FILES "${share}/${script}" DESTINATION "${CMAKE_INSTALL_DATADIR}/${folder}" COMPONENT ${component})
  endforeach()
  # Where Debian's zsh looks for a package's, so only the package gets it.
  install(FILES "${share}/zsh/site-functions/_${program}" DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions"
          COMPONENT ${component} EXCLUDE_FROM_ALL)
endfunction()
