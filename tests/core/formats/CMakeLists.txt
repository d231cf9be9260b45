keyreel_test(import_options_test
  SOURCES cut_list_test.cc import_options_test.cc node_choice_test.cc selection_test.cc
  PRIVATE keyreel_document keyreel_edit)
keyreel_test(composed_test SOURCES composed_test.cc PRIVATE keyreel_edit keyreel_json)
