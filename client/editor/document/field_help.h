// The comments in proto/, as help for people.
#pragma once

#include <QString>

#include <google/protobuf/descriptor.h>

namespace keyreel::editor {

QString HelpFor(const google::protobuf::FieldDescriptor& field);
QString HelpFor(const google::protobuf::EnumValueDescriptor& value);

}  // namespace keyreel::editor
