#include "keyreel/model/settings.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/model/messages.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {

const v1::ClipSettings& SettingsOf(const Bundle& bundle) {
  if (bundle.clip) return bundle.clip->settings;
  return bundle.composition ? bundle.composition->settings() : v1::ClipSettings::default_instance();
}

int64_t SampledFrames(const Clip& clip) {
  // A length that a file rounded up is no further frame.
  constexpr double kRounding = 0.01;
  return static_cast<int64_t>(std::max(std::ceil(clip.length * clip.frame_rate.PerSecond() - kRounding), 0.0));
}

std::vector<std::string> TrackNames(const Clip& clip, const Skeleton& skeleton) {
  std::vector<std::string> names;
  for (const Joint& joint : skeleton.joints) {
    const auto track = clip.tracks.lower_bound({joint.name, v1::CHANNEL_UNSPECIFIED});
    if (track != clip.tracks.end() && track->first.joint == joint.name) names.push_back(joint.name);
  }
  return names;
}

void OverrideSettings(const v1::ClipSettings& changes, v1::ClipSettings& settings) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  v1::ClipSettings::GetReflection()->ListFields(changes, &fields);
  for (const auto* field : fields) v1::ClipSettings::GetReflection()->ClearField(&settings, field);
  if (changes.has_retarget_source_asset()) ClearRetargetSourceAsset(settings);
  settings.MergeFrom(changes);
}

void SetRetargetSourceAsset(const v1::Reference& asset, const Skeleton& skeleton, v1::ClipSettings& settings) {
  *settings.mutable_retarget_source_asset() = asset;
  settings.clear_retarget_source_asset_reference_pose();
  for (const Joint& joint : skeleton.joints) {
    v1::JointTransform& saved = *settings.add_retarget_source_asset_reference_pose();
    saved.set_joint(joint.name);
    *saved.mutable_transform() = ToMessage(joint.rest);
  }
}

void ClearRetargetSourceAsset(v1::ClipSettings& settings) {
  settings.clear_retarget_source_asset();
  settings.clear_retarget_source_asset_reference_pose();
}

}  // namespace keyreel
