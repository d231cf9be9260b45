// Bytes as their difference from others that the reader has: one zstd frame, with those as its prefix.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace keyreel {

inline constexpr size_t kMostPatchedBytes = size_t{4} << 20;

// Gives none unless the patch is smaller than `bytes`, and both sides are within kMostPatchedBytes.
std::optional<std::string> MakePatch(absl::string_view base, absl::string_view bytes);

// Gives none if the patch is damaged or was made from another base.
std::optional<std::string> ApplyPatch(absl::string_view base, absl::string_view patch);

}  // namespace keyreel
