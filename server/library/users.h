// The rules of AccessService.
#pragma once

#include "keyreel/v1/access_service.pb.h"
#include "server/library/visit.h"

namespace keyreel {

absl::StatusOr<v1::WhoAmIResponse> WhoAmI(const Visit& visit, const v1::WhoAmIRequest& request);
absl::StatusOr<v1::AddUserResponse> AddUser(const Visit& visit, const v1::AddUserRequest& request);
absl::StatusOr<v1::UpdateUserResponse> UpdateUser(const Visit& visit, const v1::UpdateUserRequest& request);
absl::StatusOr<v1::ListUsersResponse> ListUsers(const Visit& visit, const v1::ListUsersRequest& request);
absl::StatusOr<v1::SetRoleResponse> SetRole(const Visit& visit, const v1::SetRoleRequest& request);
absl::StatusOr<v1::CreateTokenResponse> CreateToken(const Visit& visit, const v1::CreateTokenRequest& request);
absl::StatusOr<v1::ListTokensResponse> ListTokens(const Visit& visit, const v1::ListTokensRequest& request);
absl::StatusOr<v1::RevokeTokenResponse> RevokeToken(const Visit& visit, const v1::RevokeTokenRequest& request);

}  // namespace keyreel
