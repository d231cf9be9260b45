#include "server/library/forks.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/model/manifest.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/library/differing_keys.h"
#include "server/library/links.h"
#include "server/library/publish.h"
#include "server/library/version_writer.h"

namespace keyreel {
namespace {

constexpr int64_t kVersionsAtOnce = 256;

std::string NameAndVersion(const VersionRow& row) { return absl::StrCat(row.asset.name, "@", row.version); }

// The version that a fork or merge took its content from, or none.
Pin OriginOf(const VersionRow& row) { return PinOf(row.provenance.origin()); }

// The newest version up to `taker` that took its content from `giver` or from a version before it.
absl::StatusOr<std::optional<VersionRow>> LastTaking(Transaction& transaction, Pin taker, Pin giver) {
  while (taker.version > 0) {
    KEYREEL_ASSIGN_OR_RETURN(std::vector<VersionRow> rows, ListVersions(transaction, taker, kVersionsAtOnce));
    for (VersionRow& row : rows) {
      if (OriginOf(row).asset == giver.asset && OriginOf(row).version <= giver.version) return std::move(row);
    }
    taker.version = rows.empty() ? 0 : rows.back().version - 1;
  }
  return std::nullopt;
}

absl::StatusOr<Pin> ForkedFrom(Transaction& transaction, const VersionRow& row) {
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow first, GetVersion(transaction, {row.asset.id, 1}));
  return OriginOf(first);
}

// The newest content that both descend from, or none.
absl::StatusOr<Pin> LastMeeting(Transaction& transaction, const VersionRow& source, const VersionRow& target) {
  if (source.asset.id == target.asset.id) return source.version > 1 ? Pin{source.asset.id, source.version - 1} : Pin{};
  KEYREEL_ASSIGN_OR_RETURN(const auto given, LastTaking(transaction, target.pin(), source.pin()));
  KEYREEL_ASSIGN_OR_RETURN(const auto taken, LastTaking(transaction, source.pin(), target.pin()));
  // The later of the two is the one whose origin already had the other.
  if (given && (!taken || OriginOf(*given).version >= taken->version)) return OriginOf(*given);
  if (taken) return OriginOf(*taken);
  KEYREEL_ASSIGN_OR_RETURN(const Pin ours, ForkedFrom(transaction, source));
  KEYREEL_ASSIGN_OR_RETURN(const Pin theirs, ForkedFrom(transaction, target));
  if (ours.asset != theirs.asset) return Pin{};
  return ours.version < theirs.version ? ours : theirs;
}

absl::StatusOr<VersionRow> FindTarget(const Visit& visit, const v1::MergeRequest& request, const VersionRow& source) {
  if (request.into().empty()) {
    KEYREEL_ASSIGN_OR_RETURN(const Pin origin, ForkedFrom(visit.transaction, source));
    if (!origin) return Invalid(source.asset.name, " is not a fork. Give the asset to merge it into as --into.");
    return LookUpVersion(visit, VersionId(origin.asset, 0));
  }
  KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(request.into()));
  if (NamesVersion(id)) {
    return Invalid(Quoted(request.into()), " is a version, and versions never change. Leave out the @ part.");
  }
  return LookUpVersion(visit, id);
}

absl::StatusOr<VersionRow> FindAncestor(const Visit& visit, const v1::MergeRequest& request, const VersionRow& source,
                                        const VersionRow& target) {
  if (!request.base().empty()) return LookUpVersion(visit, request.base());
  KEYREEL_ASSIGN_OR_RETURN(const Pin met, LastMeeting(visit.transaction, source, target));
  if (met) {
    absl::StatusOr<VersionRow> ancestor = LookUpVersion(visit, VersionId(met.asset, met.version));
    if (!absl::IsNotFound(ancestor.status())) return ancestor;
    // The original is deleted, and a fork's first version is a copy of it.
    for (const VersionRow* fork : {&source, &target}) {
      KEYREEL_ASSIGN_OR_RETURN(VersionRow first, GetVersion(visit.transaction, {fork->asset.id, 1}));
      if (OriginOf(first) == met) return first;
    }
  }
  return absl::FailedPreconditionError(
      absl::StrCat(NameAndVersion(source), " and ", target.asset.name,
                   " have no version in common that is known. Give the one that the changes started from as --base."));
}

// All of `source`, as an upload to `target` would bring it. Its mesh comes only if it changed that.
absl::StatusOr<v1::Manifest> AsUpload(const Visit& visit, const VersionRow& source, const VersionRow& ancestor,
                                      const VersionRow& target) {
  KEYREEL_ASSIGN_OR_RETURN(v1::Manifest manifest, GetWithSkeleton(visit, source));
  KEYREEL_RETURN_IF_ERROR(CopyBlobs(visit, manifest, source.asset.project, target.asset.project));
  if (manifest.has_clip()) manifest.mutable_clip()->mutable_outline()->set_complete(true);
  if (!source.mesh || source.mesh == ancestor.mesh) return manifest;
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow mesh, GetUsed(visit, source.mesh));
  KEYREEL_ASSIGN_OR_RETURN(v1::Manifest part, GetManifest(visit.transaction, mesh.pin()));
  part.clear_sources();
  KEYREEL_RETURN_IF_ERROR(CopyBlobs(visit, part, mesh.asset.project, target.asset.project));
  *manifest.mutable_mesh() = part.mesh();
  if (manifest.has_clip()) manifest.mutable_clip()->set_mesh_digest(mesh.digest);
  return manifest;
}

v1::Provenance TakenFrom(const VersionRow& source, const v1::Provenance& given, absl::string_view verb) {
  v1::Provenance provenance;
  provenance.set_author(given.author());
  provenance.set_message(given.message().empty() ? absl::StrCat(verb, " ", NameAndVersion(source)) : given.message());
  provenance.set_origin(VersionId(source.asset.id, source.version));
  return provenance;
}

// So that reimport knows the file that `row` came from.
void KeepSource(const VersionRow& row, v1::Provenance& provenance) {
  provenance.set_source_path(row.provenance.source_path());
  provenance.set_source_digest(row.provenance.source_digest());
  *provenance.mutable_import_options() = row.provenance.import_options();
}

}  // namespace

absl::StatusOr<v1::ForkResponse> ForkAsset(const Visit& visit, const v1::ForkRequest& request) {
  KEYREEL_RETURN_IF_ERROR(ValidateProvenance(request.provenance()));
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow source, LookUpVersion(visit, request.id()));
  KEYREEL_ASSIGN_OR_RETURN(const std::string name, NormalizeName(request.name()));
  KEYREEL_RETURN_IF_ERROR(RequireNameWritable(visit, name));
  KEYREEL_ASSIGN_OR_RETURN(const bool taken, IsNameTaken(visit.transaction, name));
  if (taken) return absl::AlreadyExistsError(absl::StrCat(name, " is in use. Give the fork another name."));
  Draft draft{.row = source};
  KEYREEL_ASSIGN_OR_RETURN(draft.row.asset, AddAsset(visit.transaction, name, source.asset.type));
  KEYREEL_ASSIGN_OR_RETURN(draft.manifest, GetManifest(visit.transaction, source.pin()));
  draft.manifest.clear_sources();
  KEYREEL_RETURN_IF_ERROR(CopyBlobs(visit, draft.manifest, source.asset.project, draft.row.asset.project));
  v1::Provenance provenance = TakenFrom(source, request.provenance(), "Fork");
  KeepSource(source, provenance);
  if (source.provenance.has_recipe()) *provenance.mutable_recipe() = source.provenance.recipe();
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow row, VersionWriter(visit, provenance, nullptr).Add(std::move(draft)));
  v1::ForkResponse response;
  KEYREEL_ASSIGN_OR_RETURN(*response.mutable_receipt(), ReceiptFor(visit, row, v1::OUTCOME_NEW));
  return response;
}

absl::StatusOr<v1::MergeResponse> MergeAssets(const Visit& visit, const v1::MergeRequest& request) {
  KEYREEL_RETURN_IF_ERROR(ValidateProvenance(request.provenance()));
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow source, LookUpVersion(visit, request.id()));
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow target, FindTarget(visit, request, source));
  KEYREEL_RETURN_IF_ERROR(RequireWritable(visit, target.asset));
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow ancestor, FindAncestor(visit, request, source, target));
  for (const VersionRow* other : {&source, &ancestor}) {
    if (other->asset.type == target.asset.type) continue;
    return Invalid(other->asset.name, " is ", TypeWords(other->asset.type), ", and ", target.asset.name, " is ",
                   TypeWords(target.asset.type), ". Merge assets of one type.");
  }
  v1::MergeResponse response;
  if (source.digest == ancestor.digest) {
    KEYREEL_ASSIGN_OR_RETURN(*response.mutable_receipt(), ReceiptFor(visit, target, v1::OUTCOME_UNCHANGED));
    return response;
  }
  if (target.asset.type != v1::ASSET_TYPE_CLIP && target.digest != ancestor.digest && target.digest != source.digest) {
    return absl::AbortedError(absl::StrCat(
        source.asset.name, " and ", target.asset.name, " have both changed since ", NameAndVersion(ancestor),
        ", and only clips can be combined. Diff them, and ", "redo the edit on ", target.asset.name, "."));
  }
  v1::Publish publish;
  publish.set_name(VersionId(target.asset.id, 0));
  publish.set_merge(true);
  publish.set_exact(true);
  publish.set_dry_run(request.dry_run());
  *publish.mutable_ours() = request.ours();
  *publish.mutable_theirs() = request.theirs();
  *publish.mutable_provenance() = TakenFrom(source, request.provenance(), "Merge");
  KeepSource(target, *publish.mutable_provenance());
  KEYREEL_ASSIGN_OR_RETURN(v1::Manifest manifest, AsUpload(visit, source, ancestor, target));
  Spool spool(visit.store);
  KEYREEL_ASSIGN_OR_RETURN(*response.mutable_receipt(), Publish(visit, publish, std::move(manifest), spool, ancestor));
  return response;
}

}  // namespace keyreel
