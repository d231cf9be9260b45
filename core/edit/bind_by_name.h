#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "keyreel/model/clip.h"
#include "keyreel/playback/world.h"

namespace keyreel {

// The local transform that puts a child of `parent` at `world`, shear aside.
Transform LocalUnder(const WorldTransform& parent, const WorldTransform& world, v1::ScaleInheritance inheritance);

// Puts clips on a skeleton that shares only some of their joints. Each shared joint keeps its motion in world space.
// It refers to both skeletons, which must be valid.
class NameBinding {
 public:
  // Gives FAILED_PRECONDITION if no joint is shared.
  static absl::StatusOr<NameBinding> Create(const Skeleton& from, const Skeleton& to);

  // Adds a sentence for each kind of joint that does not match, naming them.
  void ListMismatches(std::vector<std::string>& warnings) const;

  // Adds a sentence if shared bones differ in length, and one if they differ in their axes: such clips play on the
  // skeleton's mesh as they should only once they are retargeted.
  void ListRetargetNeeds(absl::Span<const Clip> clips, std::vector<std::string>& warnings) const;

  // Gives FAILED_PRECONDITION if the clips move joints, but none that is shared.
  absl::Status CheckMovesShared(absl::Span<const Clip> clips) const;

  bool rehangs() const { return !moved_.empty(); }

  // If any joint hangs differently, the key layers that are not muted are baked.
  absl::StatusOr<Clip> Apply(const Clip& clip) const;

 private:
  NameBinding(const Skeleton& from, const Skeleton& to);

  bool IsMoved(int joint) const;
  // The times at which the moved joints need keys.
  absl::StatusOr<std::vector<double>> BakingTimes(const Clip& clip) const;
  absl::Status BakeMoved(const Clip& clip, Clip& bound) const;

  const Skeleton& from_;
  const Skeleton& to_;
  // For each joint of to_, its index in from_, or -1.
  std::vector<int> matches_;
  // The joints of to_ whose local motion is not their match's, as they have another parent or inherit scale otherwise.
  std::vector<int> moved_;
};

}  // namespace keyreel
