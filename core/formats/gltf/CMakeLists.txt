keyreel_library(gltf
  SOURCES accessors.cc bind_pose.cc conform.cc envelope.cc extras.cc hierarchy.cc input.cc json.cc materials.cc
          output.cc plain_scale.cc playable.cc read.cc read_clips.cc read_mesh.cc schema.cc times.cc uri.cc write.cc
          write_clips.cc write_mesh.cc
  PUBLIC keyreel_document
  PRIVATE keyreel_playback TinyGLTF::TinyGLTF nlohmann_json::nlohmann_json)
