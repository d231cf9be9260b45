// Library's three steps of an upload.
#include "core/model/digests.h"
#include "core/model/manifest.h"
#include "core/model/message_rules.h"
#include "core/platform/status.h"
#include "server/library/dependencies.h"
#include "server/library/library.h"
#include "server/library/links.h"
#include "server/library/placement.h"
#include "server/library/publish.h"
#include "server/library/reconcile.h"
#include "server/library/temporary.h"
#include "server/library/version_writer.h"
#include "server/store/blob_bytes.h"
#include "server/store/repacking.h"
#include "server/store/requests.h"

namespace keyreel {
namespace {

using Digests = std::vector<std::string>;

constexpr uint64_t kMostWarmedBytes = uint64_t{32} << 20;

// Removes what is the server's to say.
void KeepOnlyContent(v1::Manifest& manifest) {
  manifest.mutable_skeleton()->clear_mesh_digest();
  for (v1::BlobRef* blob : MutableBlobRefs(manifest)) {
    blob->clear_hash();
    blob->clear_size();
  }
}

absl::Status ValidateIncoming(const v1::Destination& destination, const v1::Manifest& manifest) {
  KEYREEL_RETURN_IF_ERROR(ValidateUpload(manifest));
  const uint32_t pinned = manifest.clip().joint_count() + manifest.composition().joint_count();
  if (pinned != 0 && pinned != static_cast<uint32_t>(manifest.skeleton().skeleton().joints_size())) {
    return Invalid("an upload must be on every joint of its skeleton.");
  }
  if (destination.has_publish() && manifest.clip().has_compressed()) {
    return Invalid("the clip is compressed, and only source keys are stored. Upload its source, or decompress it.");
  }
  return absl::OkStatus();
}

std::string Fingerprint(const v1::Publish& request, const v1::Manifest& manifest) {
  return absl::StrCat("publish\n", request.name(), "\n", BundleDigest(manifest));
}

absl::StatusOr<Digests> FindMissing(const Visit& visit, std::optional<int64_t> scope, const v1::Manifest& manifest) {
  const DigestList digests = DigestsOf(DistinctBlobRefs(manifest));
  if (!scope) return Digests(digests.begin(), digests.end());
  KEYREEL_ASSIGN_OR_RETURN(Lacking lacking, FindLacking(visit.store, visit.transaction, *scope, digests));
  return std::move(lacking.digests);
}

// A request that was answered before needs nothing.
absl::StatusOr<Digests> FindMissing(const Visit& visit, const v1::Publish& request, const v1::Manifest& manifest) {
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<int64_t> project, ProjectFor(visit, request.name()));
  v1::Receipt first;
  KEYREEL_ASSIGN_OR_RETURN(
      const bool answered,
      FindResponse(visit.transaction, {request.request_id(), Fingerprint(request, manifest), visit.caller.token.user},
                   first));
  if (answered && !request.dry_run()) return Digests();
  return FindMissing(visit, project, manifest);
}

// A dry run needs only what it compares with an earlier version's.
absl::StatusOr<Digests> FindMissingToCompare(const Visit& visit, const v1::Publish& request, v1::Manifest manifest) {
  if (!manifest.has_clip() || !ComparesKeys(request)) return Digests();
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<int64_t> project, ProjectFor(visit, request.name()));
  if (absl::IsNotFound(LookUpVersion(visit, request.name()).status())) return Digests();
  if (!ComparesMesh(request)) RemoveMesh(manifest);
  manifest.clear_sources();
  return FindMissing(visit, project, manifest);
}

}  // namespace

std::unique_ptr<Spool> Library::NewSpool() const { return std::make_unique<Spool>(store_); }

absl::Status Library::CheckDestination(const v1::Destination& destination, const Spool& spool) const {
  KEYREEL_RETURN_IF_ERROR(ValidateMessage(destination));
  if (destination.has_publish()) {
    KEYREEL_RETURN_IF_ERROR(ParseId(destination.publish().name()).status());
    return ValidateProvenance(destination.publish().provenance());
  }
  if (destination.kind_case() == v1::Destination::KIND_NOT_SET) {
    return Invalid("the upload has no destination. Set publish, preview or live in its first message.");
  }
  return spool.size() > options_.preview_quota ? OverQuota(options_.preview_quota) : ValidateTemporary(destination);
}

absl::StatusOr<std::vector<std::string>> Library::MissingBlobs(const Caller& caller, const v1::Destination& destination,
                                                               v1::Manifest manifest) {
  const std::unique_ptr<Spool> spool = NewSpool();
  KEYREEL_RETURN_IF_ERROR(CheckDestination(destination, *spool));
  if (destination.has_publish()) manifest.clear_dependencies();
  KEYREEL_RETURN_IF_ERROR(ValidateIncoming(destination, manifest));
  if (!destination.has_publish()) {
    return Read(caller, [&](const Visit& visit) { return MissingTemporaryBlobs(visit, manifest); });
  }
  const v1::Publish& request = destination.publish();
  if (request.dry_run() && !BindingNeedsKeys(manifest)) {
    return Read(caller, [&](const Visit& visit) { return FindMissingToCompare(visit, request, manifest); });
  }
  KEYREEL_ASSIGN_OR_RETURN(Digests missing,
                           Read(caller, [&](const Visit& visit) { return FindMissing(visit, request, manifest); }));
  if (!missing.empty() && !BindingNeedsKeys(manifest)) {
    v1::Destination rehearsal;
    *rehearsal.mutable_publish() = WithoutComparing(request);
    rehearsal.mutable_publish()->set_dry_run(true);
    KEYREEL_RETURN_IF_ERROR(Commit(caller, rehearsal, manifest, *spool).status());
  }
  return missing;
}

absl::StatusOr<v1::Receipt> Library::Commit(const Caller& caller, const v1::Destination& destination,
                                            v1::Manifest manifest, Spool& spool) {
  KEYREEL_RETURN_IF_ERROR(CheckDestination(destination, spool));
  // A stored asset uses only what is stored.
  if (destination.has_publish()) manifest.clear_dependencies();
  KEYREEL_RETURN_IF_ERROR(ValidateIncoming(destination, manifest));
  KeepOnlyContent(manifest);
  if (!destination.has_publish()) {
    if (!manifest.sources().empty()) return Invalid("a temporary ID keeps no source file. Leave it out.");
    return Write(caller, [&](const Visit& visit) {
      return PutTemporaryContent(visit, destination, manifest, spool, options_.preview_quota);
    });
  }
  const v1::Publish& request = destination.publish();
  const auto publish = [&](const Visit& visit) { return Publish(visit, request, manifest, spool); };
  if (request.dry_run()) return Rehearse(caller, publish);
  if (store_.packs() != nullptr) KEYREEL_RETURN_IF_ERROR(Stage(caller, request, manifest, spool));
  KEYREEL_ASSIGN_OR_RETURN(v1::Receipt receipt,
                           WriteOnce(caller, request.request_id(), Fingerprint(request, manifest), publish));
  // The version is stored whatever comes of this.
  if (receipt.outcome() != v1::OUTCOME_UNCHANGED)
    GatherVersion(store_, PinOf(receipt.info().id()), now()).IgnoreError();
  return receipt;
}

absl::Status Library::Stage(const Caller& caller, const v1::Publish& request, const v1::Manifest& manifest,
                            Spool& spool) {
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<int64_t> project,
                           Read(caller, [&](const Visit& visit) { return ProjectFor(visit, request.name()); }));
  KEYREEL_RETURN_IF_ERROR(spool.Stage(project, manifest, now()));
  // The write compares keys with the newest version's. Fetched now, they are in memory while other writes wait for it.
  if (project && ComparesKeys(request)) ResolveFor(caller, request.name(), "", kMostWarmedBytes, {}).IgnoreError();
  return absl::OkStatus();
}

absl::StatusOr<v1::Skeleton> Library::SkeletonFor(const Caller& caller, const v1::Destination& destination,
                                                  v1::Manifest manifest) {
  return Read(caller, [&](const Visit& visit) -> absl::StatusOr<v1::Skeleton> {
    std::optional<int64_t> project;
    if (destination.has_publish()) {
      KEYREEL_ASSIGN_OR_RETURN(project, ProjectFor(visit, destination.publish().name()));
    }
    KEYREEL_RETURN_IF_ERROR(PinReferences(visit, project.value_or(0), manifest));
    KEYREEL_ASSIGN_OR_RETURN(const Pin pin, LargestSkeletonUsed(visit, manifest));
    if (!pin) return Invalid("the composition refers to no clip, so it needs a skeleton. Give one.");
    KEYREEL_ASSIGN_OR_RETURN(StoredRig rig, GetCaughtUpMessage(visit, pin));
    return std::move(rig.skeleton);
  });
}

}  // namespace keyreel
