// Any text is refused, or is an ID that reads the same once printed; and any text makes a valid segment of a name.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "core/model/id.h"
#include "core/model/text.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const absl::string_view text(reinterpret_cast<const char*>(data), size);
  if (const auto id = keyreel::ParseId(text); id.ok()) {
    const auto again = keyreel::ParseId(id->ToString());
    if (!again.ok() || again->ToString() != id->ToString()) std::abort();
  }
  if (!keyreel::NormalizeName("project/" + keyreel::ToNameSegment(text)).ok()) std::abort();
  if (!keyreel::IsUtf8(keyreel::Quoted(text))) std::abort();
  return 0;
}
