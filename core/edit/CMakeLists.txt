keyreel_library(edit INSTALLED
  SOURCES bind.cc bind_by_name.cc build.cc from_keyframes.cc key_plan.cc keyframe_messages.cc placing.cc pose_hierarchy.cc
          rest_frame.cc timing.cc to_keyframes.cc
          editable.cc flatten.cc keyframe_list.cc layers.cc loose_keys.cc refit.cc
          attributes.cc cut.cc each_track.cc events.cc frame_numbers.cc joint_path.cc keys.cc loop.cc new_parent.cc
          heading.cc reverse.cc root.cc static_mesh.cc timeline.cc travellers.cc
          composition_edits.cc graph_edits.cc segment_edits.cc
          control_rig.cc limb_pin.cc limb_solver.cc thin_keys.cc
          key_sets.cc posing.cc skeleton_edits.cc
          joint_mirror.cc mirror.cc mirror_table.cc name_words.cc
          axes.cc bake_poses.cc body.cc body_names.cc body_shape.cc joint_map.cc joint_map_csv.cc pose_transfer.cc
          retarget.cc stance.cc
          bake.cc compose.cc jumps.cc pins.cc root_recorder.cc
          close_mesh.cc close_tracks.cc diff.cc event_changes.cc field_changes.cc motion_gap.cc property_changes.cc
          merge.cc merge_events.cc merge_fields.cc merge_keyframes.cc merge_keys.cc merge_motion.cc referee.cc splice.cc
          csv.cc joint_match.cc joint_renames.cc migration.cc recut.cc rehang.cc reskin.cc
  PUBLIC keyreel_playback
  PRIVATE utf8proc::utf8proc)
