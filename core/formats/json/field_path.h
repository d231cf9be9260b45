// Setting any part of a message by a path, such as samples.0.x or meta_data.author.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <google/protobuf/message.h>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace keyreel {

// Splits PATH=VALUE.
absl::StatusOr<std::pair<absl::string_view, absl::string_view>> SplitAssignment(absl::string_view assignment);

// An entry of a list is found by its name or else by its index from 0, except that a list of names and values has no
// indices. A new name, or the index after the last, adds one, which gets a line in `notes`. An empty `text` restores a
// default, or removes an entry. A list or an object is given as JSON. After an error `message` may have been changed.
absl::Status SetByPath(absl::string_view path, absl::string_view text, google::protobuf::Message& message,
                       std::vector<std::string>* notes = nullptr);

}  // namespace keyreel
