#include "server/library/links.h"

#include "absl/container/flat_hash_set.h"
#include "absl/strings/escaping.h"
#include "core/model/dependency_rules.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/model/settings.h"
#include "server/library/access.h"

namespace keyreel {
namespace {

absl::StatusOr<VersionRow> FindReferred(const Visit& visit, int64_t project, const v1::Reference& reference) {
  KEYREEL_RETURN_IF_ERROR(CheckLasting(reference));
  absl::StatusOr<VersionRow> named = absl::NotFoundError("");
  if (!reference.id().empty()) named = LookUpVersion(visit, reference.id());
  if (reference.digest().empty()) return About("it refers to what is not there", std::move(named));
  if (named.ok() ? Hex(named->digest) == reference.digest() : !absl::IsNotFound(named.status())) return named;
  // What already pins an asset in the trash can still be edited.
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<VersionRow> pinned, FindVersion(visit.transaction, PinOf(reference)));
  if (pinned && pinned->asset.trashed && Hex(pinned->digest) == reference.digest())
    return GetUsed(visit, pinned->pin());
  KEYREEL_ASSIGN_OR_RETURN(std::optional<VersionRow> same,
                           FindByDigest(visit.transaction, absl::HexStringToBytes(reference.digest()),
                                        named.ok() ? named->asset.id : 0, project));
  if (same) return *std::move(same);
  return absl::NotFoundError(absl::StrCat("it refers to ", Describe(reference, {}),
                                          ", and this server has no version with that content. Upload that first."));
}

absl::Status SaveSourcePose(const Visit& visit, v1::ClipSettings& settings) {
  if (!settings.retarget_source_asset_reference_pose().empty() || !PinOf(settings.retarget_source_asset())) {
    return absl::OkStatus();
  }
  const v1::Reference asset = settings.retarget_source_asset();
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow row, GetUsed(visit, PinOf(asset)));
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow rig, GetUsed(visit, row.skeleton ? row.skeleton : row.pin()));
  KEYREEL_ASSIGN_OR_RETURN(const Skeleton skeleton, GetSkeleton(visit.transaction, rig.pin()));
  SetRetargetSourceAsset(asset, skeleton, settings);
  return absl::OkStatus();
}

absl::Status FollowStoredParent(const Visit& visit, v1::Composition& child) {
  const v1::Reference& parent = child.child_montage().parent_asset();
  if (!PinOf(parent)) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest stored, GetManifest(visit.transaction, PinOf(parent)));
  const Dependency montage{.composition = std::make_shared<const v1::Composition>(stored.composition().composition())};
  FollowParent(child, {{parent.digest(), std::make_shared<const Dependency>(montage)}});
  return absl::OkStatus();
}

}  // namespace

std::vector<FoundReference> ReferencesIn(const v1::Manifest& manifest) {
  if (manifest.has_composition()) return FindReferences(manifest.composition().composition());
  return FindReferences(manifest.clip().outline().settings());
}

Pin PinOf(const v1::Reference& reference) { return PinOf(reference.id()); }

Pin PinOf(const std::string& text) {
  const absl::StatusOr<AssetId> id = ParseId(text);
  return id.ok() && id->kind == AssetId::Kind::kNumber ? Pin{id->number, id->version} : Pin{};
}

std::vector<Pin> PinsIn(const v1::Manifest& manifest) {
  std::vector<Pin> pins;
  for (const FoundReference& found : ReferencesIn(manifest)) {
    if (const Pin pin = PinOf(*found.reference)) pins.push_back(pin);
  }
  return pins;
}

std::vector<Pin> PinsOf(const VersionRow& row, const v1::Manifest& manifest) {
  std::vector<Pin> all = PinsIn(manifest);
  all.insert(all.begin(), {row.skeleton, row.mesh});
  absl::flat_hash_set<std::pair<int64_t, uint32_t>> seen;
  std::vector<Pin> pins;
  for (const Pin pin : all) {
    if (pin && seen.emplace(pin.asset, pin.version).second) pins.push_back(pin);
  }
  return pins;
}

absl::Status CheckType(const VersionRow& row, Use use) {
  const bool character = row.asset.type == v1::ASSET_TYPE_MESH || row.asset.type == v1::ASSET_TYPE_SKELETON;
  if (character == (use == Use::kRecord)) return absl::OkStatus();
  return Invalid(row.asset.name, " is ", TypeWords(row.asset.type),
                 character ? ", which cannot be played. Refer to a clip." : ". Give a mesh or a skeleton.");
}

absl::Status PinReferences(const Visit& visit, int64_t project, v1::Manifest& manifest) {
  if (ReferencesIn(manifest).empty()) return absl::OkStatus();
  absl::flat_hash_set<absl::string_view> given;
  for (const v1::DependencyManifest& part : manifest.dependencies()) given.insert(part.reference().digest());
  const auto pin = [&](v1::Reference& reference, Use use) -> absl::Status {
    if (given.contains(reference.digest())) return absl::OkStatus();
    const absl::StatusOr<VersionRow> row = FindReferred(visit, project, reference);
    // The saved pose is all that plays, so its source need not have come to this store with it.
    if (absl::IsNotFound(row.status()) && use == Use::kRecord && !reference.digest().empty()) {
      reference.clear_id();
      return absl::OkStatus();
    }
    if (!row.ok()) return row.status();
    reference.set_id(VersionId(row->asset.id, row->version));
    reference.set_digest(Hex(row->digest));
    return CheckType(*row, use);
  };
  if (manifest.has_composition()) {
    v1::Composition& composition = *manifest.mutable_composition()->mutable_composition();
    KEYREEL_RETURN_IF_ERROR(ChangeReferences(composition, pin));
    if (given.contains(composition.child_montage().parent_asset().digest())) return absl::OkStatus();
    return FollowStoredParent(visit, composition);
  }
  v1::ClipSettings& settings = *manifest.mutable_clip()->mutable_outline()->mutable_settings();
  KEYREEL_RETURN_IF_ERROR(ChangeReferences(settings, pin));
  return SaveSourcePose(visit, settings);
}

}  // namespace keyreel
