keyreel_library(test_server SOURCES test_server.cc PUBLIC keyreel_grpc_server keyreel_sdk keyreel_test_support)

keyreel_test(store_test SOURCES fault_test.cc faulty_disk.cc store_test.cc PRIVATE keyreel_library SQLite::SQLite3)
keyreel_test(library_test
  SOURCES character_test.cc links_test.cc serving_test.cc temporary_test.cc versions_test.cc
  PRIVATE keyreel_test_server)
keyreel_test(access_test SOURCES access_test.cc journal_test.cc limits_test.cc PRIVATE keyreel_test_server)
keyreel_test(review_test SOURCES review_test.cc search_test.cc PRIVATE keyreel_test_server)
keyreel_test(merging_test SOURCES merging_test.cc PRIVATE keyreel_test_server)
keyreel_test(upkeep_test SOURCES archive_test.cc model_test.cc resume_test.cc trash_test.cc PRIVATE keyreel_test_server)
