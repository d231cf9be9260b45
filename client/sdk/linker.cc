#include "client/sdk/linker.h"

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include "core/model/dependency_rules.h"
#include "core/model/id.h"
#include "core/model/settings_rules.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/model/references.h"
#include "keyreel/model/settings.h"

namespace keyreel {
namespace {

v1::Reference ReferenceTo(const v1::VersionInfo& info) {
  v1::Reference reference;
  reference.set_id(info.id());
  reference.set_digest(info.digest());
  return reference;
}

std::string NameOf(const v1::VersionInfo& info) { return info.name().empty() ? info.id() : Printable(info.name()); }

// A reference to whatever is newest of the same asset. One without a lasting ID has no asset, and stays.
void Unpin(v1::Reference& reference) {
  absl::StatusOr<AssetId> id = ParseId(reference.id());
  if (!id.ok() || id->temporary()) return;
  reference.set_id(AssetId{id->kind, id->number, id->text}.ToString());
  reference.clear_digest();
}

// A composition stays on its skeleton while its parts fit that, and otherwise takes the largest of theirs.
absl::Status ChooseSkeleton(Bundle& bundle) {
  if (!bundle.skeleton.joints.empty() && Validate(bundle).ok()) return absl::OkStatus();
  const Skeleton* largest = nullptr;
  for (const auto& [reference, use] : FindReferences(bundle)) {
    if (use != Use::kPlayback) continue;
    const Skeleton& skeleton = *bundle.dependencies.at(reference->digest())->skeleton;
    if (largest == nullptr || skeleton.joints.size() > largest->joints.size()) largest = &skeleton;
  }
  if (largest == nullptr && bundle.skeleton.joints.empty()) {
    return Invalid("it refers to no clip, so it has no skeleton. Give it a clip.");
  }
  if (largest == nullptr) return absl::OkStatus();
  bundle.skeleton = *largest;
  bundle.mesh = nullptr;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<const Downloaded*> Linker::Fetch(const std::string& id) {
  if (const auto known = fetched_.find(id); known != fetched_.end()) return &known->second;
  KEYREEL_ASSIGN_OR_RETURN(Downloaded downloaded, Download(channels_, id, options_));
  return &(fetched_[id] = std::move(downloaded));
}

absl::StatusOr<v1::Reference> Linker::Include(const std::string& id, Dependencies& dependencies) {
  KEYREEL_ASSIGN_OR_RETURN(const Downloaded* found, Fetch(id));
  const auto& [info, bundle, offline] = found->asset;
  if (!bundle.clip && !bundle.composition) {
    return Invalid(NameOf(info), " is ", TypeWords(info.type()), ", which cannot be played. Refer to a clip.");
  }
  dependencies.insert(bundle.dependencies.begin(), bundle.dependencies.end());
  dependencies[info.digest()] = std::make_shared<const Dependency>(
      Dependency{info.id(), info.name(), std::make_shared<const Skeleton>(bundle.skeleton), found->joint_count,
                 found->mesh_digest, bundle.clip, bundle.composition});
  return ReferenceTo(info);
}

absl::Status Linker::Pin(v1::Reference& reference, Use use, Dependencies& dependencies) {
  if (use == Use::kRecord || dependencies.contains(reference.digest())) return absl::OkStatus();
  if (reference.id().empty()) return MissingDependency(reference);
  const absl::StatusOr<v1::Reference> pinned = Include(reference.id(), dependencies);
  if (absl::IsNotFound(pinned.status())) return About("it refers to what is not there", pinned.status());
  if (!pinned.ok()) return pinned.status();
  if (!reference.digest().empty() && reference.digest() != pinned->digest()) {
    return absl::NotFoundError(absl::StrCat("it refers to ", Printable(reference.id()),
                                            ", which has other content on this server. Refer to it again by name."));
  }
  reference = *pinned;
  return absl::OkStatus();
}

absl::Status Linker::PinProp(v1::Reference& reference) {
  if (!reference.digest().empty()) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(const Downloaded* found, Fetch(reference.id()));
  const auto& [info, bundle, offline] = found->asset;
  if (bundle.clip || bundle.composition)
    return Invalid(NameOf(info), " is ", TypeWords(info.type()), ". A prop is a mesh.");
  reference = ReferenceTo(info);
  return absl::OkStatus();
}

absl::Status Linker::SaveSourcePose(v1::ClipSettings& settings) {
  const v1::Reference& source = settings.retarget_source_asset();
  if (source.id().empty() || (!source.digest().empty() && !settings.retarget_source_asset_reference_pose().empty())) {
    return absl::OkStatus();
  }
  KEYREEL_ASSIGN_OR_RETURN(const Downloaded* found, About("retarget_source_asset", Fetch(source.id())));
  const auto& [info, bundle, offline] = found->asset;
  if (bundle.clip || bundle.composition) {
    return Invalid("retarget_source_asset: ", NameOf(info), " is ", TypeWords(info.type()),
                   ". Give a mesh or a skeleton.");
  }
  SetRetargetSourceAsset(ReferenceTo(info), bundle.skeleton, settings);
  return absl::OkStatus();
}

absl::Status Linker::UpdateRetargetSource(v1::ClipSettings& settings) {
  v1::ClipSettings updated = settings;
  updated.clear_retarget_source_asset_reference_pose();
  if (updated.has_retarget_source_asset()) Unpin(*updated.mutable_retarget_source_asset());
  KEYREEL_RETURN_IF_ERROR(SaveSourcePose(updated));
  settings = std::move(updated);
  return absl::OkStatus();
}

absl::Status Linker::Link(Bundle& bundle) {
  Bundle linked = bundle;
  KEYREEL_RETURN_IF_ERROR(ChangeReferences(linked, [&](v1::Reference& reference, Use use) {
    if (absl::Status formed = ValidateChoices(reference); !formed.ok()) return formed;
    return use == Use::kRecord && bundle.composition ? PinProp(reference) : Pin(reference, use, linked.dependencies);
  }));
  if (linked.clip) KEYREEL_RETURN_IF_ERROR(SaveSourcePose(linked.clip->settings));
  if (linked.composition) {
    const auto composition = std::make_shared<v1::Composition>(*linked.composition);
    FollowParent(*composition, linked.dependencies);
    linked.composition = composition;
  }
  DropUnusedDependencies(linked);
  KEYREEL_RETURN_IF_ERROR(CheckComplete(linked));
  if (linked.composition) KEYREEL_RETURN_IF_ERROR(ChooseSkeleton(linked));
  KEYREEL_RETURN_IF_ERROR(Validate(linked));
  bundle = std::move(linked);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<MovedPin>> Linker::MovePins(Bundle& bundle) {
  Bundle moved = bundle;
  KEYREEL_RETURN_IF_ERROR(ChangeReferences(moved, [&](v1::Reference& reference, Use /*use*/) {
    v1::Reference newest = reference;
    Unpin(newest);
    // An asset in the trash has no newest version.
    if (!absl::IsNotFound(Fetch(newest.id()).status())) reference = std::move(newest);
    return absl::OkStatus();
  }));
  KEYREEL_RETURN_IF_ERROR(Link(moved));
  const std::vector<FoundReference> before = FindReferences(bundle);
  const std::vector<FoundReference> after = FindReferences(moved);
  std::vector<MovedPin> pins;
  std::set<std::string> reported;
  for (size_t index = 0; index < before.size(); ++index) {
    const std::string& from = before[index].reference->id();
    const std::string& to = after[index].reference->id();
    if (from == to || !reported.insert(from).second) continue;
    v1::Reference asset = *before[index].reference;
    Unpin(asset);
    KEYREEL_ASSIGN_OR_RETURN(const Downloaded* newest, Fetch(asset.id()));
    pins.push_back({newest->asset.info.name(), from, to});
  }
  bundle = std::move(moved);
  return pins;
}

}  // namespace keyreel
