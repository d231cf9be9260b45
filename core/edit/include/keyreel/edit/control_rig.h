// Animating through controls, and baking them back to joints. docs/reference/editing.md gives the method.
//
// A rigged clip is a clip like any other, on a skeleton that has more joints: so every edit of keys and layers works on
// its controls. Each of the character's joints is its own forward-kinematic control. A limb adds the joints "NAME IK",
// which its end goes to, and "NAME Pole", which it bends towards, and the curve "NAME IK", which says how much they
// count. keyreel/edit/keys.h has the rules that every edit keeps.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "keyreel/model/bundle.h"
#include "keyreel/playback/world.h"

namespace keyreel {

// The skeleton's own or, if it has none, the arms and legs of a humanoid: LeftArm, RightArm, LeftLeg and RightLeg.
std::vector<v1::Limb> LimbsOf(const Skeleton& skeleton);

// The number of a rigged skeleton's joints that are the character's. They come first. For any other, all of them.
size_t CountOwnJoints(const Skeleton& skeleton);
inline bool IsRigged(const Skeleton& skeleton) { return CountOwnJoints(skeleton) < skeleton.joints.size(); }

struct RigOptions {
  // Solve the clip onto controls with keys of their own, at every frame, so that a hand or a foot stays where it is
  // when the body moves. Otherwise the clip's keys are untouched, and the limbs' controls ride on them.
  bool bake = false;
  // With `bake`: remove the keys whose loss moves the character by about this many metres or less.
  double tolerance = 0;
};

// The bundle must have a clip that is not rigged. Gives INVALID_ARGUMENT for a limb whose joints do not hang from each
// other, or that shares one with another limb.
absl::StatusOr<Bundle> ToRig(const Bundle& bundle, const RigOptions& options = {},
                             std::vector<std::string>* warnings = nullptr);

// A plain clip that plays as the rigged one does at every frame. A limb that its controls do not move keeps its tracks.
// A bundle that is not rigged comes back as it is.
absl::StatusOr<Bundle> FromRig(const Bundle& rigged);

// Seconds.
inline constexpr double kUsualPinEase = 0.1;

// Keys a limb's control, on the layer "Pins", so that from `start` to `end` its end stays where it is at `start`. It
// eases in and out over `ease` seconds outside that range. It warns if the limb cannot reach.
absl::StatusOr<Bundle> PinLimb(const Bundle& rigged, const std::string& limb, double start, double end, double ease,
                               std::vector<std::string>* warnings = nullptr);

// Turns the limbs of a rigged skeleton towards their controls.
class LimbSolver {
 public:
  // `skeleton` must be valid, and must outlive it.
  explicit LimbSolver(const Skeleton& skeleton);

  // `pose` has a local transform for each joint and control. A limb whose curve is not in `curves` follows its
  // controls fully. One that cannot reach points at its target, straight. Gives whether it turned each limb.
  std::vector<bool> Solve(const std::map<std::string, float>& curves, absl::Span<Transform> pose) const;

  struct Chain {
    std::string name;
    int upper;
    int lower;
    int end;
    int target;
    int pole;
    // Where the pole is from `upper`, in that joint's space, when it asks for no turn.
    glm::dvec3 neutral_pole;
  };

  // Parents first.
  const std::vector<Chain>& chains() const { return chains_; }

 private:
  const Skeleton& skeleton_;
  std::vector<Chain> chains_;
};

}  // namespace keyreel
