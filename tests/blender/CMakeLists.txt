function(blender_test name script)
  add_test(NAME Blender.${name} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/run.sh" ${script} "${PROJECT_BINARY_DIR}/bin")
  set_tests_properties(Blender.${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77
    ENVIRONMENT "KEYREEL_BLENDER_ADDON=${PROJECT_BINARY_DIR}/plugins/keyreel-blender.zip")
endfunction()

blender_test(FindsOurExportsWhereWePutThem exports_test.py)
blender_test(AddOnLoadsClips addon_load_test.py)
blender_test(AddOnPublishesClips addon_publish_test.py)
blender_test(AddOnWorksWithOthers addon_session_test.py)
