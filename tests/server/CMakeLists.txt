keyreel_library(test_server SOURCES test_server.cc PUBLIC keyreel_grpc_server keyreel_sdk keyreel_test_support)

keyreel_test(store_test SOURCES faulty_disk.cc store_test.cc PRIVATE keyreel_library SQLite::SQLite3)
keyreel_test(library_test SOURCES character_test.cc temporary_test.cc versions_test.cc PRIVATE keyreel_test_server)
