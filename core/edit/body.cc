#include "core/edit/body.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace keyreel::humanoid {

const std::vector<std::string>& PartNames() {
  static const auto* const names = [] {
    auto* all = new std::vector<std::string>{"root", "hips", "spine", "chest", "neck", "head"};
    for (const char* side : {"left_", "right_"}) {
      for (const char* limb :
           {"shoulder", "upper_arm", "lower_arm", "hand", "upper_leg", "lower_leg", "foot", "toes"}) {
        all->push_back(absl::StrCat(side, limb));
      }
      for (const char* finger : {"thumb_", "index_", "middle_", "ring_", "little_"}) {
        for (int knuckle = 1; knuckle <= kKnuckles; ++knuckle) all->push_back(absl::StrCat(side, finger, knuckle));
      }
    }
    return all;
  }();
  return *names;
}

int PartAbove(int part) {
  const int limb = LimbOf(part);
  if (part <= kHips) return kNone;
  if (limb == kShoulder) return kChest;
  if (limb == kUpperLeg) return kHips;
  if (limb >= kFirstFinger && (limb - kFirstFinger) % kKnuckles == 0) return part - limb + kHand;
  return part - 1;
}

void Body::Add(int part, int joint) {
  if (joint == kNone) return;
  joints[part] = joint;
  if (part != kSpine && part != kNeck) return;
  std::vector<int>& chain = part == kSpine ? spine : neck;
  chain.insert(std::upper_bound(chain.begin(), chain.end(), joint), joint);
  joints[part] = chain.front();
}

int Body::JointAbove(int part) const {
  for (part = PartAbove(part); part != kNone; part = PartAbove(part)) {
    if (joints[part] != kNone) return part == kSpine ? spine.back() : part == kNeck ? neck.back() : joints[part];
  }
  return kNone;
}

std::vector<bool> Branch(const Skeleton& skeleton, int top) {
  std::vector<bool> within(skeleton.joints.size());
  for (int joint = top; top != kNone && joint < static_cast<int>(within.size()); ++joint) {
    const int parent = skeleton.joints[joint].parent;
    within[joint] = joint == top || (parent != Joint::kNoParent && within[parent]);
  }
  return within;
}

bool IsBelow(const Skeleton& skeleton, int joint, int top) {
  if (top == kNone || joint <= top) return false;
  while (joint > top) joint = skeleton.joints[joint].parent;
  return joint == top;
}

}  // namespace keyreel::humanoid
