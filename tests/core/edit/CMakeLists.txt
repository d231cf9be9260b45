keyreel_test(clip_edits_test
  SOURCES edit_fixture.cc key_sets_test.cc keys_test.cc motion.cc root_test.cc timeline_test.cc
  PRIVATE keyreel_edit)
keyreel_test(edit_test
  SOURCES bind_test.cc from_keyframes_test.cc joint_match_test.cc migration_test.cc motion.cc to_keyframes_test.cc
  PRIVATE keyreel_edit)
keyreel_test(retarget_test
  SOURCES joint_map_test.cc mirror_test.cc motion.cc retarget_test.cc
  PRIVATE keyreel_edit keyreel_formats)
keyreel_test(merge_test
  SOURCES diff_test.cc edit_fixture.cc merge_test.cc motion.cc
  PRIVATE keyreel_edit)
keyreel_test(control_rig_test SOURCES control_rig_test.cc motion.cc PRIVATE keyreel_formats keyreel_mannequin)
keyreel_test(composition_edits_test SOURCES composition_edits_test.cc PRIVATE keyreel_edit)
