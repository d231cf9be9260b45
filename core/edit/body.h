// The parts of a humanoid, and which joints of a skeleton they are.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "keyreel/model/skeleton.h"

namespace keyreel::humanoid {

// In place of a joint or a part.
inline constexpr int kNone = -1;

// A part is one of these, or Sided. Each comes after the part that it hangs from.
enum Middle { kRoot, kHips, kSpine, kChest, kNeck, kHead, kMiddleParts };
enum Limb { kShoulder, kUpperArm, kLowerArm, kHand, kUpperLeg, kLowerLeg, kFoot, kToes, kFirstFinger };
enum Finger { kThumb, kIndex, kMiddle, kRing, kLittle, kFingers };
enum Side { kLeft, kRight };

inline constexpr std::array kSides = {kLeft, kRight};
inline constexpr int kKnuckles = 3;
inline constexpr int kSideParts = kFirstFinger + kFingers * kKnuckles;
inline constexpr int kParts = kMiddleParts + 2 * kSideParts;

constexpr int Knuckle(int finger, int knuckle) { return kFirstFinger + finger * kKnuckles + knuckle; }
constexpr int Sided(Side side, int limb) { return kMiddleParts + side * kSideParts + limb; }
// kNone for a part in the middle.
constexpr int LimbOf(int part) { return part < kMiddleParts ? kNone : (part - kMiddleParts) % kSideParts; }

// As a joint map has them, by part.
const std::vector<std::string>& PartNames();

// The part that it hangs from in a body that has them all. The hips hang from nothing.
int PartAbove(int part);

struct Body {
  Body() { joints.fill(kNone); }

  int At(Side side, int limb) const { return joints[Sided(side, limb)]; }
  void Add(int part, int joint);
  // The joint of the nearest part that it hangs from, or kNone.
  int JointAbove(int part) const;

  // By part. For the spine and the neck, the lowest.
  std::array<int, kParts> joints{};
  // From the bottom up, without the chest and the head.
  std::vector<int> spine;
  std::vector<int> neck;
};

// For each joint, whether it is `top` or hangs from it. All false for kNone.
std::vector<bool> Branch(const Skeleton& skeleton, int top);

// Whether `joint` hangs from `top`, however far down. False if either is kNone.
bool IsBelow(const Skeleton& skeleton, int joint, int top);

// By the joints' names and parents alone.
Body GuessBody(const Skeleton& skeleton);

}  // namespace keyreel::humanoid
