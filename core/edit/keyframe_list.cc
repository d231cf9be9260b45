#include "core/edit/keyframe_list.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/edit/rest_frame.h"
#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

std::set<double> UsedTimes(const Clip& clip) {
  std::set<double> times;
  const auto add = [&](const Track& track) {
    for (size_t key = 0; key < track.size(); ++key) times.insert(track.times()[key]);
  };
  for (const auto& [target, track] : clip.tracks) add(*track);
  for (const auto& [name, curve] : clip.curves) add(*curve);
  for (const Event& event : clip.events) times.insert(event.time);
  return times;
}

bool IsKeyed(const Clip& clip, const std::string& joint, double time) {
  return std::any_of(kChannels.begin(), kChannels.end(), [&](v1::Channel channel) {
    const auto track = clip.tracks.find({joint, channel});
    if (track == clip.tracks.end()) return false;
    const size_t count = track->second->times().CountUpTo(time);
    return count > 0 && track->second->times()[count - 1] == time;
  });
}

void FollowPoses(const Clip& clip, v1::KeyframeRecord& keyframe) {
  google::protobuf::RepeatedPtrField<v1::PoseRecord> kept;
  for (v1::PoseRecord& pose : *keyframe.mutable_poses()) {
    const bool keyed = IsKeyed(clip, pose.joint(), keyframe.time());
    if (keyed != (pose.weight() != 0)) {
      if (pose.opaque().empty()) continue;
      pose.set_weight(keyed ? 1 : 0);
      pose.clear_easing();
    }
    *kept.Add() = std::move(pose);
  }
  keyframe.mutable_poses()->Swap(&kept);
}

void SortKeyframes(Clip& clip) {
  std::stable_sort(clip.keyframes.begin(), clip.keyframes.end(),
                   [](const v1::KeyframeRecord& a, const v1::KeyframeRecord& b) { return a.time() < b.time(); });
}

}  // namespace

bool HasOpaque(const v1::KeyframeRecord& keyframe) {
  return !keyframe.opaque().empty() || std::any_of(keyframe.poses().begin(), keyframe.poses().end(),
                                                   [](const v1::PoseRecord& pose) { return !pose.opaque().empty(); });
}

double OnKeyframe(const Clip& clip, double seconds) {
  const auto next =
      std::partition_point(clip.keyframes.begin(), clip.keyframes.end(),
                           [&](const v1::KeyframeRecord& it) { return it.time() < seconds - kKeyTolerance; });
  return next != clip.keyframes.end() && next->time() <= seconds + kKeyTolerance ? next->time() : seconds;
}

void FollowKeys(const Clip& before, Clip& clip) {
  if (clip.keyframes.empty()) return;
  const std::set<double> used_before = UsedTimes(before);
  std::set<double> used = UsedTimes(clip);
  // Keyframes have no length but the time of the last.
  used.insert(clip.length);
  std::erase_if(clip.keyframes, [&](const v1::KeyframeRecord& keyframe) {
    return used_before.contains(keyframe.time()) && !used.contains(keyframe.time()) && !HasOpaque(keyframe);
  });
  for (v1::KeyframeRecord& keyframe : clip.keyframes) {
    FollowPoses(clip, keyframe);
    used.erase(keyframe.time());
  }
  for (const double time : used) clip.keyframes.emplace_back().set_time(time);
  SortKeyframes(clip);
}

void MovePoses(const std::set<std::string>& joints, absl::FunctionRef<double(double)> moved, Clip& clip) {
  std::map<double, std::vector<v1::PoseRecord>> arriving;
  for (v1::KeyframeRecord& keyframe : clip.keyframes) {
    const double time = moved(keyframe.time());
    if (time == keyframe.time()) continue;
    google::protobuf::RepeatedPtrField<v1::PoseRecord> staying;
    for (v1::PoseRecord& pose : *keyframe.mutable_poses()) {
      const bool moves = pose.weight() != 0 && joints.contains(pose.joint());
      (moves ? arriving[time].emplace_back() : *staying.Add()) = std::move(pose);
    }
    keyframe.mutable_poses()->Swap(&staying);
  }
  const auto land = [](std::vector<v1::PoseRecord>& poses, v1::KeyframeRecord& keyframe) {
    std::set<std::string> replaced;
    for (const v1::PoseRecord& pose : poses) replaced.insert(pose.joint());
    for (const v1::PoseRecord& pose : keyframe.poses()) {
      if (!replaced.contains(pose.joint())) poses.push_back(pose);
    }
    *keyframe.mutable_poses() = {poses.begin(), poses.end()};
  };
  for (v1::KeyframeRecord& keyframe : clip.keyframes) {
    if (auto poses = arriving.extract(keyframe.time())) land(poses.mapped(), keyframe);
  }
  for (auto& [time, poses] : arriving) {
    clip.keyframes.emplace_back().set_time(time);
    land(poses, clip.keyframes.back());
  }
  SortKeyframes(clip);
}

}  // namespace keyreel
