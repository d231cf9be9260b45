find_program(KEYREEL_PYTHON python3 HINTS /usr/bin REQUIRED)

foreach(name interface_test stored_test)
  add_test(NAME Release.${name} COMMAND "${KEYREEL_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/${name}.py" -v)
  set_tests_properties(Release.${name} PROPERTIES TIMEOUT 600
    ENVIRONMENT "KEYREEL_BIN=${PROJECT_BINARY_DIR}/bin;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/e2e")
endforeach()
