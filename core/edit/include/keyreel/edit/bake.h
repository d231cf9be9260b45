// Recording what an asset plays as a plain clip.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "keyreel/model/bundle.h"

namespace keyreel {

struct BakeOptions {
  // As Player::SetParameter takes them.
  std::map<std::string, double> parameters;
  // Seconds. A blueprint lasts as long as its longest part by default, and a pose asset no time. Anything else has a
  // length of its own, and refuses this.
  std::optional<double> length;
  // The default is the highest rate among its clips.
  std::optional<FrameRate> frame_rate;
  // The slot of a montage, or the character of a shot. Empty means the first.
  std::string slot;
};

// A clip on the same skeleton that plays as a valid, complete `bundle` does at every frame and cut, with its curves,
// events, root motion, loop, priority and rate scale. A montage is taken from start to end, whatever its links, and an
// additive becomes one over the rest pose. What the clip cannot hold gets a line in `warnings`.
absl::StatusOr<Bundle> Bake(const Bundle& bundle, const BakeOptions& options = {},
                            std::vector<std::string>* warnings = nullptr);

}  // namespace keyreel
