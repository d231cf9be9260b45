#include "core/formats/fbx/read/curve.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "absl/strings/match.h"
#include "core/model/narrow.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel::fbx_in {
namespace {

// The bits of KeyAttrFlags. Velocities are left out: exporters fold them into the weights and slopes.
constexpr uint32_t kConstant = 0x2;
constexpr uint32_t kCubic = 0x8;
constexpr uint32_t kConstantNext = 0x100;
constexpr uint32_t kTcb = 0x200;
constexpr uint32_t kUser = 0x400;
constexpr uint32_t kClamp = 0x1000;
constexpr uint32_t kTimeIndependent = 0x2000;
constexpr uint32_t kNoOvershoot = 0x4000;
constexpr uint32_t kWeightedOut = 0x1000000;
constexpr uint32_t kWeightedIn = 0x2000000;

constexpr size_t kDataPerAttribute = 4;

// The straight line from a key to one of its neighbours. Without a neighbour it has no length.
struct Side {
  double seconds = 0;
  double slope = 0;
  double weight = 1.0 / 3;

  bool exists() const { return seconds > 0; }
};

// An automatic tangent's bias is a percentage. Past 500, it also adds to the slope.
double ExcessBias(double bias) {
  const double excess = std::max(std::abs(bias) / 100 - 5, 0.0);
  return 40 * excess * excess;
}

double AutomaticEndSlope(const Side& side, double bias, uint32_t flags) {
  if ((flags & kNoOvershoot) || !side.exists() || ((flags & kClamp) && side.slope == 0)) return 0;
  return side.slope + ((flags & kTimeIndependent) ? 0 : std::copysign(ExcessBias(bias), bias));
}

double AutomaticSlope(const Side& before, const Side& after, double bias, uint32_t flags) {
  if ((flags & kClamp) && (before.slope == 0 || after.slope == 0)) return 0;
  double slope = (flags & kTimeIndependent)
                     ? (before.slope * before.seconds + after.slope * after.seconds) / (before.seconds + after.seconds)
                     : (before.slope + after.slope) / 2;
  if (!(flags & kTimeIndependent) && bias != 0) {
    const double pull = (bias > 0 ? after.slope : before.slope) - slope;
    slope += pull * std::abs(bias) / 100 + std::copysign(ExcessBias(bias), std::abs(pull) > 1e-5 ? pull : bias);
  }
  if (!(flags & kNoOvershoot)) return slope;
  // Neither handle may pass the value of the key that it points to.
  double steepness = std::abs(slope);
  for (const Side& side : {before, after}) {
    steepness = std::min(steepness, side.weight > 0 && side.slope * slope > 0 ? std::abs(side.slope) / side.weight : 0);
  }
  return std::copysign(steepness, slope);
}

double Bezier(double first, double second, double last, double t) {
  const double rest = 1 - t;
  return t * (3 * rest * (rest * first + t * second) + t * t * last);
}

// The parameter at which a Bezier curve from 0 through these handles to 1 reaches `x`.
double SolveBezier(double first, double second, double x) {
  constexpr int kMostSteps = 50;
  double low = 0;
  double high = 1;
  double t = x;
  for (int step = 0; step < kMostSteps; ++step) {
    const double miss = Bezier(first, second, 1, t) - x;
    if (std::abs(miss) < 1e-14) break;
    (miss < 0 ? low : high) = t;
    const double rate = 3 * ((1 - t) * (1 - t) * first + 2 * t * (1 - t) * (second - first) + t * t * (1 - second));
    const double newton = rate > 0 ? t - miss / rate : low;
    t = newton > low && newton < high ? newton : (low + high) / 2;
  }
  return t;
}

}  // namespace

class CurveReader {
 public:
  CurveReader(Records& records, const Record& record) : records_(records), record_(record) {}

  absl::StatusOr<Curve> Read(Ticks second) && {
    curve_.seconds_per_tick_ = 1 / static_cast<double>(second);
    KEYREEL_RETURN_IF_ERROR(ReadKeys(second));
    if (curve_.times_.size() < 2) return std::move(curve_);
    KEYREEL_RETURN_IF_ERROR(ReadSpans());
    Classify();
    if (curve_.shape_ == Shape::kConstant || curve_.times_.front() == curve_.times_.back()) return std::move(curve_);
    curve_.before_ = ReadExtrapolation("Pre-Extrapolation");
    curve_.after_ = ReadExtrapolation("Post-Extrapolation");
    curve_.jumps_ |= curve_.before_.cycles() || curve_.after_.cycles();
    return std::move(curve_);
  }

 private:
  using Kind = Curve::Kind;

  absl::Status Damaged(absl::string_view cause) const {
    return records_.Damaged(record_, absl::StrCat("an animation curve ", cause));
  }

  template <typename T>
  absl::Status ReadArray(absl::string_view name, std::vector<T>& numbers) {
    const Record* array = Child(&record_, name);
    return array ? records_.Read(*array, kMaxKeysPerTrack, numbers) : absl::OkStatus();
  }

  absl::Status ReadKeys(Ticks second) {
    std::vector<Ticks>& times = curve_.times_;
    KEYREEL_RETURN_IF_ERROR(ReadArray("KeyTime", times));
    KEYREEL_RETURN_IF_ERROR(
        ReadArray(Child(&record_, "KeyValueFloat") ? "KeyValueFloat" : "KeyValueDouble", curve_.values_));
    if (times.size() != curve_.values_.size()) {
      return Damaged(absl::StrCat("has ", times.size(), " times but ", curve_.values_.size(), " values."));
    }
    if (!std::is_sorted(times.begin(), times.end())) return Damaged("has keys that are not in time order.");
    const Ticks limit = second * static_cast<Ticks>(kMaxSeconds);
    if (!times.empty() && (times.front() < -limit || times.back() > limit)) {
      return Damaged(absl::StrCat("has a key more than ", kMaxSeconds, " s from zero."));
    }
    for (double& value : curve_.values_) {
      if (!(std::abs(value) <= std::numeric_limits<float>::max())) return Damaged("has a key that is not a number.");
      // Text gives the same curve as binary.
      value = static_cast<float>(value);
    }
    return absl::OkStatus();
  }

  // A run of keys shares one attribute: its flags and four numbers.
  absl::Status ReadSpans() {
    std::vector<int64_t> flags;
    std::vector<int64_t> runs;
    std::vector<uint32_t> data;
    KEYREEL_RETURN_IF_ERROR(ReadArray("KeyAttrFlags", flags));
    if (std::none_of(flags.begin(), flags.end(), [](int64_t it) { return it & (kConstant | kCubic); })) {
      return absl::OkStatus();
    }
    KEYREEL_RETURN_IF_ERROR(ReadArray("KeyAttrRefCount", runs));
    if (const Record* array = Child(&record_, "KeyAttrDataFloat")) {
      KEYREEL_RETURN_IF_ERROR(records_.ReadFloatBits(*array, kDataPerAttribute * kMaxKeysPerTrack, data));
    }
    if (runs.size() != flags.size() || data.size() != kDataPerAttribute * flags.size()) {
      return Damaged("has lists of tangents that differ in length.");
    }
    const size_t count = curve_.times_.size();
    curve_.spans_.resize(count);
    size_t key = 0;
    for (size_t run = 0; run < runs.size(); ++run) {
      for (int64_t left = runs[run]; left > 0 && key < count; --left) {
        ReadSpan(key++, static_cast<uint32_t>(flags[run]), &data[kDataPerAttribute * run]);
      }
    }
    if (key < count) return Damaged("has keys without tangents.");
    curve_.spans_.pop_back();
    const auto finite = [](const Curve::Span& span) {
      return std::isfinite(span.out_slope) && std::isfinite(span.in_slope);
    };
    if (std::all_of(curve_.spans_.begin(), curve_.spans_.end(), finite)) return absl::OkStatus();
    return Damaged("has a tangent that is not a number.");
  }

  // The line from `key` to the next.
  Side SideAfter(size_t key) const {
    if (key + 1 == curve_.times_.size() || curve_.times_[key] == curve_.times_[key + 1]) return {};
    const double seconds = static_cast<double>(curve_.times_[key + 1] - curve_.times_[key]) * curve_.seconds_per_tick_;
    return {seconds, (curve_.values_[key + 1] - curve_.values_[key]) / seconds};
  }

  // A key's attribute describes the span after it, but its tangent mode also sets the slope into the key.
  void ReadSpan(size_t key, uint32_t flags, const uint32_t* data) {
    Curve::Span& span = curve_.spans_[key];
    if (flags & kConstant) span.kind = (flags & kConstantNext) ? Kind::kHoldNext : Kind::kHold;
    if (flags & kConstant) return;
    if (!(flags & kCubic)) {
      span.in_slope = span.out_slope = Narrow(SideAfter(key).slope);
      return;
    }
    span.kind = Kind::kCubic;
    span.out_slope = std::bit_cast<float>(data[0]);
    span.in_slope = std::bit_cast<float>(data[1]);
    if (!(flags & kTcb)) {
      // Weights are two 16-bit counts of ten-thousandths, and 3333 stands for a third.
      const auto weigh = [&](uint32_t count, float& weight) {
        if (count == 3333) return;
        weight = std::min(static_cast<float>(count) / 10000, 1.0F);
        span.kind = Kind::kWeighted;
      };
      if (flags & kWeightedOut) weigh(data[2] & 0xFFFF, span.out_weight);
      if (flags & kWeightedIn) weigh(data[2] >> 16, span.in_weight);
      if (flags & kUser) return;
    }
    Curve::Span none;
    Curve::Span& previous = key > 0 ? curve_.spans_[key - 1] : none;
    Side before = key > 0 ? SideAfter(key - 1) : Side();
    Side after = SideAfter(key);
    before.weight = previous.in_weight;
    after.weight = span.out_weight;
    const auto [in, out] = (flags & kTcb) ? TcbSlopes(before, after, data)
                                          : AutomaticSlopes(before, after, -previous.in_slope, span.out_slope, flags);
    if (previous.kind >= Kind::kCubic) previous.in_slope = Narrow(in);
    span.out_slope = Narrow(out);
    if (flags & kTcb) span.in_slope = 0;
  }

  // Kochanek and Bartels: the three numbers are tension, continuity and bias.
  static std::pair<double, double> TcbSlopes(const Side& before, const Side& after, const uint32_t* data) {
    const double share = (1.0 - std::bit_cast<float>(data[0])) / (before.exists() && after.exists() ? 2 : 1);
    const double continuity = std::bit_cast<float>(data[1]);
    const double bias = std::bit_cast<float>(data[2]);
    const double from = share * (1 + bias) * before.slope;
    const double to = share * (1 - bias) * after.slope;
    return {from + to - continuity * (from - to), from + to + continuity * (from - to)};
  }

  // An automatic key stores biases where another stores slopes.
  static std::pair<double, double> AutomaticSlopes(const Side& before, const Side& after, double in_bias,
                                                   double out_bias, uint32_t flags) {
    if (before.exists() && after.exists()) {
      const double out = AutomaticSlope(before, after, out_bias, flags);
      return {std::abs(in_bias - out_bias) <= 1e-4 ? out : AutomaticSlope(before, after, in_bias, flags), out};
    }
    const double slope =
        before.exists() ? AutomaticEndSlope(before, in_bias, flags) : AutomaticEndSlope(after, out_bias, flags);
    return {slope, slope};
  }

  void Classify() {
    // Keys closer than this, in seconds, are how some tools write a step.
    constexpr double kAbrupt = 1e-4;
    const Curve::Span line;
    for (size_t key = 0; key + 1 < curve_.times_.size(); ++key) {
      const Curve::Span& span = curve_.spans_.empty() ? line : curve_.spans_[key];
      if (curve_.values_[key] == curve_.values_[key + 1] && span.out_slope == 0 && span.in_slope == 0) continue;
      const Shape curved = span.kind == Kind::kCubic ? Shape::kCubic : Shape::kSharp;
      curve_.shape_ = std::max(curve_.shape_, span.kind <= Kind::kLine ? Shape::kStraight : curved);
      const auto ticks = static_cast<double>(curve_.times_[key + 1] - curve_.times_[key]);
      curve_.jumps_ |= span.kind < Kind::kLine || ticks * curve_.seconds_per_tick_ < kAbrupt;
    }
  }

  Curve::Extrapolation ReadExtrapolation(absl::string_view name) const {
    const Record* record = Child(&record_, name);
    const Value type = records_.ValuesOf(Child(record, "Type"))[0];
    const Value repeats = records_.ValuesOf(Child(record, "Repetition"))[0];
    const char mode = type.text.empty() ? static_cast<char>(type.integer) : type.text[0];
    if (!absl::StrContains("KRMA", mode)) return {};
    if (mode != 'K' && repeats.is_number() && repeats.integer == 0) return {};
    return {mode, repeats.is_number() ? repeats.integer : -1};
  }

  Records& records_;
  const Record& record_;
  Curve curve_;
};

absl::StatusOr<Curve> Curve::Read(Objects& objects, const Object& object, Ticks second) {
  KEYREEL_ASSIGN_OR_RETURN(Curve curve, CurveReader(objects.records(), *object.record).Read(second));
  KEYREEL_RETURN_IF_ERROR(objects.Spend(curve.times_.size() / 4));
  return curve;
}

double Curve::At(Ticks time) const {
  if (shape_ == Shape::kConstant) return values_[0];
  return time < times_.front() || time > times_.back() ? Beyond(time) : Within(time);
}

double Curve::Within(Ticks time) const {
  if (time == times_.back()) return values_.back();
  if (time >= times_[key_ + 1]) ++key_;
  if (time < times_[key_]) --key_;
  if (time < times_[key_] || time >= times_[key_ + 1]) {
    key_ = std::upper_bound(times_.begin(), times_.end(), time) - times_.begin() - 1;
  }
  const double from = values_[key_];
  if (time == times_[key_]) return from;
  const double rise = values_[key_ + 1] - from;
  const auto ticks = static_cast<double>(times_[key_ + 1] - times_[key_]);
  double t = static_cast<double>(time - times_[key_]) / ticks;
  if (spans_.empty() || spans_[key_].kind == Kind::kLine) return from + rise * t;
  const Span& span = spans_[key_];
  if (span.kind < Kind::kLine) return values_[span.kind == Kind::kHold ? key_ : key_ + 1];
  const bool weighted = span.kind == Kind::kWeighted;
  const double out_weight = weighted ? span.out_weight : 1.0 / 3;
  const double in_weight = weighted ? span.in_weight : 1.0 / 3;
  if (weighted) t = SolveBezier(out_weight, 1 - in_weight, t);
  const double seconds = ticks * seconds_per_tick_;
  return from + Bezier(out_weight * seconds * span.out_slope, rise - in_weight * seconds * span.in_slope, rise, t);
}

double Curve::Beyond(Ticks time) const {
  const bool early = time < times_.front();
  const Extrapolation& how = early ? before_ : after_;
  const size_t edge = early ? 0 : times_.size() - 1;
  if (how.mode == 'C') return values_[edge];
  if (how.mode == 'K') {
    const size_t key = early ? 0 : edge - 1;
    const auto ticks = static_cast<double>(time - times_[edge]);
    if (!spans_.empty()) {
      return values_[edge] + ticks * seconds_per_tick_ * (early ? spans_[key].out_slope : spans_[key].in_slope);
    }
    const auto length = static_cast<double>(times_[key + 1] - times_[key]);
    return values_[edge] + (length > 0 ? ticks / length * (values_[key + 1] - values_[key]) : 0);
  }
  const Ticks period = times_.back() - times_.front();
  const Ticks distance = std::abs(time - times_[edge]);
  int64_t cycle = distance / period;
  if (how.repeats > 0) cycle = std::min(cycle, how.repeats - 1);
  const Ticks into = std::min(distance - cycle * period, period);
  const bool backwards = early != (how.mode == 'M' && cycle % 2 == 0);
  const double value = Within(backwards ? times_.back() - into : times_.front() + into);
  if (how.mode != 'A') return value;
  return value + static_cast<double>(early ? -cycle - 1 : cycle + 1) * (values_.back() - values_.front());
}

absl::Status Curve::AddRepeats(Ticks first, Ticks last, Objects& objects, std::vector<Ticks>& times) const {
  const Ticks period = times_.back() - times_.front();
  for (const bool early : {true, false}) {
    const Extrapolation& how = early ? before_ : after_;
    if (!how.cycles()) continue;
    const Ticks reach = early ? times_.front() - first : last - times_.back();
    for (int64_t cycle = 0; cycle * period < reach && cycle != how.repeats; ++cycle) {
      KEYREEL_RETURN_IF_ERROR(objects.Spend(times_.size()));
      const Ticks start = times_.front() + (early ? -cycle - 1 : cycle + 1) * period;
      const bool mirrored = how.mode == 'M' && cycle % 2 == 0;
      for (const Ticks key : times_) {
        const Ticks time = start + (mirrored ? times_.back() - key : key - times_.front());
        if (time >= first && time <= last) times.push_back(time);
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace keyreel::fbx_in
