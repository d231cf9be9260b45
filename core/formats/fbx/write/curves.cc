#include "core/formats/fbx/write/curves.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "core/formats/euler.h"
#include "core/formats/fbx/own_properties.h"
#include "core/formats/span_shape.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "core/playback/rotation.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/sampler.h"

namespace keyreel::fbx_writer {
namespace {

// Seconds. Well above the distance at which the sampler takes a time for a key's.
constexpr double kShortestSpan = 1e-5;
// The rounding in a sample, as a share of its size or in radians. No fit is asked to be closer.
constexpr double kSampleNoise = 1e-6;

// Where a fit is checked. They are uneven, so that no oscillation is in step with them.
constexpr std::array kStraightProbes = {0.5, 0.14, 0.87};
constexpr std::array kCurvedProbes = {0.5, 0.14, 0.87, 0.05, 0.25, 0.42, 0.59, 0.77, 0.96};

glm::dquat RotationOfAngles(const glm::dvec3& degrees) { return {glm::radians(degrees)}; }

glm::dvec3 Widened(absl::Span<const float> numbers) {
  glm::dvec3 wide(0);
  for (size_t part = 0; part < numbers.size(); ++part) wide[static_cast<int>(part)] = numbers[part];
  return wide;
}

struct Point {
  double time = 0;
  // In the file's unit.
  glm::dvec3 value{0};
  glm::dquat rotation{1, 0, 0, 0};
};

// A cubic, with slopes for a span of length 1.
struct Hermite {
  glm::dvec3 from, to, leaving, arriving;

  glm::dvec3 At(double t) const {
    return glm::mix(from, to, t * t * (3 - 2 * t)) + t * (1 - t) * ((1 - t) * leaving - t * arriving);
  }
};

class CurveMaker {
 public:
  CurveMaker(const Track& track, const CurveRequest& request)
      : track_(track), request_(request), rotates_(track.width() == kRotationWidth) {}

  absl::StatusOr<Curves> Make() && {
    curves_.keys.reserve(track_.size());
    if (request_.rests_until_first_key && track_.times().front() > kKeyTolerance) {
      here_.value = request_.rest;
      Leave(Interpolation::kStep);
    }
    here_ = AtKey(0, request_.rest);
    for (size_t key = 0; key + 1 < track_.size(); ++key) {
      AddSpan(key);
      KEYREEL_RETURN_IF_ERROR(CheckCount(curves_.keys.size() + 1, kMaxKeysPerTrack, "keys once it is baked"));
    }
    Leave(curves_.keys.empty() ? Interpolation::kLinear : curves_.keys.back().interpolation);
    if (overflowed_) return Invalid("a key is too large for FBX, which has single precision. Scale the clip down.");
    return std::move(curves_);
  }

 private:
  Point MakePoint(double time, absl::Span<const float> numbers, const glm::dvec3& near) const {
    if (!rotates_) return {time, Widened(numbers) * request_.factor};
    const glm::dquat rotation = Unit(RotationOf(numbers));
    return {time, XyzAngles(rotation, near), rotation};
  }

  Point AtKey(size_t key, const glm::dvec3& near) const {
    return MakePoint(track_.times()[key], track_.value(key), near);
  }

  Point At(double time, const glm::dvec3& near) const {
    std::array<float, kRotationWidth> numbers{};
    const absl::Span<float> used(numbers.data(), track_.width());
    SampleTrack(track_, time, used);
    return MakePoint(time, used, near);
  }

  glm::vec3 Narrow(const glm::dvec3& numbers) {
    overflowed_ = overflowed_ || !(glm::length(numbers) < std::numeric_limits<float>::max());
    return overflowed_ ? glm::vec3(0) : glm::vec3(numbers);
  }

  // Adds the key at `here_`.
  void Leave(Interpolation how, const glm::dvec3& leaving = {}, const glm::dvec3& arriving = {}) {
    curves_.keys.push_back({here_.time, Narrow(here_.value), how, Narrow(leaving), Narrow(arriving)});
  }

  void AddSpan(size_t key) {
    const double end = track_.times()[key + 1];
    const SpanShape shape = ShapeOf(track_.easing(key));
    const bool cubic = track_.easing(key) == v1::EASING_CUBIC;
    const bool moves = cubic || track_.value(key) != track_.value(key + 1);
    if (cubic && !rotates_) {
      Leave(Interpolation::kCubic, Slope(track_.keys().out_tangents, key), Slope(track_.keys().in_tangents, key + 1));
    } else if (shape == SpanShape::kHold) {
      Leave(Interpolation::kStep);
    } else if (!moves || (shape == SpanShape::kStraight && !rotates_)) {
      Leave(Interpolation::kLinear);
    } else if (shape == SpanShape::kJumpAtStart || shape == SpanShape::kJumpHalfWay) {
      const double half = (end - here_.time) / 2;
      const double jump = here_.time + (shape == SpanShape::kJumpHalfWay ? half : std::min(half, kJumpSeconds));
      Leave(Interpolation::kStep);
      here_ = MakePoint(jump, track_.value(key + 1), here_.value);
      Leave(Interpolation::kStep);
    } else {
      probes_ = shape == SpanShape::kStraight ? absl::MakeConstSpan(kStraightProbes) : kCurvedProbes;
      return Bake(key + 1);
    }
    here_ = AtKey(key + 1, here_.value);
  }

  glm::dvec3 Slope(const std::vector<float>& tangents, size_t key) const {
    const size_t width = track_.width();
    return Widened(absl::MakeConstSpan(tangents).subspan(key * width, width)) * request_.factor;
  }

  // Goes from left to right, as each key's angles follow on from the last one's.
  void Bake(size_t last_key) {
    ends_ = {track_.times()[last_key]};
    while (!ends_.empty() && curves_.keys.size() < kMaxKeysPerTrack) {
      const Point end = ends_.size() == 1 ? AtKey(last_key, here_.value) : At(ends_.back(), here_.value);
      const std::optional<double> frame = FrameBefore(end.time);
      if (TryOneSpan(end, frame.has_value())) {
        here_ = end;
        ends_.pop_back();
      } else {
        ends_.push_back(frame.value_or((here_.time + end.time) / 2));
      }
    }
  }

  // The frame nearest to the middle of a span, if one is within it.
  std::optional<double> FrameBefore(double end) const {
    const FrameRate& rate = request_.rate;
    const double frame = rate.Seconds(std::llround((here_.time + end) / 2 * rate.PerSecond()));
    const double margin = std::max(kShortestSpan, 0.01 * rate.Seconds(1));
    if (frame > here_.time + margin && frame < end - margin) return frame;
    return std::nullopt;
  }

  // Blender ignores tangents, and blends either the angles or the quaternions of keys. So a span that has a frame
  // within it must be right in both of those ways, and only shorter ones may be cubic.
  bool TryOneSpan(const Point& end, bool spans_frame) {
    const double length = end.time - here_.time;
    if (length < 4 * kShortestSpan) {
      Leave(Interpolation::kLinear);
      return true;
    }
    const auto line = [&](double t) { return glm::mix(here_.value, end.value, t); };
    if (Follows(line, length) && !(rotates_ && spans_frame && BlendStrays(end))) {
      Leave(Interpolation::kLinear);
      return true;
    }
    if (spans_frame) return false;
    // The cubic through the ends and the thirds.
    const glm::dvec3 first = At(here_.time + length / 3, line(1.0 / 3)).value - here_.value;
    const glm::dvec3 second = At(end.time - length / 3, line(2.0 / 3)).value - here_.value;
    const glm::dvec3 whole = end.value - here_.value;
    const Hermite cubic{here_.value, end.value, 9.0 * first - 4.5 * second + whole,
                        4.5 * first - 9.0 * second + 5.5 * whole};
    if (!Follows([&](double t) { return cubic.At(t); }, length)) return false;
    Leave(Interpolation::kCubic, cubic.leaving / length, cubic.arriving / length);
    return true;
  }

  template <typename Fit>
  bool Follows(const Fit& fit, double length) const {
    return std::all_of(probes_.begin(), probes_.end(), [&](double t) {
      const double time = here_.time + t * length;
      if (rotates_) return IsRotationAt(time, RotationOfAngles(fit(t)));
      const glm::dvec3 wanted = At(time, {}).value;
      return glm::distance(fit(t), wanted) <= request_.tolerance * request_.factor + kSampleNoise * glm::length(wanted);
    });
  }

  bool BlendStrays(const Point& end) const {
    const glm::dquat to = glm::dot(here_.rotation, end.rotation) < 0 ? -end.rotation : end.rotation;
    return std::any_of(probes_.begin(), probes_.end(), [&](double t) {
      return !IsRotationAt(std::lerp(here_.time, end.time, t), glm::normalize(here_.rotation * (1 - t) + to * t));
    });
  }

  bool IsRotationAt(double time, const glm::dquat& rotation) const {
    std::array<float, kRotationWidth> wanted{};
    SampleTrack(track_, time, absl::MakeSpan(wanted));
    return AngleBetween(rotation, Unit(RotationOf(wanted))) <= request_.tolerance + kSampleNoise;
  }

  const Track& track_;
  const CurveRequest& request_;
  bool rotates_;
  Curves curves_;
  // The start of the next span. It is not yet in `curves_`.
  Point here_;
  absl::Span<const double> probes_;
  // Of the pieces that remain of the span being baked, with the nearest last.
  std::vector<double> ends_;
  bool overflowed_ = false;
};

}  // namespace

absl::StatusOr<Curves> MakeCurves(const Track& track, const CurveRequest& request) {
  return CurveMaker(track, request).Make();
}

}  // namespace keyreel::fbx_writer
