#include "core/formats/gltf/playable.h"

#include <algorithm>
#include <cmath>

#include <glm/vec4.hpp>

#include "core/formats/span_shape.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/sampler.h"

namespace keyreel::gltf {
namespace {

// How far a baked span may stray: metres, a quaternion's components, or a curve's own unit.
constexpr float kBakeError = 5e-5F;
constexpr double kShortestPiece = 1e-5;
constexpr int kMaxHalvings = 16;

bool IsPlayable(const Track& track, double length) {
  const v1::Easing easing = track.easing(0);
  const bool known =
      easing == v1::EASING_LINEAR || easing == v1::EASING_STEP || (easing == v1::EASING_CUBIC && track.size() > 1);
  if (!known || track.keys().easings.size() > 1) return false;
  if (track.times().front() < 0 || track.times().back() > length + kKeyTolerance) return false;
  for (size_t key = 0; track.width() == kRotationWidth && key < track.size(); ++key) {
    if (!IsUnit(track.value(key))) return false;
  }
  return true;
}

bool OnlyHolds(const Track& track) {
  for (size_t key = 0; key + 1 < track.size(); ++key) {
    if (ShapeOf(track.easing(key)) != SpanShape::kHold) return false;
  }
  return true;
}

glm::vec4 Sample(const Track& track, double seconds) {
  std::array<float, kRotationWidth> value{};
  SampleTrack(track, seconds, absl::MakeSpan(value.data(), track.width()));
  return {value[0], value[1], value[2], value[3]};
}

bool IsStraight(const Track& track, double from, double to) {
  const glm::vec4 first = Sample(track, from);
  const glm::vec4 last = Sample(track, to);
  const bool rotation = track.width() == kRotationWidth;
  const auto turn = [](const glm::vec4& value) { return glm::quat(value.w, value.x, value.y, value.z); };
  // Uneven, so that no oscillation is in step with them.
  for (const float fraction : {0.13F, 0.31F, 0.5F, 0.72F, 0.91F}) {
    const glm::vec4 wanted = Sample(track, std::lerp(from, to, double{fraction}));
    if (rotation) {
      const glm::quat got = glm::slerp(turn(first), turn(last), fraction);
      if (std::min(glm::length(got - turn(wanted)), glm::length(got + turn(wanted))) > kBakeError) return false;
    } else if (glm::distance(glm::mix(first, last, fraction), wanted) > kBakeError + 1e-6F * glm::length(wanted)) {
      return false;
    }
  }
  return true;
}

void Subdivide(const Track& track, double from, double to, int halvings, std::vector<double>& times) {
  if (halvings == 0 || to - from < 2 * kShortestPiece || IsStraight(track, from, to)) return;
  const double middle = (from + to) / 2;
  Subdivide(track, from, middle, halvings - 1, times);
  times.push_back(middle);
  Subdivide(track, middle, to, halvings - 1, times);
}

// The times, from `first` to `last`, at which linear keys follow the track.
absl::StatusOr<std::vector<double>> LinearTimes(const Track& track, double first, double last, bool& baked) {
  std::vector<double> times = {first, last};
  for (size_t key = 0; key + 1 < track.size(); ++key) {
    const double from = track.times()[key];
    const double to = track.times()[key + 1];
    if (to <= first || from >= last) continue;
    times.push_back(from);
    const SpanShape shape = ShapeOf(track.easing(key));
    if (shape != SpanShape::kCurved && track.value(key) == track.value(key + 1)) continue;
    // A jump is as short as single-precision times can tell apart.
    const double jump = std::min(std::max(4 * kKeyTolerance, to * 3e-7), (to - from) / 4);
    if (shape == SpanShape::kHold) times.push_back(to - jump);
    if (shape == SpanShape::kJumpAtStart) times.push_back(from + jump);
    if (shape == SpanShape::kJumpHalfWay)
      times.insert(times.end(), {(from + to) / 2 - jump, (from + to) / 2 + jump / 2});
    if (shape == SpanShape::kCurved) {
      baked = true;
      Subdivide(track, std::max(from, first), std::min(to, last), kMaxHalvings, times);
    }
    KEYREEL_RETURN_IF_ERROR(CheckCount(times.size(), kMaxKeysPerTrack, "keys once it is baked"));
  }
  return times;
}

std::vector<double> ListOf(const KeyTimes& times) {
  std::vector<double> list(times.size());
  for (size_t key = 0; key < list.size(); ++key) list[key] = times[key];
  return list;
}

KeyTimes SortedWithin(std::vector<double> times, double first, double last) {
  for (double& time : times) time = std::clamp(time, first, last);
  std::sort(times.begin(), times.end());
  times.erase(std::unique(times.begin(), times.end()), times.end());
  return KeyTimes::Listed(std::move(times));
}

absl::StatusOr<TrackPtr> Resample(const Track& track, const KeyTimes& times, v1::Easing easing) {
  const size_t width = track.width();
  Keys keys{.times = times, .values = std::vector<float>(times.size() * width), .easings = {easing}};
  for (size_t key = 0; key < times.size(); ++key) {
    SampleTrack(track, times[key], absl::MakeSpan(keys.values).subspan(key * width, width));
  }
  return Track::Create(track.width(), std::move(keys));
}

absl::StatusOr<TrackPtr> Convert(const Track& track, double length, v1::Easing easing, bool& baked) {
  const double first = std::clamp(track.times().front(), 0.0, length);
  const double last = std::clamp(track.times().back(), 0.0, length);
  std::vector<double> times;
  if (easing == v1::EASING_STEP) {
    times = ListOf(track.times());
  } else {
    KEYREEL_ASSIGN_OR_RETURN(times, LinearTimes(track, first, last, baked));
  }
  return Resample(track, SortedWithin(std::move(times), first, last), easing);
}

// Adds a key with no slope at one end.
void AddKey(Keys& keys, bool at_start, double time, absl::Span<const float> value) {
  std::vector<double> times = ListOf(keys.times);
  times.insert(at_start ? times.begin() : times.end(), time);
  keys.times = KeyTimes::Listed(std::move(times));
  keys.values.insert(at_start ? keys.values.begin() : keys.values.end(), value.begin(), value.end());
  if (keys.in_tangents.empty()) return;
  const auto width = std::ssize(value);
  std::fill_n(at_start ? keys.in_tangents.begin() : keys.out_tangents.end() - width, width, 0.0F);
  for (std::vector<float>* tangents : {&keys.in_tangents, &keys.out_tangents}) {
    tangents->insert(at_start ? tangents->begin() : tangents->end(), value.size(), 0.0F);
  }
}

bool KeyedAlike(const Track& a, const Track& b) {
  if (a.size() != b.size() || a.keys().easings != b.keys().easings) return false;
  for (size_t key = 0; key < a.size(); ++key) {
    if (a.times()[key] != b.times()[key]) return false;
  }
  return true;
}

}  // namespace

std::vector<float> PartOf(const Transform& transform, v1::Channel channel) {
  const auto& [t, r, s] = transform;
  if (channel == v1::CHANNEL_ROTATION) return {r.x, r.y, r.z, r.w};
  if (channel == v1::CHANNEL_TRANSLATION) return {t.x, t.y, t.z};
  return {s.x, s.y, s.z};
}

bool IsUnit(absl::Span<const float> numbers) {
  double sum = 0;
  for (const double number : numbers) sum += number * number;
  return std::abs(std::sqrt(sum) - 1) < 0.0067;
}

absl::StatusOr<TrackPtr> MakePlayable(const TrackPtr& track, double length, bool& baked) {
  if (IsPlayable(*track, length)) return track;
  return Convert(*track, length, OnlyHolds(*track) ? v1::EASING_STEP : v1::EASING_LINEAR, baked);
}

absl::StatusOr<TrackPtr> PadToLength(const TrackPtr& track, double length) {
  Keys keys = track->keys();
  if (keys.times.front() > 0) AddKey(keys, true, 0, track->value(0));
  if (keys.times.back() < length) AddKey(keys, false, length, track->value(track->size() - 1));
  return Track::Create(track->width(), std::move(keys));
}

absl::StatusOr<TrackPtr> HoldUntilFirstKey(const Track& track, absl::Span<const float> value) {
  Keys keys = track.keys();
  keys.easings.resize(track.size(), track.easing(0));
  keys.easings.insert(keys.easings.begin(), v1::EASING_STEP);
  AddKey(keys, true, 0, value);
  return Track::Create(track.width(), std::move(keys));
}

absl::StatusOr<std::vector<TrackPtr>> ShareTimes(std::vector<TrackPtr> curves, double length, bool& baked) {
  const auto all = [&](const auto& holds) { return std::all_of(curves.begin(), curves.end(), holds); };
  if (all([&](const TrackPtr& curve) { return KeyedAlike(*curve, *curves[0]); }) && IsPlayable(*curves[0], length)) {
    return curves;
  }
  const v1::Easing easing =
      all([](const TrackPtr& it) { return OnlyHolds(*it); }) ? v1::EASING_STEP : v1::EASING_LINEAR;
  std::vector<double> times;
  for (const TrackPtr& curve : curves) {
    KEYREEL_ASSIGN_OR_RETURN(const TrackPtr alone, Convert(*curve, length, easing, baked));
    for (size_t key = 0; key < alone->size(); ++key) times.push_back(alone->times()[key]);
    KEYREEL_RETURN_IF_ERROR(CheckSize(times.size() * sizeof(double), kMaxClipBytes, "the list of their times"));
  }
  const KeyTimes shared = SortedWithin(std::move(times), 0, length);
  KEYREEL_RETURN_IF_ERROR(
      CheckSize(shared.size() * curves.size() * sizeof(float), kMaxBlobBytes, "keying them at the same times"));
  for (TrackPtr& curve : curves) {
    KEYREEL_ASSIGN_OR_RETURN(curve, Resample(*curve, shared, easing));
  }
  return curves;
}

}  // namespace keyreel::gltf
