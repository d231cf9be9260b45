#include <string>

#include "client/sdk/client_state.h"
#include "core/platform/status.h"
#include "keyreel/sdk/client.h"
#include "keyreel/v1/compare_service.pb.h"

namespace keyreel {

absl::StatusOr<v1::Difference> Client::Diff(absl::string_view before, absl::string_view after,
                                            const CallOptions& options) const {
  v1::DiffRequest request;
  request.set_before(std::string(before));
  request.set_after(std::string(after));
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::DiffResponse>(options, request));
  return response.difference();
}

absl::StatusOr<v1::BlameResponse> Client::Blame(absl::string_view id, const CallOptions& options) const {
  v1::BlameRequest request;
  request.set_id(std::string(id));
  return state_->Send<v1::BlameResponse>(options, request);
}

absl::StatusOr<v1::Receipt> Client::Fork(absl::string_view id, absl::string_view name, absl::string_view message,
                                         const CallOptions& options) const {
  v1::ForkRequest request;
  request.set_id(std::string(id));
  request.set_name(std::string(name));
  request.mutable_provenance()->set_message(std::string(message));
  request.set_request_id(NewSecret());
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::ForkResponse>(options, request));
  return response.receipt();
}

absl::StatusOr<v1::Receipt> Client::Merge(absl::string_view id, const MergeOptions& options) const {
  v1::MergeRequest request;
  request.set_id(std::string(id));
  request.set_into(options.into);
  request.set_base(options.base);
  request.mutable_ours()->Add(options.ours.begin(), options.ours.end());
  request.mutable_theirs()->Add(options.theirs.begin(), options.theirs.end());
  request.mutable_provenance()->set_message(options.message);
  request.set_request_id(NewSecret());
  request.set_dry_run(options.dry_run);
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::MergeResponse>(options.call, request));
  return response.receipt();
}

}  // namespace keyreel
