keyreel_library(
    workflow SOURCES pins.cc session.cc source.cc source_files.cc storing.cc PUBLIC keyreel_sdk keyreel_cook keyreel_formats)
