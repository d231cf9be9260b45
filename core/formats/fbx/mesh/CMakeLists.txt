keyreel_library(fbx_mesh
  SOURCES attach.cc reader.cc
  PUBLIC keyreel_document
  PRIVATE keyreel_assimp keyreel_fbx_reader keyreel_gltf)
