// The settings that need more than reading or writing a field of v1::ClipSettings.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "keyreel/model/bundle.h"
#include "keyreel/v1/settings.pb.h"

namespace keyreel {

// Those of its clip or composition, or the defaults.
const v1::ClipSettings& SettingsOf(const Bundle& bundle);

// number_of_sampled_frames: the spans of one frame that its length takes. number_of_sampled_keys is one more.
int64_t SampledFrames(const Clip& clip);

// animation_track_names: the joints that have tracks, in the order of the skeleton.
std::vector<std::string> TrackNames(const Clip& clip, const Skeleton& skeleton);

// Replaces each setting that `changes` has, whole: a list is not joined to the old one.
void OverrideSettings(const v1::ClipSettings& changes, v1::ClipSettings& settings);

// Refers to `asset`, and saves the rest pose of its skeleton.
void SetRetargetSourceAsset(const v1::Reference& asset, const Skeleton& skeleton, v1::ClipSettings& settings);
// Removes the reference and the saved pose.
void ClearRetargetSourceAsset(v1::ClipSettings& settings);

}  // namespace keyreel
