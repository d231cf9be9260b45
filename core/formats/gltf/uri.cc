#include "core/formats/gltf/uri.h"

#include <algorithm>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "core/model/percent.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel::gltf {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<std::string> DecodeDataUri(absl::string_view uri) {
  const size_t comma = uri.find(',');
  if (comma != absl::string_view::npos) {
    const absl::string_view data = uri.substr(comma + 1);
    if (!absl::EndsWithIgnoreCase(uri.substr(0, comma), ";base64")) return PercentDecoded(data);
    std::string bytes;
    if (absl::Base64Unescape(data, &bytes) || absl::Base64Unescape(PercentDecoded(data), &bytes)) return bytes;
  }
  return Invalid("its data URI is damaged. Export the file again.");
}

bool EndsWithUriKey(absl::string_view json) {
  json = absl::StripTrailingAsciiWhitespace(json);
  return absl::ConsumeSuffix(&json, ":") && absl::EndsWith(absl::StripTrailingAsciiWhitespace(json), "\"uri\"");
}

bool GoesUp(const fs::path& relative) { return relative.empty() || *relative.begin() == ".."; }

absl::StatusOr<fs::path> Confine(absl::string_view uri, std::string name, const fs::path& folder) {
  const auto refuse = [uri](absl::string_view why) {
    return Invalid("the URI ", Quoted(uri), " ", why,
                   ". Keyreel reads only from the file's own folder: put the data there, or export a .glb.");
  };
  std::replace(name.begin(), name.end(), '\\', '/');
  if (name.empty() || absl::StrContains(name, '\0')) return refuse("is not a file's name");
  // A colon before any slash ends a scheme or a drive letter.
  if (name.front() == '/' || name.find(':') < name.find('/')) return refuse("points outside the folder");
  name = ToUtf8(name);
  const fs::path relative = fs::path(std::u8string(name.begin(), name.end())).lexically_normal();
  if (GoesUp(relative)) return refuse("points outside the folder");
  std::error_code error;
  const fs::path base = fs::weakly_canonical(folder.empty() ? "." : folder, error);
  fs::path target = error ? fs::path() : fs::weakly_canonical(base / relative, error);
  if (error) return refuse(absl::StrCat("cannot be followed (", error.message(), ")"));
  if (GoesUp(target.lexically_relative(base))) return refuse("is a link that points outside the folder");
  return target;
}

}  // namespace

bool IsDataUri(absl::string_view uri) { return absl::StartsWithIgnoreCase(uri, "data:"); }

std::string DataUris::LiftLargeOnes(absl::string_view json) {
  constexpr size_t kLargeBytes = 1 << 16;
  constexpr absl::string_view kStart = "\"data:";
  std::string rest;
  size_t copied = 0;
  for (size_t at = json.find(kStart); at != absl::string_view::npos; at = json.find(kStart, at + 1)) {
    const size_t end = json.find('"', at + 1);
    if (end == absl::string_view::npos) break;
    const absl::string_view uri = json.substr(at + 1, end - at - 1);
    if (uri.size() < kLargeBytes || absl::StrContains(uri, '\\') || !EndsWithUriKey(json.substr(0, at))) continue;
    absl::StatusOr<std::string> bytes = DecodeDataUri(uri);
    if (!bytes.ok()) continue;
    const std::string ticket = absl::StrCat("data:lifted-", lifted_.size());
    lifted_[ticket] = *std::move(bytes);
    absl::StrAppend(&rest, json.substr(copied, at + 1 - copied), ticket);
    copied = at = end;
  }
  absl::StrAppend(&rest, json.substr(copied));
  return rest;
}

absl::StatusOr<std::string> DataUris::Decode(absl::string_view uri) {
  if (auto lifted = lifted_.extract(std::string(uri))) return std::move(lifted.mapped());
  return DecodeDataUri(uri);
}

absl::StatusOr<fs::path> ResolveUri(absl::string_view uri, const fs::path& folder) {
  KEYREEL_ASSIGN_OR_RETURN(fs::path decoded, Confine(uri, PercentDecoded(uri), folder));
  std::error_code error;
  if (fs::exists(decoded, error)) return decoded;
  // Some exporters write a name such as "100%25.bin" as it is.
  absl::StatusOr<fs::path> literal = Confine(uri, std::string(uri), folder);
  if (literal.ok() && fs::exists(*literal, error)) return literal;
  return decoded;
}

}  // namespace keyreel::gltf
