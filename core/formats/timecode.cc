#include "core/formats/timecode.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "absl/strings/str_format.h"

namespace keyreel {

std::string Timecode(int64_t frame, FrameRate rate, bool drops_frames) {
  const int64_t per_second = std::max<int64_t>(std::llround(rate.PerSecond()), 1);
  int64_t count = std::abs(frame);
  if (drops_frames) {
    // Two numbers are skipped each minute, except every tenth.
    constexpr int64_t kInTenMinutes = 17982;
    constexpr int64_t kInMinute = 1798;
    count += 18 * (count / kInTenMinutes) + 2 * ((count % kInTenMinutes - 2) / kInMinute);
  }
  const int64_t seconds = count / per_second;
  return absl::StrFormat("%s%02d:%02d:%02d%c%02d", frame < 0 ? "-" : "", seconds / 3600, seconds / 60 % 60,
                         seconds % 60, drops_frames ? ';' : ':', count % per_second);
}

}  // namespace keyreel
