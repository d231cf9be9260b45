// Which web pages may use the server.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/http/exchange.h"

namespace keyreel::http {

// Checks an address such as https://anim.example/keyreel, and gives it without a final slash or a default port.
absl::StatusOr<std::string> ParseUrl(absl::string_view text);
// Reads a list of origins, with commas between.
absl::StatusOr<std::vector<std::string>> ParseOrigins(absl::string_view text);

class Origins {
 public:
  // `url` is where users reach the server, and `allowed` are other sites.
  Origins(const std::string& url, std::vector<std::string> allowed);

  // A page can point its own name at this machine, so a server that asks for no token answers only to its own names.
  absl::Status CheckHost(const Request& request) const;
  absl::Status CheckOrigin(const Request& request) const;
  // Lets an allowed site's page read the response.
  void Share(absl::string_view origin, Response& response) const;

 private:
  bool Allows(absl::string_view origin) const;

  std::string own_;
  std::vector<std::string> allowed_;
};

}  // namespace keyreel::http
