// Parts and the joints between them, as a skeleton and a blocky body.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/formats/roblox/conventions.h"
#include "keyreel/model/bundle.h"

namespace keyreel::roblox {

// A part, as it is drawn.
struct Box {
  int joint = 0;
  // Its middle, relative to the joint.
  Frame offset;
  // In metres.
  glm::dvec3 size{0.0};
};

// A joint is named after its child part and rests at parentPart * C0, with the root part at the origin.
struct Rig {
  std::string name;
  // The Model that holds its root part.
  int32_t model = Ref::kNone;
  // That of a file's rig is not yet validated.
  Skeleton skeleton;
  std::vector<Box> boxes;
  // The joints whose Part1, not Part0, is the one nearer the root.
  std::set<std::string> reversed;
};

const Rig& R6();
const Rig& R15();

// Every set of parts that motors, animation constraints or bones move, in file order. Its root is a HumanoidRootPart,
// or else a part named in `likely_roots`, or else the part that the others hang from.
std::vector<Rig> FindRigs(const std::vector<Instance>& instances, const std::set<std::string>& likely_roots);

// What a part is called if another, under a different parent, already has its name.
std::string QualifiedName(absl::string_view parent, absl::string_view part);

// The boxes, skinned to the joints of a valid skeleton. Null if there are none.
absl::StatusOr<MeshPtr> BlockyBody(const Rig& rig);
bool IsBlockyBody(const Mesh& mesh);

}  // namespace keyreel::roblox
