add_test(NAME Blender.FindsOurExportsWhereWePutThem
  COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/run.sh" "${PROJECT_BINARY_DIR}/bin")
set_tests_properties(Blender.FindsOurExportsWhereWePutThem PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
