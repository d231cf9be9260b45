# Debian's gRPC module belongs to Debian's Python, which need not be the first on PATH.
find_program(KEYREEL_PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB scripts CONFIGURE_DEPENDS "*_test.py")
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  add_test(NAME EndToEnd.${name} COMMAND "${KEYREEL_PYTHON}" -B "${script}" -v)
  set_tests_properties(EndToEnd.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "KEYREEL_BIN=${PROJECT_BINARY_DIR}/bin")
endforeach()
