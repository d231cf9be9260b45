#include "server/library/check.h"

#include <set>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "core/codec/blob.h"
#include "core/model/manifest.h"
#include "core/model/retry_status.h"
#include "core/model/sha256.h"
#include "core/platform/status.h"
#include "server/library/resolve.h"
#include "server/store/blob_bytes.h"
#include "server/store/every_row.h"
#include "server/store/pack_rows.h"

namespace keyreel {
namespace {

constexpr int kPageRows = 100;
constexpr size_t kMostFaults = 100000;

void Note(const absl::Status& status, CheckReport& report) {
  if (!report.outage.ok()) return;
  if (IsOutage(status)) report.outage = status;
  if (!status.ok()) report.faults.emplace_back(status.message());
}

absl::Status CheckBlob(const Store& store, Transaction& transaction, const BlobRow& blob) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, ReadBlob(store, transaction, blob));
  KEYREEL_ASSIGN_OR_RETURN(const Payload payload, About("blob " + Hex(blob.digest), DecodeBlob(bytes)));
  if (DigestOf(payload) == blob.digest && ShapeOf(payload) == blob.shape && bytes.size() == blob.size) {
    return absl::OkStatus();
  }
  return absl::DataLossError(absl::StrCat("blob ", Hex(blob.digest), " is not what its row says."));
}

// By scope and digest.
using BlobSet = absl::flat_hash_set<std::pair<int64_t, std::string>>;

absl::Status CheckVersion(const Visit& visit, Pin pin, const BlobSet& damaged) {
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow row, GetVersion(visit.transaction, pin));
  KEYREEL_ASSIGN_OR_RETURN(const Resolved resolved, ResolveRow(visit, row));
  std::set<std::string> needed;
  for (const auto& [digest, blob] : resolved.blobs) {
    if (!damaged.empty() && damaged.contains({blob.scope, digest})) needed.insert(Hex(digest));
  }
  if (needed.empty()) return VerifyResolved(resolved);
  return absl::DataLossError(absl::StrCat("it needs the damaged blob ", absl::StrJoin(needed, " and "), "."));
}

absl::Status NoteBlob(const Store& store, Transaction& transaction, const BlobRow& blob, BlobSet& damaged,
                      CheckReport& report) {
  const absl::Status status = CheckBlob(store, transaction, blob);
  if (!status.ok()) damaged.emplace(blob.scope, blob.digest);
  Note(status, report);
  ++report.blobs;
  return report.outage;
}

absl::Status CheckBlobs(Store& store, BlobSet& damaged, CheckReport& report) {
  return ForEachRowInTransaction<BlobRow>(
      store.database(),
      [](Transaction& transaction, const BlobRow& after) { return ListBlobs(transaction, after, kPageRows); },
      [&](Transaction& transaction, const BlobRow& blob) {
        return blob.pack.empty() ? NoteBlob(store, transaction, blob, damaged, report) : absl::OkStatus();
      });
}

// Pack by pack, so that each is fetched once.
absl::Status CheckPacks(Store& store, BlobSet& damaged, CheckReport& report) {
  return ForEachRowInTransaction<PackRow>(
      store.database(),
      [](Transaction& transaction, const PackRow& after) { return ListPacks(transaction, after.name, kPageRows); },
      [&](Transaction& transaction, const PackRow& pack) {
        KEYREEL_ASSIGN_OR_RETURN(const std::vector<BlobRow> blobs, ListPackedBlobs(transaction, pack.name));
        for (const BlobRow& blob : blobs) KEYREEL_RETURN_IF_ERROR(NoteBlob(store, transaction, blob, damaged, report));
        return absl::OkStatus();
      });
}

absl::Status CheckAssets(Store& store, const BlobSet& damaged, CheckReport& report) {
  const Caller caller = Caller::Operator();
  Traces traces;
  return ForEachRowInTransaction<AssetRow>(
      store.database(),
      [](Transaction& transaction, const AssetRow& after) { return ListAssetRows(transaction, after.id, kPageRows); },
      [&](Transaction& transaction, const AssetRow& asset) {
        for (uint32_t version = 1; version <= asset.head; ++version, ++report.versions) {
          const absl::Status status =
              CheckVersion({transaction, store, absl::Now(), caller, traces}, {asset.id, version}, damaged);
          Note(About(absl::StrCat(asset.name, "@", version, " (", VersionId(asset.id, version),
                                  asset.trashed ? ", in the trash)" : ")"),
                     status),
               report);
          KEYREEL_RETURN_IF_ERROR(report.outage);
          if (report.faults.size() > damaged.size() + kMostFaults)
            return absl::DataLossError("there is more damage than is listed.");
        }
        ++report.assets;
        return absl::OkStatus();
      });
}

}  // namespace

absl::Status VerifyResolved(const Resolved& resolved) {
  const v1::Manifest& manifest = resolved.response.manifest();
  KEYREEL_RETURN_IF_ERROR(VerifyManifest(manifest, resolved.response.info()));
  return ValidateShapes(manifest, [&](const v1::BlobRef& blob) { return resolved.blobs.at(blob.digest()).shape; });
}

CheckReport CheckStore(Store& store) {
  CheckReport report;
  absl::StatusOr<std::vector<std::string>> damage = store.database().FindDamage();
  Note(damage.status(), report);
  if (damage.ok()) report.faults = *std::move(damage);
  // Paging through a broken index might never end.
  if (!report.faults.empty()) return report;
  BlobSet damaged;
  Note(CheckBlobs(store, damaged, report), report);
  if (report.outage.ok()) Note(CheckPacks(store, damaged, report), report);
  if (report.outage.ok()) Note(CheckAssets(store, damaged, report), report);
  return report;
}

}  // namespace keyreel
