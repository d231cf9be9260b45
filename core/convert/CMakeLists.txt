find_package(assimp CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)

keyreel_library(importers
  SOURCES collada/bake.cc collada/clips.cc collada/controllers.cc collada/curve.cc collada/file.cc collada/nodes.cc
          collada/read.cc collada/simplify.cc fbx_extract.cc fbx_meshes.cc job.cc materials.cc other_formats.cc
          parts.cc scene_document.cc scene_mesh.cc timeline.cc
  PUBLIC keyreel_document assimp::assimp pugixml::pugixml
  PRIVATE keyreel_assimp keyreel_fbx_reader keyreel_gltf keyreel_playback)

add_subdirectory(errands)

keyreel_program(keyreel-convert COMPONENT tools
  SOURCES main.cc
  PRIVATE keyreel_assimp keyreel_errands keyreel_importers)
