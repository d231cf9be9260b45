keyreel_library(document
  SOURCES bind_pose.cc cut_list.cc document.cc euler.cc frame_rate.cc import_options.cc lines.cc losses.cc node_choice.cc
          node_names.cc reimport.cc selection.cc stepping.cc timecode.cc
  PUBLIC keyreel_model keyreel_platform
  PRIVATE keyreel_edit absl::cord)

add_subdirectory(assimp)
add_subdirectory(bvh)
add_subdirectory(fbx/mesh)
add_subdirectory(fbx/read)
add_subdirectory(fbx/write)
add_subdirectory(gltf)
add_subdirectory(json)
add_subdirectory(roblox)

keyreel_library(formats
  SOURCES importing.cc krc.cc native.cc table.cc
  PUBLIC keyreel_document keyreel_json
  PRIVATE keyreel_assimp keyreel_bvh keyreel_codec keyreel_cook keyreel_edit keyreel_fbx_mesh
          keyreel_fbx_writer keyreel_gltf keyreel_roblox)
add_subdirectory(shipping)
