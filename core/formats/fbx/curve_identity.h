// FBX has no place for the name and kind of a curve that is written as a user property. So these text properties of its
// AnimationCurveNode hold them, and other programs ignore them.
#pragma once

#include "absl/strings/string_view.h"

namespace keyreel {

inline constexpr absl::string_view kCurveNameProperty = "KeyreelCurve";
// The EnumWord of a v1::CurveKind.
inline constexpr absl::string_view kCurveKindProperty = "KeyreelCurveKind";

}  // namespace keyreel
