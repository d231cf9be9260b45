find_program(KEYREEL_PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB scripts CONFIGURE_DEPENDS "*_test.py")
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  add_test(NAME RobloxPlugin.${name} COMMAND "${KEYREEL_PYTHON}" -B "${script}" -v)
  set_tests_properties(RobloxPlugin.${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
    ENVIRONMENT "KEYREEL_BIN=${PROJECT_BINARY_DIR}/bin;KEYREEL_PLUGIN=${PROJECT_BINARY_DIR}/plugins/Keyreel.rbxmx")
endforeach()
