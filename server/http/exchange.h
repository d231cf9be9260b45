// Requests and responses, as a connection and whatever answers them see them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/string_view.h"
#include "core/platform/bytes.h"

namespace keyreel::http {

// What comes before the body.
struct Request {
  // Empty if it has none. `name` is in lower case.
  absl::string_view Header(absl::string_view name) const;

  std::string method;
  std::string target;
  // Names are in lower case.
  std::vector<std::pair<std::string, std::string>> headers;
  // Of the body. Absent if that comes in chunks.
  std::optional<uint64_t> length;
  std::string peer;
};

struct Response {
  // A byte of `value` that is not printable ASCII becomes a space, so that no text can start another header.
  void Add(absl::string_view name, absl::string_view value);
  void SetBody(absl::string_view type, std::string bytes);

  int code = 200;
  // Whole lines.
  std::string headers;
  // At most one of these is set.
  std::shared_ptr<const std::string> body;
  std::shared_ptr<const ByteSource> file;
  // Held until the client has taken the response.
  std::shared_ptr<void> place;
};

// Safe to call from any thread.
class Responder {
 public:
  virtual ~Responder() = default;

  // Call it once.
  virtual void Send(Response response) = 0;
  // Whether the client has stopped listening, or the server is past waiting for it.
  virtual bool gone() const = 0;
};

// A request that was let in. None of these may block.
class Exchange {
 public:
  virtual ~Exchange() = default;

  // The next piece of the body. A response refuses the request.
  virtual std::optional<Response> Take(absl::string_view piece) = 0;
  // The body is whole. If it never is, the exchange is only destroyed.
  virtual void Finish(std::shared_ptr<Responder> responder) = 0;
};

class Handler {
 public:
  virtual ~Handler() = default;

  // Called from many threads, and must not block.
  virtual std::variant<Response, std::shared_ptr<Exchange>> Begin(Request request) = 0;
};

}  // namespace keyreel::http
