// The shape of the span between two keys.
#pragma once

#include "keyreel/v1/clip.pb.h"

namespace keyreel {

// How far the value has gone from one key to the next, once `fraction` of the time between them has passed.
// `fraction` is strictly between 0 and 1; the result may leave that range. EASING_CUBIC depends on the keys' tangents
// instead, and gives `fraction`.
double Ease(v1::Easing easing, double fraction);

}  // namespace keyreel
