// Edits of a whole clip's timing. keyreel/edit/keys.h has the rules that every edit keeps.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "keyreel/model/clip.h"

namespace keyreel {

// The part from `start` to `end`, beginning at time 0, with no key outside it. Frame numbers stay the source's. A range
// that passes an end of the clip holds the pose there. An easing that cannot be cut in two, such as a bounce, is
// followed by more keys, within 0.1 mm and 0.01 degrees.
absl::StatusOr<Clip> Trim(const Clip& clip, const Skeleton& skeleton, double start, double end,
                          std::vector<std::string>* warnings = nullptr);

// Stretches it to last `length` seconds, at the frame rate that it has. A clip of no length holds its pose that long.
absl::StatusOr<Clip> Retime(const Clip& clip, double length, std::vector<std::string>* warnings = nullptr);

// What it showed at time t it shows at length - t. A notify state covers the same motion.
absl::StatusOr<Clip> Reverse(const Clip& clip, const Skeleton& skeleton, std::vector<std::string>* warnings = nullptr);

// With a key on every frame at `rate`, and one at the end. A track that only steps still does. Key layers keep their
// keys, so that they can still be edited.
absl::StatusOr<Clip> Resample(const Clip& clip, FrameRate rate, std::vector<std::string>* warnings = nullptr);

struct LoopOptions {
  // What the root joint may still end with.
  enum Keep : uint8_t { kNothing, kTravel, kTravelAndTurning };

  // The last seconds of the clip, over which the difference is spread. The default is all of it.
  std::optional<double> blend;
  // Travel is along the ground, and turning is about the vertical.
  Keep keep = kTravel;
};

// Makes every track and curve end as it starts, and turns the `loop` setting on. Speeds are not matched.
absl::StatusOr<Clip> CloseLoop(const Clip& clip, const Skeleton& skeleton, const LoopOptions& options = {});

}  // namespace keyreel
