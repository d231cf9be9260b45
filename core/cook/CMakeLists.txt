keyreel_library(cook INSTALLED
  SOURCES compress.cc
          cook_bundle.cc
          cook_plan.cc
          error_meter.cc
          frames.cc
          joint_fit.cc
          pack.cc
          pose_rounder.cc
          posed_rig.cc
          quantize.cc
          steps.cc
          term_search.cc
  PUBLIC keyreel_codec keyreel_model
  PRIVATE keyreel_platform keyreel_playback absl::str_format)
keyreel_exact_floats(keyreel_cook)
