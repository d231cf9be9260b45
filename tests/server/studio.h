#pragma once

#include <string>

#include "tests/server/test_server.h"
#include "tests/support/composing.h"
#include "tests/support/matchers.h"

namespace keyreel {

// A server with users. "root" is its admin, and has stored hero/walk as keyreel://1.
class Studio : public testing::Test {
 protected:
  Studio() { Must(root_.Upload(Ramp(0, 1), "hero/walk")); }

  Client With(const std::string& token, absl::Duration patience = absl::Seconds(30)) const {
    ClientOptions options = server_.client_options();
    options.token = token;
    options.patience = patience;
    return Client(options);
  }

  static std::string Add(const Client& admin, const std::string& name, const std::string& more = "") {
    return Must(admin.AddUser(Parsed<v1::AddUserRequest>("name: '" + name + "' " + more))).secret();
  }

  Client Member(const std::string& name, v1::Role role, const std::string& project = "hero") const {
    const std::string token = Add(root_, name);
    Must(root_.SetRole(name, project, role));
    return With(token);
  }

  TestServer server_;
  std::string root_token_ = Add(server_.client(), "root", "admin: true ttl { seconds: 100000000 }");
  Client root_ = With(root_token_);
};

// A server without users, which takes each client's word for its name.
class OpenStudio : public testing::Test {
 protected:
  Client Named(const std::string& name) const {
    ClientOptions options = server_.client_options();
    options.author = name;
    options.patience = absl::Seconds(10);
    return Client(options);
  }

  TestServer server_;
  Client mika_ = Named("mika");
  Client noor_ = Named("noor");
};

}  // namespace keyreel
