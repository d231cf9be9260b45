#include "server/library/check.h"

#include "absl/time/clock.h"
#include "core/codec/blob.h"
#include "core/model/manifest.h"
#include "core/model/sha256.h"
#include "core/platform/status.h"
#include "server/library/resolve.h"

namespace keyreel {
namespace {

// Each page is read in a transaction of its own, so that a running server's log can still be folded in.
constexpr int kPageRows = 100;

void Note(const absl::Status& status, CheckReport& report) {
  if (!status.ok()) report.faults.emplace_back(status.message());
}

absl::Status CheckBlob(Transaction& transaction, const BlobRow& blob) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, ReadBlob(transaction, blob));
  KEYREEL_ASSIGN_OR_RETURN(const Payload payload, About("blob " + Hex(blob.digest), DecodeBlob(bytes)));
  if (DigestOf(payload) == blob.digest && ShapeOf(payload) == blob.shape && bytes.size() == blob.size) {
    return absl::OkStatus();
  }
  return absl::DataLossError(absl::StrCat("blob ", Hex(blob.digest), " is not what its row says."));
}

absl::Status CheckVersion(const Visit& visit, const std::string& id) {
  KEYREEL_ASSIGN_OR_RETURN(const Resolved resolved, ResolveId(visit, id));
  const v1::Manifest& manifest = resolved.response.manifest();
  KEYREEL_RETURN_IF_ERROR(VerifyManifest(manifest, resolved.response.info()));
  return ValidateShapes(manifest, [&](const v1::BlobRef& blob) { return resolved.blobs.at(blob.digest()).shape; });
}

absl::Status CheckBlobs(Store& store, CheckReport& report) {
  std::vector<BlobRow> page(1);
  while (!page.empty()) {
    KEYREEL_RETURN_IF_ERROR(store.database().Run(Database::Access::kRead, [&](Transaction& transaction) {
      KEYREEL_ASSIGN_OR_RETURN(page, ListBlobs(transaction, page.back(), kPageRows));
      for (const BlobRow& blob : page) Note(CheckBlob(transaction, blob), report);
      return absl::OkStatus();
    }));
    report.blobs += page.size();
  }
  return absl::OkStatus();
}

absl::Status CheckAssets(Store& store, CheckReport& report) {
  std::vector<AssetRow> page(1);
  while (!page.empty()) {
    KEYREEL_RETURN_IF_ERROR(store.database().Run(Database::Access::kRead, [&](Transaction& transaction) {
      KEYREEL_ASSIGN_OR_RETURN(page, ListAssetRows(transaction, page.back().id, kPageRows));
      for (const AssetRow& asset : page) {
        for (uint32_t version = 1; version <= asset.head; ++version, ++report.versions) {
          const absl::Status status = CheckVersion({transaction, store, absl::Now()}, VersionId(asset.id, version));
          Note(About(absl::StrCat(asset.name, "@", version), status), report);
          if (report.faults.size() > 1000) return absl::DataLossError("there is more damage than is listed.");
        }
      }
      return absl::OkStatus();
    }));
    report.assets += page.size();
  }
  return absl::OkStatus();
}

}  // namespace

CheckReport CheckStore(Store& store) {
  CheckReport report;
  absl::StatusOr<std::vector<std::string>> damage = store.database().FindDamage();
  Note(damage.status(), report);
  if (damage.ok()) report.faults = *std::move(damage);
  // Paging through a broken index might never end.
  if (!report.faults.empty()) return report;
  Note(CheckBlobs(store, report), report);
  Note(CheckAssets(store, report), report);
  return report;
}

}  // namespace keyreel
