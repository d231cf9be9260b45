// Putting together a reply to Fetch.
#pragma once

#include <cstdint>
#include <string>

#include "server/library/reply_cache.h"
#include "server/library/resolve.h"

namespace keyreel {

// Of the blobs in one reply, so that it stays within what a client receives by default.
inline constexpr uint64_t kMostFetchedBytes = uint64_t{2} << 20;

// With the blobs that `resolved` has in memory, except those of `held`, which may be null. The manifest goes as a patch
// if a reply for `held` has the tag `patchable`.
FetchReplyPtr MakeReply(Resolved& resolved, Resolved* held = nullptr, absl::string_view patchable = {});

FetchReplyPtr NotModified(const std::string& tag);

// For a batch.
FetchReplyPtr FailureReply(const absl::Status& status);

// Appends what goes before the `size` bytes of a message's field.
void AppendFieldStart(int number, size_t size, std::string& out);

// Whether a reply that was made for someone else may go to this caller.
bool MayRead(const Caller& caller, const FetchReply& reply);

}  // namespace keyreel
