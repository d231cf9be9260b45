#pragma once

#include <cstdint>
#include <string>

#include "keyreel/model/key_times.h"

namespace keyreel {

// The HH:MM:SS:FF of a frame's number, or HH:MM:SS;FF if it counts as NTSC's drop-frame does.
std::string Timecode(int64_t frame, FrameRate rate, bool drops_frames);

}  // namespace keyreel
