keyreel_library(edit INSTALLED
  SOURCES bind.cc bind_by_name.cc build.cc from_keyframes.cc key_plan.cc keyframe_messages.cc name_list.cc placing.cc pose_hierarchy.cc
          rest_frame.cc timing.cc to_keyframes.cc
  PUBLIC keyreel_playback)
