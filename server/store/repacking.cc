#include "server/store/repacking.h"

#include <algorithm>
#include <map>

#include "core/model/manifest.h"
#include "core/platform/status.h"
#include "server/store/blob_batches.h"
#include "server/store/blob_bytes.h"
#include "server/store/every_row.h"
#include "server/store/pack_rows.h"
#include "server/store/packs.h"

namespace keyreel {
namespace {

using Access = Database::Access;
using Blobs = std::vector<BlobRow>;

constexpr int kPageRows = 500;
// A version is gathered when more than this many packs each have less than this much of it.
constexpr size_t kMostScraps = 6;
constexpr uint64_t kScrapBytes = kPackBytes / 4;

absl::Status Repack(const Store& store, Blobs blobs, absl::Time now) {
  std::vector<BlobRow*> moving;
  moving.reserve(blobs.size());
  for (BlobRow& blob : blobs) moving.push_back(&blob);
  KEYREEL_RETURN_IF_ERROR(store.packs()->Write(
      moving, [&](const BlobRow& blob) { return ReadBlob(store, blob); }, now));
  return store.database().Run(Access::kWrite, [&](Transaction& transaction) { return MoveBlobs(transaction, blobs); });
}

BlobBatcher Repacker(const Store& store, absl::Time now) {
  return BlobBatcher([&store, now](Blobs blobs) { return Repack(store, std::move(blobs), now); });
}

// Those that are there, and belong in a pack.
absl::StatusOr<Blobs> FindPackable(const Store& store, Transaction& transaction, int64_t scope,
                                   const DigestList& digests) {
  KEYREEL_ASSIGN_OR_RETURN(auto found, FindBlobs(transaction, scope, digests));
  Blobs blobs;
  for (std::optional<LoadedBlob>& blob : found) {
    if (blob && store.BelongsInPack(blob->row.size)) blobs.push_back(std::move(blob->row));
  }
  return blobs;
}

absl::StatusOr<Blobs> FindScattered(const Store& store, Transaction& transaction, Pin version) {
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow row, GetVersion(transaction, version));
  KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest manifest, GetManifest(transaction, version));
  KEYREEL_ASSIGN_OR_RETURN(Blobs blobs,
                           FindPackable(store, transaction, row.asset.project, DigestsOf(DistinctBlobRefs(manifest))));
  std::map<std::string, uint64_t> scraps;
  for (const BlobRow& blob : blobs) scraps[blob.pack] += blob.size;
  std::erase_if(scraps, [](const auto& it) { return it.first.empty() || it.second >= kScrapBytes; });
  if (scraps.size() <= kMostScraps) scraps.clear();
  std::erase_if(blobs, [&](const BlobRow& blob) { return !blob.pack.empty() && !scraps.contains(blob.pack); });
  return blobs;
}

}  // namespace

absl::Status GatherVersion(const Store& store, Pin version, absl::Time now) {
  if (store.packs() == nullptr) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(Blobs blobs, store.database().Get(Access::kRead, [&](Transaction& transaction) {
    return FindScattered(store, transaction, version);
  }));
  return blobs.empty() ? absl::OkStatus() : Repack(store, std::move(blobs), now);
}

absl::Status PackLooseBlobs(const Store& store, int64_t project, absl::Time now,
                            absl::FunctionRef<absl::Status()> go_on) {
  if (store.packs() == nullptr) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(const bool any, store.database().Get(Access::kRead, [&](Transaction& transaction) {
    return HasLooseBlobs(transaction, store.largest_unpacked());
  }));
  if (!any) return absl::OkStatus();
  BlobBatcher repacker = Repacker(store, now);
  const auto take = [&](int64_t scope, const DigestList& digests) {
    KEYREEL_ASSIGN_OR_RETURN(Blobs blobs, store.database().Get(Access::kRead, [&](Transaction& transaction) {
      return FindPackable(store, transaction, scope, digests);
    }));
    std::erase_if(blobs, [](const BlobRow& blob) { return !blob.pack.empty(); });
    if (!blobs.empty()) KEYREEL_RETURN_IF_ERROR(go_on());
    return repacker.Add(std::move(blobs));
  };
  KEYREEL_RETURN_IF_ERROR(ForEachVersionsBlobs(store, project, take));
  return repacker.Flush();
}

absl::Status CompactPacks(const Store& store, absl::Time now, absl::FunctionRef<absl::Status()> go_on) {
  if (store.packs() == nullptr) return absl::OkStatus();
  BlobBatcher repacker = Repacker(store, now);
  const auto take = [&](const PackRow& pack) {
    if (pack.used == 0 || 2 * pack.used >= pack.size) return absl::OkStatus();
    KEYREEL_RETURN_IF_ERROR(go_on());
    KEYREEL_ASSIGN_OR_RETURN(Blobs blobs, store.database().Get(Access::kRead, [&](Transaction& transaction) {
      return ListPackedBlobs(transaction, pack.name);
    }));
    return repacker.Add(std::move(blobs));
  };
  KEYREEL_RETURN_IF_ERROR(ForEachRow<PackRow>(
      store.database(),
      [](Transaction& transaction, const PackRow& after) { return ListPacks(transaction, after.name, kPageRows); },
      take));
  return repacker.Flush();
}

}  // namespace keyreel
