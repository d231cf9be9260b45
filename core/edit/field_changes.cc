#include "core/edit/field_changes.h"

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "core/model/field_values.h"
#include "core/model/messages.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "keyreel/v1/values.pb.h"

namespace keyreel {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr size_t kMostTextBytes = 120;
// A float32 is geometry, which every exporter rounds. Doubles are what people typed, and are compared exactly.
constexpr float kFloatTolerance = 1e-6F;

const Message& Part(const Message& message, const FieldDescriptor& field, int index) {
  return field.is_repeated() ? message.GetReflection()->GetRepeatedMessage(message, &field, index)
                             : message.GetReflection()->GetMessage(message, &field);
}

std::string ValueText(const Message& message, const FieldDescriptor& field, int index) {
  return VisitValue(message, field, index, [&]<typename T>(const T& value) -> std::string {
    if constexpr (std::is_same_v<T, int64_t>) {
      if (field.enum_type() != nullptr) return EnumWord(*field.enum_type(), static_cast<int>(value));
      if (field.cpp_type() == FieldDescriptor::CPPTYPE_BOOL) return value != 0 ? "true" : "false";
      return absl::StrCat(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      return absl::StrFormat("%.*g", std::is_same_v<T, float> ? 7 : 15, value);
    } else if constexpr (std::is_same_v<T, absl::string_view>) {
      if (field.type() != FieldDescriptor::TYPE_BYTES) return Quoted(value);
      return absl::StrCat(Counted(value.size(), "byte"), " (", Hex(Sha256::Of(value)).substr(0, 8), ")");
    } else {
      return FieldsText(value);
    }
  });
}

std::string FieldText(const Message& message, const FieldDescriptor& field) {
  if (!field.is_repeated()) return ValueText(message, field, 0);
  std::string text;
  for (int index = 0; index < ValueCount(message, field) && text.size() <= kMostTextBytes; ++index) {
    absl::StrAppend(&text, index == 0 ? "" : ", ", ValueText(message, field, index));
  }
  return absl::StrCat("[", Shortened(text, kMostTextBytes), "]");
}

bool SameScalar(const Message& a, const Message& b, const FieldDescriptor& field, int index) {
  return VisitValue(a, field, index, [&]<typename A>(const A& x) {
    return VisitValue(b, field, index, [&]<typename B>(const B& y) {
      if constexpr (!std::is_same_v<A, B> || std::is_base_of_v<Message, A>) {
        return false;
      } else if constexpr (std::is_same_v<A, float>) {
        return std::abs(x - y) <= kFloatTolerance * std::max({std::abs(x), std::abs(y), 1.0F});
      } else {
        return x == y;
      }
    });
  });
}

// The names of a list's entries, or none unless each has its own.
std::vector<std::string> EntryNames(const Message& message, const FieldDescriptor& list) {
  const FieldDescriptor* key = list.message_type()->FindFieldByName("name");
  if (key == nullptr) key = list.message_type()->FindFieldByName("joint");
  if (key == nullptr || key->type() != FieldDescriptor::TYPE_STRING || key->is_repeated()) return {};
  std::vector<std::string> names;
  for (int index = 0; index < ValueCount(message, list); ++index) {
    const Message& entry = Part(message, list, index);
    names.push_back(entry.GetReflection()->GetString(entry, key));
  }
  std::vector<std::string> sorted = names;
  std::sort(sorted.begin(), sorted.end());
  if (std::adjacent_find(sorted.begin(), sorted.end()) != sorted.end()) names.clear();
  return names;
}

void DiffList(const std::string& path, const Message& before, const Message& after, const FieldDescriptor& list,
              FieldChanges& changes) {
  std::vector<std::string> old_names = EntryNames(before, list);
  std::vector<std::string> new_names = EntryNames(after, list);
  if (std::ssize(old_names) != ValueCount(before, list) || std::ssize(new_names) != ValueCount(after, list)) {
    const auto number = [&](const Message& message, std::vector<std::string>& names) {
      names.clear();
      for (int index = 0; index < ValueCount(message, list); ++index) names.push_back(absl::StrCat(index));
    };
    number(before, old_names);
    number(after, new_names);
  }
  absl::flat_hash_map<std::string, int> unmatched;
  for (const std::string& name : old_names) unmatched.emplace(name, unmatched.size());
  int last = -1;
  bool reordered = false;
  for (int index = 0; index < std::ssize(new_names); ++index) {
    const std::string name = absl::StrCat(path, "[", new_names[index], "]");
    if (const auto old = unmatched.extract(new_names[index])) {
      reordered = reordered || old.mapped() < last;
      last = old.mapped();
      DiffFields(name, Part(before, list, last), Part(after, list, index), changes);
    } else {
      AddFieldChange(name, "", ValueText(after, list, index), changes);
    }
  }
  for (int index = 0; index < std::ssize(old_names); ++index) {
    if (!unmatched.contains(old_names[index])) continue;
    AddFieldChange(absl::StrCat(path, "[", old_names[index], "]"), ValueText(before, list, index), "", changes);
  }
  if (reordered) AddFieldChange(path, absl::StrJoin(old_names, ", "), absl::StrJoin(new_names, ", "), changes);
}

// Whether it is a part, or one of several choices, that `message` does not have.
bool Lacks(const Message& message, const FieldDescriptor& field) {
  const bool optional = field.message_type() != nullptr || field.containing_oneof() != nullptr;
  return optional && !field.is_repeated() && !message.GetReflection()->HasField(message, &field);
}

void AddChanged(const std::string& name, const std::string& before, const std::string& after, FieldChanges& changes) {
  v1::FieldChange& change = *changes.Add();
  change.set_name(name);
  change.set_kind(before.empty()  ? v1::CHANGE_KIND_ADDED
                  : after.empty() ? v1::CHANGE_KIND_REMOVED
                                  : v1::CHANGE_KIND_CHANGED);
  change.set_before(Shortened(before, 2 * kMostTextBytes));
  change.set_after(Shortened(after, 2 * kMostTextBytes));
}

void DiffField(const std::string& path, const Message& before, const Message& after, const FieldDescriptor& field,
               FieldChanges& changes) {
  const bool had = !Lacks(before, field);
  const bool has = !Lacks(after, field);
  if (!had || !has) {
    return AddFieldChange(path, had ? FieldText(before, field) : "", has ? FieldText(after, field) : "", changes);
  }
  if (field.message_type() != nullptr) {
    if (field.is_repeated()) return DiffList(path, before, after, field, changes);
    return DiffFields(path, Part(before, field, 0), Part(after, field, 0), changes);
  }
  bool same = ValueCount(before, field) == ValueCount(after, field);
  for (int index = 0; same && index < ValueCount(before, field); ++index) {
    same = SameScalar(before, after, field, index);
  }
  if (!same) AddChanged(path, FieldText(before, field), FieldText(after, field), changes);
}

}  // namespace

void DiffFields(const std::string& path, const Message& before, const Message& after, FieldChanges& changes) {
  if (const auto* from = google::protobuf::DynamicCastToGenerated<v1::Reference>(&before)) {
    const auto& to = *google::protobuf::DynamicCastToGenerated<v1::Reference>(&after);
    const bool pinned = !from->digest().empty() && !to.digest().empty();
    if (pinned ? from->digest() != to.digest() : from->id() != to.id()) {
      AddChanged(path, FieldsText(before), FieldsText(after), changes);
    }
    return;
  }
  const google::protobuf::Descriptor& type = *before.GetDescriptor();
  for (int index = 0; index < type.field_count(); ++index) {
    const FieldDescriptor& field = *type.field(index);
    DiffField(absl::StrCat(path, path.empty() ? "" : ".", field.name()), before, after, field, changes);
  }
}

bool SameField(const Message& a, const Message& b, const FieldDescriptor& field) {
  FieldChanges changes;
  DiffField("", a, b, field, changes);
  return changes.empty();
}

void AddFieldChange(const std::string& name, const std::string& before, const std::string& after,
                    FieldChanges& changes) {
  if (before != after) AddChanged(name, before, after, changes);
}

std::string FieldsText(const Message& message) {
  if (const auto* reference = google::protobuf::DynamicCastToGenerated<v1::Reference>(&message)) {
    return reference->id().empty() ? "digest " + Shortened(reference->digest(), 8) : reference->id();
  }
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  std::string text;
  for (const FieldDescriptor* field : fields) {
    absl::StrAppend(&text, text.empty() ? "" : ", ", field->name(), ": ", FieldText(message, *field));
  }
  return absl::StrCat("{", Shortened(text, kMostTextBytes), "}");
}

v1::Clip PlainFields(const Clip& clip) {
  v1::Clip fields = ToOutline(Clip{.name = clip.name_is_provenance ? "" : clip.name,
                                   .frame_rate = clip.frame_rate,
                                   .first_frame = clip.first_frame,
                                   .timecode = clip.timecode,
                                   .tracks_start_at_first_key = clip.tracks_start_at_first_key,
                                   .opaque = clip.opaque});
  fields.clear_settings();
  return fields;
}

}  // namespace keyreel
