#include "core/formats/roblox/curve_keys.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/functional/function_ref.h"
#include "core/formats/roblox/conventions.h"
#include "core/formats/roblox/cursor.h"
#include "core/platform/status.h"
#include "core/playback/rotation.h"

namespace keyreel::roblox {
namespace {

// Summed over a chain of joints, this moves nothing by 0.01 cm until their reaches add up to 50 m.
constexpr double kMostRadians = 2e-6;
// Where one axis jumps while another moves, the motion stops this many seconds before the jump.
constexpr double kJumpSeconds = 2.5e-6;
constexpr double kShortestSpan = 1e-5;

absl::Status DamagedCurve() {
  return Invalid("its ValuesAndTimes is damaged, or holds a number that is not finite. Save the file again.");
}

// `read` takes one key's value. With `repeats`, several keys may be at one time; otherwise the last of those stays.
template <typename T, typename Read>
absl::StatusOr<std::vector<CurveKey<T>>> Parse(absl::string_view bytes, bool repeats, Read read) {
  std::vector<CurveKey<T>> keys;
  if (bytes.empty()) return keys;
  Cursor in(bytes);
  if (const auto version = in.Number<uint32_t>(); version > 2) {
    return Invalid("its ValuesAndTimes is of version ", version, ", and this release knows versions 1 and 2.");
  }
  const auto count = in.Number<uint32_t>();
  // Each key has at least a byte of value, and a time.
  if (count > in.rest().size() / 5) return DamagedCurve();
  while (keys.size() < count && !in.failed()) read(in, keys.emplace_back());
  in.Number<uint32_t>();
  if (in.Number<uint32_t>() != count) return DamagedCurve();
  for (CurveKey<T>& key : keys) key.time = in.Number<int32_t>() / kTicksPerSecond;
  if (!in.finished()) return DamagedCurve();
  std::stable_sort(keys.begin(), keys.end(), [](const auto& a, const auto& b) { return a.time < b.time; });
  const auto same_time = [](const auto& a, const auto& b) { return a.time == b.time; };
  if (!repeats) keys.erase(keys.begin(), std::unique(keys.rbegin(), keys.rend(), same_time).base());
  return keys;
}

double Finite(Cursor& in) {
  const auto number = in.Number<float>();
  if (!std::isfinite(number)) in.Fail();
  return number;
}

Mode ToMode(int number, Cursor& in) {
  if (number > static_cast<int>(Mode::kCubic)) in.Fail();
  return static_cast<Mode>(number);
}

// A number and its slope per second.
struct Motion {
  double value = 0;
  double slope = 0;
};

// One curve between two of its keys, or outside them all.
struct Piece {
  double start = 0;
  double seconds = 1;
  Motion from;
  Motion to;
  bool cubic = false;

  bool still() const { return from.value == to.value && from.slope == 0 && to.slope == 0; }

  Motion At(double time) const {
    const double t = (time - start) / seconds;
    const double rise = to.value - from.value;
    if (!cubic) return {std::lerp(from.value, to.value, t), from.slope};
    return {std::lerp(from.value, to.value, t * t * (3 - 2 * t)) +
                seconds * t * (1 - t) * ((1 - t) * from.slope - t * to.slope),
            6 * t * (1 - t) * rise / seconds + (1 - t) * (1 - 3 * t) * from.slope + t * (3 * t - 2) * to.slope};
  }

  // At least the fastest that it changes.
  double Speed() const {
    const double mean = std::abs(to.value - from.value) / seconds;
    return cubic ? 1.5 * mean + std::abs(from.slope) + std::abs(to.slope) : mean;
  }
};

Piece Hold(double value) { return {.from = {value}, .to = {value}}; }

// The piece that starts at or spans `time`.
Piece PieceAfter(const FloatCurve& curve, double time) {
  if (curve.empty()) return Hold(0);
  const auto next = std::partition_point(curve.begin(), curve.end(), [&](const auto& key) { return key.time <= time; });
  if (next == curve.begin()) return Hold(next->value);
  const CurveKey<double>& key = *std::prev(next);
  if (next == curve.end() || key.mode == Mode::kConstant) return Hold(key.value);
  const double seconds = next->time - key.time;
  if (key.mode == Mode::kCubic) return {key.time, seconds, {key.value, key.right}, {next->value, next->left}, true};
  const double slope = (next->value - key.value) / seconds;
  return {key.time, seconds, {key.value, slope}, {next->value, slope}};
}

// Up to four numbers and their slopes per second.
struct Point {
  double time = 0;
  glm::dvec4 value{0.0};
  glm::dvec4 slope{0.0};
};

class KeyBuilder {
 public:
  KeyBuilder(size_t width, size_t& keys_left) : width_(width), keys_left_(keys_left) {}

  // A key, the way from it to the next, and the slope at which that arrives.
  absl::Status Add(const Point& point, v1::Easing easing, const glm::dvec4& arrival = glm::dvec4(0)) {
    if (keys_left_ == 0) {
      return Invalid(
          "following the file's curves would take too many keys. Split the file, or slow its fastest turns.");
    }
    --keys_left_;
    times_.push_back(point.time);
    keys_.easings.push_back(easing);
    const bool cubic = easing == v1::EASING_CUBIC;
    Append(point.value, keys_.values);
    Append(std::exchange(arrival_, cubic ? arrival : glm::dvec4(0)), keys_.in_tangents);
    Append(cubic ? point.slope : glm::dvec4(0), keys_.out_tangents);
    has_cubic_ |= cubic;
    return absl::OkStatus();
  }

  Keys Finish() {
    keys_.times = KeyTimes::Listed(std::move(times_));
    if (!has_cubic_) keys_.in_tangents = keys_.out_tangents = {};
    return std::move(keys_);
  }

 private:
  void Append(const glm::vec4& numbers, std::vector<float>& out) const {
    for (size_t at = 0; at < width_; ++at) out.push_back(numbers[static_cast<int>(at)]);
  }

  size_t width_;
  size_t& keys_left_;
  std::vector<double> times_;
  Keys keys_;
  glm::dvec4 arrival_{0.0};
  bool has_cubic_ = false;
};

using Path = absl::FunctionRef<Point(double)>;

glm::dvec4 Numbers(const glm::dquat& q) { return {q.x, q.y, q.z, q.w}; }
glm::dquat Rotation(const glm::dvec4& numbers) { return {numbers.w, numbers.x, numbers.y, numbers.z}; }

bool Follows(Path path, const Point& from, const Point& to, v1::Easing easing) {
  const double seconds = to.time - from.time;
  for (const double t : {0.5, 0.2, 0.8, 0.35, 0.65}) {
    const glm::dvec4 hermite = glm::mix(from.value, to.value, t * t * (3 - 2 * t)) +
                               seconds * t * (1 - t) * ((1 - t) * from.slope - t * to.slope);
    const glm::dquat got = easing == v1::EASING_CUBIC ? glm::normalize(Rotation(hermite))
                                                      : Slerp(Rotation(from.value), Rotation(to.value), t);
    if (!(AngleBetween(got, Rotation(path(from.time + t * seconds).value)) <= kMostRadians)) return false;
  }
  return true;
}

// Adds the keys from `from` up to `to`. `speed` bounds the radians a second, so that no whole turn hides between
// probes.
absl::Status FollowTurn(Path path, const Point& from, const Point& to, double speed, KeyBuilder& keys) {
  constexpr double kMostRadiansInSpan = 3;
  const double seconds = to.time - from.time;
  if (seconds < kShortestSpan) return keys.Add(from, v1::EASING_LINEAR);
  if (speed * seconds < kMostRadiansInSpan) {
    if (Follows(path, from, to, v1::EASING_LINEAR)) return keys.Add(from, v1::EASING_LINEAR);
    if (Follows(path, from, to, v1::EASING_CUBIC)) return keys.Add(from, v1::EASING_CUBIC, to.slope);
  }
  const Point middle = path(from.time + seconds / 2);
  KEYREEL_RETURN_IF_ERROR(FollowTurn(path, from, middle, speed, keys));
  return FollowTurn(path, middle, to, speed, keys);
}

// Up to three curves, between two times at which none has a key.
struct Span {
  std::array<Piece, 3> pieces;

  Span(absl::Span<const FloatCurve> curves, double start) {
    for (size_t axis = 0; axis < curves.size(); ++axis) pieces[axis] = PieceAfter(curves[axis], start);
  }

  Point Vector(double time, double scale) const {
    Point point{time};
    for (int axis = 0; axis < 3; ++axis) {
      const Motion motion = pieces[axis].At(time);
      point.value[axis] = motion.value * scale;
      point.slope[axis] = motion.slope * scale;
    }
    return point;
  }

  Point Euler(double time, const std::array<int, 3>& order) const {
    glm::dquat value(1, 0, 0, 0);
    glm::dquat slope(0, 0, 0, 0);
    for (const int axis : order) {
      glm::dvec3 direction(0);
      direction[axis] = 1;
      const Motion angle = pieces[axis].At(time);
      const glm::dquat turn = glm::angleAxis(angle.value, direction);
      value = value * turn;
      slope = slope * turn + value * glm::dquat(0, direction * angle.slope / 2.0);
    }
    return {time, Numbers(value), Numbers(slope)};
  }
};

// Walks the spans between all the curves' keys. `point` gives a span's value, and `follow` adds the keys of one that
// moves, from its start up to its end.
template <typename PointOf, typename Follow>
absl::Status WalkSpans(absl::Span<const FloatCurve> curves, KeyBuilder& keys, PointOf point, Follow follow) {
  std::vector<double> times;
  for (const FloatCurve& curve : curves) {
    for (const CurveKey<double>& key : curve) times.push_back(key.time);
  }
  std::sort(times.begin(), times.end());
  times.erase(std::unique(times.begin(), times.end()), times.end());
  for (size_t at = 0; at + 1 < times.size(); ++at) {
    const Span span(curves, times[at]);
    const Span next(curves, times[at + 1]);
    bool moves = false;
    bool jumps = false;
    for (size_t axis = 0; axis < span.pieces.size(); ++axis) {
      const Piece& piece = span.pieces[axis];
      moves |= !piece.still();
      jumps |= piece.still() && piece.from.value != next.pieces[axis].from.value;
    }
    const double end = jumps ? times[at + 1] - kJumpSeconds : times[at + 1];
    if (moves) KEYREEL_RETURN_IF_ERROR(follow(span, point(span, times[at]), point(span, end)));
    if (moves && !jumps) continue;
    KEYREEL_RETURN_IF_ERROR(
        keys.Add(point(span, moves ? end : times[at]), jumps ? v1::EASING_STEP : v1::EASING_LINEAR));
  }
  return keys.Add(point(Span(curves, times.back()), times.back()), v1::EASING_LINEAR);
}

absl::Status FollowCubicTurn(const CurveKey<glm::dquat>& key, const CurveKey<glm::dquat>& next, KeyBuilder& keys) {
  const glm::dquat whole = glm::conjugate(key.value) * next.value;
  const double sine = glm::length(glm::dvec3(whole.x, whole.y, whole.z));
  const double angle = 2 * std::atan2(sine, whole.w);
  const glm::dvec3 axis = sine > 0 ? glm::dvec3(whole.x, whole.y, whole.z) / sine : glm::dvec3(1, 0, 0);
  const Piece progress{key.time, next.time - key.time, {0, key.right}, {1, next.left}, true};
  const auto path = [&](double time) {
    const Motion along = progress.At(time);
    const glm::dquat value = key.value * glm::angleAxis(angle * along.value, axis);
    return Point{time, Numbers(value), Numbers(value * glm::dquat(0, axis * angle * along.slope / 2.0))};
  };
  return FollowTurn(path, path(key.time), path(next.time), angle * progress.Speed(), keys);
}

}  // namespace

absl::StatusOr<FloatCurve> ParseFloatCurve(absl::string_view bytes) {
  return Parse<double>(bytes, false, [](Cursor& in, CurveKey<double>& key) {
    key.mode = ToMode(in.Number<uint8_t>(), in);
    // This says which slopes were authored. The others are saved as Roblox worked them out.
    in.Number<uint8_t>();
    key.value = Finite(in);
    key.left = Finite(in);
    key.right = Finite(in);
  });
}

absl::StatusOr<RotationCurve> ParseRotationCurve(absl::string_view bytes) {
  return Parse<glm::dquat>(bytes, false, [](Cursor& in, CurveKey<glm::dquat>& key) {
    constexpr int kModeOffset = 12;
    key.mode = ToMode(in.Number<uint8_t>() % kModeOffset, in);
    const glm::dvec4 numbers{Finite(in), Finite(in), Finite(in), Finite(in)};
    if (numbers == glm::dvec4(0)) in.Fail();
    key.value = glm::normalize(Rotation(numbers));
    key.left = Finite(in);
    key.right = Finite(in);
  });
}

absl::StatusOr<MarkerCurve> ParseMarkerCurve(absl::string_view bytes) {
  return Parse<std::string>(bytes, true, [](Cursor& in, CurveKey<std::string>& key) {
    key.value = std::string(in.Bytes(in.rest().find('\0')));
    in.Bytes(1);
  });
}

absl::StatusOr<Keys> VectorKeys(absl::Span<const FloatCurve> curves, double scale, size_t& keys_left) {
  KeyBuilder keys(curves.size(), keys_left);
  KEYREEL_RETURN_IF_ERROR(WalkSpans(
      curves, keys, [&](const Span& span, double time) { return span.Vector(time, scale); },
      [&](const Span& span, const Point& from, const Point& to) {
        const auto bends = [](const Piece& piece) { return piece.cubic && !piece.still(); };
        const bool cubic = std::any_of(span.pieces.begin(), span.pieces.end(), bends);
        return keys.Add(from, cubic ? v1::EASING_CUBIC : v1::EASING_LINEAR, to.slope);
      }));
  return keys.Finish();
}

absl::StatusOr<Keys> EulerKeys(const std::array<FloatCurve, 3>& angles, std::array<int, 3> order, size_t& keys_left) {
  KeyBuilder keys(kRotationWidth, keys_left);
  KEYREEL_RETURN_IF_ERROR(WalkSpans(
      angles, keys, [&](const Span& span, double time) { return span.Euler(time, order); },
      [&](const Span& span, const Point& from, const Point& to) {
        const auto& [x, y, z] = span.pieces;
        const double speed = x.Speed() + y.Speed() + z.Speed();
        return FollowTurn([&](double time) { return span.Euler(time, order); }, from, to, speed, keys);
      }));
  return keys.Finish();
}

absl::StatusOr<Keys> RotationKeys(const RotationCurve& curve, size_t& keys_left) {
  KeyBuilder keys(kRotationWidth, keys_left);
  CurveKey<glm::dquat> key = curve.front();
  for (size_t at = 1; at < curve.size(); ++at) {
    CurveKey<glm::dquat> next = curve[at];
    // A cubic span needs its ends on one side of the sphere.
    if (glm::dot(key.value, next.value) < 0) next.value = -next.value;
    const v1::Easing easing = key.mode == Mode::kConstant ? v1::EASING_STEP : v1::EASING_LINEAR;
    KEYREEL_RETURN_IF_ERROR(key.mode == Mode::kCubic ? FollowCubicTurn(key, next, keys)
                                                     : keys.Add({key.time, Numbers(key.value)}, easing));
    key = next;
  }
  KEYREEL_RETURN_IF_ERROR(keys.Add({key.time, Numbers(key.value)}, v1::EASING_LINEAR));
  return keys.Finish();
}

}  // namespace keyreel::roblox
