// Recovering the rate that a file was authored at from the rounded times that it holds.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "keyreel/model/key_times.h"

namespace keyreel {

// The whole or NTSC rate whose frame time is within `tolerance` seconds of `frame_time`, preferring the usual ones.
std::optional<FrameRate> UsualFrameRate(double frame_time, double tolerance);

// The fraction closest to one frame in `frame_time` seconds, which is from a microsecond to a day.
FrameRate NearestFrameRate(double frame_time);

// The rate that a person means by this many frames a second: 29.97 is 30000/1001.
absl::StatusOr<FrameRate> TypedFrameRate(double per_second);

}  // namespace keyreel
