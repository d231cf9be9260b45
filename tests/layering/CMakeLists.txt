find_program(KEYREEL_PYTHON python3 HINTS /usr/bin REQUIRED)

add_test(NAME Layering.NoIncludeGoesAgainstIt COMMAND "${KEYREEL_PYTHON}" -B "${PROJECT_SOURCE_DIR}/.ci/layering.py")
add_test(NAME Layering.EachKindOfBreachIsFound COMMAND "${KEYREEL_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/layering_test.py" -v)
