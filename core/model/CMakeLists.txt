keyreel_library(model INSTALLED
  SOURCES address.cc bundle.cc canonical.cc clip.cc clip_rules.cc digests.cc id.cc key_times.cc manifest.cc mesh.cc mesh_rules.cc
          message_rules.cc messages.cc
          payload.cc sha256.cc skeleton.cc text.cc track.cc words.cc
  PUBLIC keyreel_proto glm::glm absl::flat_hash_map absl::flat_hash_set absl::span absl::status absl::statusor
         absl::strings absl::str_format absl::time
  PRIVATE OpenSSL::Crypto utf8proc::utf8proc)
