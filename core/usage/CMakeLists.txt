keyreel_library(usage
  SOURCES completion.cc help_commands.cc manual.cc shells.cc
  PRIVATE keyreel_model keyreel_platform CLI11::CLI11)
