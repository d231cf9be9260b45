#include "server/library/commenting.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/library/journal.h"
#include "server/library/paging.h"
#include "server/library/placement.h"
#include "server/store/comments.h"

namespace keyreel {
namespace {

constexpr size_t kTextBytes = 16384;
// Lengths are shown to the millisecond, and one that is typed back means the end.
constexpr double kEndSlack = 0.0005;

absl::Status RequireJoint(const Visit& visit, const VersionRow& subject, const std::string& joint) {
  KEYREEL_ASSIGN_OR_RETURN(const Rig rig, GetCaughtUpRig(visit, subject.skeleton ? subject.skeleton : subject.pin()));
  std::vector<std::string> names;
  for (const Joint& known : rig.skeleton.joints) {
    if (known.name == joint) return absl::OkStatus();
    names.push_back(known.name);
  }
  return Invalid(subject.asset.name, "@", subject.version, " has no joint ", Quoted(joint), ". The nearest is ",
                 Quoted(Nearest(joint, names)), ".");
}

}  // namespace

v1::Comment CommentOf(const CommentRow& row) {
  v1::Comment comment;
  comment.set_number(row.id);
  comment.set_id(VersionId(row.subject.asset, row.subject.version));
  comment.set_author(row.author);
  *comment.mutable_create_time() = ToMessage(row.create_time);
  comment.set_text(row.text);
  if (row.seconds) comment.set_time(*row.seconds);
  comment.set_joint(row.joint);
  return comment;
}

absl::Status ValidateComment(const VersionRow& subject, CommentRow& row) {
  if (absl::StripAsciiWhitespace(row.text).empty()) return Invalid("the comment is empty. Give it some text.");
  KEYREEL_RETURN_IF_ERROR(CheckSize(row.text.size(), kTextBytes, "the comment"));
  if (row.seconds) {
    if (*row.seconds < 0 || *row.seconds > subject.duration + kEndSlack) {
      return Invalid(subject.asset.name, "@", subject.version, " runs from 0 to ", subject.duration,
                     " s, so it has no time ", *row.seconds, ". Give a time within it, or none.");
    }
    row.seconds = std::min(*row.seconds, subject.duration);
  }
  return row.joint.empty() ? absl::OkStatus() : ValidateLabel("joint", row.joint);
}

absl::StatusOr<v1::AddCommentResponse> AddComment(const Visit& visit, const v1::AddCommentRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow subject, LookUpVersion(visit, request.id()));
  KEYREEL_RETURN_IF_ERROR(Require(visit, subject.asset.project, v1::ROLE_WRITER, subject.asset.name));
  CommentRow row{.subject = subject.pin(),
                 .author = visit.caller.name,
                 .create_time = visit.now,
                 .joint = request.joint(),
                 .text = request.text()};
  if (request.has_time()) row.seconds = request.time();
  KEYREEL_RETURN_IF_ERROR(ValidateComment(subject, row));
  if (!row.joint.empty()) KEYREEL_RETURN_IF_ERROR(RequireJoint(visit, subject, row.joint));
  KEYREEL_RETURN_IF_ERROR(AddCommentRow(visit.transaction, row));
  KEYREEL_RETURN_IF_ERROR(Record(visit, v1::ACTION_COMMENTED, subject.asset, subject.version, row.text));
  v1::AddCommentResponse response;
  *response.mutable_comment() = CommentOf(row);
  return response;
}

absl::StatusOr<v1::ListCommentsResponse> ListCommentPage(const Visit& visit, const v1::ListCommentsRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(request.id()));
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow named, LookUpVersion(visit, id));
  KEYREEL_ASSIGN_OR_RETURN(const int64_t from, RowInToken(request.page_token(), 0));
  const uint32_t size = PageSize(request.page_size());
  const Pin subject{named.asset.id, NamesVersion(id) ? named.version : 0};
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<CommentRow> rows,
                           ListCommentRows(visit.transaction, subject, from, size + 1));
  v1::ListCommentsResponse response;
  if (const CommentRow* next = FillPage(rows, size, *response.mutable_comments(), CommentOf)) {
    response.set_next_page_token(absl::StrCat(next->id));
  }
  return response;
}

}  // namespace keyreel
