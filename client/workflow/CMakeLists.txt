keyreel_library(
    workflow SOURCES session.cc source.cc source_files.cc storing.cc PUBLIC keyreel_sdk keyreel_cook keyreel_formats)
