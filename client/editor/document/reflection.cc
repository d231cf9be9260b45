#include "client/editor/document/reflection.h"

#include <algorithm>
#include <set>
#include <type_traits>
#include <utility>

#include <nlohmann/json.hpp>

#include "absl/strings/match.h"
#include "client/editor/document/field_help.h"
#include "client/editor/document/text.h"
#include "core/formats/json/message_json.h"
#include "core/model/field_values.h"
#include "core/model/messages.h"
#include "core/model/reference_walk.h"
#include "core/model/words.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

using google::protobuf::EnumDescriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using MessagePtr = std::shared_ptr<const Message>;
using Hints = std::shared_ptr<const ReflectionHints>;

constexpr char kNone[] = "(none)";
// Stands for a field that is not a list.
constexpr int kWhole = -1;

std::shared_ptr<Message> Copy(const Message& message) {
  std::shared_ptr<Message> copy(message.New());
  copy->CopyFrom(message);
  return copy;
}

QString ScalarText(const Message& message, const FieldDescriptor& field, int index) {
  return VisitValue(message, field, index, [&](const auto& value) -> QString {
    using Type = std::decay_t<decltype(value)>;
    if constexpr (std::is_same_v<Type, int64_t>) {
      if (field.enum_type() != nullptr) return EnumChoice(*field.enum_type(), static_cast<int>(value));
      if (field.cpp_type() == FieldDescriptor::CPPTYPE_BOOL) return value != 0 ? "true" : "false";
      return QString::number(value);
    } else if constexpr (std::is_same_v<Type, absl::string_view>) {
      return Text(value);
    } else if constexpr (std::is_floating_point_v<Type>) {
      return Number(value);
    } else {
      return {};
    }
  });
}

// The text field that an entry of a list is known by, or null.
const FieldDescriptor* NameField(const google::protobuf::Descriptor& type) {
  const FieldDescriptor* name = type.FindFieldByName("name");
  return name != nullptr ? name : type.FindFieldByName("joint");
}

v1::AssetType WantedType(const FieldDescriptor& field) {
  if (field.name() == "mesh") return v1::ASSET_TYPE_MESH;
  if (field.name() == "preview_pose_asset") return v1::ASSET_TYPE_POSE_ASSET;
  return field.name() == "ref_pose_seq" ? v1::ASSET_TYPE_CLIP : v1::ASSET_TYPE_UNSPECIFIED;
}

// One field of one message. Copies are cheap, so that closures can hold them.
class Field {
 public:
  Field(MessagePtr message, const FieldDescriptor& field, CommitMessage commit, Hints hints)
      : message_(std::move(message)), field_(&field), commit_(std::move(commit)), hints_(std::move(hints)) {}

  Property Describe() const {
    Property property = field_->message_type() == nullptr ? Scalar() : field_->is_repeated() ? List() : Part(kWhole);
    property.label = Title(field_->name());
    property.help = HelpFor(*field_) + "\n\n" + Text(field_->name());
    if (!commit_) property.set = nullptr;
    if (commit_ && !property.press && !IsDefault()) {
      property.press = [*this] { return Change("Reset", [&](Message& it) { reflection().ClearField(&it, field_); }); };
    }
    return property;
  }

 private:
  const google::protobuf::Reflection& reflection() const { return *message_->GetReflection(); }

  bool IsDefault() const {
    if (field_->is_repeated()) return reflection().FieldSize(*message_, field_) == 0;
    if (!reflection().HasField(*message_, field_)) return true;
    return field_->has_default_value() &&
           ScalarText(*message_, *field_, 0) == ScalarText(*MessagePtr(message_->New()), *field_, 0);
  }

  absl::Status Change(const QString& verb, const std::function<void(Message&)>& change) const {
    const std::shared_ptr<Message> changed = Copy(*message_);
    change(*changed);
    return commit_(verb + " " + Title(field_->name()), *changed);
  }

  absl::Status SetText(const QString& text) const {
    Json json = text.toStdString();
    if (field_->is_repeated()) {
      json = Json::array();
      for (const QString& item : text.split(',', Qt::SkipEmptyParts)) json.push_back(item.trimmed().toStdString());
    } else if (text.isEmpty()) {
      json = nullptr;
    }
    const std::shared_ptr<Message> changed = Copy(*message_);
    KEYREEL_RETURN_IF_ERROR(ReadField(json, *field_, *changed));
    return commit_("Set " + Title(field_->name()), *changed);
  }

  Property Scalar() const {
    if (field_->enum_type() != nullptr && !field_->is_repeated()) {
      return EnumProperty({}, *field_->enum_type(), reflection().GetEnumValue(*message_, field_), [*this](int value) {
        return Change("Set", [&](Message& it) { reflection().SetEnumValue(&it, field_, value); });
      });
    }
    QStringList values;
    for (int index = 0; index < ValueCount(*message_, *field_); ++index)
      values << ScalarText(*message_, *field_, index);
    Property property{.value = values.join(", "), .set = [*this](const QString& text) { return SetText(text); }};
    if (field_->is_repeated()) return property;
    const bool optional = field_->has_optional_keyword() && !field_->has_default_value();
    if (field_->cpp_type() == FieldDescriptor::CPPTYPE_BOOL) {
      property.kind = Property::Kind::kSwitch;
    } else if (optional && !reflection().HasField(*message_, field_)) {
      property.value.clear();
    }
    if (const auto found = hints_->choices.find(field_->full_name()); found != hints_->choices.end()) {
      property.kind = Property::Kind::kChoice;
      property.choices = found->second;
      if (field_->has_default_value()) property.choices.prepend(kNone);
      if (property.value.isEmpty()) property.value = kNone;
      property.set = [*this](const QString& text) { return SetText(text == kNone ? "" : text); };
    }
    return property;
  }

  Property Part(int index) const {
    const Message& part = index == kWhole ? reflection().GetMessage(*message_, field_)
                                          : reflection().GetRepeatedMessage(*message_, field_, index);
    CommitMessage commit;
    if (commit_) {
      commit = [*this, index](const QString& /*label*/, const Message& changed) {
        return Change("Set", [&](Message& it) {
          (index == kWhole ? reflection().MutableMessage(&it, field_)
                           : reflection().MutableRepeatedMessage(&it, field_, index))
              ->CopyFrom(changed);
        });
      };
    }
    if (part.GetDescriptor() == v1::Reference::descriptor()) {
      return Reference(static_cast<const v1::Reference&>(part), commit);
    }
    Property property;
    if (part.GetDescriptor() == v1::Transform::descriptor()) {
      std::function<absl::Status(const Transform&)> set;
      if (commit) set = [commit](const Transform& it) { return commit({}, ToMessage(it)); };
      property.children = [set, value = FromMessage(static_cast<const v1::Transform&>(part))] {
        return TransformProperties(value, set);
      };
    } else {
      // `part` lies within the message, which the closure keeps.
      property.children = [*this, &part, commit] { return Reflect(part, commit, hints_); };
    }
    if (const FieldDescriptor* name = NameField(*part.GetDescriptor())) property.value = ScalarText(part, *name, 0);
    if (const FieldDescriptor* value = PairValue(part.GetDescriptor())) {
      property.value += " = " + ScalarText(part, *value, 0);
    }
    return property;
  }

  Property Reference(const v1::Reference& reference, const CommitMessage& commit) const {
    const bool empty = reference.id().empty() && reference.digest().empty();
    return {.value = empty ? QString() : Text(keyreel::Describe(reference, hints_->dependencies)),
            .kind = Property::Kind::kAsset,
            .set =
                [*this, commit](const QString& id) {
                  if (id.isEmpty() && !field_->is_repeated()) return SetText({});
                  v1::Reference wanted;
                  wanted.set_id(id.toStdString());
                  return commit({}, wanted);
                },
            .asset_type = WantedType(*field_),
            .opens = Text(reference.id())};
  }

  Property List() const {
    Property list = Listing({}, reflection().FieldSize(*message_, field_), [*this](size_t at) {
      const int index = static_cast<int>(at);
      Property entry = Part(index);
      entry.label = QString::number(index);
      entry.button = Property::Button::kRemove;
      if (commit_)
        entry.press = [*this, index] { return Change("Remove from", [&](Message& it) { Remove(index, it); }); };
      if (!commit_) entry.set = nullptr;
      return entry;
    });
    list.button = Property::Button::kAdd;
    if (commit_) list.press = [*this] { return Change("Add to", [&](Message& it) { Add(it); }); };
    return list;
  }

  void Remove(int index, Message& message) const {
    for (int next = index + 1; next < reflection().FieldSize(message, field_); ++next) {
      reflection().SwapElements(&message, field_, next - 1, next);
    }
    reflection().RemoveLast(&message, field_);
  }

  // The new entry has to be valid at once, so it gets a name that is free, the first of any choices, and a number that
  // is not 0.
  void Add(Message& message) const {
    Message& entry = *reflection().AddMessage(&message, field_);
    const google::protobuf::Reflection& fields = *entry.GetReflection();
    const FieldDescriptor* value = PairValue(entry.GetDescriptor());
    const bool by_platform = value != nullptr && value->cpp_type() == FieldDescriptor::CPPTYPE_DOUBLE;
    if (by_platform) fields.SetDouble(&entry, value, absl::EndsWith(field_->name(), "frame_rate") ? 30 : 1);
    for (int index = 0; index < entry.GetDescriptor()->field_count(); ++index) {
      const FieldDescriptor* field = entry.GetDescriptor()->field(index);
      const auto offered = hints_->choices.find(field->full_name());
      if (offered != hints_->choices.end()) fields.SetString(&entry, field, offered->second.value(0).toStdString());
    }
    const FieldDescriptor* name = NameField(*entry.GetDescriptor());
    if (name == nullptr) return;
    std::set<QString> taken;
    for (int index = 0; index < reflection().FieldSize(*message_, field_); ++index) {
      taken.insert(ScalarText(reflection().GetRepeatedMessage(*message_, field_, index), *name, 0));
    }
    const auto known = hints_->choices.find(name->full_name());
    QStringList names = known != hints_->choices.end() ? known->second : QStringList(by_platform ? "default" : "new");
    for (size_t number = 2; number <= taken.size() + 2; ++number) names << "new_" + QString::number(number);
    const auto free = std::find_if(names.begin(), names.end(), [&](const QString& it) { return !taken.contains(it); });
    fields.SetString(&entry, name, free->toStdString());
  }

  MessagePtr message_;
  const FieldDescriptor* field_;
  CommitMessage commit_;
  Hints hints_;
};

}  // namespace

Properties Reflect(const Message& message, const CommitMessage& commit, const Hints& hints) {
  const MessagePtr copy = Copy(message);
  Properties properties;
  for (int index = 0; index < message.GetDescriptor()->field_count(); ++index) {
    const FieldDescriptor& field = *message.GetDescriptor()->field(index);
    const bool other_kind =
        field.real_containing_oneof() != nullptr && !message.GetReflection()->HasField(message, &field);
    if (other_kind || field.type() == FieldDescriptor::TYPE_BYTES) continue;
    properties.push_back(Field(copy, field, commit, hints).Describe());
  }
  return properties;
}

Properties::iterator RowOf(Properties& properties, const google::protobuf::Descriptor& type, int number) {
  return std::ranges::find(properties, Title(type.FindFieldByNumber(number)->name()), &Property::label);
}

Properties InGroups(const Properties& properties, const google::protobuf::Descriptor& type,
                    const std::vector<Heading>& headings) {
  std::vector<std::pair<QString, Properties>> groups;
  for (const Property& property : properties) {
    for (const Heading& heading : headings) {
      if (property.label == Title(type.FindFieldByNumber(heading.first)->name())) groups.push_back({heading.title, {}});
    }
    groups.back().second.push_back(property);
  }
  Properties grouped;
  for (auto& [title, members] : groups) grouped.push_back(Group(title, std::move(members)));
  return grouped;
}

QStringList ChangedOptions(const v1::ImportOptions& before, const v1::ImportOptions& after) {
  const Properties was = Reflect(before, nullptr);
  const Properties now = Reflect(after, nullptr);
  QStringList labels;
  for (size_t index = 0; index < now.size(); ++index) {
    if (was[index].value != now[index].value) labels << now[index].label;
  }
  return labels;
}

QString EnumChoice(const EnumDescriptor& type, int value) {
  return value == 0 ? "Default" : Title(EnumWord(type, value));
}

QStringList EnumChoices(const EnumDescriptor& type) {
  QStringList choices;
  for (int index = 0; index < type.value_count(); ++index) {
    const google::protobuf::EnumValueDescriptor& value = *type.value(index);
    const QString help = HelpFor(value);
    if (value.number() == 0 && (help.startsWith("Refused") || help.startsWith("Read as"))) continue;
    choices << EnumChoice(type, value.number());
  }
  return choices;
}

Property EnumProperty(const QString& label, const EnumDescriptor& type, int value,
                      const std::function<absl::Status(int)>& set) {
  const auto choose = [&type, set](const QString& text) {
    for (int index = 0; index < type.value_count(); ++index) {
      if (const int number = type.value(index)->number(); EnumChoice(type, number) == text) return set(number);
    }
    return Invalid("Choose one of the values in the list.");
  };
  return {label, EnumChoice(type, value), {}, Property::Kind::kChoice, choose, EnumChoices(type)};
}

}  // namespace keyreel::editor
