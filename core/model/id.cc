#include "core/model/id.h"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include <utf8proc.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

constexpr size_t kMaxSegmentBytes = 200;

// Text that is not UTF-8 comes back as it is.
std::string Compose(absl::string_view text, int further_options) {
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t length =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), static_cast<utf8proc_ssize_t>(text.size()),
                   &mapped, static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | further_options));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(mapped, std::free);
  return length < 0 ? std::string(text) : std::string(reinterpret_cast<const char*>(mapped), length);
}

bool IsDigits(absl::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), absl::ascii_isdigit);
}

// What is wrong with a segment, or nothing.
absl::string_view SegmentFault(absl::string_view segment) {
  if (segment.empty()) return "has an empty part";
  if (segment == "." || segment == "..") return "has a part that is only dots";
  if (segment.front() == ' ' || segment.back() == ' ') return "has a part that starts or ends with a space";
  if (absl::StrContains(segment, '@')) return "contains @, which marks a version";
  if (absl::StrContains(segment, '\\')) return "contains a backslash";
  if (Printable(segment) != segment) return "contains a control character, or is not UTF-8";
  return {};
}

absl::Status NotAnId(absl::string_view text) {
  return Invalid(Quoted(text), " is not an ID. IDs look like keyreel://42, keyreel://42@3 and hero/walk@3.");
}

absl::StatusOr<AssetId> ParseTemporary(AssetId::Kind kind, absl::string_view hex, absl::string_view whole) {
  if (hex.empty() || hex.size() > 64 || !std::all_of(hex.begin(), hex.end(), absl::ascii_isxdigit)) {
    return NotAnId(whole);
  }
  return AssetId{.kind = kind, .text = absl::AsciiStrToLower(hex)};
}

}  // namespace

std::string AssetId::ToString() const {
  if (temporary()) return absl::StrCat(kIdScheme, kind == Kind::kLive ? "live/" : "preview/", text);
  std::string result = kind == Kind::kName ? text : absl::StrCat(kIdScheme, number);
  if (version != 0) absl::StrAppend(&result, "@", version);
  if (!label.empty()) absl::StrAppend(&result, "@", label);
  return result;
}

absl::StatusOr<AssetId> ParseId(absl::string_view text) {
  absl::string_view rest = absl::StripAsciiWhitespace(text);
  const bool has_scheme = absl::StartsWithIgnoreCase(rest, kIdScheme);
  if (has_scheme) {
    rest.remove_prefix(kIdScheme.size());
    if (absl::ConsumePrefix(&rest, "preview/")) return ParseTemporary(AssetId::Kind::kPreview, rest, text);
    if (absl::ConsumePrefix(&rest, "live/")) return ParseTemporary(AssetId::Kind::kLive, rest, text);
  }
  AssetId id;
  if (const size_t at = rest.rfind('@'); at != absl::string_view::npos) {
    const absl::string_view suffix = rest.substr(at + 1);
    rest = rest.substr(0, at);
    if (IsDigits(suffix)) {
      if (!absl::SimpleAtoi(suffix, &id.version) || id.version == 0) {
        return Invalid(Quoted(text), " names no possible version. Versions count from 1.");
      }
    } else if (suffix.size() > kMaxSegmentBytes || absl::StrContains(suffix, '/') || !SegmentFault(suffix).empty()) {
      return NotAnId(text);
    } else {
      id.label = std::string(suffix);
    }
  }
  if (has_scheme) {
    if (!IsDigits(rest) || !absl::SimpleAtoi(rest, &id.number)) return NotAnId(text);
    return id;
  }
  id.kind = AssetId::Kind::kName;
  KEYREEL_ASSIGN_OR_RETURN(id.text, NormalizeFolder(rest));
  return id;
}

std::string VersionId(int64_t number, uint32_t version) {
  return AssetId{.number = number, .version = version}.ToString();
}

absl::StatusOr<std::string> NormalizeFolder(absl::string_view folder) {
  if (absl::StartsWithIgnoreCase(folder, kIdScheme)) {
    return Invalid(Quoted(folder), " is an ID, and a name is needed here. Names look like hero/moves/walk.");
  }
  absl::ConsumeSuffix(&folder, "/");
  // Composing shrinks text by a factor of three at most.
  std::string name = folder.size() <= 3 * kMaxAssetNameBytes ? Compose(folder, 0) : std::string(folder);
  if (name.size() > kMaxAssetNameBytes) {
    return Invalid("the name ", Quoted(name), " is over ", kMaxAssetNameBytes, " bytes long. Shorten it.");
  }
  for (const absl::string_view segment : absl::StrSplit(name, '/')) {
    if (const absl::string_view fault = SegmentFault(segment); !fault.empty()) {
      return Invalid("the name ", Quoted(name), " ", fault, ". Names look like hero/moves/walk.");
    }
  }
  return name;
}

absl::StatusOr<std::string> NormalizeName(absl::string_view name) {
  KEYREEL_ASSIGN_OR_RETURN(std::string normal, NormalizeFolder(name));
  if (!absl::StrContains(normal, '/')) {
    return Invalid("the name ", Quoted(normal), " needs a project in front, such as ", Quoted("hero/" + normal), ".");
  }
  return normal;
}

std::string NameKey(absl::string_view name) { return Compose(name, UTF8PROC_CASEFOLD); }

std::string ToNameSegment(absl::string_view text) {
  const std::string composed = Compose(ToUtf8(absl::StripAsciiWhitespace(text)), 0);
  std::string segment;
  for (size_t start = 0, end = 0; start < composed.size(); start = end) {
    end = start + utf8proc_utf8class[static_cast<unsigned char>(composed[start])];
    const absl::string_view character = absl::string_view(composed).substr(start, end - start);
    if (segment.size() + character.size() > kMaxSegmentBytes) break;
    const bool allowed = character != "/" && character != "@" && character != "\\" && Printable(character) == character;
    absl::StrAppend(&segment, allowed ? character : "_");
  }
  absl::StripTrailingAsciiWhitespace(&segment);
  return SegmentFault(segment).empty() ? segment : absl::StrCat("_", segment);
}

absl::string_view ProjectOf(absl::string_view name) { return name.substr(0, name.find('/')); }

absl::string_view LastSegmentOf(absl::string_view name) { return name.substr(name.rfind('/') + 1); }

}  // namespace keyreel
