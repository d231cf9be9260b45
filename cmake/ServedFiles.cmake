# Has the HTTP gateway serve FILE at /PATH, compiled into the server. If the build makes FILE, TARGET is what makes it.
function(keyreel_serve path file)
  cmake_parse_arguments(arg "" "TARGET" "" ${ARGN})
  cmake_path(ABSOLUTE_PATH file)
  set_property(GLOBAL APPEND PROPERTY KEYREEL_SERVED_PATHS "${path}")
  set_property(GLOBAL APPEND PROPERTY KEYREEL_SERVED_FILES "${file}")
  set_property(GLOBAL APPEND PROPERTY KEYREEL_SERVED_TARGETS ${arg_TARGET})
endfunction()
