#include "core/edit/motion_gap.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/edit/editable.h"
#include "core/edit/keys_of.h"
#include "core/edit/loose_keys.h"
#include "core/playback/rotation.h"
#include "keyreel/edit/diff.h"

namespace keyreel {
namespace {

constexpr double kSameSeconds = 2e-5;
// A few steps of a float32, as a fraction of its value.
constexpr double kFloatRounding = 4e-7;
// Scales below this are all as good as zero.
constexpr double kTinyScale = 1e-3;
// How many parts a span that is not a line is tried in. It is prime, so that no bounce or wobble hides between them.
constexpr int kProbes = 11;

struct ValueGap {
  double amount = 0;
  double tolerance = 0;
};

ValueGap GapOf(const Motion& motion, const KeyValue& a, const KeyValue& b) {
  if (a == b) return {};
  if (motion.channel == v1::CHANNEL_ROTATION) {
    return {glm::degrees(AngleBetween(Unit(RotationOf(a)), Unit(RotationOf(b)))), kSameDegrees};
  }
  const glm::dvec3 from(a[0], a[1], a[2]);
  const glm::dvec3 to(b[0], b[1], b[2]);
  const glm::dvec3 larger = glm::max(glm::abs(from), glm::abs(to));
  if (motion.channel == v1::CHANNEL_TRANSLATION) {
    const double centimetres = 100 * motion.unit;
    return {glm::distance(from, to) * centimetres,
            std::max(kSameCentimetres, glm::length(larger) * kFloatRounding * centimetres)};
  }
  if (motion.channel == v1::CHANNEL_SCALE) {
    const glm::dvec3 fraction = glm::abs(to - from) / glm::max(larger, kTinyScale);
    return {std::max({fraction.x, fraction.y, fraction.z}), kSameFraction};
  }
  return {std::abs(to.x - from.x), kSameFraction * std::max(larger.x, 1.0)};
}

// Whether it moves at a steady rate, or not at all, over the span that holds `seconds`.
bool IsLine(const Motion& motion, double seconds) {
  if (!motion.track || seconds > motion.length) return true;
  const size_t next = motion.track->times().CountUpTo(seconds);
  if (next == 0) return !motion.starts_late;
  return next == motion.track->size() || (!motion.holds && motion.track->easing(next - 1) == v1::EASING_LINEAR);
}

// The ends of `stretch`, and the times within it at which `motion` may change course.
std::vector<double> Corners(const Motion& motion, const Stretch& stretch) {
  std::vector<double> corners = {stretch.start};
  const double stop = std::min(stretch.end, motion.length);
  for (size_t key = 0; motion.track && key < motion.track->size(); ++key) {
    const double time = motion.track->times()[key];
    if (time > stretch.start && time < stop) corners.push_back(time);
  }
  if (stop > stretch.start) corners.push_back(stop);
  corners.push_back(stretch.end);
  return corners;
}

class Comparison {
 public:
  Comparison(const Motion& a, const Motion& b) : a_(a), b_(b) {}

  Divergence Run(const Stretch& stretch, bool stop_at_first) {
    const std::vector<double> first = Corners(a_, stretch);
    const std::vector<double> second = Corners(b_, stretch);
    std::vector<double> corners;
    std::merge(first.begin(), first.end(), second.begin(), second.end(), std::back_inserter(corners));
    size_t next = 0;
    // Keys at the same time but for rounding are one corner, so that a step which moved that little is no change.
    const auto take = [&] {
      Stretch corner{corners[next], corners[next]};
      while (next < corners.size() && SameTime(corner.start, corners[next])) corner.end = corners[next++];
      return corner;
    };
    Stretch from = take();
    bool from_differs = Differs(from.end);
    if (from_differs) Add({-HUGE_VAL, from.start});
    while (next < corners.size() && !(stop_at_first && !gap_.stretches.empty())) {
      const Stretch to = take();
      const bool to_differs = Differs(to.end);
      const bool within = DiffersWithin(from.end, to, to_differs);
      if (from_differs || within) Add({from.start, to.start});
      from = to;
      from_differs = to_differs;
    }
    if (from_differs) Add({from.start, HUGE_VAL});
    return std::move(gap_);
  }

 private:
  bool Differs(double seconds) {
    const ValueGap gap = GapOf(a_, a_.At(seconds), b_.At(seconds));
    gap_.largest = std::max(gap_.largest, gap.amount);
    // Such a clip leaves a joint that it does not drive to the clips beneath it.
    return gap.amount > gap.tolerance || (a_.starts_late && b_.starts_late && a_.Drives(seconds) != b_.Drives(seconds));
  }

  bool DiffersWithin(double start, const Stretch& end, bool end_differs) {
    const double middle = (start + end.start) / 2;
    if (IsLine(a_, middle) && IsLine(b_, middle)) {
      return end.end - end.start <= kKeyTolerance ? end_differs : Differs(end.start - kJump);
    }
    bool differs = end.start - kJump > start && Differs(end.start - kJump);
    for (int probe = 1; probe < kProbes; ++probe) {
      differs = Differs(std::lerp(start, end.start, static_cast<double>(probe) / kProbes)) || differs;
    }
    return differs;
  }

  void Add(const Stretch& stretch) {
    if (!gap_.stretches.empty() && gap_.stretches.back().end == stretch.start) {
      gap_.stretches.back().end = stretch.end;
    } else {
      gap_.stretches.push_back(stretch);
    }
  }

  const Motion& a_;
  const Motion& b_;
  Divergence gap_;
};

bool SameKeys(const Motion& a, const Motion& b) { return SameBits(a.track, b.track) && (a.track || a.rest == b.rest); }

}  // namespace

bool SameTime(double a, double b) {
  return std::abs(a - b) <= std::max(kSameSeconds, std::min(std::abs(a), std::abs(b)) * kFloatRounding);
}

bool SameEvent(const Event& a, const Event& b) {
  if (a.name != b.name || !SameTime(a.time, b.time) || !SameTime(a.duration, b.duration)) return false;
  Event moved = a;
  moved.time = b.time;
  moved.duration = b.duration;
  return moved == b;
}

bool SameEvents(const std::vector<Event>& a, const std::vector<Event>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), SameEvent);
}

bool SameBits(const TrackPtr& a, const TrackPtr& b) { return a == b || (a && b && a->digest() == b->digest()); }

bool Motion::Drives(double seconds) const {
  return track && !(starts_late && track->times().front() - std::min(seconds, length) > kKeyTolerance);
}

KeyValue Motion::At(double seconds) const {
  return Drives(seconds) ? KeyedValue(*track, std::min(seconds, length), holds) : rest;
}

Motion JointMotion(const Clip& clip, const Joint& joint, v1::Channel channel, double unit) {
  return {.track = ValueOrEmpty(clip.tracks, {joint.name, channel}),
          .channel = channel,
          .rest = ChannelOf(joint.rest, channel),
          .holds = HoldsKeys(clip),
          .starts_late = clip.tracks_start_at_first_key,
          .length = clip.length,
          .unit = unit};
}

Motion LayerMotion(const Clip& clip, const KeyLayer* layer, const TrackTarget& target, double unit) {
  return {.track = layer != nullptr ? ValueOrEmpty(layer->tracks, target) : nullptr,
          .channel = target.channel,
          .rest = ChannelOf(Transform(), target.channel),
          .holds = HoldsKeys(clip),
          .length = clip.length,
          .unit = unit};
}

Motion CurveMotion(const Clip& clip, const std::string& name) {
  return {.track = ValueOrEmpty(clip.curves, name), .length = clip.length};
}

const KeyLayer* FindLayer(const Clip& clip, const std::string& name) {
  const auto found =
      std::find_if(clip.layers.begin(), clip.layers.end(), [&](const KeyLayer& it) { return it.name == name; });
  return found == clip.layers.end() ? nullptr : &*found;
}

bool Overlap(const Stretch& a, const Stretch& b) {
  const double start = std::max(a.start, b.start);
  const double end = std::min(a.end, b.end);
  return start < end && (std::isinf(start) || std::isinf(end) || !SameTime(start, end));
}

bool Overlap(const Stretches& all, const Stretch& one) {
  auto next = std::partition_point(all.begin(), all.end(), [&](const Stretch& it) { return it.end <= one.start; });
  for (; next != all.end() && next->start < one.end; ++next) {
    if (Overlap(*next, one)) return true;
  }
  return false;
}

Stretches Unite(const Stretches& a, const Stretches& b) {
  Stretches sorted;
  std::merge(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(sorted),
             [](const Stretch& x, const Stretch& y) { return x.start < y.start; });
  Stretches united;
  for (const Stretch& stretch : sorted) {
    if (united.empty() || united.back().end < stretch.start) united.push_back(stretch);
    united.back().end = std::max(united.back().end, stretch.end);
  }
  return united;
}

void AddRanges(const Stretches& stretches, double length, google::protobuf::RepeatedPtrField<v1::TimeRange>& ranges) {
  for (const Stretch& stretch : stretches) {
    v1::TimeRange& range = *ranges.Add();
    range.set_start(std::clamp(stretch.start, 0.0, length));
    range.set_end(std::clamp(stretch.end, 0.0, length));
  }
}

Divergence MeasureGap(const Motion& a, const Motion& b) {
  if (SameKeys(a, b)) return {};
  return Comparison(a, b).Run({0, std::max(a.length, b.length)}, false);
}

bool PlayAlike(const Motion& a, const Motion& b, const Stretch& stretch) {
  return SameKeys(a, b) || Comparison(a, b).Run(stretch, true).stretches.empty();
}

bool SameValue(const Motion& motion, const KeyValue& a, const KeyValue& b) {
  const ValueGap gap = GapOf(motion, a, b);
  return gap.amount <= gap.tolerance;
}

}  // namespace keyreel
