find_package(assimp CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)

keyreel_program(keyreel-convert INSTALLED
  SOURCES collada/bake.cc collada/clips.cc collada/controllers.cc collada/curve.cc collada/file.cc collada/nodes.cc
          collada/read.cc fbx_extract.cc fbx_meshes.cc job.cc main.cc materials.cc other_formats.cc
          parts.cc scene_document.cc scene_mesh.cc timeline.cc
  PRIVATE keyreel_assimp keyreel_fbx_reader keyreel_gltf keyreel_playback assimp::assimp pugixml::pugixml)
