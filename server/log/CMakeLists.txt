keyreel_library(log SOURCES calls.cc log.cc PUBLIC keyreel_model PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog)
