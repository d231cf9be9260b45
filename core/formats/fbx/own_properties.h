// How Keyreel's files hold what FBX has no place for. Other programs ignore the text properties.
#pragma once

#include "absl/strings/string_view.h"

namespace keyreel {

// On the AnimationCurveNode of a curve that is written as a user property: its name, and the EnumWord of its kind.
inline constexpr absl::string_view kCurveNameProperty = "KeyreelCurve";
inline constexpr absl::string_view kCurveKindProperty = "KeyreelCurveKind";

// On a Model that is no joint, but was made up to hold a rigid part of the mesh: that part's name.
inline constexpr absl::string_view kPartNameProperty = "KeyreelPart";

// A jump just after a key is a second stepped key this many seconds later, which is right even where steps play as
// lines.
inline constexpr double kJumpSeconds = 1e-5;

}  // namespace keyreel
