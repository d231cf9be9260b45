// Every route of the API, in one table. The OpenAPI file is made from it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <google/protobuf/message.h>

#include "absl/status/statusor.h"
#include "server/http/exchange.h"
#include "server/library/library.h"

namespace keyreel::http {

class Converter;
class PartStore;

// What routes work with.
struct Backend {
  Library& library;
  Converter& converter;
  PartStore& parts;
  uint64_t max_json_bytes = 0;
  uint64_t max_file_bytes = 0;
};

// A request that was let in.
struct Call {
  template <typename Message>
  const Message& as() const {
    return static_cast<const Message&>(*message);
  }
  const Caller& caller() const { return *pass.caller; }

  Backend& backend;
  Request request;
  Gate::Pass pass;
  // Its parameters, and its JSON body if that is small.
  std::unique_ptr<google::protobuf::Message> message;
  // Null for a route that takes none.
  std::unique_ptr<ByteSource> body;
  // Whether the client has left.
  std::function<bool()> gone;
};

struct Route {
  enum class Body : uint8_t {
    kNone,
    // The request, beside the parameters.
    kJson,
    // An UploadRequest.
    kData,
    kBytes,
  };
  using Reply = std::function<void(absl::StatusOr<Response>)>;

  const char* verb;
  const char* path;
  const char* name;
  const char* summary;
  // An empty one.
  const google::protobuf::Message* request;
  // Null if it is a file.
  const google::protobuf::Descriptor* response;
  Gate::Kind kind = Gate::Kind::kCall;
  Body body = Body::kNone;
  // One of these two is set. This one may block.
  std::function<absl::StatusOr<Response>(const Call&)> answer;
  // This one may not. It replies later, unless it gives an error.
  std::function<absl::Status(const Call&, Reply)> poll;
  // If this is set, it is tried first. It may not block.
  std::function<std::optional<Response>(const Call&)> answer_at_once;
  // If this is set, it runs while a large body comes in, and an error ends the request. It may block, and has no body.
  std::function<absl::Status(const Call&)> vet;
};

const std::vector<Route>& Routes();

}  // namespace keyreel::http
