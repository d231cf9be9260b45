#include "core/formats/document.h"

#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr absl::string_view kLinePayload = "keyreel/line";

}  // namespace

absl::Status AtLine(size_t line, absl::Status status) {
  status.SetPayload(kLinePayload, absl::Cord(absl::StrCat(line)));
  return status;
}

std::optional<size_t> LineOf(const absl::Status& status) {
  const auto text = status.GetPayload(kLinePayload);
  size_t line = 0;
  return text && absl::SimpleAtoi(std::string(*text), &line) ? std::optional(line) : std::nullopt;
}

absl::Status AboutFile(const std::filesystem::path& path, const absl::Status& status) {
  const std::optional<size_t> line = LineOf(status);
  return About(line ? absl::StrCat(path.string(), ":", *line) : path.string(), status);
}

}  // namespace keyreel
