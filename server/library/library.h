// Keyreel's rules, free of any transport. The protos describe each call.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/time/clock.h"
#include "keyreel/v1/asset_service.pb.h"
#include "server/library/live_feed.h"
#include "server/library/resolve.h"
#include "server/library/spool.h"
#include "server/store/store.h"

namespace keyreel {

struct LibraryOptions {
  // The most that previews and live IDs may take together, in bytes.
  uint64_t preview_quota = uint64_t{4} << 30;
  std::function<absl::Time()> clock = absl::Now;
};

// Safe to call from many threads. Each write is one transaction, and is on disk when it returns.
class Library {
 public:
  Library(Store& store, LibraryOptions options);

  // An upload has three steps: MissingBlobs, adding those to a spool, and Commit. This one refuses what is bound to
  // fail, so that nobody sends a gigabyte to hear of a conflict. It may be skipped by an upload that sends everything.
  absl::StatusOr<std::vector<std::string>> MissingBlobs(const v1::Destination& destination,
                                                        const v1::Manifest& manifest);
  std::unique_ptr<Spool> NewSpool() const;
  // Refuses a destination that is malformed, or that has no room for what is in the spool so far.
  absl::Status CheckDestination(const v1::Destination& destination, const Spool& spool) const;
  absl::StatusOr<v1::Receipt> Commit(const v1::Destination& destination, v1::Manifest manifest, Spool& spool);

  absl::StatusOr<Resolved> Resolve(absl::string_view id);
  // `blob` is from Resolve.
  absl::StatusOr<std::string> Read(const BlobRow& blob);
  // Calls `send` with each blob that was asked for, outside any transaction.
  absl::Status Pull(const v1::PullRequest& request, absl::FunctionRef<absl::Status(absl::string_view)> send);

  absl::StatusOr<v1::DescribeResponse> Describe(const v1::DescribeRequest& request);
  absl::StatusOr<v1::ListAssetsResponse> ListAssets(const v1::ListAssetsRequest& request);
  absl::StatusOr<v1::ListVersionsResponse> ListVersions(const v1::ListVersionsRequest& request);
  absl::StatusOr<v1::RenameResponse> Rename(const v1::RenameRequest& request);
  absl::StatusOr<v1::RevertResponse> Revert(const v1::RevertRequest& request);

  LiveFeed& live_feed() { return live_feed_; }

  // Removes what has expired. Call it now and then.
  absl::Status Sweep();

 private:
  template <typename Work>
  auto Transact(Database::Access access, const Work& work);
  template <typename Work>
  auto WriteOnce(const std::string& request_id, const std::string& fingerprint, const Work& work);

  Store& store_;
  LibraryOptions options_;
  LiveFeed live_feed_;
};

}  // namespace keyreel
