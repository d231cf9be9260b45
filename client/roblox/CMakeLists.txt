find_package(CURL REQUIRED)

keyreel_library(open_cloud
  SOURCES http.cc luau_module.cc open_cloud.cc publisher.cc
  PUBLIC keyreel_workflow
  PRIVATE CURL::libcurl)
