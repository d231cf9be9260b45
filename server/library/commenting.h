// Comments on versions.
#pragma once

#include "keyreel/v1/review_service.pb.h"
#include "server/library/visit.h"
#include "server/store/comments.h"

namespace keyreel {

absl::StatusOr<v1::AddCommentResponse> AddComment(const Visit& visit, const v1::AddCommentRequest& request);
absl::StatusOr<v1::ListCommentsResponse> ListCommentPage(const Visit& visit, const v1::ListCommentsRequest& request);

// All but whether its joint exists. Moves a time that is just past the end to the end.
absl::Status ValidateComment(const VersionRow& subject, CommentRow& row);

v1::Comment CommentOf(const CommentRow& row);

}  // namespace keyreel
