#include "core/formats/document.h"

#include "absl/strings/cord.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr absl::string_view kLinePayload = "keyreel/line";

}  // namespace

absl::Status AtLine(size_t line, absl::Status status) {
  status.SetPayload(kLinePayload, absl::Cord(absl::StrCat(line)));
  return status;
}

absl::Status AboutFile(const std::filesystem::path& path, const absl::Status& status) {
  const auto line = status.GetPayload(kLinePayload);
  return About(line ? absl::StrCat(path.string(), ":", std::string(*line)) : path.string(), status);
}

}  // namespace keyreel
