#include "server/library/archive_rules.h"

#include <cmath>
#include <string>
#include <utility>

#include "absl/strings/escaping.h"
#include "core/model/dependency_rules.h"
#include "core/model/digests.h"
#include "core/model/manifest.h"
#include "core/model/messages.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "server/library/access.h"
#include "server/library/check.h"
#include "server/library/dependencies.h"
#include "server/library/links.h"
#include "server/library/version_writer.h"

namespace keyreel {
namespace {

absl::Status ValidateParts(const VersionRow& row, const v1::Manifest& own) {
  const v1::AssetType type = row.asset.type;
  const int parts = own.has_skeleton() + own.has_mesh() + own.has_clip() + own.has_composition();
  const bool skeleton = type == v1::ASSET_TYPE_SKELETON;
  const bool may_have_mesh = skeleton || type == v1::ASSET_TYPE_CLIP;
  if (parts != 1 || TypeOf(own) != type || !own.dependencies().empty() || own.clip().has_compressed() ||
      static_cast<bool>(row.skeleton) == skeleton || (row.mesh && !may_have_mesh)) {
    return Invalid("it does not have the parts that its type needs.");
  }
  return absl::OkStatus();
}

absl::StatusOr<VersionRow> GetOfType(const Visit& visit, Pin pin, v1::AssetType type) {
  KEYREEL_ASSIGN_OR_RETURN(VersionRow row, GetUsed(visit, pin));
  if (row.asset.type != type)
    return Invalid("it pins ", row.asset.name, " as ", TypeWords(type), ", which that is not.");
  return row;
}

absl::Status ValidateReferences(const Visit& visit, const v1::Manifest& own) {
  for (const auto& [reference, use] : ReferencesIn(own)) {
    if (use == Use::kRecord && reference->id().empty()) continue;
    if (!PinOf(*reference)) return Invalid("a reference pins no version.");
    KEYREEL_ASSIGN_OR_RETURN(const VersionRow used, GetUsed(visit, PinOf(*reference)));
    if (Hex(used.digest) != reference->digest())
      return Invalid("it refers to ", used.asset.name, " by another digest.");
    KEYREEL_RETURN_IF_ERROR(CheckType(used, use));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<absl::Time> ArchivedTime(const google::protobuf::Timestamp& time, absl::string_view user) {
  KEYREEL_RETURN_IF_ERROR(CheckSize(user.size(), kMaxNameBytes, "a user's name"));
  constexpr int64_t kYear10000 = 253402300800;
  if (time.seconds() >= 0 && time.seconds() < kYear10000) return FromMessage(time);
  return Invalid("the archive has a time before 1970 or after 9999.");
}

absl::StatusOr<VersionRow> ArchivedRow(const AssetRow& asset, const v1::VersionInfo& info,
                                       const v1::Manifest& manifest) {
  VersionRow row{.asset = asset, .duration = info.duration()};
  if (asset.type == v1::ASSET_TYPE_SKELETON) {
    KEYREEL_ASSIGN_OR_RETURN(const Skeleton skeleton, FromMessage(manifest.skeleton().skeleton()));
    row = DraftSkeleton(asset, skeleton, nullptr).row;
  }
  row.digest = absl::HexStringToBytes(info.digest());
  if (asset.type == v1::ASSET_TYPE_MESH) row.likeness = row.digest;
  KEYREEL_ASSIGN_OR_RETURN(row.create_time, ArchivedTime(info.create_time(), info.provenance().author()));
  KEYREEL_RETURN_IF_ERROR(ValidateProvenance(info.provenance()));
  row.provenance = info.provenance();
  row.provenance.set_source_kept(!manifest.sources().empty());
  return row;
}

absl::Status ValidateOwnPart(const Visit& visit, const VersionRow& row) {
  KEYREEL_ASSIGN_OR_RETURN(v1::Manifest manifest, GetManifest(visit.transaction, row.pin()));
  KEYREEL_RETURN_IF_ERROR(ValidateParts(row, manifest));
  KEYREEL_RETURN_IF_ERROR(ValidateReferences(visit, manifest));
  const std::string mesh_digest =
      manifest.has_clip() ? manifest.clip().mesh_digest() : manifest.skeleton().mesh_digest();
  VersionRow mesh;
  if (row.mesh) {
    KEYREEL_ASSIGN_OR_RETURN(mesh, GetOfType(visit, row.mesh, v1::ASSET_TYPE_MESH));
  }
  if (mesh.digest != mesh_digest) return Invalid("the mesh that it pins has another digest.");
  if (row.mesh && manifest.has_clip()) {
    KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest pinned, GetManifest(visit.transaction, row.mesh));
    *manifest.mutable_mesh() = pinned.mesh();
  }
  if (row.skeleton) {
    KEYREEL_RETURN_IF_ERROR(GetOfType(visit, row.skeleton, v1::ASSET_TYPE_SKELETON).status());
    KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest pinned, GetManifest(visit.transaction, row.skeleton));
    *manifest.mutable_skeleton()->mutable_skeleton() = pinned.skeleton().skeleton();
  }
  KEYREEL_RETURN_IF_ERROR(ValidateUpload(manifest));
  if (AssetDigest(manifest, row.asset.type) != row.digest) return Invalid("its content does not match its digest.");
  return absl::OkStatus();
}

absl::Status ValidateWhole(const Visit& visit, const VersionRow& row) {
  KEYREEL_ASSIGN_OR_RETURN(const Resolved resolved, ResolveRow(visit, row));
  if (const absl::Status status = VerifyResolved(resolved); !status.ok()) return Invalid(status.message());
  const v1::Manifest& manifest = resolved.response.manifest();
  KEYREEL_ASSIGN_OR_RETURN(const double duration, DurationOf(manifest));
  // Another machine may round the length of a composition differently.
  if (std::abs(duration - row.duration) > 1e-9 * (1 + duration)) return Invalid("its length is not as stated.");
  if (manifest.dependencies().empty()) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(const Bundle outline, OutlineOf(manifest));
  return CheckStorable(outline, VersionId(row.asset.id, 0));
}

}  // namespace keyreel
