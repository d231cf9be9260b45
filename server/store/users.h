// The tables of users, roles and tokens.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "keyreel/v1/access_service.pb.h"
#include "server/store/database.h"

namespace keyreel {

struct RoleRow {
  int64_t project = 0;
  std::string project_name;
  v1::Role role = v1::ROLE_UNSPECIFIED;
};

struct UserRow {
  int64_t id = 0;
  std::string name;
  bool admin = false;
  bool disabled = false;
  // In order of the projects' names. PutUser leaves them alone.
  std::vector<RoleRow> roles;
};

struct TokenRow {
  int64_t id = 0;
  int64_t user = 0;
  std::string hash;
  std::string description;
  absl::Time create_time;
  absl::Time expire_time;
  bool revoked = false;
};

// In name order.
absl::StatusOr<std::vector<UserRow>> ListUserRows(Transaction& transaction);
// Ignoring case.
absl::StatusOr<std::optional<UserRow>> FindUser(Transaction& transaction, absl::string_view name);
// Adds or changes it, and sets its ID.
absl::Status PutUser(Transaction& transaction, UserRow& user);
// An unspecified role removes it.
absl::Status PutRole(Transaction& transaction, int64_t user, int64_t project, v1::Role role);

// Newest first. User 0 is everybody.
absl::StatusOr<std::vector<TokenRow>> ListTokenRows(Transaction& transaction, int64_t user);
// Sets its ID.
absl::Status AddToken(Transaction& transaction, TokenRow& token);
absl::Status MarkRevoked(Transaction& transaction, int64_t token);

}  // namespace keyreel
