keyreel_library(playback INSTALLED
  SOURCES easing.cc rotation.cc sampler.cc world.cc
  PUBLIC keyreel_model)
