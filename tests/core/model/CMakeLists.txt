keyreel_test(model_test SOURCES id_test.cc manifest_test.cc validation_test.cc PRIVATE keyreel_model)
