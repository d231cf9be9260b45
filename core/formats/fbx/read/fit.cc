#include "core/formats/fbx/read/fit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "absl/types/span.h"
#include "core/formats/fbx/own_properties.h"
#include "core/platform/status.h"
#include "core/playback/rotation.h"
#include "keyreel/playback/sampler.h"

namespace keyreel::fbx_in {
namespace {

// The closest that two keys come, in seconds, so that playback still tells them apart.
constexpr double kShortestSpan = 4 * kKeyTolerance;
// A span that turns further, in degrees, is split unseen: whole turns could hide between the times that are tried.
constexpr double kLongestTurn = 120;
constexpr double kMostParts = 8;
// A share of a value's size below which a difference is rounding.
constexpr double kRounding = 1e-7;
// Between two of the file's keys, the motion may be tried this often for the price of the keys that are added, which
// is ample for anything but a long spin. Past it, each try costs as much as a key.
constexpr size_t kFreeTries = 2048;

Ticks ShortestSpan(const Timeline& timeline) {
  return static_cast<Ticks>(kShortestSpan * static_cast<double>(timeline.second));
}

// The work in one key, for Objects::Spend.
size_t Cost(const Dependencies& depends) {
  return std::max<size_t>(depends.contributions, 1) * (depends.shape >= Shape::kSmooth ? 2 : 1);
}

double Largest(const glm::dvec4& value) {
  return std::max(std::max(std::abs(value.x), std::abs(value.y)), std::max(std::abs(value.z), std::abs(value.w)));
}

double Turn(const Sample& from, const Sample& to) {
  const glm::dvec3 turn = to.winding - from.winding;
  return std::abs(turn.x) + std::abs(turn.y) + std::abs(turn.z);
}

// Of a quaternion that turns with this angular velocity.
inline glm::dvec4 Slope(const glm::dvec4& rotation, const glm::dvec3& spin) {
  const glm::dvec3 axis(rotation);
  return 0.5 * glm::dvec4(rotation.w * spin + glm::cross(spin, axis), -glm::dot(spin, axis));
}

struct Point : Sample {
  Ticks time = 0;
};

// A cubic between two points, as its departure from the line between them.
struct Cubic {
  glm::dvec4 from;
  glm::dvec4 rise;
  // By how much the slopes at its start and end, per span, exceed and fall short of `rise`.
  glm::dvec4 early;
  glm::dvec4 late;

  glm::dvec4 At(double t) const { return from + t * (rise + (1 - t) * ((1 - t) * early + t * late)); }

  // A flat tangent stays exactly flat.
  glm::dvec4 Cleaned(const glm::dvec4& slope) const {
    return slope * glm::dvec4(glm::greaterThan(glm::abs(slope), 1e-12 * (glm::abs(from) + glm::abs(rise))));
  }
};

class Fitter {
 public:
  Fitter(int width, Motion motion, const Dependencies& depends, double tolerance, const Timeline& timeline,
         Objects& objects)
      : width_(width),
        rotation_(width == kRotationWidth),
        motion_(motion),
        shape_(depends.shape),
        jumps_(std::any_of(depends.curves.begin(), depends.curves.end(), [](auto* curve) { return curve->jumps(); })),
        cost_(Cost(depends)),
        tolerance_(tolerance),
        shortest_(ShortestSpan(timeline)),
        timeline_(timeline),
        objects_(objects) {}

  absl::StatusOr<TrackPtr> Run(const std::vector<Ticks>& ticks, BakedRotation* baked) && {
    unforeseen_ = ticks;
    ticks_.reserve(ticks.size());
    keys_.values.resize(ticks.size() * width_);
    keys_.easings.reserve(ticks.size());
    Append(At(ticks[0]));
    for (size_t key = 1; key < ticks.size(); ++key) {
      tries_ = 0;
      if (shape_ == Shape::kConstant) {
        Append({last_, ticks[key]});
      } else if (baked) {
        KEYREEL_RETURN_IF_ERROR(FollowBaked(baked->Next(), ticks[key]));
      } else if (jumps_ && key + 1 < ticks.size() && JumpsAtOnce(ticks[key], ticks[key + 1])) {
        Append(At(ticks[++key]), v1::EASING_ROBLOX_CONSTANT_IN);
      } else {
        KEYREEL_RETURN_IF_ERROR(jumps_ ? FollowJumps(At(ticks[key])) : Follow(At(ticks[key])));
      }
    }
    return Finish();
  }

 private:
  Point At(Ticks time) const {
    ++tries_;
    return Aligned({motion_(time), time});
  }

  // Pays for `keys` more, or for the tries that are not free if those are more.
  absl::Status Pay(size_t keys) {
    const size_t free = std::min(tries_, kFreeTries);
    return objects_.Spend(std::max(keys, std::exchange(tries_, free) - free) * cost_);
  }

  // Refuses, before they are made, the keys that the turns ahead need for their size alone. Only the first call looks.
  absl::Status ForeseeTurns() {
    const absl::Span<const Ticks> ticks = std::exchange(unforeseen_, {});
    double keys = 0;
    for (size_t key = 1; key < ticks.size(); ++key) {
      const Ticks length = ticks[key] - ticks[key - 1];
      if (ticks[key] <= last_.time || length < 4 * shortest_) continue;
      // A step at either end needs no keys, and a steep tangent shows only inside.
      const Sample inside = motion_(ticks[key - 1] + length / 3);
      const double turn =
          Turn(motion_(ticks[key - 1] + shortest_), inside) + Turn(inside, motion_(ticks[key] - shortest_));
      const Ticks room = length / (4 * shortest_);
      if (turn > kLongestTurn) keys += std::min(turn / kLongestTurn, static_cast<double>(room)) - 1;
    }
    return objects_.Foresee(static_cast<uint64_t>(keys) * cost_);
  }

  // Of the two quaternions for a rotation, takes the one nearer the last key.
  Point Aligned(Point point) const {
    if (rotation_ && glm::dot(point.value, last_.value) < 0) point.value = -point.value;
    return point;
  }

  // How far `got` is from `wanted`, as the square of a share of `tolerance`. Callers test that it is over 1, as more
  // keys would not help if it is not a number.
  double Miss(const glm::dvec4& wanted, const glm::dvec4& got, double tolerance) const {
    glm::dvec4 error = got - wanted;
    if (rotation_) {
      // Playback normalises, so only the part across `wanted` counts. A quaternion moves by half of its angle.
      const double along = glm::dot(got, wanted);
      error = got - along * wanted;
      tolerance *= std::max(along, kRounding) / 2;
    } else {
      tolerance = std::max({tolerance, kRounding * Largest(wanted), 1e-30});
    }
    return glm::dot(error, error) / (tolerance * tolerance);
  }

  void Store(const glm::dvec4& value, std::vector<float>& numbers, size_t key) const {
    // Adding 0 turns -0 into 0. What is too large becomes infinite, which Track::Create refuses.
    static_assert(std::numeric_limits<float>::is_iec559);
    const std::array<float, 4> parts = {static_cast<float>(value.x + 0.0), static_cast<float>(value.y + 0.0),
                                        static_cast<float>(value.z + 0.0), static_cast<float>(value.w + 0.0)};
    float* const stored = &numbers[key * width_];
    stored[0] = parts[0];
    if (width_ >= kVectorWidth) std::copy_n(&parts[1], 2, stored + 1);
    if (rotation_) stored[3] = parts[3];
  }

  // Adds a key that is reached with `easing`.
  void Append(const Point& point, v1::Easing easing = v1::EASING_LINEAR) {
    if (!ticks_.empty()) keys_.easings.push_back(easing);
    ticks_.push_back(point.time);
    if (keys_.values.size() < ticks_.size() * width_) keys_.values.resize(2 * keys_.values.size());
    Store(point.value, keys_.values, ticks_.size() - 1);
    last_ = point;
  }

  // Slopes are per span.
  void AppendCubic(const Point& point, const glm::dvec4& leaving, const glm::dvec4& arriving) {
    const double spans_per_second =
        static_cast<double>(timeline_.second) / static_cast<double>(point.time - last_.time);
    Append(point, v1::EASING_CUBIC);
    if (keys_.in_tangents.size() < keys_.values.size()) SizeTangents();
    Store(leaving * spans_per_second, keys_.out_tangents, ticks_.size() - 2);
    Store(arriving * spans_per_second, keys_.in_tangents, ticks_.size() - 1);
  }

  void SizeTangents() {
    keys_.in_tangents.resize(keys_.values.size());
    keys_.out_tangents.resize(keys_.values.size());
  }

  absl::Status FollowBaked(const BakedSpan& span, Ticks time) {
    const glm::dquat& rotation = span.rotation;
    const Point end = Aligned({{{rotation.x, rotation.y, rotation.z, rotation.w}, span.angles}, time});
    if (span.line_error <= tolerance_) {
      Append(end);
    } else if (span.cubic_error <= tolerance_) {
      AppendCubic(end, Slope(last_.value, span.leaving), Slope(end.value, span.arriving));
    } else {
      return Follow(end);
    }
    return absl::OkStatus();
  }

  // As Follow, where the motion may jump just after the last key or just before `end`.
  absl::Status FollowJumps(const Point& end) {
    if (end.time - last_.time < 4 * shortest_) {
      Append(end, v1::EASING_STEP);
      return absl::OkStatus();
    }
    const Point after = At(last_.time + shortest_);
    const Point before = At(end.time - shortest_);
    if (after.value == before.value && after.winding == before.winding && IsStill(after, before)) {
      if (after.value == last_.value || after.value == Aligned(end).value) {
        Append(end, after.value == last_.value ? v1::EASING_STEP : v1::EASING_ROBLOX_CONSTANT_IN);
      } else {
        Append(after, v1::EASING_STEP);
        Append(Aligned(end), v1::EASING_STEP);
      }
      return absl::OkStatus();
    }
    // Going on at the pace of the neighbouring moment tells a jump from fast motion.
    const auto leaps = [&](const Point& edge, const Point& near, Ticks far) {
      return Miss(Aligned(edge).value, 2.0 * Aligned(near).value - At(far).value, tolerance_ / 4) > 1;
    };
    if (leaps(last_, after, after.time + shortest_)) Append(after, v1::EASING_STEP);
    if (!leaps(end, before, before.time - shortest_)) return Follow(end);
    KEYREEL_RETURN_IF_ERROR(Follow(before));
    Append(Aligned(end), v1::EASING_STEP);
    return absl::OkStatus();
  }

  // Whether the key at `jump` only stands for a jump just after the last key, to a value that holds until `next`.
  bool JumpsAtOnce(Ticks jump, Ticks next) const {
    const double seconds = static_cast<double>(jump - last_.time) / static_cast<double>(timeline_.second);
    if (std::abs(seconds - kJumpSeconds) > kKeyTolerance / 10) return false;
    const Point after = At(jump);
    const Point end = At(next);
    return after.value == end.value && IsStill(after, end);
  }

  bool IsStill(const Point& from, const Point& to) const {
    const Ticks third = (to.time - from.time) / 3;
    return At(from.time + third).value == from.value && At(to.time - third).value == from.value;
  }

  // Adds keys from the last up to `end`: a line if that will do, or else a cubic, or else shorter spans.
  absl::Status Follow(Point end) {
    end = Aligned(end);
    const Ticks length = end.time - last_.time;
    if (length < 4 * shortest_ || (shape_ == Shape::kStraight && IsSurelyStraight(end))) {
      Append(end);
      return absl::OkStatus();
    }
    const Point first = At(last_.time + length / 3);
    const Point second = At(end.time - length / 3);
    const double turn = Turn(last_, first) + Turn(first, second) + Turn(second, end);
    double parts = 2 * turn / kLongestTurn;
    if (turn > kLongestTurn) {
      KEYREEL_RETURN_IF_ERROR(ForeseeTurns());
    } else {
      const double miss = AppendSpan(first, second, end, glm::radians(turn));
      if (!(miss > 1)) return absl::OkStatus();
      // A cubic's error falls with the fourth power of its length, unless it has a corner to get around.
      parts = shape_ == Shape::kSharp ? 0 : 1.1 * std::sqrt(std::sqrt(std::sqrt(miss)));
    }
    const Ticks count =
        std::min(std::max<Ticks>(1 + static_cast<Ticks>(std::min(parts, kMostParts)), 2), length / shortest_);
    KEYREEL_RETURN_IF_ERROR(Pay(count));
    for (Ticks left = count - 1; left > 0; --left)
      KEYREEL_RETURN_IF_ERROR(Follow(At(end.time - length / count * left)));
    return Follow(end);
  }

  // Steady turns about several axes stray from slerp by at most an eighth of the products of their angles.
  bool IsSurelyStraight(const Point& end) const {
    if (!rotation_) return true;
    const glm::dvec3 turn = glm::radians(glm::abs(end.winding - last_.winding));
    return Turn(last_, end) <= kLongestTurn && turn.x * turn.y + turn.y * turn.z + turn.z * turn.x <= 6 * tolerance_;
  }

  glm::dvec4 Line(const Point& end, double t) const {
    const glm::dvec4& a = last_.value;
    const glm::dvec4& b = end.value;
    if (!rotation_) return glm::mix(a, b, t);
    // Over a short arc, two terms of slerp's series are as good as a float.
    if (const double arc = glm::dot(b - a, b - a); arc < 0.002) {
      const auto weight = [&](double share) { return share * (1 + arc * (1 - share * share) * (1.0 / 6)); };
      return weight(1 - t) * a + weight(t) * b;
    }
    const glm::dquat turned = Slerp({a.w, a.x, a.y, a.z}, {b.w, b.x, b.y, b.z}, t);
    return {turned.x, turned.y, turned.z, turned.w};
  }

  // Reaches `end` in one span, unless the Miss that it returns is over 1. `first` and `second` are at its thirds.
  double AppendSpan(const Point& first, const Point& second, const Point& end, double radians) {
    const auto length = static_cast<double>(end.time - last_.time);
    const double t = static_cast<double>(first.time - last_.time) / length;
    // An error is up to 1.3 times what the thirds show. Only a rotation has no exact form to keep.
    const double slack = rotation_ ? 0.7 * tolerance_ : 0;
    const auto line = [&](double at) { return Line(end, at); };
    if (!(Miss(first.value, line(t), slack) > 1 || Miss(second.value, line(1 - t), slack) > 1 ||
          WorstMiss(end, radians, line) > 1)) {
      Append(end);
      return 0;
    }
    Cubic cubic{last_.value, end.value - last_.value};
    const glm::dvec4 near = (first.value - cubic.from - t * cubic.rise) / (t * (1 - t));
    const glm::dvec4 far = (second.value - cubic.from - (1 - t) * cubic.rise) / (t * (1 - t));
    cubic.early = ((1 - t) * near - t * far) / (1 - 2 * t);
    cubic.late = ((1 - t) * far - t * near) / (1 - 2 * t);
    const double miss = WorstMiss(end, radians, [&](double at) { return cubic.At(at); });
    if (!(miss > 1)) AppendCubic(end, cubic.Cleaned(cubic.rise + cubic.early), cubic.Cleaned(cubic.rise - cubic.late));
    return miss;
  }

  // Of a `guess` that is close at the thirds of the span. Over the span, angles turn by `radians`.
  template <typename Guess>
  double WorstMiss(const Point& end, double radians, const Guess& guess) const {
    static constexpr std::array<double, 3> kFew = {0.125, 0.875, 0.5};
    // A weighted tangent can put all of a span's motion close to one end.
    static constexpr std::array<double, 13> kMany = {0.125, 0.875, 0.5,  0.05, 0.95,  0.22, 0.78,
                                                     0.42,  0.58,  0.01, 0.99, 0.001, 0.999};
    if (shape_ < Shape::kSmooth) {
      if (!rotation_) return 0;
      // What a cubic misses is of the fourth order in steady angles, and of the second in cubic ones.
      const double square = radians * radians;
      if ((shape_ == Shape::kStraight ? square * square / 1000 : square / 16) <= 0.25 * tolerance_) return 0;
    }
    const auto length = static_cast<double>(end.time - last_.time);
    double worst = 0;
    for (const double share : shape_ == Shape::kSharp ? absl::MakeConstSpan(kMany) : absl::MakeConstSpan(kFew)) {
      const auto since = static_cast<Ticks>(share * length);
      const glm::dvec4 wanted = At(last_.time + since).value;
      worst = std::max(worst, Miss(wanted, guess(static_cast<double>(since) / length), 0.8 * tolerance_));
      if (worst > 1) break;
    }
    return worst;
  }

  absl::StatusOr<TrackPtr> Finish() {
    keys_.easings.push_back(keys_.easings.empty() ? v1::EASING_LINEAR : keys_.easings.back());
    keys_.values.resize(ticks_.size() * width_);
    if (!keys_.in_tangents.empty()) SizeTangents();
    keys_.times = timeline_.Times(ticks_);
    return Track::Create(width_, std::move(keys_));
  }

  const int width_;
  const bool rotation_;
  const Motion motion_;
  const Shape shape_;
  const bool jumps_;
  const size_t cost_;
  const double tolerance_;
  const Ticks shortest_;
  const Timeline& timeline_;
  Objects& objects_;
  absl::Span<const Ticks> unforeseen_;
  // Since the last of the file's keys, less those that have been paid for.
  mutable size_t tries_ = 0;
  Point last_;
  std::vector<Ticks> ticks_;
  Keys keys_;
};

}  // namespace

double Timeline::Seconds(Ticks time) const {
  const double seconds = static_cast<double>(time - start) / static_cast<double>(second);
  const double framed = rate.Seconds(static_cast<int64_t>(seconds * rate.PerSecond() + std::copysign(0.5, seconds)));
  return std::abs(framed - seconds) <= kKeyTolerance / 2 ? framed : seconds;
}

KeyTimes Timeline::Times(const std::vector<Ticks>& ticks) const {
  // A key on every frame from the start is by far the commonest case.
  const double frame = static_cast<double>(second) / rate.PerSecond();
  const double slack = static_cast<double>(second) * kKeyTolerance / 2;
  int64_t count = 0;
  const auto is_next_frame = [&](Ticks time) {
    return std::abs(static_cast<double>(time - start) - frame * static_cast<double>(count++)) <= slack;
  };
  if (std::all_of(ticks.begin(), ticks.end(), is_next_frame)) return KeyTimes::Regular(ticks.size(), rate);
  std::vector<double> times(ticks.size());
  std::transform(ticks.begin(), ticks.end(), times.begin(), [&](Ticks time) { return Seconds(time); });
  return KeyTimes::Listed(std::move(times), rate);
}

absl::StatusOr<std::vector<Ticks>> KeyTicks(const Dependencies& depends, const Timeline& timeline, Objects& objects) {
  std::vector<Ticks> ticks;
  const Curve* previous = nullptr;
  bool sorted = true;
  Ticks first = timeline.start;
  Ticks last = timeline.stop;
  for (const Curve* curve : depends.curves) {
    KEYREEL_RETURN_IF_ERROR(objects.Spend(1 + curve->times().size() / 4));
    if (previous && previous->times() == curve->times()) continue;
    sorted = !previous;
    ticks.insert(ticks.end(), curve->times().begin(), curve->times().end());
    first = std::min(first, curve->times().front());
    last = std::max(last, curve->times().back());
    previous = curve;
  }
  if (ticks.empty()) return std::vector<Ticks>{timeline.start};
  for (const Curve* curve : depends.curves) {
    if (!curve->extrapolates()) continue;
    sorted = false;
    ticks.insert(ticks.end(), {first, last});
    KEYREEL_RETURN_IF_ERROR(curve->AddRepeats(first, last, objects, ticks));
  }
  if (!sorted) std::sort(ticks.begin(), ticks.end());
  // Of keys too close to tell apart the last is kept, as any step among them has happened by then.
  size_t kept = 0;
  const Ticks shortest = ShortestSpan(timeline);
  for (size_t key = 1; key < ticks.size(); ++key) {
    if (ticks[key] - ticks[kept] > shortest / 2) ++kept;
    ticks[kept] = ticks[key];
  }
  ticks.resize(kept + 1);
  KEYREEL_RETURN_IF_ERROR(objects.Spend(ticks.size() * Cost(depends)));
  return ticks;
}

absl::StatusOr<TrackPtr> Fit(int width, Motion motion, const Dependencies& depends, const std::vector<Ticks>& ticks,
                             double tolerance, const Timeline& timeline, Objects& objects, BakedRotation* baked) {
  return Fitter(width, motion, depends, tolerance, timeline, objects).Run(ticks, baked);
}

}  // namespace keyreel::fbx_in
