// Library's ways to read content.
#include "core/model/text.h"
#include "core/platform/status.h"
#include "server/library/fetch.h"
#include "server/library/library.h"
#include "server/store/blob_bytes.h"

namespace keyreel {
namespace {

// Short enough for a server that is stopping to wait for.
constexpr absl::Duration kCookPatience = absl::Seconds(4);
constexpr int kMaxBatch = 1000;
constexpr size_t kBatchBytes = size_t{3} << 20;

}  // namespace

absl::StatusOr<Resolved> Library::ResolveFor(const Caller& caller, absl::string_view id, const std::string& platform,
                                             uint64_t key_bytes, absl::Duration patience) {
  KEYREEL_ASSIGN_OR_RETURN(Resolved resolved, Read(caller, [&](const Visit& visit) {
                             return ResolveId(visit, id, platform.empty() ? key_bytes : 0);
                           }));
  for (const std::string& digest : std::exchange(resolved.unread, {})) {
    KEYREEL_ASSIGN_OR_RETURN(std::string bytes, ReadBlob(store_, resolved.blobs.at(digest)));
    resolved.bytes[digest] = std::move(bytes);
  }
  if (!platform.empty()) KEYREEL_RETURN_IF_ERROR(cookery_.Cook(platform, absl::Now() + patience, resolved));
  return resolved;
}

absl::StatusOr<Resolved> Library::Resolve(const Caller& caller, absl::string_view id, const std::string& platform) {
  return ResolveFor(caller, id, platform, 0, kCookPatience);
}

absl::StatusOr<std::string> Library::BytesOf(const Resolved& resolved, const std::string& digest) {
  if (const auto bytes = resolved.bytes.find(digest); bytes != resolved.bytes.end()) return bytes->second;
  return ReadBlob(store_, resolved.blobs.at(digest));
}

absl::StatusOr<FetchReplyPtr> Library::FetchWithin(const Caller& caller, const v1::FetchRequest& request,
                                                   absl::Duration patience) {
  const std::string key = absl::StrCat(request.platform().size(), ":", request.platform(), request.id());
  FetchReplyPtr reply = replies_.Find(key);
  if (reply && !MayRead(caller, *reply)) reply = nullptr;
  if (reply && reply->tag == request.tag()) return NotModified(reply->tag);
  absl::StatusOr<Resolved> held = absl::NotFoundError("");
  if (!request.held().empty() && request.platform().empty()) held = Resolve(caller, request.held());
  if (reply && !held.ok()) return reply;
  const uint64_t moment = replies_.Moment();
  KEYREEL_ASSIGN_OR_RETURN(Resolved resolved,
                           ResolveFor(caller, request.id(), request.platform(), kMostFetchedBytes, patience));
  reply = MakeReply(resolved);
  // A temporary ID's reply would have to expire with it.
  if (resolved.project != 0) replies_.Add(key, reply, moment, resolved.assets);
  if (reply->tag == request.tag()) return NotModified(reply->tag);
  if (!held.ok()) return reply;
  return MakeReply(resolved, &*held, request.accept_patch() ? request.tag() : "");
}

absl::StatusOr<FetchReplyPtr> Library::Fetch(const Caller& caller, const v1::FetchRequest& request) {
  return FetchWithin(caller, request, kCookPatience);
}

absl::StatusOr<std::vector<FetchReplyPtr>> Library::FetchBatch(const Caller& caller,
                                                               const v1::FetchBatchRequest& request) {
  KEYREEL_RETURN_IF_ERROR(CheckCount(request.requests_size(), kMaxBatch, "IDs in one batch"));
  std::vector<FetchReplyPtr> replies;
  size_t bytes = 0;
  for (const v1::FetchRequest& one : request.requests()) {
    // It waits for no cook, so that a batch starts them all.
    absl::StatusOr<FetchReplyPtr> reply = FetchWithin(caller, one, absl::ZeroDuration());
    if (!reply.ok()) reply = FailureReply(reply.status());
    bytes += (*reply)->bytes.size();
    if (bytes > kBatchBytes && !replies.empty()) break;
    replies.push_back(*std::move(reply));
  }
  return replies;
}

}  // namespace keyreel
