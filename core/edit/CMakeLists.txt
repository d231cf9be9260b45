keyreel_library(edit INSTALLED
  SOURCES bind.cc from_keyframes.cc key_plan.cc keyframe_messages.cc name_list.cc pose_hierarchy.cc rest_frame.cc
          to_keyframes.cc
  PUBLIC keyreel_playback)
