// From a URL's path and query to a request's fields.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <google/protobuf/message.h>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace keyreel::http {

using Parameters = std::vector<std::pair<std::string, std::string>>;

// Decoded, and valid UTF-8.
struct Target {
  std::vector<std::string> segments;
  Parameters query;
};

absl::StatusOr<Target> ParseTarget(absl::string_view text);

// Whether `segments` fit a pattern such as /v1/assets/{id}. If they do, what stands in its braces is added to `found`.
bool MatchPath(absl::string_view pattern, const std::vector<std::string>& segments, Parameters& found);

// A field that a parameter can set, after those that lead to it.
using FieldPath = std::vector<const google::protobuf::FieldDescriptor*>;

// The message's own, and then those of the messages that it holds, as far as their names are new.
const std::vector<FieldPath>& ParametersOf(const google::protobuf::Descriptor& type);

absl::Status Bind(const Parameters& parameters, google::protobuf::Message& message);

// Merges `message` over what a JSON body says.
absl::Status BindJson(absl::string_view json, google::protobuf::Message& message);

// keyreel://42@3 for 42@3, and anything else as it is.
std::string WholeId(const std::string& text);

}  // namespace keyreel::http
