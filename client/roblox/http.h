// As much of HTTP as Open Cloud needs.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace keyreel::roblox {

struct FormPart {
  std::string name;
  // Both are empty for a plain field.
  std::string file_name;
  std::string type;
  std::string bytes;
};

struct HttpReply {
  int status = 0;
  // By their names, in lower case.
  std::map<std::string, std::string> headers;
  std::string body;
};

// Requests to one service, each with a secret header. It follows no redirect, which would take the secret elsewhere.
class HttpService {
 public:
  // `base` must be https, or http on loopback. `header` is such as "x-api-key: KEY".
  static absl::StatusOr<HttpService> Create(const std::string& base, const std::string& header);

  // A POST of the form or, if that is empty, a GET. It gives UNAVAILABLE if there is no whole reply.
  absl::StatusOr<HttpReply> Send(const std::string& path, const std::vector<FormPart>& form);

 private:
  HttpService() = default;

  std::string base_;
  std::string header_;
  bool loopback_ = false;
  // Kept so that requests share a connection.
  std::shared_ptr<void> handle_;
};

}  // namespace keyreel::roblox
