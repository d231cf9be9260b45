#include "core/formats/gltf/json.h"

#include <algorithm>
#include <cmath>

#include <google/protobuf/util/json_util.h>

#include "absl/strings/ascii.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel::gltf {
namespace {

constexpr int kMaxNesting = 128;

const Json& Null() {
  static const Json kNull;
  return kNull;
}

// Calls `visit` with the position of each character that is not part of a string.
template <typename Visitor>
void ForEachOutsideStrings(absl::string_view text, const Visitor& visit) {
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      in_string = !in_string;
    } else if (!in_string) {
      visit(at);
    } else if (text[at] == '\\') {
      ++at;
    }
  }
}

absl::Status SyntaxError(absl::string_view text, size_t position) {
  if (position > text.size()) return Invalid("its JSON ends early, so it is cut short. Copy or export it again.");
  constexpr size_t kContext = 24;
  const absl::string_view before = text.substr(0, position);
  const absl::string_view near = text.substr(position - std::min(position, kContext), 2 * kContext);
  return Invalid("its JSON is damaged on line ", std::count(before.begin(), before.end(), '\n') + 1, ", near ",
                 Quoted(near), ". Export it again.");
}

// Protobuf prints a negative zero as -0, which parsers take for the integer 0.
std::string KeepNegativeZeros(absl::string_view text) {
  std::string result;
  size_t copied = 0;
  ForEachOutsideStrings(text, [&](size_t at) {
    const absl::string_view next = text.substr(at, 3);
    if (next != "-0," && next != "-0]" && next != "-0}") return;
    absl::StrAppend(&result, text.substr(copied, at - copied), "-0.0");
    copied = at + 2;
  });
  absl::StrAppend(&result, text.substr(copied));
  return result;
}

}  // namespace

absl::StatusOr<Json> ParseJson(absl::string_view text) {
  int64_t depth = 0;
  int64_t deepest = 0;
  ForEachOutsideStrings(text, [&](size_t at) {
    if (text[at] == '[' || text[at] == '{') deepest = std::max(deepest, ++depth);
    if (text[at] == ']' || text[at] == '}') --depth;
  });
  if (deepest > kMaxNesting) {
    return Invalid("its JSON is nested ", deepest, " deep, and the limit is ", kMaxNesting, ". Flatten its extras.");
  }
  try {
    return Json::parse(text.begin(), text.end());
  } catch (const Json::parse_error& error) {
    return SyntaxError(text, error.byte);
  } catch (const Json::out_of_range&) {
    return Invalid("its JSON holds a number that is too large to be finite. Export it again.");
  }
}

const Json& Member(const Json& object, const char* name) {
  const auto found = object.find(name);
  return found == object.end() ? Null() : *found;
}

const Json& Element(const Json& array, size_t index) { return index < Elements(array).size() ? array[index] : Null(); }

const Json::array_t& Elements(const Json& array) {
  static const Json::array_t kNone;
  return array.is_array() ? array.get_ref<const Json::array_t&>() : kNone;
}

std::string TextOf(const Json& value) { return value.is_string() ? value.get<std::string>() : std::string(); }

double NumberOf(const Json& value, double fallback) { return value.is_number() ? value.get<double>() : fallback; }

std::optional<size_t> IndexOf(const Json& value, size_t end) {
  const double number = NumberOf(value, -1);
  if (number < 0 || number >= static_cast<double>(end) || number != std::floor(number)) return std::nullopt;
  return static_cast<size_t>(number);
}

absl::StatusOr<Json> MessageToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::string text;
  const auto status = google::protobuf::util::MessageToJsonString(message, &text, options);
  if (!status.ok()) return absl::InternalError(status.ToString());
  return ParseJson(KeepNegativeZeros(text));
}

absl::Status JsonToMessage(const Json& json, bool skip_unknown_fields, google::protobuf::Message& message) {
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = skip_unknown_fields;
  message.Clear();
  if (!json.is_object()) return Invalid("it is not an object");
  const auto status = google::protobuf::util::JsonStringToMessage(json.dump(), &message, options);
  if (status.ok()) return absl::OkStatus();
  const std::string reason(status.message());
  return Invalid(Quoted(absl::StripAsciiWhitespace(reason)));
}

}  // namespace keyreel::gltf
