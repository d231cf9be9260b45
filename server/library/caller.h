#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "core/model/id.h"
#include "server/store/users.h"

namespace keyreel {

// Who makes a call. The default may do nothing.
struct Caller {
  // Whoever reaches a server that has no users, or has its data directory. `name` is their own word.
  static Caller Operator(std::string name = "") { return {.name = std::move(name), .admin = true}; }

  v1::Role RoleIn(int64_t project) const {
    const auto role = roles.find(project);
    return admin ? v1::ROLE_ADMIN : role == roles.end() ? v1::ROLE_UNSPECIFIED : role->second;
  }

  // For queries that filter by the table of roles: 0 if every project may be read.
  int64_t reader() const { return admin ? 0 : signed_in() ? token.user : -1; }
  bool signed_in() const { return token.id != 0; }
  bool Is(absl::string_view user) const { return NameKey(user) == NameKey(name); }

  std::string name;
  // Of the server.
  bool admin = false;
  absl::flat_hash_map<int64_t, v1::Role> roles;
  TokenRow token;
};

using CallerPtr = std::shared_ptr<const Caller>;

}  // namespace keyreel
