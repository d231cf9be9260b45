#include "server/store/users.h"

#include "core/model/id.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

absl::StatusOr<std::vector<UserRow>> SelectUsers(Transaction& transaction, absl::string_view condition,
                                                 Parameters parameters) {
  constexpr absl::string_view kSelect = R"(
    SELECT u.id, u.name, u.admin, u.disabled, r.project, p.name_key, r.role
    FROM users u LEFT JOIN roles r ON r.user = u.id LEFT JOIN projects p ON p.id = r.project )";
  KEYREEL_ASSIGN_OR_RETURN(
      Rows rows, transaction.Query(absl::StrCat(kSelect, condition, " ORDER BY u.name_key, p.name_key"), parameters));
  std::vector<UserRow> users;
  for (Row& row : rows) {
    if (users.empty() || users.back().id != row.Integer(0)) {
      users.push_back({row.Integer(0), row.Take(1), row.Integer<bool>(2), row.Integer<bool>(3)});
    }
    if (row.Integer(4) != 0) users.back().roles.push_back({row.Integer(4), row.Take(5), row.Integer<v1::Role>(6)});
  }
  return users;
}

}  // namespace

absl::StatusOr<std::vector<UserRow>> ListUserRows(Transaction& transaction) { return SelectUsers(transaction, "", {}); }

absl::StatusOr<std::optional<UserRow>> FindUser(Transaction& transaction, absl::string_view name) {
  KEYREEL_ASSIGN_OR_RETURN(auto users, SelectUsers(transaction, "WHERE u.name_key = ?1", {Bytes{NameKey(name)}}));
  return users.empty() ? std::nullopt : std::optional(std::move(users.front()));
}

absl::Status PutUser(Transaction& transaction, UserRow& user) {
  KEYREEL_ASSIGN_OR_RETURN(const Rows rows,
                           transaction.Query(R"(
    INSERT INTO users (name, name_key, admin, disabled) VALUES (?1, ?2, ?3, ?4)
    ON CONFLICT (name_key) DO UPDATE SET admin = ?3, disabled = ?4 RETURNING id)",
                                             {user.name, Bytes{NameKey(user.name)}, user.admin, user.disabled}));
  user.id = rows.front().Integer(0);
  return absl::OkStatus();
}

absl::Status PutRole(Transaction& transaction, int64_t user, int64_t project, v1::Role role) {
  KEYREEL_RETURN_IF_ERROR(transaction.Run(R"(DELETE FROM roles WHERE "user" = ?1 AND project = ?2)", {user, project}));
  if (role == v1::ROLE_UNSPECIFIED) return absl::OkStatus();
  return transaction.Run(R"(INSERT INTO roles ("user", project, role) VALUES (?1, ?2, ?3))", {user, project, role});
}

absl::StatusOr<std::vector<TokenRow>> ListTokenRows(Transaction& transaction, int64_t user) {
  KEYREEL_ASSIGN_OR_RETURN(Rows rows, transaction.Query(R"(
    SELECT id, "user", hash, description, create_time, expire_time, revoked FROM tokens
    WHERE ?1 IN (0, "user") ORDER BY id DESC)",
                                                        {user}));
  std::vector<TokenRow> tokens;
  tokens.reserve(rows.size());
  for (Row& row : rows) {
    tokens.push_back(
        {row.Integer(0), row.Integer(1), row.Take(2), row.Take(3), row.Time(4), row.Time(5), row.Integer<bool>(6)});
  }
  return tokens;
}

absl::Status AddToken(Transaction& transaction, TokenRow& token) {
  KEYREEL_ASSIGN_OR_RETURN(const Rows rows, transaction.Query(R"(
    INSERT INTO tokens ("user", hash, description, create_time, expire_time) VALUES (?1, ?2, ?3, ?4, ?5) RETURNING id)",
                                                              {token.user, Bytes{token.hash}, token.description,
                                                               token.create_time, token.expire_time}));
  token.id = rows.front().Integer(0);
  return absl::OkStatus();
}

absl::Status MarkRevoked(Transaction& transaction, int64_t token) {
  return transaction.Run("UPDATE tokens SET revoked = 1 WHERE id = ?1", {token});
}

}  // namespace keyreel
