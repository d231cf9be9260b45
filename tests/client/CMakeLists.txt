keyreel_test(sdk_test SOURCES sdk_test.cc PRIVATE keyreel_test_server)
