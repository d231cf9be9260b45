#include "server/store/blob_batches.h"

#include <optional>

#include "core/model/manifest.h"
#include "core/platform/status.h"
#include "server/store/catalog.h"
#include "server/store/every_row.h"
#include "server/store/packs.h"

namespace keyreel {
namespace {

using Access = Database::Access;

constexpr int kPageRows = 500;
constexpr size_t kMostWaiting = 5000;

struct OwnPart {
  int64_t project = 0;
  v1::Manifest manifest;
};

// Empty if it has been purged meanwhile.
absl::StatusOr<OwnPart> ReadOwnPart(Transaction& transaction, Pin pin) {
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<VersionRow> row, FindVersion(transaction, pin));
  if (!row) return OwnPart();
  KEYREEL_ASSIGN_OR_RETURN(v1::Manifest manifest, GetManifest(transaction, pin));
  return OwnPart{row->asset.project, std::move(manifest)};
}

absl::Status WalkAsset(const Store& store, const AssetRow& asset,
                       absl::FunctionRef<absl::Status(int64_t, const DigestList&)> take) {
  absl::flat_hash_set<std::string> seen;
  for (uint32_t version = asset.head; version > 0; --version) {
    KEYREEL_ASSIGN_OR_RETURN(const OwnPart part, store.database().Get(Access::kRead, [&](Transaction& transaction) {
      return ReadOwnPart(transaction, {asset.id, version});
    }));
    DigestList digests = DigestsOf(BlobRefs(part.manifest));
    std::erase_if(digests, [&](absl::string_view digest) { return !seen.emplace(digest).second; });
    if (!digests.empty()) KEYREEL_RETURN_IF_ERROR(take(part.project, digests));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ForEachVersionsBlobs(const Store& store, int64_t project,
                                  absl::FunctionRef<absl::Status(int64_t, const DigestList&)> take) {
  return ForEachRow<AssetRow>(
      store.database(),
      [&](Transaction& transaction, const AssetRow& after) {
        return ListAssetRows(transaction, after.id, kPageRows, project);
      },
      [&](const AssetRow& asset) { return About(asset.name, WalkAsset(store, asset, take)); });
}

absl::Status BlobBatcher::Add(std::vector<BlobRow> group) {
  std::erase_if(group, [&](const BlobRow& blob) { return keys_.contains({blob.scope, blob.digest}); });
  uint64_t bytes = 0;
  for (const BlobRow& blob : group) bytes += blob.size;
  if (bytes_ + bytes > kPackBytes || waiting_.size() > kMostWaiting) KEYREEL_RETURN_IF_ERROR(Flush());
  for (BlobRow& blob : group) {
    if (bytes_ + blob.size > kPackBytes) KEYREEL_RETURN_IF_ERROR(Flush());
    bytes_ += blob.size;
    keys_.emplace(blob.scope, blob.digest);
    waiting_.push_back(std::move(blob));
  }
  return absl::OkStatus();
}

absl::Status BlobBatcher::Flush() {
  keys_.clear();
  bytes_ = 0;
  return waiting_.empty() ? absl::OkStatus() : take_(std::exchange(waiting_, {}));
}

}  // namespace keyreel
