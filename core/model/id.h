// IDs and asset names.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace keyreel {

inline constexpr absl::string_view kIdScheme = "keyreel://";

struct AssetId {
  enum class Kind { kNumber, kName, kPreview, kLive };

  Kind kind = Kind::kNumber;
  int64_t number = 0;
  // The normalised name, or a temporary ID's hex digits.
  std::string text;
  // At most one of these is set. With neither, the ID means the newest version.
  uint32_t version = 0;
  std::string label;

  bool temporary() const { return kind == Kind::kPreview || kind == Kind::kLive; }
  std::string ToString() const;
};

// Reads any of keyreel://42@3, hero/walk@label, keyreel://preview/HEX and so on. A name may be a folder's.
absl::StatusOr<AssetId> ParseId(absl::string_view text);

// keyreel://42@3.
std::string VersionId(int64_t number, uint32_t version);

// Checks a project or folder such as hero or hero/moves/, and gives it composed (NFC) and without a final slash.
absl::StatusOr<std::string> NormalizeFolder(absl::string_view folder);

// The same for an asset's name, which has a project and at least one more segment.
absl::StatusOr<std::string> NormalizeName(absl::string_view name);

// Equal for names that differ only in case or in how their accents are composed.
std::string NameKey(absl::string_view name);

// Turns any text, such as a clip's name, into one valid segment of a name, changing as little as it can.
std::string ToNameSegment(absl::string_view text);

absl::string_view ProjectOf(absl::string_view name);
absl::string_view LastSegmentOf(absl::string_view name);

}  // namespace keyreel
