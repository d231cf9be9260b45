// Comparing any two messages of one type, by reflection.
#pragma once

#include <string>

#include <google/protobuf/message.h>

#include "keyreel/model/clip.h"
#include "keyreel/v1/diff.pb.h"

namespace keyreel {

using FieldChanges = google::protobuf::RepeatedPtrField<v1::FieldChange>;

// Adds a change for each value that differs, named from `path`. A field that is not set has its default, references are
// compared by digest, and a list's entries are matched by name if they have unique ones, or else by place.
void DiffFields(const std::string& path, const google::protobuf::Message& before,
                const google::protobuf::Message& after, FieldChanges& changes);

// By the same rules, for one field.
bool SameField(const google::protobuf::Message& a, const google::protobuf::Message& b,
               const google::protobuf::FieldDescriptor& field);

// An empty text stands for what is not there. Adds nothing if the two are equal.
void AddFieldChange(const std::string& name, const std::string& before, const std::string& after,
                    FieldChanges& changes);

// The fields of a message that are set, on one line, shortened.
std::string FieldsText(const google::protobuf::Message& message);

// The clip's single values but its length: a name that is its own, its frame rate and so on.
v1::Clip PlainFields(const Clip& clip);

}  // namespace keyreel
