keyreel_library(log SOURCES log.cc PUBLIC keyreel_model PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog)
