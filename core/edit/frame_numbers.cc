#include "core/edit/frame_numbers.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "core/edit/editable.h"
#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

bool IsAdditive(const Clip& clip) { return clip.settings.additive_anim_type() != v1::ADDITIVE_TYPE_NONE; }

double TimeOfFrame(const Clip& clip, int32_t frame) {
  return std::clamp(clip.frame_rate.Seconds(frame), 0.0, clip.length);
}

}  // namespace

std::string MoveTimecode(const std::string& timecode, FrameRate from, int64_t frames, FrameRate to) {
  const std::vector<absl::string_view> parts = absl::StrSplit(timecode, ':');
  const int64_t old_base = std::max<int64_t>(std::llround(from.PerSecond()), 1);
  const int64_t base = std::max<int64_t>(std::llround(to.PerSecond()), 1);
  if (parts.size() != 4 || std::max(old_base, base) > 1000) return "";
  int64_t count = 0;
  for (size_t part = 0; part < parts.size(); ++part) {
    uint32_t number = 0;
    if (!absl::SimpleAtoi(parts[part], &number) || number > 1000) return "";
    count = count * (part == 3 ? old_base : 60) + number;
  }
  const int64_t day = int64_t{86400} * old_base;
  count = ((count + frames) % day + day) % day * base / old_base;
  const int64_t seconds = count / base;
  return absl::StrFormat("%02d:%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60, count % base);
}

void FollowBaseFrame(const Clip& before, absl::FunctionRef<double(double)> moved, Clip& clip,
                     std::vector<std::string>* warnings) {
  if (clip.settings.ref_pose_type() != v1::BASE_POSE_LOCAL_ANIM_FRAME) return;
  const double time = moved(TimeOfFrame(before, before.settings.ref_frame_index()));
  const double rate = clip.frame_rate.PerSecond();
  // The frame after the end is clamped to it, where the end is on no frame.
  const double last = std::ceil((clip.length - kKeyTolerance) * rate);
  const double nearest = time >= clip.length - kKeyTolerance ? last : std::round(time * rate);
  const auto frame = static_cast<int32_t>(std::clamp<double>(nearest, 0, std::numeric_limits<int32_t>::max()));
  if (frame != clip.settings.ref_frame_index()) clip.settings.set_ref_frame_index(frame);
  if (IsAdditive(clip) && std::abs(TimeOfFrame(clip, frame) - time) > kKeyTolerance) {
    Warn(warnings,
         absl::StrCat("no frame has the additive's base pose now, so ref_frame_index is the nearest, ", frame, "."));
  }
}

void WarnOfScaledBase(const Clip& clip, std::vector<std::string>* warnings) {
  if (IsAdditive(clip) && clip.settings.ref_pose_type() == v1::BASE_POSE_ANIM_SCALED) {
    Warn(warnings, "the additive's base no longer lines up with it. Edit that likewise, and set ref_pose_seq again.");
  }
}

}  // namespace keyreel
