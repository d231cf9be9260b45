// The words within the name of a joint, curve or event.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace keyreel {

// Splits at punctuation, digits and capitals: "Bip01 LHand_end" gives Bip, 01, L, Hand and end. They point into `name`.
std::vector<absl::string_view> SplitWords(absl::string_view name);

// What follows the last colon or bar: "Hips" for "mixamorig:Hips".
inline absl::string_view WithoutNamespace(absl::string_view name) { return name.substr(name.find_last_of(":|") + 1); }

// With each word Left, Right, L or R turned into the other, in the same case. Nothing if it has no such word.
std::optional<std::string> OtherSide(absl::string_view name);

}  // namespace keyreel
