// The table of recent writes' results, which makes a retry safe.
#pragma once

#include <string>

#include <google/protobuf/message.h>

#include "server/store/database.h"

namespace keyreel {

struct Request {
  // The client's. Empty means that the write is not remembered.
  std::string id;
  // Differs between requests that ask for different things.
  std::string fingerprint;
  // Whose it is, so that nobody gets another's result.
  int64_t user = 0;
};

// Returns whether the request was answered before, and if so fills `response`.
absl::StatusOr<bool> FindResponse(Transaction& transaction, const Request& request,
                                  google::protobuf::Message& response);

absl::Status AddResponse(Transaction& transaction, const Request& request, const google::protobuf::Message& response,
                         absl::Time now);

absl::Status ForgetResponses(Transaction& transaction, absl::Time before);

}  // namespace keyreel
