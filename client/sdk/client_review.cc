// Client's locks, labels, comments and external IDs.
#include "client/sdk/client_state.h"
#include "core/model/times.h"
#include "core/platform/status.h"
#include "keyreel/v1/review_service.pb.h"

namespace keyreel {
namespace {

v1::ReleaseLockRequest ReleaseRequest(absl::string_view id, bool force) {
  v1::ReleaseLockRequest request;
  request.set_id(std::string(id));
  request.set_force(force);
  request.set_request_id(NewSecret());
  return request;
}

absl::StatusOr<std::optional<v1::Lock>> Ended(const absl::StatusOr<v1::ReleaseLockResponse>& response) {
  if (!response.ok()) return response.status();
  return response->has_lock() ? std::optional(response->lock()) : std::nullopt;
}

}  // namespace

absl::StatusOr<v1::Lock> Client::AcquireLock(absl::string_view id, const LockOptions& options) const {
  v1::AcquireLockRequest request;
  request.set_id(std::string(id));
  if (options.ttl) *request.mutable_ttl() = ToMessage(*options.ttl);
  request.set_message(options.message);
  request.set_request_id(NewSecret());
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::AcquireLockResponse>(options.call, request));
  return response.lock();
}

absl::StatusOr<std::optional<v1::Lock>> Client::ReleaseLock(absl::string_view id, const CallOptions& options) const {
  return Ended(state_->Send<v1::ReleaseLockResponse>(options, ReleaseRequest(id, false)));
}

absl::StatusOr<std::optional<v1::Lock>> Client::BreakLock(absl::string_view id, const CallOptions& options) const {
  return Ended(state_->Send<v1::ReleaseLockResponse>(options, ReleaseRequest(id, true)));
}

absl::StatusOr<Page<v1::Lock>> Client::ListLocks(absl::string_view folder, const ListOptions& options) const {
  v1::ListLocksRequest request;
  request.set_folder(std::string(folder));
  return state_->Collect(request, options, &v1::ListLocksResponse::locks);
}

absl::StatusOr<v1::Label> Client::SetLabel(absl::string_view id, absl::string_view label,
                                           std::optional<uint32_t> expected, const CallOptions& options) const {
  v1::SetLabelRequest request;
  request.set_id(std::string(id));
  request.set_label(std::string(label));
  if (expected) request.set_expected_version(*expected);
  request.set_request_id(NewSecret());
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::SetLabelResponse>(options, request));
  return response.label();
}

absl::StatusOr<v1::Label> Client::RemoveLabel(absl::string_view id, absl::string_view label,
                                              const CallOptions& options) const {
  v1::RemoveLabelRequest request;
  request.set_id(std::string(id));
  request.set_label(std::string(label));
  request.set_request_id(NewSecret());
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::RemoveLabelResponse>(options, request));
  return response.label();
}

absl::StatusOr<std::vector<v1::Label>> Client::ListLabels(absl::string_view id, const CallOptions& options) const {
  v1::ListLabelsRequest request;
  request.set_id(std::string(id));
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::ListLabelsResponse>(options, request));
  return std::vector(response.labels().begin(), response.labels().end());
}

absl::StatusOr<Page<v1::Label>> Client::ListLabelMoves(absl::string_view id, absl::string_view label,
                                                       const ListOptions& options) const {
  v1::ListLabelMovesRequest request;
  request.set_id(std::string(id));
  request.set_label(std::string(label));
  return state_->Collect(request, options, &v1::ListLabelMovesResponse::moves);
}

absl::StatusOr<v1::Comment> Client::AddComment(absl::string_view id, absl::string_view text,
                                               const CommentOptions& options) const {
  v1::AddCommentRequest request;
  request.set_id(std::string(id));
  request.set_text(std::string(text));
  if (options.time) request.set_time(*options.time);
  request.set_joint(options.joint);
  request.set_request_id(NewSecret());
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::AddCommentResponse>(options.call, request));
  return response.comment();
}

absl::StatusOr<Page<v1::Comment>> Client::ListComments(absl::string_view id, const ListOptions& options) const {
  v1::ListCommentsRequest request;
  request.set_id(std::string(id));
  return state_->Collect(request, options, &v1::ListCommentsResponse::comments);
}

absl::StatusOr<v1::ExternalId> Client::SetExternalId(absl::string_view id, absl::string_view system,
                                                     absl::string_view value, const CallOptions& options) const {
  v1::SetExternalIdRequest request;
  request.set_id(std::string(id));
  request.set_system(std::string(system));
  request.set_value(std::string(value));
  request.set_request_id(NewSecret());
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::SetExternalIdResponse>(options, request));
  return response.external_id();
}

absl::StatusOr<std::vector<v1::ExternalId>> Client::ListExternalIds(absl::string_view folder, absl::string_view system,
                                                                    const CallOptions& options) const {
  v1::ListExternalIdsRequest request;
  request.set_folder(std::string(folder));
  request.set_system(std::string(system));
  KEYREEL_ASSIGN_OR_RETURN(auto page,
                           state_->Collect(request, {.call = options}, &v1::ListExternalIdsResponse::external_ids));
  return std::move(page.items);
}

}  // namespace keyreel
