// Search, and the tags and descriptions that it reads.
#pragma once

#include "keyreel/v1/search_service.pb.h"
#include "server/library/visit.h"

namespace keyreel {

absl::StatusOr<v1::SearchResponse> SearchAssets(const Visit& visit, const v1::SearchRequest& request);
absl::StatusOr<v1::GetNotesResponse> ReadNotes(const Visit& visit, const v1::GetNotesRequest& request);
absl::StatusOr<v1::UpdateNotesResponse> WriteNotes(const Visit& visit, const v1::UpdateNotesRequest& request);

// The notes with the change made, if they are within the limits.
absl::StatusOr<v1::Notes> ChangeNotes(const v1::Notes& notes, const v1::NotesChange& change);

}  // namespace keyreel
