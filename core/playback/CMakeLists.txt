keyreel_library(playback INSTALLED
  SOURCES animation_track.cc animator.cc blend_kernels.cc blend_node.cc blend_weights.cc cast.cc child_montage.cc
          clip_keys.cc fading_track.cc shot_character.cc
          clip_sequence.cc easing.cc event_cursor.cc frame_mixing.cc graph_cell.cc graph_node.cc marker_line.cc
          montage_node.cc player.cc playhead.cc pose_node.cc retargeting.cc rotation.cc sampler.cc sections.cc segment_track.cc
          stage.cc state_machine.cc sync_group.cc track_mixer.cc travel.cc world.cc world_kernels.cc
  PUBLIC keyreel_codec keyreel_model
  PRIVATE keyreel_platform absl::inlined_vector hwy::hwy)
