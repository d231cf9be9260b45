// Keyreel's rules, free of any transport. methods.cc lists the calls, and the protos describe each.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/time/clock.h"
#include "keyreel/v1/asset_service.pb.h"
#include "keyreel/v1/fetch_service.pb.h"
#include "server/library/cooking.h"
#include "server/library/feeds.h"
#include "server/library/gate.h"
#include "server/library/peers.h"
#include "server/library/reply_cache.h"
#include "server/library/resolve.h"
#include "server/library/spool.h"
#include "server/store/store.h"

namespace keyreel {

struct LibraryOptions {
  // The most that previews and live IDs may take together, in bytes.
  uint64_t preview_quota = uint64_t{4} << 30;
  // The most that replies which are kept ready in memory may take, and cooked clips in the store.
  uint64_t cache_bytes = uint64_t{512} << 20;
  uint64_t cook_quota = uint64_t{4} << 30;
  // The most that the blobs of unfinished uploads may take. One user's may take half.
  uint64_t resume_quota = uint64_t{16} << 30;
  // How long a pack stays in the bucket once it has no blob, for reads and uploads under way, and for backups.
  absl::Duration keep_packs = absl::Hours(30 * 24);
  CallLimits limits;
  std::function<absl::Time()> clock = absl::Now;
};

// Safe to call from many threads. Each write is one transaction, and is on disk when it returns.
class Library {
 public:
  Library(Store& store, LibraryOptions options);

  // Every call starts here. It may wait for the database, but not for long.
  absl::StatusOr<Gate::Pass> Admit(const Credentials& credentials, Gate::Kind kind);
  // Whether calls should be sent here.
  absl::Status Readiness();
  // It is unready from now on, and still serves.
  void StartDraining() { draining_ = true; }

  // Each runs `rule`, which takes a Visit and gives an absl::StatusOr, in one transaction.
  template <typename Rule>
  auto Read(const Caller& caller, const Rule& rule) {
    return Get(Database::Access::kRead, caller, rule);
  }
  template <typename Rule>
  auto Write(const Caller& caller, const Rule& rule) {
    return Get(Database::Access::kWrite, caller, rule);
  }
  // A write that is undone.
  template <typename Rule>
  auto Rehearse(const Caller& caller, const Rule& rule) {
    return Get(Database::Access::kRehearse, caller, rule);
  }
  // For a day, a repeat with the same `request_id` gets the first one's message. `fingerprint` tells requests apart.
  template <typename Rule>
  auto WriteOnce(const Caller& caller, const std::string& request_id, const std::string& fingerprint,
                 const Rule& rule) {
    return Write(caller, [&](const Visit& visit) -> std::invoke_result_t<Rule, const Visit&> {
      typename std::invoke_result_t<Rule, const Visit&>::value_type response;
      absl::Status status = Once(visit, request_id, fingerprint, response, [&] {
        auto result = rule(visit);
        if (result.ok()) response.Swap(&*result);
        return result.status();
      });
      if (!status.ok()) return status;
      return response;
    });
  }

  // An upload has three steps: MissingBlobs, adding those to a spool, and Commit. This one refuses what is bound to
  // fail, so that nobody sends a gigabyte to hear of a conflict. It may be skipped by an upload that sends everything.
  absl::StatusOr<std::vector<std::string>> MissingBlobs(const Caller& caller, const v1::Destination& destination,
                                                        v1::Manifest manifest);
  std::unique_ptr<Spool> NewSpool() const;
  // Refuses a destination that is malformed, or that has no room for what is in the spool so far.
  absl::Status CheckDestination(const v1::Destination& destination, const Spool& spool) const;
  absl::StatusOr<v1::Receipt> Commit(const Caller& caller, const v1::Destination& destination, v1::Manifest manifest,
                                     Spool& spool);
  // The skeleton for a composition that is uploaded without one.
  absl::StatusOr<v1::Skeleton> SkeletonFor(const Caller& caller, const v1::Destination& destination,
                                           v1::Manifest manifest);

  // Without a platform, it has the source keys.
  absl::StatusOr<Resolved> Resolve(const Caller& caller, absl::string_view id, const std::string& platform = "");
  // `digest` is that of one of its blobs.
  absl::StatusOr<std::string> BytesOf(const Resolved& resolved, const std::string& digest);
  absl::StatusOr<FetchReplyPtr> Fetch(const Caller& caller, const v1::FetchRequest& request);
  absl::StatusOr<std::vector<FetchReplyPtr>> FetchBatch(const Caller& caller, const v1::FetchBatchRequest& request);

  absl::Time now() const { return options_.clock(); }
  const LibraryOptions& options() const { return options_; }
  const std::filesystem::path& directory() const { return store_.directory(); }
  const Store& store() const { return store_; }
  // Nothing if the store has no bucket.
  std::optional<uint64_t> BucketRequests() const;
  Gate& gate() { return gate_; }
  Feeds& feeds() { return feeds_; }
  ReplyCache& replies() { return replies_; }
  const Cookery& cookery() const { return cookery_; }

  // Where the review page is. Call it before any call is served.
  void set_review_url(std::string url) { review_url_ = std::move(url); }

  // Removes what has expired. Call it now and then.
  absl::Status Sweep();

 private:
  absl::Status Transact(Database::Access access, const Caller& caller,
                        absl::FunctionRef<absl::Status(const Visit&)> work);

  template <typename Rule>
  std::invoke_result_t<Rule, const Visit&> Get(Database::Access access, const Caller& caller, const Rule& rule) {
    std::invoke_result_t<Rule, const Visit&> result;
    absl::Status status = Transact(access, caller, [&](const Visit& visit) {
      result = rule(visit);
      return result.status();
    });
    if (!status.ok()) return status;
    return result;
  }

  // Drops from memory what a write has outdated.
  absl::Status Apply(const Notice& notice, Database& database);
  absl::Status CatchUp() { return peers_ ? peers_->CatchUp() : absl::OkStatus(); }

  absl::Status Stage(const Caller& caller, const v1::Publish& request, const v1::Manifest& manifest, Spool& spool);

  // Fills `response` with an earlier answer, or else has `fill` do it and keeps that.
  static absl::Status Once(const Visit& visit, const std::string& request_id, const std::string& fingerprint,
                           google::protobuf::Message& response, absl::FunctionRef<absl::Status()> fill);

  absl::StatusOr<Resolved> ResolveFor(const Caller& caller, absl::string_view id, const std::string& platform,
                                      uint64_t key_bytes, absl::Duration patience);
  absl::StatusOr<FetchReplyPtr> FetchWithin(const Caller& caller, const v1::FetchRequest& request,
                                            absl::Duration patience);

  Store& store_;
  LibraryOptions options_;
  std::string review_url_;
  Gate gate_;
  ReplyCache replies_;
  Cookery cookery_;
  Feeds feeds_;
  std::atomic<bool> draining_ = false;
  // Null if no other server can share the store. Last, as its thread uses the rest.
  std::unique_ptr<Peers> peers_;
};

}  // namespace keyreel
