// Messages and errors as responses.
#pragma once

#include <google/protobuf/message.h>

#include "absl/status/statusor.h"
#include "server/http/exchange.h"

namespace keyreel::http {

// Has every field, even an empty one, but for those whose absence means something.
absl::StatusOr<Response> JsonReply(const google::protobuf::Message& message);
// The same, from a serialised message.
absl::StatusOr<Response> JsonReply(const google::protobuf::Descriptor& type, const std::string& bytes);
// Its two halves.
absl::StatusOr<std::string> JsonOf(const google::protobuf::Descriptor& type, const std::string& bytes);
Response JsonReply(std::string json);

// Writes each -0 as -0.0, as JsonOf does. Some readers take -0 for a whole number, and lose its sign, which would
// change content that is sent back.
std::string WithSignedZeros(std::string json);

// Has an error answered with this HTTP status, in place of the one that its code usually gets.
absl::Status WithCode(int code, absl::Status status);
// 413.
absl::Status TooLarge(absl::string_view thing, uint64_t limit, absl::string_view way_out);

Response ErrorReply(const absl::Status& status);

// Whether the request's If-None-Match has this tag, which is in its quotes.
bool HasTag(const Request& request, absl::string_view tag);

}  // namespace keyreel::http
