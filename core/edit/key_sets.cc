#include "core/edit/key_sets.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "core/edit/editable.h"
#include "core/edit/keyframe_list.h"
#include "core/edit/keys_of.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "core/playback/rotation.h"
#include "keyreel/edit/layers.h"
#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

struct Parted {
  LooseKeys chosen;
  LooseKeys others;
};

absl::StatusOr<Parted> Part(const Clip& clip, const TrackId& id, const std::vector<KeyRun>& runs) {
  const TrackPtr track = FindTrack(clip, id);
  if (!track || runs.back().end > track->size()) {
    return Invalid(Quoted(id.target.joint), " does not have the keys that were chosen. Choose them again.");
  }
  Parted parted;
  auto run = runs.begin();
  size_t index = 0;
  for (const LooseKey& key : Loosen(*track)) {
    if (run != runs.end() && index == run->end) ++run;
    (run != runs.end() && index >= run->first ? parted.chosen : parted.others).push_back(key);
    ++index;
  }
  return parted;
}

absl::Status Store(const TrackId& id, const LooseKeys& keys, Clip& clip) {
  TrackPtr track;
  if (!keys.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(
        track, About(Quoted(id.target.joint), Tighten(id.width(), keys, clip.frame_rate, FindTrack(clip, id))));
  }
  const auto put = [&](auto& tracks, const auto& name) {
    tracks[name] = track;
    if (!track) tracks.erase(name);
  };
  if (id.is_curve()) {
    put(clip.curves, id.target.joint);
    if (!track) clip.curve_kinds.erase(id.target.joint);
  } else if (id.layer.empty()) {
    put(clip.tracks, id.target);
  } else {
    KEYREEL_ASSIGN_OR_RETURN(const size_t layer, LayerToEdit(clip, id.layer));
    put(clip.layers[layer].tracks, id.target);
  }
  return absl::OkStatus();
}

// Stores both lists as one track, in which a chosen key replaces another at its time.
absl::Status Join(const TrackId& id, Parted parted, KeyEdit& edit) {
  std::stable_sort(parted.chosen.begin(), parted.chosen.end(),
                   [](const LooseKey& a, const LooseKey& b) { return a.time < b.time; });
  LooseKeys keys;
  auto other = parted.others.begin();
  for (const LooseKey& key : parted.chosen) {
    KEYREEL_RETURN_IF_ERROR(CheckEditTime(key.time));
    for (; other != parted.others.end() && other->time <= key.time + kKeyTolerance; ++other) {
      if (other->time < key.time - kKeyTolerance) keys.push_back(*other);
    }
    if (!keys.empty() && keys.back().time == key.time) keys.pop_back();
    AddKeys(id, {keys.size(), keys.size() + 1}, edit.keys);
    keys.push_back(key);
  }
  keys.insert(keys.end(), other, parted.others.end());
  return Store(id, keys, edit.clip);
}

void Reach(double seconds, Clip& clip) {
  if (seconds > clip.length + kKeyTolerance) clip.length = seconds;
}

absl::StatusOr<KeyEdit> Finish(const Clip& before, const Skeleton& skeleton, KeyEdit edit) {
  KEYREEL_ASSIGN_OR_RETURN(edit.clip, FinishEdit(before, skeleton, std::move(edit.clip)));
  return edit;
}

absl::StatusOr<KeyEdit> ChangeUnfinished(const Clip& clip, const KeySet& keys,
                                         absl::FunctionRef<void(LooseKey&)> change) {
  KeyEdit edit{clip};
  for (const auto& [id, runs] : keys) {
    KEYREEL_ASSIGN_OR_RETURN(Parted parted, Part(clip, id, runs));
    for (LooseKey& key : parted.chosen) {
      const bool within = key.time <= clip.length + kKeyTolerance;
      change(key);
      if (within) Reach(key.time, edit.clip);
    }
    KEYREEL_RETURN_IF_ERROR(Join(id, std::move(parted), edit));
  }
  return edit;
}

// Whether each own track of `joint` that has a key at `seconds` has it among `keys`, and there is one.
bool HasWholePose(const Clip& clip, const KeySet& keys, const std::string& joint, double seconds) {
  bool any = false;
  for (const v1::Channel channel : kChannels) {
    const TrackId id{{joint, channel}};
    const TrackPtr track = FindTrack(clip, id);
    const KeyRun run = track ? KeysBetween(*track, seconds, seconds) : KeyRun();
    if (run.first == run.end) continue;
    if (!HasKey(keys, id, run.first)) return false;
    any = true;
  }
  return any;
}

KeyValue SmoothSlope(const LooseKeys& keys, size_t index) {
  KeyValue slope{};
  if (index == 0 || index + 1 == keys.size()) return slope;
  const LooseKey& before = keys[index - 1];
  const LooseKey& key = keys[index];
  const LooseKey& after = keys[index + 1];
  for (size_t part = 0; part < slope.size(); ++part) {
    if ((key.value[part] - before.value[part]) * (after.value[part] - key.value[part]) <= 0) continue;
    slope[part] = static_cast<float>((after.value[part] - before.value[part]) / (after.time - before.time));
  }
  return slope;
}

// A cubic span to the far side's quaternion would go the long way round. Flipping both ends of a span changes nothing,
// so those that are cubic already stay as they are.
void TakeShortWays(LooseKeys& keys) {
  bool flip = false;
  for (size_t index = 1; index < keys.size(); ++index) {
    LooseKey& key = keys[index];
    const LooseKey& before = keys[index - 1];
    if (before.easing != v1::EASING_CUBIC) flip = glm::dot(RotationOf(before.value), RotationOf(key.value)) < 0;
    if (!flip) continue;
    for (KeyValue* numbers : {&key.value, &key.in_tangent, &key.out_tangent}) {
      for (float& number : *numbers) number = 0 - number;
    }
  }
}

}  // namespace

TrackPtr FindTrack(const Clip& clip, const TrackId& id) {
  if (id.is_curve()) return ValueOrEmpty(clip.curves, id.target.joint);
  if (id.layer.empty()) return ValueOrEmpty(clip.tracks, id.target);
  for (const KeyLayer& layer : clip.layers) {
    if (layer.name == id.layer) return ValueOrEmpty(layer.tracks, id.target);
  }
  return nullptr;
}

KeyRun KeysBetween(const Track& track, double start, double end) {
  const size_t first = track.times().CountUpTo(start - kKeyTolerance);
  return {first, std::max(first, track.times().CountUpTo(end + kKeyTolerance))};
}

void AddKeys(const TrackId& id, KeyRun run, KeySet& keys) {
  if (run.first >= run.end) return;
  std::vector<KeyRun>& runs = keys[id];
  const auto first = std::partition_point(runs.begin(), runs.end(), [&](KeyRun it) { return it.end < run.first; });
  const auto end = std::partition_point(first, runs.end(), [&](KeyRun it) { return it.first <= run.end; });
  if (first != end) run = {std::min(run.first, first->first), std::max(run.end, (end - 1)->end)};
  runs.insert(runs.erase(first, end), run);
}

bool HasKey(const KeySet& keys, const TrackId& id, size_t key) {
  const auto found = keys.find(id);
  if (found == keys.end()) return false;
  const std::vector<KeyRun>& runs = found->second;
  const auto run = std::partition_point(runs.begin(), runs.end(), [&](KeyRun it) { return it.end <= key; });
  return run != runs.end() && run->first <= key;
}

size_t CountKeys(const KeySet& keys) {
  size_t count = 0;
  for (const auto& [id, runs] : keys) {
    for (const KeyRun run : runs) count += run.end - run.first;
  }
  return count;
}

KeyValue PlottedValue(const Track& track, double seconds, bool holds) {
  KeyValue value = KeyedValue(track, seconds, holds);
  if (track.width() != kRotationWidth) return value;
  if (glm::dot(RotationOf(value), RotationOf(KeyedValue(track, seconds, true))) < 0) {
    for (float& number : value) number = -number;
  }
  return value;
}

KeyValue WithPart(KeyValue value, int width, int part, float number) {
  if (width == kRotationWidth) {
    number = std::clamp(number, -1.0F, 1.0F);
    value[part] = 0;
    if (value == KeyValue{}) value[part == 3 ? 0 : 3] = 1;
    const float others = std::hypot(std::hypot(value[0], value[1]), std::hypot(value[2], value[3]));
    for (float& other : value) other *= std::sqrt(1 - number * number) / others;
  }
  value[part] = number;
  return value;
}

absl::StatusOr<KeyEdit> ChangeKeys(const Clip& clip, const Skeleton& skeleton, const KeySet& keys,
                                   absl::FunctionRef<void(LooseKey&)> change) {
  KEYREEL_ASSIGN_OR_RETURN(KeyEdit edit, ChangeUnfinished(clip, keys, change));
  return Finish(clip, skeleton, std::move(edit));
}

absl::StatusOr<KeyEdit> ShiftKeys(const Clip& clip, const Skeleton& skeleton, const KeySet& keys, double seconds) {
  KEYREEL_RETURN_IF_ERROR(CheckEditTime(seconds));
  const auto moved = [&](double time) {
    return seconds == 0 ? time : OnKeyframe(clip, OnFrame(time + seconds, clip.frame_rate));
  };
  KEYREEL_ASSIGN_OR_RETURN(KeyEdit edit,
                           ChangeUnfinished(clip, keys, [&](LooseKey& key) { key.time = moved(key.time); }));
  std::set<std::string> joints;
  for (const auto& [id, runs] : keys) joints.insert(id.target.joint);
  for (const std::string& joint : joints) {
    MovePoses(
        {joint}, [&](double time) { return HasWholePose(clip, keys, joint, time) ? moved(time) : time; }, edit.clip);
  }
  return Finish(clip, skeleton, std::move(edit));
}

absl::StatusOr<KeyEdit> EaseKeys(const Clip& clip, const Skeleton& skeleton, const KeySet& keys, v1::Easing easing) {
  KeyEdit edit{clip, keys};
  for (const auto& [id, runs] : keys) {
    KEYREEL_RETURN_IF_ERROR(Part(clip, id, runs).status());
    LooseKeys all = Loosen(*FindTrack(clip, id));
    if (easing == v1::EASING_CUBIC && id.width() == kRotationWidth) TakeShortWays(all);
    for (const KeyRun run : runs) {
      for (size_t index = run.first; index < run.end; ++index) {
        const bool was_cubic = std::exchange(all[index].easing, easing) == v1::EASING_CUBIC;
        if (was_cubic || easing != v1::EASING_CUBIC) continue;
        all[index].out_tangent = SmoothSlope(all, index);
        if (index + 1 < all.size()) all[index + 1].in_tangent = SmoothSlope(all, index + 1);
      }
    }
    KEYREEL_RETURN_IF_ERROR(Store(id, all, edit.clip));
  }
  return Finish(clip, skeleton, std::move(edit));
}

absl::StatusOr<KeyEdit> DeleteKeys(const Clip& clip, const Skeleton& skeleton, const KeySet& keys) {
  KeyEdit edit{clip};
  for (const auto& [id, runs] : keys) {
    KEYREEL_ASSIGN_OR_RETURN(const Parted parted, Part(clip, id, runs));
    KEYREEL_RETURN_IF_ERROR(Store(id, parted.others, edit.clip));
  }
  return Finish(clip, skeleton, std::move(edit));
}

absl::StatusOr<CopiedKeys> CopyKeys(const Clip& clip, const KeySet& keys) {
  CopiedKeys copied;
  double earliest = std::numeric_limits<double>::infinity();
  for (const auto& [id, runs] : keys) {
    KEYREEL_ASSIGN_OR_RETURN(Parted parted, Part(clip, id, runs));
    earliest = std::min(earliest, parted.chosen.front().time);
    copied[id] = std::move(parted.chosen);
  }
  for (auto& [id, list] : copied) {
    for (LooseKey& key : list) key.time -= earliest;
  }
  return copied;
}

absl::StatusOr<KeyEdit> PasteKeys(const Clip& clip, const Skeleton& skeleton, const CopiedKeys& copied,
                                  double seconds) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  KEYREEL_RETURN_IF_ERROR(CheckEditTime(seconds));
  KeyEdit edit{clip};
  for (const auto& [id, list] : copied) {
    if (!id.is_curve()) KEYREEL_RETURN_IF_ERROR(JointToEdit(skeleton, id.target.joint).status());
    if (!id.layer.empty() && !LayerToEdit(edit.clip, id.layer).ok()) {
      KEYREEL_ASSIGN_OR_RETURN(edit.clip, AddLayer(std::move(edit.clip), id.layer));
    }
    const TrackPtr track = FindTrack(clip, id);
    Parted parted{list, track ? Loosen(*track) : LooseKeys()};
    for (LooseKey& key : parted.chosen) {
      key.time = OnKeyframe(clip, OnFrame(key.time + seconds, clip.frame_rate));
      Reach(key.time, edit.clip);
    }
    KEYREEL_RETURN_IF_ERROR(Join(id, std::move(parted), edit));
  }
  return Finish(clip, skeleton, std::move(edit));
}

}  // namespace keyreel
