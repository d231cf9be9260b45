#include "core/formats/bvh/losses.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/formats/bvh/names.h"
#include "core/formats/losses.h"
#include "core/model/text.h"
#include "core/model/words.h"

namespace keyreel::bvh {
namespace {

// Exporters leave this much in a scale that nobody set.
constexpr float kScaleNoise = 1e-4F;

bool IsOnFrame(double seconds, const FrameRate& rate) {
  return std::abs(std::remainder(seconds * rate.PerSecond(), 1)) <= kFrameTolerance;
}

// Whether straight lines between the clip's frames give the same motion.
bool FitsFrames(const Track& track, const Clip& clip) {
  if (track.size() == 1) return true;
  const double slack = kFrameTolerance * clip.frame_rate.Seconds(1);
  if (track.times().front() < -slack || track.times().back() > clip.length + slack) return false;
  for (size_t key = 0; key < track.size(); ++key) {
    if (!IsOnFrame(track.times()[key], clip.frame_rate)) return false;
    if (key > 0 && track.easing(key - 1) != v1::EASING_LINEAR) return false;
  }
  return true;
}

void WarnOfDropped(const Document& document, Warnings& warnings) {
  std::vector<std::string> dropped = BeyondAnimation(document);
  if (document.mesh) dropped.emplace_back("the mesh");
  for (const Clip& clip : document.clips) {
    if (!clip.curves.empty()) dropped.push_back(Counted(clip.curves.size(), "curve"));
    if (!clip.attributes.empty()) dropped.push_back(Counted(clip.attributes.size(), "custom attribute"));
    if (clip.first_frame != 0) dropped.emplace_back("the first frame's number");
    if (!clip.name.empty() && !clip.name_is_provenance) dropped.push_back("the clip's name " + Quoted(clip.name));
  }
  if (!dropped.empty()) {
    warnings.push_back(absl::StrCat("left out what BVH cannot hold: ", absl::StrJoin(dropped, ", "),
                                    ". A .keyreel file keeps everything."));
  }
}

void WarnOfSampling(const Clip& clip, Warnings& warnings) {
  const auto unfit = std::count_if(clip.tracks.begin(), clip.tracks.end(),
                                   [&](const auto& entry) { return !FitsFrames(*entry.second, clip); });
  if (unfit > 0) {
    warnings.push_back(absl::StrCat("BVH holds only frames, ", clip.frame_rate.PerSecond(), " a second, so ", unfit,
                                    unfit == 1 ? " track loses" : " tracks lose", " keys or easing between frames."));
  }
  if (!IsOnFrame(clip.length, clip.frame_rate)) {
    warnings.push_back(absl::StrCat("the clip ends between two frames, at ", clip.length,
                                    " s, so its last pose is written at the next frame."));
  }
}

void WarnOfNames(const Skeleton& skeleton, Warnings& warnings) {
  const auto changes = [](const Joint& joint) { return WritableName(joint.name) != joint.name; };
  const auto first = std::find_if(skeleton.joints.begin(), skeleton.joints.end(), changes);
  if (first == skeleton.joints.end()) return;
  warnings.push_back(absl::StrCat("BVH cannot hold a joint name such as ", Quoted(first->name),
                                  ", so it is written as ", Quoted(WritableName(first->name)), "."));
}

}  // namespace

void WarnOfLosses(const Document& document, Warnings& warnings) {
  WarnOfDropped(document, warnings);
  for (const Clip& clip : document.clips) WarnOfSampling(clip, warnings);
  if (HasScale(document, kScaleNoise)) {
    warnings.push_back("scale is left out, as few programs read it from BVH. Each joint is still placed where it was.");
  }
  if (HasRestRotation(document.skeleton)) {
    warnings.push_back(
        "a BVH rest pose has no rotations, so it differs from the skeleton's. The frames are unaffected.");
  }
  WarnOfNames(document.skeleton, warnings);
}

bool HasRestRotation(const Skeleton& skeleton) {
  return std::any_of(skeleton.joints.begin(), skeleton.joints.end(), [](const Joint& joint) {
    return joint.rest.rotation.x != 0 || joint.rest.rotation.y != 0 || joint.rest.rotation.z != 0;
  });
}

bool HasScale(const Document& document, float tolerance) {
  const auto scales = [tolerance](float factor) { return std::abs(factor - 1) > tolerance; };
  for (const Joint& joint : document.skeleton.joints) {
    if (scales(joint.rest.scale.x) || scales(joint.rest.scale.y) || scales(joint.rest.scale.z)) return true;
  }
  for (const Clip& clip : document.clips) {
    for (const auto& [target, track] : clip.tracks) {
      const std::vector<float>& values = track->keys().values;
      if (target.channel == v1::CHANNEL_SCALE && std::any_of(values.begin(), values.end(), scales)) return true;
    }
  }
  return false;
}

}  // namespace keyreel::bvh
