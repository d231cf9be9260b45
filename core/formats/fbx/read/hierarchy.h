// A file's Models as a skeleton.
#pragma once

#include <array>
#include <string>
#include <vector>

#include <glm/gtc/quaternion.hpp>
#include <glm/mat4x4.hpp>

#include "absl/container/flat_hash_map.h"
#include "core/formats/fbx/read/animation.h"
#include "core/formats/fbx/read/layers.h"

namespace keyreel::fbx_in {

// The properties that place a Model in its parent.
enum Part {
  kTranslation,
  kRotation,
  kScaling,
  kPreRotation,
  kPostRotation,
  kRotationOffset,
  kRotationPivot,
  kScalingOffset,
  kScalingPivot,
  kPartCount
};
inline constexpr std::array<absl::string_view, kPartCount> kPartNames = {
    "Lcl Translation", "Lcl Rotation",  "Lcl Scaling",   "PreRotation", "PostRotation",
    "RotationOffset",  "RotationPivot", "ScalingOffset", "ScalingPivot"};
using Parts = std::array<glm::dvec3, kPartCount>;

// Where a Model's origin is in its parent, given the rotation that its three rotations make.
glm::dvec3 Origin(const Parts& parts, const glm::dquat& rotation);

// From the file's space to Keyreel's. No joint is scaled for it: translations are.
struct Space {
  // Metres in a unit. Negative for a left-handed file, whose mirror is then the one that changes no rotation.
  double unit = 1;
  // Of the top joints.
  glm::dquat turn{1.0, 0.0, 0.0, 0.0};

  glm::dmat4 OfScene() const;
  glm::dmat4 OfModel() const;
};

struct Node {
  const Object* object = nullptr;
  Properties properties;
  // With no take applied.
  Parts parts{};
  // Whether each has a say. One that has none is 0.
  std::array<bool, kPartCount> used{};
  RotationOrder order = kXyz;
  v1::ScaleInheritance inheritance = v1::SCALE_INHERITANCE_UNSPECIFIED;
  // Its index in the skeleton, if it is a joint.
  int joint = Joint::kNoParent;
  // Unique, whether or not it is a joint.
  std::string name;
  // What `parts` make, in Keyreel's space.
  Transform local;

  glm::dquat Rotation(const Parts& values) const;
};

struct MorphChannel {
  const Object* object = nullptr;
  // Its mesh may have the weight too, as a property of this name. In older files only that is animated.
  const Object* geometry = nullptr;
  std::string property;
  std::string curve;
  // Percent.
  double weight = 0;
};

struct Hierarchy {
  // Both have an entry for each Model, parents first.
  std::vector<Node> nodes;
  std::vector<FbxModel> models;
  absl::flat_hash_map<const Object*, int> index;
  // Its rest pose is the one that the nodes hold.
  Skeleton skeleton;
  std::vector<MorphChannel> morphs;
};

// Refuses cycles, and transforms that are not finite.
absl::StatusOr<Hierarchy> ReadHierarchy(Objects& objects, const Space& space, bool ignore_pivots);

// Whether it is an artist's, rather than a standard property or a note that an exporter makes on every node.
bool IsCustomAttribute(const Property& property);

// The 16 finite numbers of the child of `owner` with this name.
absl::StatusOr<glm::dmat4> ReadMatrix(Records& records, const Record& owner, absl::string_view name);

}  // namespace keyreel::fbx_in
