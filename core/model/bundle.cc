#include "keyreel/model/bundle.h"

#include "core/model/composition_rules.h"
#include "core/model/dependency_rules.h"
#include "core/model/reference_walk.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/asset.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

absl::Status ValidateMotion(const std::optional<Clip>& clip, const CompositionPtr& composition,
                            const Skeleton& skeleton) {
  if (clip && composition) return Invalid("it has both a clip and a composition. Give one or the other.");
  if (composition) return ValidateComposition(*composition, IndexJoints(skeleton));
  return clip ? Validate(*clip, skeleton) : absl::OkStatus();
}

absl::Status ValidateDependency(const Dependency* dependency) {
  if (dependency == nullptr || !dependency->skeleton || (!dependency->clip && !dependency->composition) ||
      dependency->joint_count == 0 || dependency->joint_count > dependency->skeleton->joints.size()) {
    return Invalid("it needs a skeleton, some of its joints, and a clip or composition. Make it with AddDependency.");
  }
  KEYREEL_RETURN_IF_ERROR(Validate(*dependency->skeleton));
  return ValidateMotion(dependency->clip, dependency->composition, *dependency->skeleton);
}

}  // namespace

absl::Status Validate(const Bundle& bundle) {
  KEYREEL_RETURN_IF_ERROR(Validate(bundle.skeleton));
  if (bundle.mesh) KEYREEL_RETURN_IF_ERROR(Validate(*bundle.mesh, bundle.skeleton));
  KEYREEL_RETURN_IF_ERROR(ValidateMotion(bundle.clip, bundle.composition, bundle.skeleton));
  KEYREEL_RETURN_IF_ERROR(CheckCount(bundle.dependencies.size(), kMaxDependencies, "dependencies"));
  for (const auto& [digest, dependency] : bundle.dependencies) {
    KEYREEL_RETURN_IF_ERROR(About("dependency " + Quoted(digest), ValidateDependency(dependency.get())));
  }
  return ValidateUses(bundle);
}

v1::AssetType TypeOf(const v1::Composition& composition) {
  switch (composition.kind_case()) {
    case v1::Composition::kPoseAsset:
      return v1::ASSET_TYPE_POSE_ASSET;
    case v1::Composition::kComposite:
      return v1::ASSET_TYPE_COMPOSITE;
    case v1::Composition::kMontage:
      return v1::ASSET_TYPE_MONTAGE;
    case v1::Composition::kChildMontage:
      return v1::ASSET_TYPE_CHILD_MONTAGE;
    case v1::Composition::kBlendSpace:
      return composition.blend_space().axes_size() > 1 ? v1::ASSET_TYPE_BLEND_SPACE_2D : v1::ASSET_TYPE_BLEND_SPACE_1D;
    case v1::Composition::kAimOffset:
      return composition.aim_offset().axes_size() > 1 ? v1::ASSET_TYPE_AIM_OFFSET_2D : v1::ASSET_TYPE_AIM_OFFSET_1D;
    case v1::Composition::kBlueprint:
      return v1::ASSET_TYPE_ANIMATION_BLUEPRINT;
    case v1::Composition::kShot:
      return v1::ASSET_TYPE_SHOT;
    case v1::Composition::KIND_NOT_SET:
      break;
  }
  return v1::ASSET_TYPE_UNSPECIFIED;
}

v1::AssetType TypeOf(const Bundle& bundle) {
  if (bundle.composition) return TypeOf(*bundle.composition);
  if (bundle.clip) return v1::ASSET_TYPE_CLIP;
  return bundle.mesh ? v1::ASSET_TYPE_MESH : v1::ASSET_TYPE_SKELETON;
}

}  // namespace keyreel
