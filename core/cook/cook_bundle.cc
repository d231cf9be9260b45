#include "core/cook/cook_bundle.h"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "core/model/reference_walk.h"
#include "core/platform/status.h"
#include "keyreel/codec/compressed_clip.h"
#include "keyreel/model/references.h"
#include "keyreel/playback/player.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {
namespace {

void DropPreview(Bundle& bundle) {
  if (bundle.clip) bundle.clip->settings.clear_preview_pose_asset();
  if (!bundle.composition || !bundle.composition->settings().has_preview_pose_asset()) return;
  const auto composition = std::make_shared<v1::Composition>(*bundle.composition);
  composition->mutable_settings()->clear_preview_pose_asset();
  bundle.composition = composition;
}

// Set for a clip whose keys another asset reads, as a base or a pose: what a dedicated server does to its tracks.
using Borrowing = std::optional<v1::ServerStripping>;

// The clip as its cook is planned. Settings that thin it out are for when it is played, and do not apply if borrowed.
Clip AsUsed(Clip clip, Borrowing borrowing) {
  if (!borrowing) return clip;
  clip.settings.clear_platform_target_frame_rate();
  clip.settings.set_allow_frame_stripping(false);
  clip.settings.clear_variable_frame_stripping_settings();
  clip.settings.clear_enable_root_motion();
  clip.settings.set_strip_anim_data_on_dedicated_server(*borrowing);
  return clip;
}

// A base loses its tracks only along with its additive, which would otherwise play as the base's inverse.
v1::ServerStripping StrippingOfBase(const v1::ClipSettings& additive) {
  return additive.enable_root_motion() ? v1::SERVER_STRIPPING_DO_NOT_STRIP
                                       : additive.strip_anim_data_on_dedicated_server();
}

class Kitchen {
 public:
  Kitchen(const Dependencies& sources, ClipCooker cook) : sources_(sources), cook_(cook) {}

  // `part` has no dependencies of its own.
  Bundle Cook(const std::string& digest, const std::string& name, Bundle part, Borrowing borrowing = {}) {
    Borrowing of_parts;
    if (part.composition && part.composition->has_pose_asset()) of_parts = v1::SERVER_STRIPPING_DO_NOT_STRIP;
    if (part.clip) {
      const Clip used = AsUsed(*part.clip, borrowing);
      of_parts = StrippingOfBase(used.settings);
      const absl::StatusOr<Clip> cooked = cook_(digest, part.skeleton, used);
      status_.Update(name.empty() ? cooked.status() : About(name, cooked.status()));
      if (cooked.ok()) TakeKeys(*cooked, *part.clip);
    }
    DropPreview(part);
    status_.Update(ChangeReferences(part, [&](v1::Reference& reference, Use use) {
      if (use == Use::kPlayback) reference.set_digest(CookedDigest(reference, of_parts));
      return absl::OkStatus();
    }));
    return part;
  }

  const absl::Status& status() const { return status_; }
  const Dependencies& cooked() const { return cooked_; }

 private:
  static void TakeKeys(const Clip& cooked, Clip& clip) {
    clip.tracks.clear();
    clip.curves.clear();
    clip.curve_kinds.clear();
    clip.layers.clear();
    clip.keyframes.clear();
    clip.compressed = cooked.compressed;
    if (cooked.settings.has_root_joint()) clip.settings.set_root_joint(cooked.settings.root_joint());
  }

  std::string CookedDigest(const v1::Reference& reference, Borrowing borrowing) {
    const std::pair key(reference.digest(), borrowing);
    if (const auto known = digests_.find(key); known != digests_.end()) return known->second;
    const Dependency& source = *sources_.at(reference.digest());
    const Bundle part = Cook(reference.digest(), Describe(reference, sources_),
                             {*source.skeleton, nullptr, source.clip, source.composition}, borrowing);
    return digests_[key] = AddDependency(part, cooked_, source.id, source.name).digest();
  }

  const Dependencies& sources_;
  ClipCooker cook_;
  absl::Status status_;
  Dependencies cooked_;
  std::map<std::pair<std::string, Borrowing>, std::string> digests_;
};

}  // namespace

absl::StatusOr<Bundle> CookBundle(Bundle bundle, ClipCooker cook) {
  KEYREEL_RETURN_IF_ERROR(CheckComplete(bundle));
  const Dependencies sources = std::exchange(bundle.dependencies, {});
  Kitchen kitchen(sources, cook);
  bundle = kitchen.Cook("", "", std::move(bundle));
  KEYREEL_RETURN_IF_ERROR(kitchen.status());
  bundle.dependencies = kitchen.cooked();
  return FlattenChildMontage(bundle);
}

absl::StatusOr<Compressed> CookClip(const Skeleton& skeleton, const Clip& clip, const CookPlan& plan) {
  if (!plan.strip_tracks) return Compress(skeleton, clip, plan.compress);
  KEYREEL_ASSIGN_OR_RETURN(Clip stripped, Decompress(skeleton, clip));
  stripped.tracks.clear();
  stripped.layers.clear();
  return Compress(skeleton, stripped, plan.compress);
}

absl::StatusOr<Bundle> Cook(const Bundle& bundle, const v1::ProjectSettings& project, absl::string_view platform) {
  KEYREEL_RETURN_IF_ERROR(FindPlatform(project, platform).status());
  return CookBundle(bundle,
                    [&](const std::string&, const Skeleton& skeleton, const Clip& clip) -> absl::StatusOr<Clip> {
                      KEYREEL_ASSIGN_OR_RETURN(const CookPlan plan, PlanCook(clip, project, platform));
                      KEYREEL_ASSIGN_OR_RETURN(Compressed cooked, CookClip(skeleton, clip, plan));
                      return std::move(cooked.clip);
                    });
}

}  // namespace keyreel
