#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "keyreel/model/transform.h"
#include "keyreel/v1/skeleton.pb.h"

namespace keyreel {

struct Joint {
  static constexpr int kNoParent = -1;

  // Unique in its skeleton.
  std::string name;
  // The index of an earlier joint.
  int parent = kNoParent;
  // Relative to the parent.
  Transform rest;
  v1::ScaleInheritance scale_inheritance = v1::SCALE_INHERITANCE_UNSPECIFIED;

  bool operator==(const Joint&) const = default;
};

// A named place that follows a joint.
struct Socket {
  std::string name;
  std::string joint;
  Transform offset;

  bool operator==(const Socket&) const = default;
};

struct Skeleton {
  // Parents first. Several may have no parent.
  std::vector<Joint> joints;
  // No rig was known: the joints are a tree of Poses, and their rests are the identity.
  bool placeholder = false;
  std::vector<Socket> sockets;
  // Retarget poses and modes, and mirror tables.
  v1::SkeletonSettings settings;

  bool operator==(const Skeleton& other) const;
};

// Each joint's index, by name.
using JointIndex = absl::flat_hash_map<std::string, int>;
JointIndex IndexJoints(const Skeleton& skeleton);

// Gives INVALID_ARGUMENT, naming the joint or socket, unless `skeleton` keeps the rules above and has a joint.
absl::Status Validate(const Skeleton& skeleton);

// Gives FAILED_PRECONDITION, naming the joints, unless every joint of `from` is in `to` with the same parent and
// scale inheritance. `to` may have more joints. A placeholder `from` says nothing of scale inheritance, and a real
// skeleton never fits a placeholder. Both must be valid.
absl::Status CheckFit(const Skeleton& from, const Skeleton& to);

}  // namespace keyreel
