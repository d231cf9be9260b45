// Any protobuf message as properties, so that a field that is added to proto/ needs no code here.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include <google/protobuf/message.h>

#include "client/editor/document/property.h"
#include "keyreel/model/bundle.h"

namespace keyreel::editor {

// What the messages do not say of themselves.
struct ReflectionHints {
  // The values that a text field may have, by the field's full name.
  std::map<std::string, QStringList> choices;
  // For the names of references.
  Dependencies dependencies;
};

// Is given the whole message with one change, and a name for that change.
using CommitMessage = std::function<absl::Status(const QString& label, const google::protobuf::Message&)>;

// One property for each field, in order. An empty `commit` makes them read-only. `message` is copied.
Properties Reflect(const google::protobuf::Message& message, const CommitMessage& commit,
                   const std::shared_ptr<const ReflectionHints>& hints = std::make_shared<ReflectionHints>());

// The one of `properties`, which Reflect gave for a message of that type, that is its field with that number.
Properties::iterator RowOf(Properties& properties, const google::protobuf::Descriptor& type, int number);

// A group starts at the field with this number, and runs up to the next group.
struct Heading {
  int first;
  const char* title;
};

Properties InGroups(const Properties& properties, const google::protobuf::Descriptor& type,
                    const std::vector<Heading>& headings);

// The labels of the options that have another value in `after`.
QStringList ChangedOptions(const v1::ImportOptions& before, const v1::ImportOptions& after);

// An enum's values as a list of choices shows them. One for no value is left out unless it means something.
QStringList EnumChoices(const google::protobuf::EnumDescriptor& type);
QString EnumChoice(const google::protobuf::EnumDescriptor& type, int value);

// A choice among an enum's values.
Property EnumProperty(const QString& label, const google::protobuf::EnumDescriptor& type, int value,
                      const std::function<absl::Status(int)>& set);

// Gives a commit that takes the message as its own type.
template <typename Type>
CommitMessage As(std::function<absl::Status(const QString&, const Type&)> commit) {
  return [commit = std::move(commit)](const QString& label, const google::protobuf::Message& message) {
    return commit(label, static_cast<const Type&>(message));
  };
}

}  // namespace keyreel::editor
