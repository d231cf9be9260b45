#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/edit/keys_of.h"
#include "core/edit/motion_gap.h"
#include "core/edit/refit.h"
#include "keyreel/edit/diff.h"

namespace keyreel {
namespace {

bool SameKeyTimes(const TrackPtr& a, const TrackPtr& b) {
  if (!a || !b || a->size() != b->size()) return false;
  for (size_t key = 0; key < a->size(); ++key) {
    if (a->times()[key] != b->times()[key]) return false;
  }
  return true;
}

// Whether `old`, played in the place of `motion` in `clip`, would do as well.
bool CanStandIn(const TrackPtr& old, Motion motion, const Clip& clip) {
  // A keyframe list says where the keys are.
  if (!clip.keyframes.empty() && !SameKeyTimes(old, motion.track)) return false;
  Stretch stretch{0, clip.length};
  // Keys outside the clip come back when it is lengthened.
  if (motion.track) {
    stretch = {std::min(0.0, motion.track->times().front()), std::max(clip.length, motion.track->times().back())};
  }
  motion.length = HUGE_VAL;
  Motion other = motion;
  other.track = old;
  return PlayAlike(other, motion, stretch);
}

template <typename Key>
size_t KeepClose(const std::map<Key, TrackPtr>& previous, const Clip& clip,
                 absl::FunctionRef<Motion(const Key&)> motion_of, std::map<Key, TrackPtr>& tracks) {
  size_t kept = 0;
  for (const Key& key : KeysOf(previous, tracks)) {
    const TrackPtr old = ValueOrEmpty(previous, key);
    const Motion motion = motion_of(key);
    // A curve that is absent has no value at all, whereas a joint has its rest.
    if (motion.channel == v1::CHANNEL_UNSPECIFIED && (!old || !motion.track)) continue;
    if (SameBits(old, motion.track) || !CanStandIn(old, motion, clip)) continue;
    if (old) {
      tracks[key] = old;
    } else {
      tracks.erase(key);
    }
    ++kept;
  }
  return kept;
}

}  // namespace

size_t KeepCloseTracks(const Clip& previous, const Skeleton& skeleton, Clip& clip) {
  if (clip.keyframes.empty()) {
    if (SameTime(previous.length, clip.length)) clip.length = previous.length;
    if (SameEvents(previous.events, clip.events)) clip.events = previous.events;
  }
  const JointIndex joints = IndexJoints(skeleton);
  const std::vector<double> units = TranslationUnits(skeleton);
  const auto own = [&](const TrackTarget& target) {
    const int joint = joints.at(target.joint);
    return JointMotion(clip, skeleton.joints[joint], target.channel, units[joint]);
  };
  size_t kept = KeepClose<TrackTarget>(previous.tracks, clip, own, clip.tracks);
  for (KeyLayer& layer : clip.layers) {
    const auto offset = [&](const TrackTarget& it) {
      return LayerMotion(clip, &layer, it, units[joints.at(it.joint)]);
    };
    const KeyLayer* old = FindLayer(previous, layer.name);
    if (old != nullptr) kept += KeepClose<TrackTarget>(old->tracks, clip, offset, layer.tracks);
  }
  const auto curve = [&](const std::string& name) { return CurveMotion(clip, name); };
  return kept + KeepClose<std::string>(previous.curves, clip, curve, clip.curves);
}

}  // namespace keyreel
