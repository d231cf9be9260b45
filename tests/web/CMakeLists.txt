add_test(NAME ReviewPage.WorksInChromium COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/run.sh" "${PROJECT_BINARY_DIR}/bin")
set_tests_properties(ReviewPage.WorksInChromium PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77 PROCESSORS 2)
