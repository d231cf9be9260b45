#include "server/library/temporary.h"

#include <algorithm>

#include "core/model/digests.h"
#include "core/model/manifest.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/platform/status.h"
#include "server/library/dependencies.h"
#include "server/library/links.h"
#include "server/store/blob_bytes.h"

namespace keyreel {
namespace {

constexpr absl::Duration kDefaultLife = absl::Hours(1);
constexpr absl::Duration kLongestLife = absl::Hours(24 * 7);
// How long a watcher has to finish downloading content that has been replaced.
constexpr absl::Duration kGrace = absl::Minutes(2);
constexpr size_t kIdBytes = 16;

absl::Duration LifeOf(const v1::Destination& destination) {
  if (destination.preview().has_ttl()) return FromMessage(destination.preview().ttl());
  return destination.live().has_ttl() ? FromMessage(destination.live().ttl()) : kDefaultLife;
}

std::string IdFor(const Visit& visit, const v1::Destination& destination, const std::string& bundle_digest) {
  const bool live = destination.has_live();
  const std::string source = live ? "live:" + destination.live().owner_key() : "preview:" + bundle_digest;
  return AssetId{.kind = live ? AssetId::Kind::kLive : AssetId::Kind::kPreview,
                 .text = Hex(HmacSha256(visit.store.secret(), source).substr(0, kIdBytes))}
      .ToString();
}

// A temporary ID has its own copy of whatever it uses and did not bring.
absl::Status CarryDependencies(const Visit& visit, v1::Manifest& manifest) {
  KEYREEL_RETURN_IF_ERROR(PinReferences(visit, 0, manifest));
  KEYREEL_ASSIGN_OR_RETURN(const auto added, AddDependencies(visit, manifest));
  if (added.empty()) return absl::OkStatus();
  KEYREEL_RETURN_IF_ERROR(ValidateOutline(manifest));
  for (const v1::DependencyManifest& part : manifest.dependencies()) {
    const auto row = added.find(part.reference().digest());
    if (row == added.end()) continue;
    KEYREEL_RETURN_IF_ERROR(CopyBlobs(visit.store, visit.transaction, DigestsOf(BlobRefs(part.clip())),
                                      row->second.asset.project, kTemporaryScope));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ValidateTemporary(const v1::Destination& destination) {
  if (const absl::Duration life = LifeOf(destination); life <= absl::ZeroDuration() || life > kLongestLife) {
    return Invalid("a temporary ID cannot last ", absl::FormatDuration(life),
                   ". Give a time of up to 7 days, or upload it for a lasting ID.");
  }
  if (const size_t bytes = destination.live().owner_key().size();
      destination.has_live() && (bytes < 16 || bytes > 256)) {
    return Invalid("a live ID's owner key has ", bytes, " bytes. Give from 16 to 256 that nobody can guess.");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> MissingTemporaryBlobs(const Visit& visit, const v1::Manifest& manifest) {
  return FindUnleased(visit.transaction, manifest, visit.caller.token.user);
}

absl::StatusOr<v1::Receipt> PutTemporaryContent(const Visit& visit, const v1::Destination& destination,
                                                v1::Manifest manifest, const Spool& spool, uint64_t quota) {
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<std::string> missing, MissingTemporaryBlobs(visit, manifest));
  for (const std::string& digest : missing) KEYREEL_RETURN_IF_ERROR(spool.RequireBlob(digest));
  KEYREEL_RETURN_IF_ERROR(CarryDependencies(visit, manifest));
  KEYREEL_ASSIGN_OR_RETURN(const double duration, DurationOf(manifest));
  const std::string bundle_digest = BundleDigest(manifest);
  const v1::AssetType type = TypeOf(manifest);
  TemporaryRow row{.id = IdFor(visit, destination, bundle_digest),
                   .type = type,
                   .revision = 1,
                   .digest = AssetDigest(manifest, type),
                   .bundle_digest = bundle_digest,
                   .duration = duration,
                   .create_time = visit.now,
                   .expire_time = visit.now + LifeOf(destination)};
  v1::Receipt receipt;
  receipt.set_outcome(v1::OUTCOME_NEW);
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<TemporaryRow> old, FindTemporary(visit.transaction, row.id, visit.now));
  if (old) {
    const bool same = old->bundle_digest == bundle_digest;
    receipt.set_outcome(same ? v1::OUTCOME_UNCHANGED : v1::OUTCOME_CHANGED);
    row.revision = old->revision + (same ? 0 : 1);
    row.expire_time = std::max(row.expire_time, old->expire_time);
    if (same) row.create_time = old->create_time;
  }
  KEYREEL_RETURN_IF_ERROR(spool.Store(visit.transaction, kTemporaryScope, manifest));
  KEYREEL_RETURN_IF_ERROR(PutTemporary(visit.transaction, row, manifest, visit.now + kGrace, visit.caller.token.user));
  KEYREEL_RETURN_IF_ERROR(SweepTemporaries(visit.transaction, visit.now));
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t bytes, TemporaryBytes(visit.transaction));
  if (bytes > quota && receipt.outcome() != v1::OUTCOME_UNCHANGED) return OverQuota(quota);
  if (destination.has_live()) visit.traces.live_id = row.id;
  *receipt.mutable_info() = InfoOf(visit, row);
  return receipt;
}

absl::Status OverQuota(uint64_t quota) {
  return absl::ResourceExhaustedError(absl::StrCat("previews and live IDs would take over the server's quota of ",
                                                   FormatBytes(quota),
                                                   ". Wait for some to expire, or raise its --preview-quota."));
}

}  // namespace keyreel
