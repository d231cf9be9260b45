#include "core/edit/travellers.h"

#include <algorithm>
#include <cmath>

#include "core/model/branches.h"
#include "core/playback/rotation.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"

namespace keyreel {
namespace {

bool Travels(const Clip& clip, const Joint& joint) {
  const auto track = clip.tracks.find({joint.name, v1::CHANNEL_TRANSLATION});
  return track != clip.tracks.end() && Changes(*track->second);
}

}  // namespace

int MainTraveller(const Clip& clip, const Skeleton& skeleton) {
  return IndexJoints(skeleton).at(RootJoint(clip, skeleton));
}

std::vector<int> Travellers(const Clip& clip, const Skeleton& skeleton, int root) {
  std::vector<bool> above(skeleton.joints.size());
  for (int joint = root; joint != Joint::kNoParent; joint = skeleton.joints[joint].parent) above[joint] = true;
  std::vector<bool> carried(skeleton.joints.size());
  std::vector<int> travellers;
  for (int joint = 0; joint < static_cast<int>(carried.size()); ++joint) {
    const int parent = skeleton.joints[joint].parent;
    carried[joint] = parent != Joint::kNoParent && carried[parent];
    if (carried[joint] || (joint != root && (above[joint] || !Travels(clip, skeleton.joints[joint])))) continue;
    carried[joint] = true;
    travellers.push_back(joint);
  }
  return travellers;
}

double RootTilt(const Clip& clip, const Skeleton& skeleton) {
  constexpr int kSpans = 251;
  const int root = MainTraveller(clip, skeleton);
  const Joint& joint = skeleton.joints[root];
  const ClipSampler sampler(skeleton, clip, {.step = false, .layers = true});
  std::vector<Transform> pose = RestPose(skeleton);
  sampler.SamplePose(0, absl::MakeSpan(pose));
  std::vector<WorldTransform> world(pose.size());
  LocalToWorld(skeleton, pose, absl::MakeSpan(world));
  glm::dvec3 up(0, 1, 0);
  if (joint.parent != Joint::kNoParent) up = glm::conjugate(world[joint.parent].rotation) * up;
  const glm::dvec3 own_up = glm::conjugate(Unit(joint.rest.rotation)) * up;
  double cosine = 1;
  for (int span = 0; span <= kSpans; ++span) {
    sampler.SamplePose(clip.length * span / kSpans, absl::MakeSpan(pose));
    cosine = std::min(cosine, glm::dot(Unit(pose[root].rotation) * own_up, up));
  }
  return glm::degrees(std::acos(std::max(cosine, -1.0)));
}

int LargestChild(const Skeleton& skeleton, int joint) {
  const std::vector<int> sizes = BranchSizes(skeleton);
  int largest = Joint::kNoParent;
  for (int child = joint + 1; child < static_cast<int>(sizes.size()); ++child) {
    if (skeleton.joints[child].parent != joint) continue;
    if (largest == Joint::kNoParent || sizes[child] > sizes[largest]) largest = child;
  }
  return largest;
}

bool IsKeyed(const Clip& clip, const Joint& joint) {
  return clip.tracks.contains({joint.name, v1::CHANNEL_TRANSLATION}) ||
         clip.tracks.contains({joint.name, v1::CHANNEL_ROTATION});
}

std::optional<int> HipsUnder(const Clip& clip, const Skeleton& skeleton, int root) {
  int joint = LargestChild(skeleton, root);
  while (joint != Joint::kNoParent && !IsKeyed(clip, skeleton.joints[joint])) joint = LargestChild(skeleton, joint);
  if (joint == Joint::kNoParent || !clip.tracks.contains({skeleton.joints[joint].name, v1::CHANNEL_TRANSLATION}))
    return std::nullopt;
  return joint;
}

}  // namespace keyreel
