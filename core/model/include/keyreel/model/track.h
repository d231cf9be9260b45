#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/base/call_once.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "keyreel/model/key_times.h"
#include "keyreel/v1/clip.pb.h"

namespace keyreel {

// The numbers in one key.
inline constexpr int kCurveWidth = 1;
inline constexpr int kVectorWidth = 3;
inline constexpr int kRotationWidth = 4;

constexpr int WidthOf(v1::Channel channel) { return channel == v1::CHANNEL_ROTATION ? kRotationWidth : kVectorWidth; }

struct Keys {
  // Strictly increasing. They may be negative.
  KeyTimes times;
  // Key after key. A rotation is x, y, z, w, and may not be zero.
  std::vector<float> values;
  // How the span after a key is interpolated: none for linear, one for all the keys, or one for each.
  std::vector<v1::Easing> easings;
  // Slopes per second, laid out like `values`. Present if, and only if, some key is EASING_CUBIC.
  std::vector<float> in_tangents;
  std::vector<float> out_tangents;
};

class Track;
using TrackPtr = std::shared_ptr<const Track>;

// One or more valid keys. Immutable, so copies of a clip share it and any thread may read it.
class Track {
 public:
  // Gives INVALID_ARGUMENT, naming the key, for anything that breaks the rules of Keys or is not finite.
  static absl::StatusOr<TrackPtr> Create(int width, Keys keys);

  int width() const { return width_; }
  size_t size() const { return keys_.times.size(); }
  // Its `easings` has one entry if every key has the same, and never EASING_UNSPECIFIED.
  const Keys& keys() const { return keys_; }
  const KeyTimes& times() const { return keys_.times; }
  absl::Span<const float> value(size_t key) const {
    return {keys_.values.data() + key * width_, static_cast<size_t>(width_)};
  }
  v1::Easing easing(size_t key) const { return keys_.easings[keys_.easings.size() == 1 ? 0 : key]; }

  // The memory that its keys take.
  uint64_t decoded_bytes() const;

  // The 32-byte SHA-256 of its canonical bytes: equal for tracks with the same keys, bit for bit.
  const std::string& digest() const;

 private:
  Track(int width, Keys keys) : width_(width), keys_(std::move(keys)) {}

  int width_;
  Keys keys_;
  mutable absl::once_flag digest_once_;
  mutable std::string digest_;
};

// Whether its value changes by more than an exporter's rounding.
bool Changes(const Track& track);

}  // namespace keyreel
