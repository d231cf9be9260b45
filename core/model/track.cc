#include "keyreel/model/track.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "core/model/canonical.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

absl::Status ValidateTimes(const KeyTimes& times) {
  if (times.size() == 0) return Invalid("it has no keys. Give it one, or leave it out.");
  KEYREEL_RETURN_IF_ERROR(CheckCount(times.size(), kMaxKeysPerTrack, "keys in one track"));
  if (times.regular() && (times.rate().numerator == 0 || times.rate().denominator == 0)) {
    return Invalid("its rate has a zero in it. Give a rate such as 30/1.");
  }
  double previous = -HUGE_VAL;
  for (size_t key = 0; key < times.size(); ++key) {
    const double time = times[key];
    if (!(std::abs(time) <= kMaxSeconds)) {
      return Invalid("key ", key, " is at ", time, " s. Times must be within ", kMaxSeconds, " s of zero.");
    }
    if (time <= previous) {
      return Invalid("key ", key, " is at ", time, " s, which is not after key ", key - 1, " at ", previous,
                     " s. Put the keys in time order, one at each time.");
    }
    previous = time;
  }
  return absl::OkStatus();
}

absl::Status ValidateNumbers(absl::string_view what, const std::vector<float>& numbers, size_t keys, int width) {
  if (numbers.size() != keys * width) {
    return Invalid("it has ", numbers.size(), " ", what, "s, but ", keys, " keys need ", keys * width, ".");
  }
  const auto bad = std::find_if(numbers.begin(), numbers.end(), [](float number) { return !std::isfinite(number); });
  if (bad == numbers.end()) return absl::OkStatus();
  return Invalid("key ", (bad - numbers.begin()) / width, " has a ", what, " that is ",
                 std::isnan(*bad) ? "NaN" : "infinite", ". Fix or remove that key.");
}

absl::Status ValidateRotations(const std::vector<float>& values) {
  for (size_t at = 0; at < values.size(); at += kRotationWidth) {
    if (values[at] == 0 && values[at + 1] == 0 && values[at + 2] == 0 && values[at + 3] == 0) {
      return Invalid("key ", at / kRotationWidth, " is all zeros, which is no rotation. The identity is 0, 0, 0, 1.");
    }
  }
  return absl::OkStatus();
}

absl::Status NormalizeEasings(std::vector<v1::Easing>& easings, size_t keys) {
  if (easings.size() > 1 && easings.size() != keys) {
    return Invalid("it has ", easings.size(), " easings for ", keys, " keys. Give none, one, or one for each key.");
  }
  if (easings.empty()) easings.push_back(v1::EASING_LINEAR);
  for (v1::Easing& easing : easings) {
    if (!v1::Easing_IsValid(easing)) return Invalid("it has easing ", easing, ", which this release does not know.");
    if (easing == v1::EASING_UNSPECIFIED) easing = v1::EASING_LINEAR;
  }
  if (std::adjacent_find(easings.begin(), easings.end(), std::not_equal_to<>()) == easings.end()) {
    easings = std::vector<v1::Easing>(1, easings.front());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<TrackPtr> Track::Create(int width, Keys keys) {
  if (width != kCurveWidth && width != kVectorWidth && width != kRotationWidth) {
    return Invalid("it has ", width, " numbers a key, and a track has 1, 3 or 4.");
  }
  const size_t count = keys.times.size();
  KEYREEL_RETURN_IF_ERROR(ValidateTimes(keys.times));
  KEYREEL_RETURN_IF_ERROR(ValidateNumbers("value", keys.values, count, width));
  if (width == kRotationWidth) KEYREEL_RETURN_IF_ERROR(ValidateRotations(keys.values));
  KEYREEL_RETURN_IF_ERROR(NormalizeEasings(keys.easings, count));
  if (std::find(keys.easings.begin(), keys.easings.end(), v1::EASING_CUBIC) != keys.easings.end()) {
    KEYREEL_RETURN_IF_ERROR(ValidateNumbers("tangent", keys.in_tangents, count, width));
    KEYREEL_RETURN_IF_ERROR(ValidateNumbers("tangent", keys.out_tangents, count, width));
  } else if (!keys.in_tangents.empty() || !keys.out_tangents.empty()) {
    return Invalid("it has tangents but no cubic key. Make a key cubic, or leave the tangents out.");
  }
  return TrackPtr(new Track(width, std::move(keys)));
}

uint64_t Track::decoded_bytes() const {
  return (keys_.values.size() + keys_.in_tangents.size() + keys_.out_tangents.size()) * sizeof(float) +
         keys_.easings.size() * sizeof(v1::Easing) + (keys_.times.regular() ? 0 : size() * sizeof(double));
}

const std::string& Track::digest() const {
  absl::call_once(digest_once_, [this] {
    CanonicalHash hash("keyreel.track.1");
    hash.AddNumber<uint32_t>(width_);
    hash.AddNumber(static_cast<uint32_t>(size()));
    std::array<double, 256> times{};
    for (size_t first = 0; first < size(); first += times.size()) {
      const size_t count = std::min(times.size(), size() - first);
      for (size_t key = 0; key < count; ++key) times[key] = keys_.times[first + key];
      hash.AddNumbers<double>({times.data(), count});
    }
    hash.AddNumbers<float>(keys_.values);
    hash.AddNumber(static_cast<uint32_t>(keys_.easings.size()));
    for (const v1::Easing easing : keys_.easings) hash.AddNumber(static_cast<uint8_t>(easing));
    hash.AddNumbers<float>(keys_.in_tangents);
    hash.AddNumbers<float>(keys_.out_tangents);
    digest_ = hash.Finish();
  });
  return digest_;
}

bool Changes(const Track& track) {
  const std::vector<float>& values = track.keys().values;
  for (size_t at = track.width(); at < values.size(); ++at) {
    if (std::abs(values[at] - values[at % track.width()]) > 1e-6F) return true;
  }
  return false;
}

}  // namespace keyreel
