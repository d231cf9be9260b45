// Client's functions for the change feed and the audit log.
#include "client/sdk/client_state.h"

namespace keyreel {

absl::StatusOr<v1::ChangePage> Client::ListChanges(const v1::ChangeFilter& filter, const CallOptions& options) const {
  v1::ListChangesRequest request;
  *request.mutable_filter() = filter;
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::ListChangesResponse>(options, request));
  return response.page();
}

absl::StatusOr<v1::ChangePage> Client::ListAuditLog(const v1::ChangeFilter& filter, const CallOptions& options) const {
  v1::ListAuditLogRequest request;
  *request.mutable_filter() = filter;
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::ListAuditLogResponse>(options, request));
  return response.page();
}

absl::Status Client::WatchChanges(const v1::ChangeFilter& filter,
                                  const std::function<bool(const v1::ChangePage&)>& changed,
                                  const CallOptions& options) const {
  v1::WatchChangesRequest request;
  *request.mutable_filter() = filter;
  Call call(state_->options, options);
  bool first = true;
  bool wanted = true;
  const absl::Status status = call.Retry([&] {
    return state_->connection.Receive<v1::WatchChangesResponse>(
        call, request, [&](const v1::WatchChangesResponse& response) {
          call.NoteAnswer();
          request.mutable_filter()->set_cursor(response.page().cursor());
          if (std::exchange(first, false) || !response.page().changes().empty()) wanted = changed(response.page());
          return wanted ? absl::OkStatus() : absl::CancelledError();
        });
  });
  return wanted ? status : absl::OkStatus();
}

}  // namespace keyreel
