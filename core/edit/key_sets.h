// Edits of any keys of any tracks at once, as a dope sheet makes them. keyreel/edit/keys.h has the rules.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/edit/loose_keys.h"
#include "keyreel/edit/keys.h"

namespace keyreel {

struct TrackId {
  // Without a channel, `joint` is a curve's name.
  TrackTarget target;
  // A key layer, or empty.
  std::string layer;

  bool is_curve() const { return target.channel == v1::CHANNEL_UNSPECIFIED; }
  int width() const { return is_curve() ? kCurveWidth : WidthOf(target.channel); }
  TrackChoice choice() const {
    return is_curve() ? TrackChoice{.curve = target.joint} : TrackChoice{target.joint, target.channel, "", layer};
  }
  bool operator==(const TrackId&) const = default;
  bool operator<(const TrackId& other) const { return std::tie(layer, target) < std::tie(other.layer, other.target); }
};

// Null if the clip lacks it.
TrackPtr FindTrack(const Clip& clip, const TrackId& id);

// The keys from `first` up to, but not including, `end`.
struct KeyRun {
  size_t first = 0;
  size_t end = 0;

  bool operator==(const KeyRun&) const = default;
};

// Each track has at least one run. Its runs are in order, and do not touch.
using KeySet = std::map<TrackId, std::vector<KeyRun>>;

// The keys from `start` to `end` seconds, both included. There may be none.
KeyRun KeysBetween(const Track& track, double start, double end);

void AddKeys(const TrackId& id, KeyRun run, KeySet& keys);
bool HasKey(const KeySet& keys, const TrackId& id, size_t key);
size_t CountKeys(const KeySet& keys);

// What the track plays at `seconds`. Of a rotation's two quaternions, it is the one on the side of the key before, so
// that a plot passes through the keys. `holds` says that the track plays as steps.
KeyValue PlottedValue(const Track& track, double seconds, bool holds);

// `value` with another number as its `part`. A rotation's other numbers give way, so that it keeps unit length.
KeyValue WithPart(KeyValue value, int width, int part, float number);

struct KeyEdit {
  Clip clip;
  // Where the edited keys are now.
  KeySet keys;
};

// Calls `change` on each of `keys`. One that lands on another replaces it, and one that passes the clip's end lengthens
// it. Every function here gives INVALID_ARGUMENT if the clip lacks one of `keys`.
absl::StatusOr<KeyEdit> ChangeKeys(const Clip& clip, const Skeleton& skeleton, const KeySet& keys,
                                   absl::FunctionRef<void(LooseKey&)> change);

absl::StatusOr<KeyEdit> ShiftKeys(const Clip& clip, const Skeleton& skeleton, const KeySet& keys, double seconds);

// Sets the span after each key. One that becomes cubic gets smooth tangents, which are flat at a peak or an end.
absl::StatusOr<KeyEdit> EaseKeys(const Clip& clip, const Skeleton& skeleton, const KeySet& keys, v1::Easing easing);

// A track goes with its last key.
absl::StatusOr<KeyEdit> DeleteKeys(const Clip& clip, const Skeleton& skeleton, const KeySet& keys);

// The earliest is at time 0.
using CopiedKeys = std::map<TrackId, LooseKeys>;

absl::StatusOr<CopiedKeys> CopyKeys(const Clip& clip, const KeySet& keys);

// Puts the earliest at `seconds`, making tracks and key layers as needed.
absl::StatusOr<KeyEdit> PasteKeys(const Clip& clip, const Skeleton& skeleton, const CopiedKeys& copied, double seconds);

}  // namespace keyreel
