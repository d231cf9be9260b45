// What a clip says in frames, when its frames move.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "keyreel/model/clip.h"

namespace keyreel {

// The HH:MM:SS:FF that is `frames` later, counted at the rate `to`. Any other form, such as drop-frame, gives none,
// which is better than a wrong one.
std::string MoveTimecode(const std::string& timecode, FrameRate from, int64_t frames, FrameRate to);

// Keeps ref_frame_index on the same pose if it is a frame of this clip, and warns if no frame has that pose now.
// `moved` gives the time in `clip` for one in `before`.
void FollowBaseFrame(const Clip& before, absl::FunctionRef<double(double)> moved, Clip& clip,
                     std::vector<std::string>* warnings);

// For an edit after which a base that is stretched to the clip's length no longer lines up with it.
void WarnOfScaledBase(const Clip& clip, std::vector<std::string>* warnings);

}  // namespace keyreel
