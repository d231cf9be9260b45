// Where, and how far, two tracks play differently.
#pragma once

#include <string>
#include <vector>

#include "core/edit/rest_frame.h"
#include "keyreel/model/clip.h"
#include "keyreel/v1/diff.pb.h"

namespace keyreel {

// Whether two times differ by no more than a file's float32 seconds would.
bool SameTime(double a, double b);

// The same for their times and durations, with all else equal.
bool SameEvent(const Event& a, const Event& b);
bool SameEvents(const std::vector<Event>& a, const std::vector<Event>& b);

// Either may be null.
bool SameBits(const TrackPtr& a, const TrackPtr& b);

// One channel of a joint, or a curve, as it plays.
struct Motion {
  // Null if it stays at `rest`.
  TrackPtr track;
  // Unspecified for a curve.
  v1::Channel channel = v1::CHANNEL_UNSPECIFIED;
  KeyValue rest{};
  // Each key lasts until the next, whatever its easing.
  bool holds = false;
  // It is at `rest` until its first key.
  bool starts_late = false;
  // It stands still from this many seconds on.
  double length = 0;
  // The metres in one unit of a translation.
  double unit = 1;

  int width() const { return channel == v1::CHANNEL_UNSPECIFIED ? kCurveWidth : WidthOf(channel); }
  bool Drives(double seconds) const;
  KeyValue At(double seconds) const;
};

Motion JointMotion(const Clip& clip, const Joint& joint, v1::Channel channel, double unit);
// `layer` may be null.
Motion LayerMotion(const Clip& clip, const KeyLayer* layer, const TrackTarget& target, double unit);
Motion CurveMotion(const Clip& clip, const std::string& name);

// Null if it has none of that name.
const KeyLayer* FindLayer(const Clip& clip, const std::string& name);

// Seconds. An end is infinite if the difference is still there where the comparison stopped.
struct Stretch {
  double start = 0;
  double end = 0;
};
// In order, and apart.
using Stretches = std::vector<Stretch>;

// Whether they share more than a moment.
bool Overlap(const Stretch& a, const Stretch& b);
bool Overlap(const Stretches& all, const Stretch& one);
Stretches Unite(const Stretches& a, const Stretches& b);
// Clamped to a clip of this length.
void AddRanges(const Stretches& stretches, double length, google::protobuf::RepeatedPtrField<v1::TimeRange>& ranges);

struct Divergence {
  // Where they are not the same. Each runs between two keys, of either track.
  Stretches stretches;
  // Anywhere: in centimetres, in degrees, as a fraction of a scale, or in a curve's own unit.
  double largest = 0;
};

// From time 0 to the greater length. The same keys are no difference, however they are played. Takes time in
// proportion to the keys.
Divergence MeasureGap(const Motion& a, const Motion& b);

// Whether there is no difference over `stretch`. Stops at the first.
bool PlayAlike(const Motion& a, const Motion& b, const Stretch& stretch);

// Whether two values of `motion` are within the tolerance.
bool SameValue(const Motion& motion, const KeyValue& a, const KeyValue& b);

}  // namespace keyreel
