#include "server/library/users.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "core/model/id.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/library/journal.h"
#include "server/store/projects.h"

namespace keyreel {
namespace {

constexpr absl::Duration kDefaultLife = absl::Hours(24 * 90);
constexpr absl::Duration kLongestLife = absl::Hours(24 * 3653);
constexpr size_t kMostUsers = 10000;
// For each user: those that work, and those that are listed.
constexpr size_t kMostTokens = 1000;

v1::User Shown(const Caller& caller, const UserRow& row) {
  v1::User user;
  user.set_name(row.name);
  user.set_admin(row.admin);
  user.set_disabled(row.disabled);
  for (const RoleRow& role : row.roles) {
    if (caller.RoleIn(role.project) == v1::ROLE_UNSPECIFIED) continue;
    v1::Grant& grant = *user.add_grants();
    grant.set_project(role.project_name);
    grant.set_role(role.role);
  }
  return user;
}

v1::Token Shown(const std::string& user, const TokenRow& row) {
  v1::Token token;
  token.set_id(row.id);
  token.set_user(user);
  token.set_description(row.description);
  *token.mutable_create_time() = ToMessage(row.create_time);
  *token.mutable_expire_time() = ToMessage(row.expire_time);
  token.set_revoked(row.revoked);
  return token;
}

absl::StatusOr<UserRow> LookUpUser(const Visit& visit, absl::string_view name) {
  KEYREEL_ASSIGN_OR_RETURN(std::optional<UserRow> user, FindUser(visit.transaction, name));
  if (user) return *std::move(user);
  return absl::NotFoundError(absl::StrCat("no user is named ", Quoted(name), ". An admin of the server can add one."));
}

// The caller, or another if the caller is an admin of the server.
absl::StatusOr<UserRow> TokenOwner(const Visit& visit, const std::string& name) {
  if (!name.empty() && NameKey(name) != NameKey(visit.caller.name)) {
    KEYREEL_RETURN_IF_ERROR(RequireServerAdmin(visit.caller, "see to another user's tokens"));
  }
  return LookUpUser(visit, name.empty() ? visit.caller.name : name);
}

absl::Status RecordAccess(const Visit& visit, v1::Action action, absl::string_view detail, int64_t project = 0,
                          absl::string_view project_name = "") {
  visit.traces.access = true;
  return RecordWide(visit, action, project, project_name, detail);
}

}  // namespace

absl::StatusOr<v1::WhoAmIResponse> WhoAmI(const Visit& visit, const v1::WhoAmIRequest& /*request*/) {
  const Caller& caller = visit.caller;
  v1::WhoAmIResponse response;
  UserRow user{.name = caller.name, .admin = caller.admin};
  if (caller.signed_in()) {
    KEYREEL_ASSIGN_OR_RETURN(user, LookUpUser(visit, caller.name));
    *response.mutable_token() = Shown(caller.name, caller.token);
  }
  *response.mutable_user() = Shown(caller, user);
  response.set_review_url(std::string(visit.review_url));
  return response;
}

absl::StatusOr<v1::AddUserResponse> AddUser(const Visit& visit, const v1::AddUserRequest& request) {
  KEYREEL_RETURN_IF_ERROR(RequireServerAdmin(visit.caller, "add users"));
  KEYREEL_RETURN_IF_ERROR(CheckSize(request.name().size(), 64, "a user's name"));
  const absl::StatusOr<std::string> folder = NormalizeName("project/" + request.name());
  if (!folder.ok() || absl::StrContains(request.name(), '/')) {
    return Invalid(Quoted(request.name()), " cannot be a user's name, which also names their developer folder. Try ",
                   Quoted(ToNameSegment(request.name())), ".");
  }
  UserRow user{.name = std::string(LastSegmentOf(*folder)), .admin = request.admin()};
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<UserRow> users, ListUserRows(visit.transaction));
  KEYREEL_RETURN_IF_ERROR(CheckCount(users.size() + 1, kMostUsers, "users"));
  if (users.empty() && !user.admin) {
    return absl::FailedPreconditionError(
        "with its first user the server starts to need tokens, so that user must be an admin. Ask for one.");
  }
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<UserRow> old, FindUser(visit.transaction, user.name));
  if (old)
    return absl::AlreadyExistsError(absl::StrCat(old->name, " is a user already. Create a token for them instead."));
  KEYREEL_RETURN_IF_ERROR(PutUser(visit.transaction, user));
  KEYREEL_RETURN_IF_ERROR(RecordAccess(visit, v1::ACTION_USER_ADDED, user.name + (user.admin ? ", an admin" : "")));
  v1::CreateTokenRequest first;
  first.set_user(user.name);
  if (request.has_ttl()) *first.mutable_ttl() = request.ttl();
  KEYREEL_ASSIGN_OR_RETURN(const v1::CreateTokenResponse made, CreateToken(visit, first));
  v1::AddUserResponse response;
  *response.mutable_user() = Shown(visit.caller, user);
  *response.mutable_token() = made.token();
  response.set_secret(made.secret());
  return response;
}

absl::StatusOr<v1::UpdateUserResponse> UpdateUser(const Visit& visit, const v1::UpdateUserRequest& request) {
  KEYREEL_RETURN_IF_ERROR(RequireServerAdmin(visit.caller, "change users"));
  KEYREEL_ASSIGN_OR_RETURN(UserRow user, LookUpUser(visit, request.name()));
  if (request.has_admin()) user.admin = request.admin();
  if (request.has_disabled()) user.disabled = request.disabled();
  KEYREEL_RETURN_IF_ERROR(PutUser(visit.transaction, user));
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<UserRow> users, ListUserRows(visit.transaction));
  if (std::none_of(users.begin(), users.end(), [](const UserRow& it) { return it.admin && !it.disabled; })) {
    return absl::FailedPreconditionError(user.name + " is the server's last admin. Make another first.");
  }
  KEYREEL_RETURN_IF_ERROR(RecordAccess(
      visit, v1::ACTION_USER_CHANGED,
      absl::StrCat(user.name, user.admin ? ", an admin" : ", no admin", user.disabled ? ", disabled" : ", enabled")));
  v1::UpdateUserResponse response;
  *response.mutable_user() = Shown(visit.caller, user);
  return response;
}

absl::StatusOr<v1::ListUsersResponse> ListUsers(const Visit& visit, const v1::ListUsersRequest& /*request*/) {
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<UserRow> users, ListUserRows(visit.transaction));
  v1::ListUsersResponse response;
  for (const UserRow& row : users) {
    v1::User user = Shown(visit.caller, row);
    if (visit.caller.admin || row.id == visit.caller.token.user || !user.grants().empty())
      *response.add_users() = std::move(user);
  }
  return response;
}

absl::StatusOr<v1::SetRoleResponse> SetRole(const Visit& visit, const v1::SetRoleRequest& request) {
  absl::StatusOr<int64_t> project = RequireProject(visit, request.project(), v1::ROLE_ADMIN);
  KEYREEL_ASSIGN_OR_RETURN(const std::string name, NormalizeFolder(request.project()));
  if (absl::IsNotFound(project.status()) && request.role() != v1::ROLE_UNSPECIFIED)
    project = FindOrAddProject(visit.transaction, name);
  if (!project.ok()) return project.status();
  KEYREEL_ASSIGN_OR_RETURN(UserRow user, LookUpUser(visit, request.user()));
  KEYREEL_RETURN_IF_ERROR(PutRole(visit.transaction, user.id, *project, request.role()));
  const std::string role = request.role() == v1::ROLE_UNSPECIFIED ? "none" : EnumWord(request.role());
  KEYREEL_RETURN_IF_ERROR(
      RecordAccess(visit, v1::ACTION_ROLE_SET, absl::StrCat(user.name, ", ", role), *project, name));
  KEYREEL_ASSIGN_OR_RETURN(user, LookUpUser(visit, request.user()));
  v1::SetRoleResponse response;
  *response.mutable_user() = Shown(visit.caller, user);
  return response;
}

absl::StatusOr<v1::CreateTokenResponse> CreateToken(const Visit& visit, const v1::CreateTokenRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const UserRow user, TokenOwner(visit, request.user()));
  KEYREEL_RETURN_IF_ERROR(CheckSize(request.description().size(), 256, "a token's description"));
  const absl::Duration life = request.has_ttl() ? FromMessage(request.ttl()) : kDefaultLife;
  if (life <= absl::ZeroDuration() || life > kLongestLife) {
    return Invalid("a token cannot last ", absl::FormatDuration(life), ". Give a time of up to ten years.");
  }
  KEYREEL_ASSIGN_OR_RETURN(std::vector<TokenRow> working, ListTokenRows(visit.transaction, user.id));
  std::erase_if(working, [&](const TokenRow& it) { return it.revoked || it.expire_time <= visit.now; });
  KEYREEL_RETURN_IF_ERROR(CheckCount(working.size() + 1, kMostTokens, "tokens of one user"));
  v1::CreateTokenResponse response;
  response.set_secret("krt_" + Hex(RandomBytes(32)));
  TokenRow token{.user = user.id,
                 .hash = Sha256::Of(response.secret()),
                 .description = request.description(),
                 .create_time = visit.now,
                 .expire_time = visit.now + life};
  // Otherwise whoever had stolen a token could keep it alive.
  if (!visit.caller.admin) token.expire_time = std::min(token.expire_time, visit.caller.token.expire_time);
  KEYREEL_RETURN_IF_ERROR(AddToken(visit.transaction, token));
  KEYREEL_RETURN_IF_ERROR(RecordAccess(visit, v1::ACTION_TOKEN_CREATED, absl::StrCat(user.name, ", token ", token.id)));
  *response.mutable_token() = Shown(user.name, token);
  return response;
}

absl::StatusOr<v1::ListTokensResponse> ListTokens(const Visit& visit, const v1::ListTokensRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const UserRow user, TokenOwner(visit, request.user()));
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<TokenRow> tokens, ListTokenRows(visit.transaction, user.id));
  v1::ListTokensResponse response;
  for (const TokenRow& token : absl::MakeSpan(tokens).subspan(0, kMostTokens))
    *response.add_tokens() = Shown(user.name, token);
  return response;
}

absl::StatusOr<v1::RevokeTokenResponse> RevokeToken(const Visit& visit, const v1::RevokeTokenRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(std::vector<TokenRow> tokens, ListTokenRows(visit.transaction, visit.caller.reader()));
  const auto token = std::find_if(tokens.begin(), tokens.end(),
                                  [&](const TokenRow& it) { return static_cast<uint64_t>(it.id) == request.id(); });
  if (token == tokens.end()) {
    KEYREEL_RETURN_IF_ERROR(RequireServerAdmin(visit.caller, "revoke a token that is not their own"));
    return absl::NotFoundError(
        absl::StrCat("there is no token ", request.id(), ". List the user's tokens to find it."));
  }
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<UserRow> users, ListUserRows(visit.transaction));
  std::string owner;
  for (const UserRow& user : users) {
    if (user.id == token->user) owner = user.name;
  }
  if (!std::exchange(token->revoked, true)) {
    KEYREEL_RETURN_IF_ERROR(MarkRevoked(visit.transaction, token->id));
    KEYREEL_RETURN_IF_ERROR(RecordAccess(visit, v1::ACTION_TOKEN_REVOKED, absl::StrCat(owner, ", token ", token->id)));
  }
  v1::RevokeTokenResponse response;
  *response.mutable_token() = Shown(owner, *token);
  return response;
}

}  // namespace keyreel
