// The skeleton and takes of an FBX 7 file, binary or ASCII, and what is needed to attach its meshes to them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <glm/mat4x4.hpp>

#include "absl/status/statusor.h"
#include "core/formats/document.h"

namespace keyreel {

struct FbxMorph {
  // The blend-shape channel's name in the file, without its class: "Squish.TopH".
  std::string channel;
  // The names of its target shapes. Several are in-betweens, and the last is the full shape.
  std::vector<std::string> shapes;
  // The curve that drives it in the clips.
  std::string curve;
  // From 0 to 1.
  float default_weight = 0;
};

// One bone of a skin. Its matrices are the file's own, in the file's units and axes.
struct FbxCluster {
  // The bone, as an index into FbxAnimation::models. It is always a joint.
  int model = 0;
  // `Transform`: from the mesh's Model to the bone, when they were bound. It leaves out FbxModel::geometric.
  glm::dmat4 mesh_to_bone{1.0};
  // `TransformLink`: from the bone to the scene, when they were bound.
  glm::dmat4 bone_to_scene{1.0};
};

// A node of the file. Its matrices are in the file's units and axes.
struct FbxModel {
  static constexpr int kNone = -1;

  int64_t id = 0;
  // The file's bytes, without the class: not unique, and perhaps empty or not UTF-8.
  std::string name;
  // An earlier index into FbxAnimation::models.
  int parent = kNone;
  // Its name in the skeleton, or empty if it is no joint. Such a Model has no children, and only a `part` moves.
  std::string joint;
  // If it only holds a rigid mesh for its parent, and is exactly where that is, the name of that mesh.
  std::optional<std::string> part;
  bool has_mesh = false;
  // From its geometry to the Model. Children do not inherit it.
  glm::dmat4 geometric{1.0};
  // From the Model to the scene, as the file's nodes stand with no take applied. This need not be the bind pose.
  glm::dmat4 world{1.0};
  // Of its mesh, in file order.
  std::vector<FbxMorph> morphs;
  std::vector<FbxCluster> clusters;
};

struct FbxAnimation {
  // It has no mesh.
  Document document;
  // Whether any Model has a mesh.
  bool has_geometry = false;
  // A joint's world matrix is scene_to_keyreel * (its Model's) * inverse(model_to_joint). So a vertex v of a skinned
  // mesh is at model_to_joint * mesh_to_bone * geometric * v in its joint's space. model_to_joint is a uniform scale.
  // Both mirror if the file is left-handed, which turns triangles inside out.
  glm::dmat4 scene_to_keyreel{1.0};
  glm::dmat4 model_to_joint{1.0};
  // Depth first, with children in the order of their connections.
  std::vector<FbxModel> models;
};

// Of `options.import` it obeys range (anything but "exported" is "animated"), preserve_local_transform, convert_scene
// and convert_scene_unit. An error gives a byte offset or, for text, a line. docs/formats/fbx.md has the rules.
absl::StatusOr<FbxAnimation> ReadFbxAnimation(const ByteSource& bytes, const ReadOptions& options, Warnings& warnings);

// Names the clips that have no name.
void NameTakesAfterFile(const std::filesystem::path& path, Document& document);

}  // namespace keyreel
