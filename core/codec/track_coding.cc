#include "core/codec/track_coding.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <vector>

#include "core/codec/float_coding.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

enum TimeCoding : uint8_t { kRegularFromZero = 0, kRegular = 1, kFloats = 2, kDoubles = 3 };

constexpr size_t kLongestVarint = 10;

bool IsFloat(double time) {
  return time == 0 || (std::abs(time) >= FLT_MIN && static_cast<double>(static_cast<float>(time)) == time);
}

void PutRegularTimes(const KeyTimes& times, std::string& out) {
  PutVarint(times.front() == 0 ? kRegularFromZero : kRegular, out);
  PutVarint(times.rate().numerator, out);
  PutVarint(times.rate().denominator, out);
  if (times.front() != 0) PutNumber(times.front(), out);
}

// Evenly spaced doubles have evenly spaced bits, between one power of two and the next.
void PutDoubleTimes(const KeyTimes& times, std::string& out) {
  std::string changes;
  uint64_t previous = 0;
  uint64_t previous_step = 0;
  for (size_t key = 0; key < times.size(); ++key) {
    const uint64_t step = std::bit_cast<uint64_t>(times[key]) - previous;
    PutVarint(Zigzag(step - previous_step), changes);
    previous += step;
    previous_step = step;
  }
  PutVarint(kDoubles, out);
  PutSection(changes, Content::kGeneral, out);
}

void PutTimes(const KeyTimes& times, std::string& out) {
  if (times.regular()) return PutRegularTimes(times, out);
  std::vector<float> floats;
  for (size_t key = 0; key < times.size(); ++key) {
    if (!IsFloat(times[key])) return PutDoubleTimes(times, out);
    floats.push_back(static_cast<float>(times[key]));
  }
  PutVarint(kFloats, out);
  PutFloats(floats, 1, out);
}

absl::StatusOr<KeyTimes> ReadDoubleTimes(FieldReader& in, size_t keys) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, in.Section(keys * kLongestVarint));
  FieldReader changes(bytes);
  std::vector<double> times;
  times.reserve(std::min(keys, bytes.size()));
  uint64_t bits = 0;
  uint64_t step = 0;
  while (times.size() < keys) {
    KEYREEL_ASSIGN_OR_RETURN(const uint64_t change, changes.Varint());
    step += Unzigzag(change);
    bits += step;
    times.push_back(std::bit_cast<double>(bits));
  }
  if (!changes.AtEnd()) return Invalid("it has more times than keys.");
  return KeyTimes::Listed(std::move(times));
}

absl::StatusOr<KeyTimes> ReadTimes(FieldReader& in, size_t keys) {
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t coding, in.Varint(kDoubles));
  if (coding == kDoubles) return ReadDoubleTimes(in, keys);
  if (coding == kFloats) {
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<float> floats, ReadFloats(in, keys, 1));
    return KeyTimes::Listed({floats.begin(), floats.end()});
  }
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t numerator, in.Varint(UINT32_MAX));
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t denominator, in.Varint(UINT32_MAX));
  double start = 0;
  if (coding == kRegular) {
    KEYREEL_ASSIGN_OR_RETURN(start, in.Number<double>());
  }
  return KeyTimes::Regular(keys, {static_cast<uint32_t>(numerator), static_cast<uint32_t>(denominator)}, start);
}

void PutEasings(const std::vector<v1::Easing>& easings, std::string& out) {
  std::string bytes;
  for (const v1::Easing easing : easings) bytes.push_back(static_cast<char>(easing));
  PutSection(bytes, Content::kGeneral, out);
}

absl::StatusOr<std::vector<v1::Easing>> ReadEasings(FieldReader& in, size_t keys) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, in.Section(keys));
  std::vector<v1::Easing> easings;
  easings.reserve(bytes.size());
  for (const char byte : bytes) easings.push_back(static_cast<v1::Easing>(static_cast<uint8_t>(byte)));
  return easings;
}

}  // namespace

void PutTrack(const Track& track, std::string& out) {
  const Keys& keys = track.keys();
  PutVarint(track.width(), out);
  PutVarint(track.size(), out);
  PutTimes(keys.times, out);
  PutEasings(keys.easings, out);
  PutFloats(keys.values, track.width(), out);
  if (keys.in_tangents.empty()) return;
  PutFloats(keys.in_tangents, track.width(), out);
  PutFloats(keys.out_tangents, track.width(), out);
}

absl::StatusOr<TrackPtr> ReadTrack(FieldReader& in) {
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t numbers, in.Varint(kRotationWidth));
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t count, in.Varint(kMaxKeysPerTrack));
  if (numbers == 0 || count == 0) return Invalid("its track is empty.");
  const auto width = static_cast<int>(numbers);
  Keys keys;
  KEYREEL_ASSIGN_OR_RETURN(keys.times, ReadTimes(in, count));
  KEYREEL_ASSIGN_OR_RETURN(keys.easings, ReadEasings(in, count));
  KEYREEL_ASSIGN_OR_RETURN(keys.values, ReadFloats(in, count, width));
  if (std::find(keys.easings.begin(), keys.easings.end(), v1::EASING_CUBIC) != keys.easings.end()) {
    KEYREEL_ASSIGN_OR_RETURN(keys.in_tangents, ReadFloats(in, count, width));
    KEYREEL_ASSIGN_OR_RETURN(keys.out_tangents, ReadFloats(in, count, width));
  }
  return Track::Create(width, std::move(keys));
}

}  // namespace keyreel
