// Any bytes are refused, or are a cut list whose rows are each refused or in order.
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "core/formats/cut_list.h"
#include "core/model/text.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto list = keyreel::ParseCutList({reinterpret_cast<const char*>(data), size});
  if (!list.ok()) return 0;
  const keyreel::Clip drop_frame{.frame_rate = {30000, 1001}, .first_frame = 107892, .timecode = "01:00:00;00"};
  for (const keyreel::CutRow& row : list->rows) {
    if (!keyreel::IsUtf8(row.name)) std::abort();
    for (const keyreel::Clip& take : {keyreel::Clip(), drop_frame}) {
      const auto span = keyreel::FramesOf(*list, row, take);
      if (span.ok() && span->last < span->first) std::abort();
    }
  }
  return 0;
}
