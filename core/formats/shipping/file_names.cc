#include "core/formats/shipping/file_names.h"

#include <array>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/model/id.h"
#include "core/model/sha256.h"
#include "core/model/text.h"

namespace keyreel {
namespace {

constexpr std::array<absl::string_view, 8> kFormats = {"glb", "gltf", "fbx", "bvh", "rbxm", "rbxmx", "keyreel", "krc"};
// Most disks take 255 bytes in a name.
constexpr size_t kSegmentBytes = 200;

// Windows keeps these for devices, whatever extension follows.
bool IsDevice(absl::string_view segment) {
  const std::string lower = absl::AsciiStrToLower(segment.substr(0, segment.find('.')));
  absl::string_view stem = absl::StripTrailingAsciiWhitespace(lower);
  if (stem == "con" || stem == "prn" || stem == "aux" || stem == "nul" || stem == "conin$" || stem == "conout$")
    return true;
  if (!absl::ConsumePrefix(&stem, "com") && !absl::ConsumePrefix(&stem, "lpt")) return false;
  return (stem.size() == 1 && absl::ascii_isdigit(stem[0])) || stem == "¹" || stem == "²" || stem == "³";
}

// Whether a folder that ends with a dot and this could take the place of a file, or lose its dot on Windows.
bool EndsLikeFile(absl::string_view ending) {
  return ending.empty() || absl::EqualsIgnoreCase(ending, "lock") || IsSyncFormat(NameKey(ending));
}

std::string Escaped(absl::string_view segment, bool folder) {
  std::string escaped;
  for (size_t at = 0; at < segment.size(); ++at) {
    const char character = segment[at];
    const absl::string_view rest = segment.substr(at + 1);
    // Such as LONGNA~1, which Windows may have given to another file.
    const bool alias = character == '~' && !rest.empty() && absl::ascii_isdigit(rest[0]);
    const bool dot = character == '.' && (at == 0 || (folder && EndsLikeFile(rest)));
    if (alias || dot || absl::StrContains("%<>:\"|?*", character) || (at == 0 && IsDevice(segment))) {
      absl::StrAppendFormat(&escaped, "%%%02X", static_cast<unsigned char>(character));
    } else {
      escaped += character;
    }
  }
  if (escaped.size() <= kSegmentBytes) return escaped;
  // No escape starts with "%-", so this is not another name's.
  return absl::StrCat(Shortened(escaped, kSegmentBytes), "%-", Hex(Sha256::Of(NameKey(segment)).substr(0, 8)));
}

}  // namespace

std::string FileNames::PathOf(absl::string_view name, absl::string_view format) {
  std::string path;
  size_t start = 0;
  for (size_t end = name.find('/'); end != absl::string_view::npos; start = end + 1, end = name.find('/', start)) {
    const auto [folder, added] = folders_.try_emplace(NameKey(name.substr(0, end)));
    if (added) folder->second = absl::StrCat(path, Escaped(name.substr(start, end - start), true), "/");
    path = folder->second;
  }
  return absl::StrCat(path, Escaped(name.substr(start), false), ".", format);
}

bool IsShippedPath(absl::string_view path) {
  if (path.find_first_of("\\:") != absl::string_view::npos || Printable(path) != path) return false;
  const std::vector<absl::string_view> segments = absl::StrSplit(path, '/');
  return absl::c_none_of(segments, [](absl::string_view it) { return it.empty() || it[0] == '.' || IsDevice(it); });
}

bool IsSyncFormat(absl::string_view format) { return absl::c_linear_search(kFormats, format); }

}  // namespace keyreel
