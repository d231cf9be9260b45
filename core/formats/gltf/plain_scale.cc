#include "core/formats/gltf/plain_scale.h"

#include <algorithm>
#include <cmath>

#include "absl/functional/function_ref.h"
#include "core/formats/gltf/playable.h"
#include "core/formats/matrices.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"

namespace keyreel::gltf {
namespace {

constexpr double kLeastBakeRate = 120;

bool IsNear(const glm::vec3& a, const glm::vec3& b) { return glm::distance(a, b) <= 1e-7F + 1e-5F * glm::length(b); }

bool InheritsPlainly(const Skeleton& skeleton) {
  return std::all_of(skeleton.joints.begin(), skeleton.joints.end(),
                     [](const Joint& joint) { return joint.scale_inheritance == v1::SCALE_INHERITANCE_UNSPECIFIED; });
}

bool IsUnscaled(const Skeleton& skeleton, const Clip& clip) {
  for (const Joint& joint : skeleton.joints) {
    if (!IsNear(joint.rest.scale, glm::vec3(1))) return false;
    const auto track = clip.tracks.find({joint.name, v1::CHANNEL_SCALE});
    if (track == clip.tracks.end()) continue;
    const Keys& keys = track->second->keys();
    const auto all_near = [](const std::vector<float>& numbers, float value) {
      return std::all_of(numbers.begin(), numbers.end(), [value](float it) { return std::abs(it - value) <= 1e-5F; });
    };
    if (!all_near(keys.values, 1) || !all_near(keys.in_tangents, 0) || !all_near(keys.out_tangents, 0)) return false;
  }
  return true;
}

// Rotations stay, and translations and scales are solved for. What is right already keeps its bits.
std::vector<Transform> PlainPose(const Skeleton& skeleton, std::vector<Transform> pose) {
  std::vector<WorldTransform> wanted(pose.size());
  LocalToWorld(skeleton, pose, absl::MakeSpan(wanted));
  std::vector<glm::dmat4> world(pose.size());
  for (size_t joint = 0; joint < pose.size(); ++joint) {
    const int above = skeleton.joints[joint].parent;
    const glm::dmat4 parent = above == Joint::kNoParent ? glm::dmat4(1) : world[above];
    Transform& local = pose[joint];
    if (const glm::dmat4 solved = glm::inverse(parent) * wanted[joint].Matrix(); IsUsable(parent) && IsUsable(solved)) {
      const glm::dmat4 stretch = glm::transpose(ToMatrix({.rotation = local.rotation})) * solved;
      const glm::vec3 scale(stretch[0][0], stretch[1][1], stretch[2][2]);
      if (!IsNear(scale, local.scale)) local.scale = scale;
      if (!IsNear(solved[3], local.translation)) local.translation = solved[3];
    }
    world[joint] = parent * ToMatrix(local);
  }
  return pose;
}

const glm::vec3& VectorOf(const Transform& transform, v1::Channel channel) {
  return channel == v1::CHANNEL_SCALE ? transform.scale : transform.translation;
}

using Poses = const std::vector<Transform>&;

void ForEachPose(const Skeleton& skeleton, const Clip& clip, const KeyTimes& times,
                 absl::FunctionRef<void(Poses own, Poses plain)> visit) {
  const ClipSampler sampler(skeleton, clip);
  for (size_t key = 0; key < times.size(); ++key) {
    std::vector<Transform> pose = RestPose(skeleton);
    sampler.SamplePose(times[key], absl::MakeSpan(pose));
    visit(pose, PlainPose(skeleton, pose));
  }
}

// Every frame of the clip, and enough between them.
absl::StatusOr<KeyTimes> BakeTimes(const Clip& clip, size_t joints) {
  const double rate = clip.frame_rate.PerSecond() * std::ceil(kLeastBakeRate / clip.frame_rate.PerSecond());
  const auto count = static_cast<uint64_t>(std::ceil(std::max(clip.length - kKeyTolerance, 0.0) * rate));
  KEYREEL_RETURN_IF_ERROR(CheckCount(count, kMaxKeysPerTrack - 1, "frames to bake scale inheritance at"));
  KEYREEL_RETURN_IF_ERROR(CheckSize(count * joints * sizeof(Transform), kMaxClipBytes, "baking scale inheritance"));
  std::vector<double> times(count + 1, clip.length);
  for (size_t key = 0; key < count; ++key) times[key] = static_cast<double>(key) / rate;
  return KeyTimes::Listed(std::move(times));
}

}  // namespace

Skeleton PlainSkeleton(const Skeleton& skeleton) {
  std::vector<Transform> pose = RestPose(skeleton);
  if (!InheritsPlainly(skeleton)) pose = PlainPose(skeleton, std::move(pose));
  Skeleton plain;
  for (const Joint& joint : skeleton.joints) {
    Transform& rest = pose[plain.joints.size()];
    const std::vector<float> rotation = PartOf(rest, v1::CHANNEL_ROTATION);
    if (!IsUnit(rotation) || std::any_of(rotation.begin(), rotation.end(), [](float it) { return std::abs(it) > 1; })) {
      rest.rotation = glm::quat(glm::normalize(glm::dquat(rest.rotation)));
    }
    plain.joints.push_back({joint.name, joint.parent, rest});
  }
  return plain;
}

absl::StatusOr<std::map<TrackTarget, TrackPtr>> BakePlainScale(const Skeleton& skeleton, const Skeleton& plain,
                                                               const Clip& clip) {
  std::map<TrackTarget, TrackPtr> tracks;
  if (InheritsPlainly(skeleton) || IsUnscaled(skeleton, clip)) return tracks;
  KEYREEL_ASSIGN_OR_RETURN(const KeyTimes times, BakeTimes(clip, skeleton.joints.size()));
  std::map<std::pair<size_t, v1::Channel>, std::vector<float>> changed;
  for (const v1::Channel channel : {v1::CHANNEL_TRANSLATION, v1::CHANNEL_SCALE}) {
    std::vector<bool> keyed;
    keyed.reserve(skeleton.joints.size());
    for (const Joint& joint : skeleton.joints) keyed.push_back(clip.tracks.contains({joint.name, channel}));
    ForEachPose(skeleton, clip, times, [&](Poses own, Poses solved) {
      for (size_t joint = 0; joint < own.size(); ++joint) {
        const Transform& unbaked = keyed[joint] ? own[joint] : plain.joints[joint].rest;
        if (!IsNear(VectorOf(solved[joint], channel), VectorOf(unbaked, channel)))
          changed.try_emplace({joint, channel});
      }
    });
  }
  ForEachPose(skeleton, clip, times, [&](Poses /*own*/, Poses solved) {
    for (auto& [target, values] : changed) {
      const glm::vec3& value = VectorOf(solved[target.first], target.second);
      values.insert(values.end(), {value.x, value.y, value.z});
    }
  });
  for (auto& [target, values] : changed) {
    KEYREEL_ASSIGN_OR_RETURN(TrackPtr track, Track::Create(kVectorWidth, {times, std::move(values)}));
    tracks[{skeleton.joints[target.first].name, target.second}] = std::move(track);
  }
  return tracks;
}

}  // namespace keyreel::gltf
