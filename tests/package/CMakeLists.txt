function(keyreel_package_test name project)
  add_test(NAME ${name}
    COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh" ${project} "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
  # Each install writes the same manifest into the build folder.
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 RESOURCE_LOCK install ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")
endfunction()

keyreel_package_test(Package.LetsAGamePlayAClipWithoutGrpc game)
keyreel_package_test(Package.BuildsTheWaveExampleWhichUploadsAndFetches wave)
keyreel_package_test(Package.BuildsTheCharacterExampleWhichIdlesWalksRunsAndPlaysAMontage character)
keyreel_package_test(Package.FindsKeyreelConvertBesideItEvenThroughALink convert)

# Built here too, so that they get the project's warnings and lint.
add_library(keyreel_package_users OBJECT game/game.cc "${PROJECT_SOURCE_DIR}/examples/character/character.cc"
  "${PROJECT_SOURCE_DIR}/examples/wave/wave.cc")
target_link_libraries(keyreel_package_users PRIVATE keyreel_codec keyreel_edit keyreel_sdk)
keyreel_compile(keyreel_package_users)
