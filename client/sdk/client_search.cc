// Client's search, tags and descriptions.
#include "client/sdk/client_state.h"
#include "core/platform/status.h"
#include "keyreel/v1/search_service.pb.h"

namespace keyreel {

absl::StatusOr<v1::Notes> Client::GetNotes(absl::string_view id, const CallOptions& options) const {
  v1::GetNotesRequest request;
  request.set_id(std::string(id));
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::GetNotesResponse>(options, request));
  return response.notes();
}

absl::StatusOr<v1::Notes> Client::UpdateNotes(absl::string_view id, const v1::NotesChange& change,
                                              const CallOptions& options) const {
  v1::UpdateNotesRequest request;
  request.set_id(std::string(id));
  *request.mutable_change() = change;
  request.set_request_id(NewSecret());
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::UpdateNotesResponse>(options, request));
  return response.notes();
}

absl::StatusOr<Page<v1::SearchHit>> Client::Search(const v1::SearchQuery& query, const ListOptions& options) const {
  v1::SearchRequest request;
  *request.mutable_query() = query;
  return state_->Collect(request, options, &v1::SearchResponse::hits);
}

}  // namespace keyreel
