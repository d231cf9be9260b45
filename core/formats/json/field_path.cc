#include "core/formats/json/field_path.h"

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "core/formats/json/message_json.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/v1/clip.pb.h"

namespace keyreel {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Halves = std::pair<absl::string_view, absl::string_view>;

Halves AtFirstDot(absl::string_view path) { return absl::StrSplit(path, absl::MaxSplits('.', 1)); }

bool LooksLikeJson(absl::string_view text) { return absl::StartsWith(text, "{") || absl::StartsWith(text, "["); }

absl::StatusOr<Json> ValueFor(const FieldDescriptor& field, absl::string_view text) {
  if (text.empty()) return Json();
  if ((field.is_repeated() || field.message_type() != nullptr) && LooksLikeJson(text))
    return About(field.name(), ParseJson(text));
  return Json(std::string(text));
}

// The field that tells the entries of a list apart, or null if only their order does.
const FieldDescriptor* KeyOf(const Descriptor& entry) {
  if (&entry == v1::Event::descriptor()) return nullptr;
  return entry.FindFieldByName(&entry == v1::JointTransform::descriptor() ? "joint" : "name");
}

// A name may have dots in it, as Hand.L does, so it runs up to the first field of `parts`.
Halves AfterName(absl::string_view path, const Descriptor* parts, bool needs_part) {
  if (parts == nullptr) return {path, ""};
  for (size_t dot = path.find('.'); dot != absl::string_view::npos; dot = path.find('.', dot + 1)) {
    const bool last = path.find('.', dot + 1) == absl::string_view::npos;
    if ((last && needs_part) ||
        parts->FindFieldByName(std::string(AtFirstDot(path.substr(dot + 1)).first)) != nullptr) {
      return {path.substr(0, dot), path.substr(dot + 1)};
    }
  }
  return {path, ""};
}

struct Entry {
  // The size of the list if it has no such entry yet.
  int index = 0;
  bool by_name = false;
};

absl::StatusOr<Entry> FindEntry(absl::string_view name, const FieldDescriptor& list, const Message& message) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  const int size = reflection.FieldSize(message, &list);
  const FieldDescriptor* key = KeyOf(*list.message_type());
  for (int index = 0; key != nullptr && index < size; ++index) {
    const Message& entry = reflection.GetRepeatedMessage(message, &list, index);
    if (entry.GetReflection()->GetString(entry, key) == name) return Entry{index, true};
  }
  int index = 0;
  const bool number = absl::SimpleAtoi(name, &index);
  if (key != nullptr && (!number || PairValue(list.message_type()) != nullptr)) return Entry{size, true};
  if (number && index >= 0 && index <= size) return Entry{index, false};
  return Invalid(Quoted(name), " is none of its ", size, " entries. Count from 0, or give ", size, " to add one.");
}

absl::Status SetEntry(absl::string_view path, absl::string_view text, const FieldDescriptor& list, Message& message,
                      std::vector<std::string>* notes) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  const Descriptor& type = *list.message_type();
  const FieldDescriptor* key = KeyOf(type);
  const FieldDescriptor* value = PairValue(&type);
  const auto [name, within] = key == nullptr ? AtFirstDot(path)
                                             : AfterName(path, value != nullptr ? value->message_type() : &type,
                                                         !text.empty() && !LooksLikeJson(text));
  KEYREEL_ASSIGN_OR_RETURN(const Entry found, FindEntry(name, list, message));
  const int index = found.index;
  const int size = reflection.FieldSize(message, &list);
  if (text.empty() && index == size) return Invalid("it has no entry ", Quoted(name), " to remove. Check the name.");
  if (text.empty() && within.empty()) {
    for (int next = index + 1; next < size; ++next) reflection.SwapElements(&message, &list, next - 1, next);
    reflection.RemoveLast(&message, &list);
    return absl::OkStatus();
  }
  Message& entry = *(index == size ? reflection.AddMessage(&message, &list)
                                   : reflection.MutableRepeatedMessage(&message, &list, index));
  if (index == size && notes != nullptr)
    notes->push_back(absl::StrCat("Added ", Quoted(name), " to ", list.name(), "."));
  const bool named = key != nullptr && (found.by_name || entry.GetReflection()->HasField(entry, key));
  const std::string kept = found.by_name || !named ? std::string(name) : entry.GetReflection()->GetString(entry, key);
  if (within.empty() && value == nullptr) entry.Clear();
  if (named) KEYREEL_RETURN_IF_ERROR(ReadField(kept, *key, entry));
  if (value != nullptr)
    return About(Printable(name),
                 SetByPath(absl::StrCat("value", within.empty() ? "" : ".", within), text, entry, notes));
  if (!within.empty()) return About(Printable(name), SetByPath(within, text, entry, notes));
  KEYREEL_ASSIGN_OR_RETURN(const Json whole, ValueFor(list, text));
  return About(Printable(name), ReadFields(whole, entry));
}

}  // namespace

absl::StatusOr<Halves> SplitAssignment(absl::string_view assignment) {
  const size_t equals = assignment.find('=');
  if (equals == 0 || equals == absl::string_view::npos) {
    return Invalid(Quoted(assignment), " is not NAME=VALUE. Give one such as loop=true.");
  }
  return Halves(absl::StripAsciiWhitespace(assignment.substr(0, equals)), assignment.substr(equals + 1));
}

absl::Status SetByPath(absl::string_view path, absl::string_view text, Message& message,
                       std::vector<std::string>* notes) {
  const auto [name, within] = AtFirstDot(path);
  const FieldDescriptor* field = FieldNamed(*message.GetDescriptor(), name);
  if (field == nullptr) return NoSuchField(name, FieldNames(*message.GetDescriptor()));
  if (within.empty()) {
    if (field->is_repeated() && !text.empty() && !LooksLikeJson(text)) {
      return Invalid(field->name(), " is a list. Set one entry, as in ", field->name(), ".NAME=VALUE, or all as JSON.");
    }
    KEYREEL_ASSIGN_OR_RETURN(const Json value, ValueFor(*field, text));
    return ReadField(value, *field, message);
  }
  if (field->message_type() == nullptr || field->message_type() == v1::Reference::descriptor()) {
    return Invalid(field->name(), " has no part named ", Quoted(within), ". Set it whole.");
  }
  return About(field->name(),
               field->is_repeated()
                   ? SetEntry(within, text, *field, message, notes)
                   : SetByPath(within, text, *message.GetReflection()->MutableMessage(&message, field), notes));
}

}  // namespace keyreel
