#include "server/http/file_headers.h"

#include <array>
#include <utility>

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/model/percent.h"
#include "core/model/text.h"
#include "core/model/words.h"

namespace keyreel::http {
namespace {

constexpr size_t kMaxStemBytes = 120;
constexpr size_t kMaxWarningBytes = 600;
// nginx takes 4 KiB of headers by default.
constexpr size_t kMaxWarningsBytes = 2600;

}  // namespace

std::string FileName(absl::string_view stem, absl::string_view format) {
  std::string name(absl::StripSuffix(Shortened(stem, kMaxStemBytes), "..."));
  for (char& byte : name) {
    if (absl::ascii_iscntrl(byte) || absl::StrContains("\"*/:<>?\\|", byte)) byte = '_';
  }
  return absl::StrCat(absl::StartsWith(name, ".") ? "_" : "", name, ".", format);
}

absl::string_view MediaType(absl::string_view name) {
  static constexpr std::array<std::pair<absl::string_view, absl::string_view>, 12> kTypes = {{
      {".css", "text/css; charset=utf-8"},
      {".glb", "model/gltf-binary"},
      {".gltf", "model/gltf+json"},
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".json", "application/json"},
      {".png", "image/png"},
      {".rbxm", "model/x-rbxm"},
      {".svg", "image/svg+xml"},
      {".txt", "text/plain; charset=utf-8"},
      {".zip", "application/zip"},
      {"LICENSE", "text/plain; charset=utf-8"},
  }};
  for (const auto& [ending, type] : kTypes) {
    if (absl::EndsWith(name, ending)) return type;
  }
  return "application/octet-stream";
}

Response FileHead(const std::string& name, const std::string& tag, bool lasts) {
  std::string plain = name;
  for (char& byte : plain) {
    if (!absl::ascii_isprint(byte) || byte == '%' || byte == ';') byte = '_';
  }
  Response response;
  response.Add("Content-Type", MediaType(name));
  response.Add("Content-Disposition",
               absl::StrCat("attachment; filename=\"", plain, "\"; filename*=UTF-8''", PercentEncoded(name)));
  response.Add("ETag", tag);
  response.Add("Cache-Control", lasts ? "private, max-age=31536000, immutable" : "private, no-cache");
  return response;
}

std::string WarningsHeader(const std::vector<std::string>& warnings) {
  if (warnings.empty()) return "";
  google::protobuf::ListValue list;
  size_t bytes = 0;
  for (const std::string& whole : warnings) {
    const std::string warning = Shortened(whole, kMaxWarningBytes);
    bytes += PercentEncoded(warning).size();
    const bool fits = bytes <= kMaxWarningsBytes;
    const std::string rest = absl::StrCat(Counted(warnings.size() - list.values_size(), "more warning"), ".");
    list.add_values()->set_string_value(fits ? warning : rest + " keyreel get shows them all.");
    if (!fits) break;
  }
  std::string json;
  if (!google::protobuf::util::MessageToJsonString(list, &json).ok()) json = R"(["It has warnings."])";
  return absl::StrCat("Keyreel-Warnings: ", PercentEncoded(json), "\r\n");
}

}  // namespace keyreel::http
