// What an easing does between two keys, for writers whose formats have fewer easings.
#pragma once

#include "keyreel/v1/clip.pb.h"

namespace keyreel {

enum class SpanShape { kStraight, kHold, kJumpAtStart, kJumpHalfWay, kCurved };

inline SpanShape ShapeOf(v1::Easing easing) {
  switch (easing) {
    case v1::EASING_LINEAR:
    case v1::EASING_ROBLOX_LINEAR_IN:
    case v1::EASING_ROBLOX_LINEAR_OUT:
    case v1::EASING_ROBLOX_LINEAR_IN_OUT:
      return SpanShape::kStraight;
    case v1::EASING_STEP:
    case v1::EASING_ROBLOX_CONSTANT_OUT:
      return SpanShape::kHold;
    case v1::EASING_ROBLOX_CONSTANT_IN:
      return SpanShape::kJumpAtStart;
    case v1::EASING_ROBLOX_CONSTANT_IN_OUT:
      return SpanShape::kJumpHalfWay;
    default:
      return SpanShape::kCurved;
  }
}

}  // namespace keyreel
