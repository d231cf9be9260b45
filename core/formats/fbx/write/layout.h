// Where each part of a document goes in an FBX scene.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <glm/mat4x4.hpp>

#include "core/formats/document.h"

namespace keyreel::fbx_writer {

// In a metre. The file's unit is the centimetre.
inline constexpr double kCentimetres = 100;

// A custom attribute of a node.
struct UserProperty {
  std::string name;
  // Null for one that only curves give a value.
  const v1::JointAttribute* attribute = nullptr;
  bool animated = false;
  // Its value with no take, if it has no attribute.
  double rest = 0;
};

enum class NodeKind { kLimb, kNull, kMesh };

struct Node {
  // A joint of the skeleton, or one made up to hold a mesh.
  Joint joint;
  NodeKind kind = NodeKind::kLimb;
  // To the world, in metres.
  glm::dmat4 rest{1.0};
  // The same when a skin was bound to it, and otherwise `rest`.
  glm::dmat4 bind{1.0};
  // Added to its position in the bind pose: a few millionths of its distance from the origin.
  glm::dvec3 nudge{0.0};
  // The nearest null above it, which Blender takes for the armature.
  int armature = Joint::kNoParent;
  std::vector<UserProperty> properties;
  // The rigid part that it was made up to hold, or null.
  const v1::MeshPart* part = nullptr;
};

// One FBX mesh.
struct MeshObject {
  int node = 0;
  // They have the same skin, morphs and kinds of vertex data.
  std::vector<const v1::MeshPart*> parts;
};

struct PlacedSkin {
  // From its vertices to where they are in the bind pose.
  glm::dmat4 to_world{1.0};
  std::vector<int> nodes;
  // For each of `nodes`, from the world in the bind pose to the node.
  std::vector<glm::dmat4> from_world;
};

struct PropertyPlace {
  int node = 0;
  size_t property = 0;
};

struct Layout {
  // The skeleton's joints in their order, and then the others.
  std::vector<Node> nodes;
  JointIndex joints;
  std::vector<MeshObject> objects;
  std::vector<PlacedSkin> skins;
  // By the name of each curve that drives no morph of `objects`.
  std::map<std::string, PropertyPlace> curve_properties;
  // One for each clip.
  std::vector<std::string> take_names;
  // A file has only one.
  FrameRate frame_rate;
};

// The layout points into `document`. Warns of names and attributes that it changes or leaves out.
Layout LayOut(const Document& document, Warnings& warnings);

inline glm::dmat4 InCentimetres(glm::dmat4 matrix, const glm::dvec3& nudge = {}) {
  matrix[3] = glm::dvec4((glm::dvec3(matrix[3]) + nudge) * kCentimetres, 1);
  return matrix;
}

}  // namespace keyreel::fbx_writer
