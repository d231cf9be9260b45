// Client's functions for users, roles and tokens.
#include "absl/strings/str_replace.h"
#include "client/sdk/client_state.h"
#include "core/model/id.h"
#include "core/model/percent.h"

namespace keyreel {

absl::StatusOr<v1::WhoAmIResponse> Client::WhoAmI(const CallOptions& options) const {
  return state_->Send<v1::WhoAmIResponse>(options, v1::WhoAmIRequest());
}

absl::StatusOr<std::string> Client::ReviewLink(absl::string_view id, const CallOptions& options) const {
  KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo info, Describe(id, options));
  KEYREEL_ASSIGN_OR_RETURN(const v1::WhoAmIResponse server, WhoAmI(options));
  if (server.review_url().empty()) {
    return absl::FailedPreconditionError(
        absl::StrCat(state_->options.server, " has no review page. Start it with --http HOST:PORT."));
  }
  const std::string host = absl::StrCat("//", state_->connection.host(), ":");
  // The link has the number, so that it outlasts a rename.
  KEYREEL_ASSIGN_OR_RETURN(const AssetId asked, ParseId(id));
  KEYREEL_ASSIGN_OR_RETURN(AssetId lasting, ParseId(info.id()));
  lasting.version = asked.version;
  lasting.label = asked.label;
  return absl::StrCat(absl::StrReplaceAll(server.review_url(), {{"//0.0.0.0:", host}, {"//[::]:", host}}),
                      "/#id=", PercentEncoded(lasting.ToString()));
}

absl::StatusOr<v1::AddUserResponse> Client::AddUser(const v1::AddUserRequest& request,
                                                    const CallOptions& options) const {
  return state_->Send<v1::AddUserResponse>(options, request);
}

absl::StatusOr<v1::User> Client::UpdateUser(const v1::UpdateUserRequest& request, const CallOptions& options) const {
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::UpdateUserResponse>(options, request));
  return response.user();
}

absl::StatusOr<std::vector<v1::User>> Client::ListUsers(const CallOptions& options) const {
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::ListUsersResponse>(options, v1::ListUsersRequest()));
  return std::vector(response.users().begin(), response.users().end());
}

absl::StatusOr<v1::User> Client::SetRole(absl::string_view user, absl::string_view project, v1::Role role,
                                         const CallOptions& options) const {
  v1::SetRoleRequest request;
  request.set_user(std::string(user));
  request.set_project(std::string(project));
  request.set_role(role);
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::SetRoleResponse>(options, request));
  return response.user();
}

absl::StatusOr<v1::CreateTokenResponse> Client::CreateToken(const v1::CreateTokenRequest& request,
                                                            const CallOptions& options) const {
  return state_->Send<v1::CreateTokenResponse>(options, request);
}

absl::StatusOr<std::vector<v1::Token>> Client::ListTokens(absl::string_view user, const CallOptions& options) const {
  v1::ListTokensRequest request;
  request.set_user(std::string(user));
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::ListTokensResponse>(options, request));
  return std::vector(response.tokens().begin(), response.tokens().end());
}

absl::StatusOr<v1::Token> Client::RevokeToken(uint64_t id, const CallOptions& options) const {
  v1::RevokeTokenRequest request;
  request.set_id(id);
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::RevokeTokenResponse>(options, request));
  return response.token();
}

}  // namespace keyreel
