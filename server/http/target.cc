#include "server/http/target.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <set>

#include <google/protobuf/duration.pb.h>
#include <google/protobuf/util/json_util.h>

#include "absl/container/node_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "core/model/id.h"
#include "core/model/percent.h"
#include "core/model/setting_lines.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"

namespace keyreel::http {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::Duration;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

constexpr size_t kMaxJsonErrorBytes = 300;

absl::StatusOr<std::string> Decoded(absl::string_view text, bool in_query) {
  std::string decoded = in_query && absl::StrContains(text, '+')
                            ? PercentDecoded(absl::StrReplaceAll(text, {{"+", " "}}))
                            : PercentDecoded(text);
  if (IsUtf8(decoded)) return decoded;
  return Invalid(Quoted(text), " in the URL is not percent-encoded UTF-8.");
}

void AddParameters(const Descriptor& type, const FieldPath& above, std::set<std::string>& names,
                   std::vector<FieldPath>& paths) {
  std::vector<FieldPath> deeper;
  for (int index = 0; index < type.field_count(); ++index) {
    const FieldDescriptor& field = *type.field(index);
    FieldPath path = above;
    path.push_back(&field);
    if (field.message_type() == nullptr || field.message_type() == Duration::descriptor()) {
      if (names.insert(field.name()).second) paths.push_back(std::move(path));
    } else if (!field.is_repeated() && above.empty()) {
      deeper.push_back(std::move(path));
    }
  }
  for (const FieldPath& path : deeper) AddParameters(*path.back()->message_type(), path, names, paths);
}

template <typename Value>
using Setter = void (Reflection::*)(Message*, const FieldDescriptor*, Value) const;

template <typename Value>
absl::Status Put(Message& message, const FieldDescriptor& field, absl::StatusOr<Value> value, Setter<Value> set,
                 Setter<Value> add) {
  if (!value.ok()) return value.status();
  (message.GetReflection()->*(field.is_repeated() ? add : set))(&message, &field, *std::move(value));
  return absl::OkStatus();
}

template <typename Integer>
absl::StatusOr<Integer> ParseInteger(const std::string& text) {
  if (Integer number = 0; absl::SimpleAtoi(text, &number)) return number;
  return Invalid(Quoted(text), " is not a whole number in its range.");
}

absl::StatusOr<double> ParseNumber(const std::string& text) {
  if (double number = 0; absl::SimpleAtod(text, &number) && std::isfinite(number)) return number;
  return Invalid(Quoted(text), " is not a number.");
}

absl::StatusOr<int> ParseEnum(const google::protobuf::EnumDescriptor& type, const std::string& text) {
  std::vector<std::string> words;
  for (int index = 0; index < type.value_count(); ++index) {
    const auto& value = *type.value(index);
    words.push_back(EnumWord(type, value.number()));
    if (text == value.name() || absl::EqualsIgnoreCase(absl::StrReplaceAll(text, {{"-", "_"}}), words.back()))
      return value.number();
  }
  return Invalid(Quoted(text), " is not one of its values. Did you mean ", Nearest(text, words), "?");
}

absl::Status SetDuration(Message& message, const FieldDescriptor& field, const std::string& text) {
  absl::Duration span;
  if (!absl::ParseDuration(text, &span) || absl::AbsDuration(span) == absl::InfiniteDuration())
    return Invalid(Quoted(text), " is not a time such as 90s or 2h.");
  auto& duration = static_cast<Duration&>(*message.GetReflection()->MutableMessage(&message, &field));
  duration.set_seconds(absl::IDivDuration(span, absl::Seconds(1), &span));
  duration.set_nanos(static_cast<int32_t>(absl::ToInt64Nanoseconds(span)));
  return absl::OkStatus();
}

bool HoldsId(const FieldDescriptor& field) {
  const std::string& name = field.name();
  return name == "id" || name == "base" || name == "into" || name == "before" || name == "after" || name == "skeleton";
}

// In the request itself, and not in any content that it carries.
void CompleteIds(Message& message) {
  const Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->is_repeated() || field->name() == "content" || field->name() == "provenance") continue;
    if (field->message_type() != nullptr) {
      CompleteIds(*reflection.MutableMessage(&message, field));
    } else if (field->type() == FieldDescriptor::TYPE_STRING && HoldsId(*field)) {
      reflection.SetString(&message, field, WholeId(reflection.GetString(message, field)));
    }
  }
}

// As the command line takes them.
bool IsCommaList(const FieldDescriptor& field) {
  return field.is_repeated() &&
         (field.type() != FieldDescriptor::TYPE_STRING || field.name() == "exclude" || field.name() == "rename");
}

absl::Status Set(Message& message, const FieldDescriptor& field, const std::string& text) {
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_STRING:
      return Put<std::string>(message, field, HoldsId(field) ? WholeId(text) : text, &Reflection::SetString,
                              &Reflection::AddString);
    case FieldDescriptor::CPPTYPE_BOOL:
      return Put(message, field, ParseSwitch(text.empty() ? "true" : text), &Reflection::SetBool, &Reflection::AddBool);
    case FieldDescriptor::CPPTYPE_UINT32:
      return Put(message, field, ParseInteger<uint32_t>(text), &Reflection::SetUInt32, &Reflection::AddUInt32);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return Put(message, field, ParseNumber(text), &Reflection::SetDouble, &Reflection::AddDouble);
    case FieldDescriptor::CPPTYPE_ENUM:
      return Put(message, field, ParseEnum(*field.enum_type(), text), &Reflection::SetEnumValue,
                 &Reflection::AddEnumValue);
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return SetDuration(message, field, text);
    default:
      return Invalid("it cannot be in a URL. Put it in the body.");
  }
}

}  // namespace

absl::StatusOr<Target> ParseTarget(absl::string_view text) {
  if (!absl::ConsumePrefix(&text, "/")) return Invalid(Quoted(text), " is not a path, which starts with a slash.");
  const std::pair<absl::string_view, absl::string_view> halves = absl::StrSplit(text, absl::MaxSplits('?', 1));
  Target target;
  for (const absl::string_view segment : absl::StrSplit(halves.first, '/')) {
    KEYREEL_ASSIGN_OR_RETURN(target.segments.emplace_back(), Decoded(segment, false));
  }
  for (const absl::string_view piece : absl::StrSplit(halves.second, '&', absl::SkipEmpty())) {
    const std::pair<absl::string_view, absl::string_view> sides = absl::StrSplit(piece, absl::MaxSplits('=', 1));
    auto& [name, value] = target.query.emplace_back();
    KEYREEL_ASSIGN_OR_RETURN(name, Decoded(sides.first, true));
    KEYREEL_ASSIGN_OR_RETURN(value, Decoded(sides.second, true));
  }
  return target;
}

bool MatchPath(absl::string_view pattern, const std::vector<std::string>& segments, Parameters& found) {
  Parameters named;
  auto segment = segments.begin();
  for (const absl::string_view part : absl::StrSplit(pattern.substr(1), '/')) {
    if (segment == segments.end()) return false;
    if (absl::StartsWith(part, "{") && !segment->empty()) {
      named.emplace_back(part.substr(1, part.size() - 2), *segment);
    } else if (part != *segment) {
      return false;
    }
    ++segment;
  }
  if (segment != segments.end()) return false;
  found.insert(found.end(), named.begin(), named.end());
  return true;
}

const std::vector<FieldPath>& ParametersOf(const Descriptor& type) {
  static std::mutex mutex;
  static absl::node_hash_map<const Descriptor*, std::vector<FieldPath>> known;
  const std::lock_guard lock(mutex);
  const auto [entry, added] = known.try_emplace(&type);
  if (std::set<std::string> names; added) AddParameters(type, {}, names, entry->second);
  return entry->second;
}

absl::Status Bind(const Parameters& parameters, Message& message) {
  const std::vector<FieldPath>& paths = ParametersOf(*message.GetDescriptor());
  std::vector<const FieldDescriptor*> given;
  for (const auto& parameter : parameters) {
    const std::string& name = parameter.first;
    const auto path = std::find_if(paths.begin(), paths.end(), [&](const FieldPath& it) {
      return it.back()->name() == name || it.back()->json_name() == name;
    });
    if (path == paths.end()) {
      std::vector<std::string> names;
      names.reserve(paths.size());
      for (const FieldPath& other : paths) names.push_back(other.back()->name());
      return Invalid(Quoted(name), " is not a parameter of this route.",
                     names.empty() ? "" : absl::StrCat(" Did you mean ", Nearest(name, names), "?"));
    }
    const FieldDescriptor& field = *path->back();
    if (!field.is_repeated()) {
      if (std::count(given.begin(), given.end(), &field) > 0) return Invalid(name, " is given twice. Give it once.");
      given.push_back(&field);
    }
    Message* holder = &message;
    for (auto step = path->begin(); step + 1 != path->end(); ++step)
      holder = holder->GetReflection()->MutableMessage(holder, *step);
    std::vector<std::string> values = {parameter.second};
    if (IsCommaList(field)) values = absl::StrSplit(parameter.second, ',');
    for (const std::string& value : values) KEYREEL_RETURN_IF_ERROR(About(name, Set(*holder, field, value)));
  }
  return absl::OkStatus();
}

absl::Status BindJson(absl::string_view json, Message& message) {
  json = absl::StripAsciiWhitespace(absl::StripPrefix(json, "\xEF\xBB\xBF"));
  if (json.empty()) return absl::OkStatus();
  if (!IsUtf8(json)) return Invalid("the body is not UTF-8. Send JSON.");
  const std::unique_ptr<Message> body(message.New());
  if (const auto status = google::protobuf::util::JsonStringToMessage({json.data(), json.size()}, body.get());
      !status.ok()) {
    return Invalid("the body is not a ", message.GetDescriptor()->name(),
                   " in JSON: ", Shortened(ToUtf8(std::string(status.message())), kMaxJsonErrorBytes));
  }
  CompleteIds(*body);
  body->MergeFrom(message);
  message.GetReflection()->Swap(&message, body.get());
  return absl::OkStatus();
}

std::string WholeId(const std::string& text) {
  const size_t end = text.find_first_not_of("0123456789");
  return !text.empty() && end != 0 && (end == std::string::npos || text[end] == '@') ? absl::StrCat(kIdScheme, text)
                                                                                     : text;
}

}  // namespace keyreel::http
