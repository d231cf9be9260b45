#include "core/edit/refit.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/edit/build.h"
#include "core/edit/editable.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "core/playback/easing.h"
#include "core/playback/rotation.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

// Probes can miss the worst point of a span, so they are held to this share of the tolerance.
constexpr double kProbeShare = 0.5;

glm::dvec4 Wide(const KeyValue& value) { return {value[0], value[1], value[2], value[3]}; }
glm::dquat Turn(const glm::dvec4& value) { return glm::normalize(glm::dquat(value.w, value.x, value.y, value.z)); }

KeyValue Narrow(const glm::dvec4& value) {
  const glm::vec4 narrow(value);
  return {narrow.x, narrow.y, narrow.z, narrow.w};
}

bool IsLine(v1::Easing easing) { return easing != v1::EASING_CUBIC && Ease(easing, 0.25) == 0.25; }

// What the sources do between two neighbouring keys.
struct Stretch {
  // To be tried in turn.
  std::vector<v1::Easing> easings;
  // Times on either side of each place where the motion may jump.
  std::vector<double> jumps;
  int probes = 3;
};

class Refitter {
 public:
  Refitter(const Clip& clip, const RefitRequest& request, absl::FunctionRef<KeyValue(double)> motion)
      : clip_(clip), request_(request), motion_(motion) {}

  absl::StatusOr<LooseKeys> Run() {
    const std::vector<double> times = SourceTimes();
    keys_.push_back({times.front(), motion_(times.front())});
    for (size_t next = 1; next < times.size(); ++next) {
      if (HoldsKeys(clip_)) {
        keys_.push_back({times[next], ValueAt(times[next])});
      } else {
        KEYREEL_RETURN_IF_ERROR(Reach(times[next], Survey(times[next - 1], times[next])));
      }
    }
    // The last key's easing plays no part, and one that is like the rest keeps the track simple.
    if (keys_.size() > 1) keys_.back().easing = keys_[keys_.size() - 2].easing;
    const auto still = [&](const LooseKey& key) {
      return key.value == keys_.front().value && key.in_tangent == KeyValue{} && key.out_tangent == KeyValue{};
    };
    if (std::all_of(keys_.begin(), keys_.end(), still)) keys_ = {{0, keys_.front().value}};
    return std::move(keys_);
  }

 private:
  std::vector<double> SourceTimes() const {
    std::vector<double> times;
    for (const Track* track : request_.sources) {
      if (track->size() == 1 && !clip_.tracks_start_at_first_key) continue;
      for (size_t key = 0; key < track->size(); ++key)
        times.push_back(std::clamp(track->times()[key], 0.0, clip_.length));
    }
    if (times.empty() || clip_.tracks_start_at_first_key) times.push_back(0);
    std::sort(times.begin(), times.end());
    times.erase(std::unique(times.begin(), times.end(), [](double a, double b) { return b - a <= kKeyTolerance; }),
                times.end());
    return times;
  }

  Stretch Survey(double start, double end) const {
    Stretch stretch;
    for (const Track* track : request_.sources) {
      const size_t next = track->times().CountUpTo((start + end) / 2);
      if (next == track->size()) continue;
      const double to = track->times()[next];
      if (next == 0) {
        if (clip_.tracks_start_at_first_key) stretch.jumps.push_back(to - kJump);
        continue;
      }
      const double from = track->times()[next - 1];
      const v1::Easing easing = track->easing(next - 1);
      if (std::count(stretch.easings.begin(), stretch.easings.end(), easing) == 0) stretch.easings.push_back(easing);
      if (IsLine(easing)) continue;
      stretch.probes = 7;
      if (easing == v1::EASING_ROBLOX_CONSTANT_IN) stretch.jumps.push_back(from + kJump);
      if (easing == v1::EASING_STEP || easing == v1::EASING_ROBLOX_CONSTANT_OUT) stretch.jumps.push_back(to - kJump);
      if (easing == v1::EASING_ROBLOX_CONSTANT_IN_OUT) {
        stretch.jumps.insert(stretch.jumps.end(), {(from + to) / 2 - kJump, (from + to) / 2 + kJump});
      }
    }
    stretch.easings.push_back(v1::EASING_LINEAR);
    if (!stretch.jumps.empty()) stretch.easings.push_back(v1::EASING_STEP);
    return stretch;
  }

  // A rotation is put on the side of the last key, as a cubic span needs.
  KeyValue ValueAt(double seconds) const {
    const KeyValue value = motion_(seconds);
    const bool flip = request_.width == kRotationWidth && glm::dot(Wide(value), Wide(keys_.back().value)) < 0;
    return flip ? Narrow(-Wide(value)) : value;
  }

  // Adds keys after the last, up to one at `end`.
  absl::Status Reach(double end, const Stretch& stretch) {
    KEYREEL_RETURN_IF_ERROR(CheckCount(keys_.size() + 1, kMaxKeysPerTrack, "keys in one track"));
    const double start = keys_.back().time;
    std::vector<double> times;
    for (const double jump : stretch.jumps) {
      if (jump > start + 2 * kKeyTolerance && jump < end - 2 * kKeyTolerance) times.push_back(jump);
    }
    const double divide = times.empty() ? Middle(start, end) : times.front();
    const bool instant = end - start < 2.2 * kJump;
    for (int probe = 1; probe <= stretch.probes; ++probe) {
      times.push_back(std::lerp(start, end, probe / (stretch.probes + 1.0)));
    }
    std::vector<std::pair<double, KeyValue>> probes;
    probes.reserve(times.size());
    for (const double time : times) probes.emplace_back((time - start) / (end - start), ValueAt(time));
    LooseKey to{end, ValueAt(end)};
    for (const v1::Easing easing : stretch.easings) {
      if (instant) break;
      LooseKey from = keys_.back();
      LooseKey arrival = to;
      from.easing = easing;
      if (easing == v1::EASING_CUBIC) FindTangents(from, arrival);
      const auto fits = [&](const auto& probe) {
        return Close(Between(from, arrival, probe.first), Wide(probe.second));
      };
      if (!std::all_of(probes.begin(), probes.end(), fits)) continue;
      keys_.back() = from;
      keys_.push_back(arrival);
      return absl::OkStatus();
    }
    if (instant) {
      keys_.back().easing = v1::EASING_STEP;
      keys_.push_back(to);
      return absl::OkStatus();
    }
    KEYREEL_RETURN_IF_ERROR(Reach(divide, stretch));
    return Reach(end, stretch);
  }

  // A frame, if there is one near the middle.
  double Middle(double start, double end) const {
    const double middle = (start + end) / 2;
    const double frame = clip_.frame_rate.Seconds(std::llround(middle * clip_.frame_rate.PerSecond()));
    return std::abs(frame - middle) < (end - start) / 4 - kJump ? frame : middle;
  }

  // Those of the cubic through the motion at a third and two thirds of the way.
  void FindTangents(LooseKey& from, LooseKey& to) const {
    const double span = to.time - from.time;
    const glm::dvec4 start = Wide(from.value);
    const glm::dvec4 first = Wide(ValueAt(from.time + span / 3)) - start;
    const glm::dvec4 second = Wide(ValueAt(to.time - span / 3)) - start;
    const glm::dvec4 rise = Wide(to.value) - start;
    from.out_tangent = Narrow((9.0 * first - 4.5 * second + rise) / span);
    to.in_tangent = Narrow((4.5 * first - 9.0 * second + 5.5 * rise) / span);
  }

  glm::dvec4 Between(const LooseKey& from, const LooseKey& to, double t) const {
    if (from.easing == v1::EASING_CUBIC) {
      return glm::mix(Wide(from.value), Wide(to.value), t * t * (3 - 2 * t)) +
             (to.time - from.time) * t * (1 - t) * ((1 - t) * Wide(from.out_tangent) - t * Wide(to.in_tangent));
    }
    const double alpha = Ease(from.easing, t);
    if (request_.width != kRotationWidth) return glm::mix(Wide(from.value), Wide(to.value), alpha);
    const glm::dquat turn = Slerp(Turn(Wide(from.value)), Turn(Wide(to.value)), alpha);
    return {turn.x, turn.y, turn.z, turn.w};
  }

  // What is not finite passes, to be refused when the track is made.
  bool Close(const glm::dvec4& a, const glm::dvec4& b) const {
    if (request_.width == kRotationWidth) {
      return !(glm::degrees(AngleBetween(Turn(a), Turn(b))) > kProbeShare * kRefitDegrees);
    }
    // No number of keys gets closer than floats can say.
    const double rounding = 4 * std::numeric_limits<float>::epsilon() * std::max(glm::length(b), magnitude_);
    return !(glm::distance(a, b) > std::max(kProbeShare * kRefitMetres / request_.unit, rounding));
  }

  double LargestSource() const {
    float largest = 0;
    for (const Track* track : request_.sources) {
      if (track->width() != request_.width) continue;
      for (const float number : track->keys().values) largest = std::max(largest, std::abs(number));
    }
    return largest;
  }

  const Clip& clip_;
  const RefitRequest& request_;
  absl::FunctionRef<KeyValue(double)> motion_;
  // A small difference of large values has their rounding.
  double magnitude_ = LargestSource();
  LooseKeys keys_;
};

}  // namespace

std::vector<double> TranslationUnits(const Skeleton& skeleton) {
  const std::vector<WorldTransform> world = WorldRest(skeleton);
  std::vector<double> units;
  for (const Joint& joint : skeleton.joints) {
    const glm::dmat3 basis = joint.parent == Joint::kNoParent ? glm::dmat3(1) : world[joint.parent].basis;
    const double unit = std::max({glm::length(basis[0]), glm::length(basis[1]), glm::length(basis[2])});
    units.push_back(std::isnormal(unit) ? unit : 1);
  }
  return units;
}

absl::StatusOr<LooseKeys> RefitKeys(const Clip& clip, const RefitRequest& request,
                                    absl::FunctionRef<KeyValue(double)> motion) {
  return Refitter(clip, request, motion).Run();
}

absl::StatusOr<TrackPtr> RefitTrack(const Clip& clip, const RefitRequest& request, const TrackPtr& previous,
                                    absl::FunctionRef<KeyValue(double)> motion) {
  KEYREEL_ASSIGN_OR_RETURN(const LooseKeys keys, RefitKeys(clip, request, motion));
  return Tighten(request.width, keys, clip.frame_rate, previous);
}

}  // namespace keyreel
