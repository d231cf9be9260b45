// Every call of the API, in one table that each transport serves.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include <google/protobuf/message.h>

#include "server/library/library.h"

namespace keyreel {

// A serialised message, in pieces that may be shared with a cache.
using Pieces = std::vector<std::shared_ptr<const std::string>>;

// A transport's end of an upload or a download.
class Stream {
 public:
  virtual ~Stream() = default;

  // False at the end, and if the client left or sent what is no such message.
  virtual bool Read(google::protobuf::Message& message) = 0;
  // CANCELLED if the client left.
  virtual absl::Status Write(const google::protobuf::Message& message) = 0;
};

struct Method {
  using Message = google::protobuf::Message;
  using Unary = std::function<absl::StatusOr<Pieces>(Library&, const Caller&, const Message& request)>;
  using Transfer = std::function<absl::Status(Library&, const Caller&, Stream&)>;
  // Must not block.
  using Watch =
      std::function<absl::Status(Library&, const Gate::Pass&, const Message& request, std::shared_ptr<Watcher>)>;

  // An empty one, whose type says which method this is.
  const Message* request;
  bool writes;
  std::variant<Unary, Transfer, Watch> handler;
};

// A transport calls a handler only with what Library::Admit gave it.
const std::vector<Method>& Methods();

}  // namespace keyreel
