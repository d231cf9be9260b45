// Data for one platform, derived from a clip's settings and its project's. docs/reference/compression.md gives the
// rules.
#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "keyreel/cook/compress.h"
#include "keyreel/model/bundle.h"
#include "keyreel/v1/project.pb.h"

namespace keyreel {

// Gives INVALID_ARGUMENT, naming the part, for settings that no clip could be cooked with.
absl::Status Validate(const v1::ProjectSettings& project);

// The project's presets and platforms, and the built-in ones that it does not replace.
v1::ProjectSettings WithBuiltIns(v1::ProjectSettings project);

// What a cook does to one clip.
struct CookPlan {
  CompressOptions compress;
  // Whether it leaves out the tracks and key layers.
  bool strip_tracks = false;
};

// Reads none of the clip's keys. Gives NOT_FOUND, listing those that there are, for an unknown platform or preset.
absl::StatusOr<CookPlan> PlanCook(const Clip& clip, const v1::ProjectSettings& project, absl::string_view platform);

// The errors are those of Compress.
absl::StatusOr<Compressed> CookClip(const Skeleton& skeleton, const Clip& clip, const CookPlan& plan);

// A valid, complete bundle as a game gets it: with every clip that it plays cooked, a child montage flattened, and no
// preview pose asset. References keep their IDs, and take the digests of what was cooked.
absl::StatusOr<Bundle> Cook(const Bundle& bundle, const v1::ProjectSettings& project, absl::string_view platform);

}  // namespace keyreel
