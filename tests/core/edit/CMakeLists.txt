keyreel_test(edit_test
  SOURCES bind_test.cc from_keyframes_test.cc motion.cc to_keyframes_test.cc
  PRIVATE keyreel_edit)
