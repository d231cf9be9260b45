#include "client/workflow/version_loader.h"

#include "client/workflow/shipment.h"
#include "core/edit/build.h"
#include "core/model/id.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr size_t kMostParts = 32;

// What is in the trash is served only within the versions that pin it.
bool IsOutOfReach(const absl::Status& status) { return absl::IsNotFound(status) || absl::IsPermissionDenied(status); }

// As the server does it. Gives false, and changes nothing, if `newest` is no longer that skeleton.
bool CatchUp(const Skeleton& newest, Skeleton& pinned) {
  if (newest.placeholder != pinned.placeholder || !CheckFit(pinned, newest).ok() || !SameBuild(pinned, newest))
    return false;
  JointIndex places = IndexJoints(pinned);
  for (const Joint& later : newest.joints) {
    if (!places.emplace(later.name, pinned.joints.size()).second) continue;
    pinned.joints.push_back(later);
    if (later.parent != Joint::kNoParent) pinned.joints.back().parent = places.at(newest.joints[later.parent].name);
  }
  pinned.sockets = newest.sockets;
  pinned.settings = newest.settings;
  return true;
}

}  // namespace

absl::StatusOr<uint32_t> VersionLoader::NewestVersion(int64_t skeleton) {
  const std::lock_guard lock(mutex_);
  if (!newest_) {
    KEYREEL_ASSIGN_OR_RETURN(
        const Page<v1::VersionInfo> page,
        client_.ListAssets(project_, {.type = v1::ASSET_TYPE_SKELETON, .developers = true, .call = call_}));
    newest_.emplace();
    for (const v1::VersionInfo& info : page.items) newest_->emplace(AssetNumber(info.id()), info.version());
  }
  if (const auto known = newest_->find(skeleton); known != newest_->end()) return known->second;
  const absl::StatusOr<v1::VersionInfo> info = client_.Describe(VersionId(skeleton, 0), call_);
  if (!info.ok() && !IsOutOfReach(info.status())) return info.status();
  return (*newest_)[skeleton] = info.ok() ? info->version() : 0;
}

absl::StatusOr<VersionLoader::Part> VersionLoader::GetPart(const std::string& id, bool mesh) {
  const std::lock_guard lock(mutex_);
  if (const auto known = parts_.find({id, mesh}); known != parts_.end()) return known->second;
  KEYREEL_RETURN_IF_ERROR(away_);
  absl::StatusOr<Asset> asset = client_.Get(id, {.mesh = mesh, .call = call_});
  if (absl::IsUnavailable(asset.status())) away_ = asset.status();
  KEYREEL_RETURN_IF_ERROR(asset.status());
  if (parts_.size() >= kMostParts) parts_.clear();
  return parts_[{id, mesh}] = std::make_shared<const Bundle>(std::move(asset->bundle));
}

absl::StatusOr<Bundle> VersionLoader::GetCharacter(const std::string& pinned, bool mesh, NewestSkeletons& skeletons) {
  const int64_t asset = AssetNumber(pinned);
  if (!skeletons.contains(asset)) {
    KEYREEL_ASSIGN_OR_RETURN(const uint32_t version, NewestVersion(asset));
    skeletons[asset] = version;
  }
  if (skeletons[asset] == 0) return absl::NotFoundError(pinned + " is in the trash.");
  KEYREEL_ASSIGN_OR_RETURN(const Part own, GetPart(pinned, mesh));
  Bundle character = *own;
  if (const std::string id = VersionId(asset, skeletons[asset]); id != pinned) {
    KEYREEL_ASSIGN_OR_RETURN(const Part newest, GetPart(id, mesh));
    if (CatchUp(newest->skeleton, character.skeleton)) character.mesh = newest->mesh;
  }
  return character;
}

absl::Status VersionLoader::Dress(Asset& asset, bool mesh, NewestSkeletons& skeletons) {
  Bundle& bundle = asset.bundle;
  const bool own_mesh = mesh && !asset.info.mesh().empty();
  KEYREEL_ASSIGN_OR_RETURN(Bundle character, GetCharacter(asset.info.skeleton(), mesh && !own_mesh, skeletons));
  if (own_mesh) {
    KEYREEL_ASSIGN_OR_RETURN(const Part part, GetPart(asset.info.mesh(), true));
    character.mesh = part->mesh;
  }
  for (auto& [digest, served] : bundle.dependencies) {
    const absl::StatusOr<v1::VersionInfo> info = client_.Describe(served->id, call_);
    absl::StatusOr<Bundle> own = info.ok() ? GetCharacter(info->skeleton(), false, skeletons) : info.status();
    if (!own.ok() && !IsOutOfReach(own.status())) return own.status();
    Dependency dependency = *served;
    if (own.ok()) {
      dependency.skeleton = std::make_shared<const Skeleton>(std::move(own->skeleton));
    } else if (*served->skeleton == bundle.skeleton) {
      dependency.skeleton = std::make_shared<const Skeleton>(character.skeleton);
    }
    served = std::make_shared<const Dependency>(std::move(dependency));
  }
  bundle.skeleton = std::move(character.skeleton);
  bundle.mesh = character.mesh && Validate(*character.mesh, bundle.skeleton).ok() ? character.mesh : nullptr;
  return absl::OkStatus();
}

absl::StatusOr<Asset> VersionLoader::Assemble(const std::string& id, bool mesh, NewestSkeletons& skeletons) {
  KEYREEL_ASSIGN_OR_RETURN(Asset asset, client_.Get(id, {.mesh = false, .call = call_}));
  const absl::Status dressed = Dress(asset, mesh, skeletons);
  if (IsOutOfReach(dressed)) return client_.Get(id, {.mesh = mesh, .call = call_});
  KEYREEL_RETURN_IF_ERROR(dressed);
  return asset;
}

absl::StatusOr<Asset> VersionLoader::Load(const std::string& id, bool mesh, NewestSkeletons& skeletons) {
  std::unique_lock lock(mutex_);
  KEYREEL_RETURN_IF_ERROR(away_);
  lock.unlock();
  absl::StatusOr<Asset> asset = Assemble(id, mesh, skeletons);
  lock.lock();
  if (absl::IsUnavailable(asset.status())) away_ = asset.status();
  return asset;
}

}  // namespace keyreel
