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
keyreel_package_test(Package.InstallsManualPagesAndCompletion help)

# FetchContent does no more than add the checkout as a folder. tests/fresh_debian.sh also fetches it and builds it.
add_test(NAME Package.CanBeAddedToAnotherProjectWithoutThePrograms
  COMMAND "${CMAKE_COMMAND}" --fresh -S "${CMAKE_CURRENT_SOURCE_DIR}/fetched" -B "${CMAKE_CURRENT_BINARY_DIR}/fetched" -G Ninja
          "-DFETCHCONTENT_SOURCE_DIR_KEYREEL=${PROJECT_SOURCE_DIR}" -DKEYREEL_URL=unused -DKEYREEL_COMMIT=unused
          -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON -DCMAKE_DISABLE_FIND_PACKAGE_SQLite3=ON)

# Built here too, so that they get the project's warnings and lint.
add_library(keyreel_package_users OBJECT game/game.cc "${PROJECT_SOURCE_DIR}/examples/character/character.cc"
  "${PROJECT_SOURCE_DIR}/examples/wave/wave.cc")
target_link_libraries(keyreel_package_users PRIVATE keyreel_codec keyreel_edit keyreel_sdk)
keyreel_compile(keyreel_package_users)
