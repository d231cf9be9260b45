// A file's contents in its own unit and axes, on the way to a Document.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <assimp/scene.h>
#include <glm/gtc/quaternion.hpp>
#include <glm/mat4x4.hpp>

#include "core/convert/job.h"

namespace keyreel::convert {

inline constexpr int kNoNode = -1;

struct SceneNode {
  // May be empty, or the same as another's.
  std::string name;
  // An earlier node.
  int parent = kNoNode;
  Transform local;
  // It holds a camera or a light.
  bool device = false;
};

struct Bone {
  // What Assimp's meshes call it.
  std::string name;
  int node = kNoNode;
  glm::dmat4 inverse_bind{1};
};

struct SceneShape {
  std::string name;
  float default_weight = 0;
  // One for each of the object's meshes, with the same vertices.
  std::vector<const aiMesh*> meshes;
  // Their vertices are offsets, not places.
  bool relative = false;
};

// Geometry that a node holds.
struct SceneObject {
  int node = kNoNode;
  // Empty for a rigid object.
  std::vector<Bone> bones;
  // From the vertices' space to the one that the inverse bind matrices start from.
  glm::dmat4 bind_shape{1};
  std::vector<SceneShape> shapes;
  // One for each material. Empty if the mesh is not wanted.
  std::vector<const aiMesh*> meshes;
};

struct SceneClip {
  // All but its tracks and curves.
  Clip clip;
  // By node.
  std::map<std::pair<int, v1::Channel>, Keys> tracks;
  // By object and shape.
  std::map<std::pair<size_t, size_t>, Keys> weights;
};

struct Scene {
  // Metres in one unit, and the turn that makes Y up.
  double unit = 1;
  glm::dquat axes{1, 0, 0, 0};
  std::vector<SceneNode> nodes;
  std::vector<SceneObject> objects;
  std::vector<SceneClip> clips;
  // What the meshes belong to. May be null if there are none.
  const aiScene* source = nullptr;
};

inline glm::dquat ZUpToYUp() { return glm::angleAxis(-glm::half_pi<double>(), glm::dvec3(1, 0, 0)); }

// From the scene's space to Keyreel's.
glm::dmat4 ToKeyreel(const Scene& scene);

// The same relation between two spaces once both are in metres.
glm::dmat4 InMetres(const Scene& scene, glm::dmat4 matrix);

// The result is valid.
absl::StatusOr<Document> ToDocument(Scene scene, Job& job);

}  // namespace keyreel::convert
