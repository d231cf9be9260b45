// Which skeleton a file's clips are on.
#pragma once

#include <string>
#include <vector>

#include "core/formats/document.h"
#include "core/formats/roblox/rig.h"

namespace keyreel::roblox {

// What a Pose addresses: the joint between two parts. `parent` is empty at the top of a tree.
struct PartPair {
  std::string parent;
  std::string part;
};

struct FoundClip {
  Instance* instance = nullptr;
  // The Model that it was saved for: the one that holds it, or that an ObjectValue above it points to.
  int32_t model = Ref::kNone;
  // Each once, parents first.
  std::vector<PartPair> pairs;
};

// In file order.
absl::StatusOr<std::vector<FoundClip>> FindClips(std::vector<Instance>& instances);

// Whether this child of a CurveAnimation, or of one of its joints, is a joint.
bool IsJointFolder(const Instance& instance);

// R6 or R15 if the pairs are theirs, perhaps with a few more parts such as a tool; otherwise null. A `partial` tree
// may start below the root.
const Rig* DetectRig(const std::vector<PartPair>& pairs, bool partial);

// The one of `rigs` or of the built-in rigs that all of `clips` are for. Failing that it is a placeholder with no
// boxes, and a warning says why. With no clips it is the largest of `rigs`, which may then not be empty.
Rig ChooseRig(const std::vector<const FoundClip*>& clips, const std::vector<Rig>& rigs, Warnings& warnings);

// Finds the joints that Poses address in a valid skeleton, which must outlive it.
class JointFinder {
 public:
  static constexpr int kNone = -1;

  explicit JointFinder(const Skeleton& skeleton);

  const Skeleton& skeleton() const { return skeleton_; }
  // By name. `parent` only tells parts of one name apart.
  int Find(absl::string_view parent, absl::string_view part) const;
  // The metres in the world for each of the joint's own, at rest. It is 1 in any rig that Roblox made.
  double scale(int joint) const { return scales_[joint]; }

 private:
  const Skeleton& skeleton_;
  JointIndex index_;
  std::vector<double> scales_;
};

}  // namespace keyreel::roblox
