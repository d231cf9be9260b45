keyreel_library(model INSTALLED
  SOURCES address.cc blueprint_rules.cc bundle.cc canonical.cc clip.cc clip_rules.cc composition_rules.cc
          dependency_rules.cc digests.cc folder_options.cc id.cc key_times.cc local_pose.cc manifest.cc manifest_rules.cc mesh.cc
          mesh_rules.cc message_rules.cc messages.cc name_list.cc name_pool.cc payload.cc recipe_rules.cc
          reference_walk.cc references.cc setting_lines.cc settings.cc settings_rules.cc sha256.cc skeleton.cc
          text.cc track.cc words.cc
  PUBLIC keyreel_proto glm::glm absl::flat_hash_map absl::flat_hash_set absl::function_ref absl::span absl::status absl::statusor
         absl::strings absl::str_format absl::time
  PRIVATE OpenSSL::Crypto utf8proc::utf8proc)
