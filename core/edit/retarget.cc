#include "keyreel/edit/retarget.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "core/edit/bake_poses.h"
#include "core/edit/editable.h"
#include "core/edit/joint_links.h"
#include "core/edit/pose_transfer.h"
#include "core/edit/refit.h"
#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "core/playback/rotation.h"
#include "keyreel/model/settings.h"
#include "keyreel/playback/player.h"
#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

using namespace humanoid;
using Warnings = std::vector<std::string>;

constexpr int kSurveyPoses = 120;
// Of the leg. A bone that stretches less goes unmentioned.
constexpr double kStretch = 0.01;
// No arm turns this far in one frame of a capture.
constexpr double kJumpDegrees = 30;

void WarnOf(absl::string_view what, const std::set<std::string>& names, Warnings& warnings) {
  if (!names.empty()) warnings.push_back(absl::StrCat(what, ": ", ListNames(names), "."));
}

absl::Status CheckRetargetable(const Clip& clip, const Skeleton& source, const Skeleton& target) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  if (!source.placeholder && !target.placeholder) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat("the ", source.placeholder ? "clip" : "target",
                                                    " has only a tree of Poses, with no rest pose. Give its rig."));
}

// Whether the keys of each joint, or of a layer on it, are in the clip.
std::vector<bool> Keyed(const Clip& clip, const Skeleton& skeleton) {
  const JointIndex index = IndexJoints(skeleton);
  std::vector<bool> keyed(skeleton.joints.size());
  for (const auto& [target, track] : clip.tracks) keyed[index.at(target.joint)] = true;
  for (const KeyLayer& layer : clip.layers) {
    for (const auto& [target, track] : layer.tracks) {
      if (!layer.muted) keyed[index.at(target.joint)] = true;
    }
  }
  return keyed;
}

// All but the tracks, without what has gone into them or tells of the old proportions.
Clip Outline(const Clip& clip, Warnings& warnings) {
  Clip outline = clip;
  outline.tracks.clear();
  outline.layers.clear();
  outline.keyframes.clear();
  outline.tracks_start_at_first_key = false;
  outline.settings.clear_retarget_source();
  ClearRetargetSourceAsset(outline.settings);
  std::set<std::string> baked;
  std::set<std::string> muted;
  for (const KeyLayer& layer : clip.layers) (layer.muted ? muted : baked).insert(layer.name);
  WarnOf("baked the key layers into the keys", baked, warnings);
  WarnOf("left out the muted key layers", muted, warnings);
  const auto has_data = [](const v1::KeyframeRecord& keyframe) {
    return !keyframe.opaque().empty() || absl::c_any_of(keyframe.poses(), [](const v1::PoseRecord& pose) {
      return !pose.opaque().empty() || (pose.weight() != 0 && pose.weight() != 1);
    });
  };
  if (absl::c_any_of(clip.keyframes, has_data)) {
    warnings.emplace_back("left out the weights and Roblox data of the old keyframes and Poses.");
  }
  return outline;
}

class Retargeter {
 public:
  Retargeter(const Clip& clip, const Skeleton& source, const Skeleton& target, const Links& links, Warnings& warnings)
      : clip_(clip),
        source_(source),
        target_(target),
        links_(links),
        warnings_(warnings),
        index_(IndexJoints(source)),
        sampler_(source, clip, {.step = HoldsKeys(clip), .layers = true}),
        transfer_(source, target, links, Survey()),
        followers_(source.joints.size(), kNone) {
    for (const Link& link : links.pairs) followers_[link.source] = link.target;
  }

  absl::StatusOr<Clip> Run() {
    WarnOfBodies();
    WarnOfLostMotion();
    WarnOfTPose();
    Clip result = Outline(clip_, warnings_);
    if (!result.opaque.empty())
      warnings_.emplace_back("left out the clip's Roblox data, which may describe its old rig.");
    result.opaque.clear();
    CarrySettings(result.settings);
    CarryAttributes(result.attributes);
    KEYREEL_ASSIGN_OR_RETURN(result.tracks, Bake());
    return result;
  }

 private:
  std::vector<Transform> SourceAt(double seconds) const {
    std::vector<Transform> pose = RestPose(source_);
    sampler_.SamplePose(seconds, absl::MakeSpan(pose));
    return pose;
  }

  // On frames, since a foot can dip between them, and not the first, which may be only a T-pose.
  std::vector<std::vector<Transform>> Survey() const {
    std::vector<std::vector<Transform>> poses(kSurveyPoses);
    const double rate = clip_.frame_rate.PerSecond();
    for (int at = 0; at < kSurveyPoses; ++at) {
      poses[at] = SourceAt(std::ceil(clip_.length * rate * (at + 0.5) / kSurveyPoses) / rate);
    }
    return poses;
  }

  absl::StatusOr<std::map<TrackTarget, TrackPtr>> Bake() const {
    const std::vector<bool> keyed = Keyed(clip_, source_);
    std::vector<bool> driven(target_.joints.size());
    for (int joint = 0; joint < static_cast<int>(driven.size()); ++joint) {
      driven[joint] = transfer_.SourceOf(joint) != kNone && keyed[transfer_.SourceOf(joint)];
    }
    // What such a clip says is its change from rest, so the gap between the two rest poses must not become part of it.
    const bool adds_to_rest = clip_.settings.additive_anim_type() != v1::ADDITIVE_TYPE_NONE &&
                              clip_.settings.ref_pose_type() == v1::BASE_POSE_REF_POSE;
    const std::vector<Transform> base = transfer_.Apply(RestPose(source_));
    return BakePoses(clip_, target_, driven, [&](double seconds) {
      std::vector<Transform> pose = transfer_.Apply(SourceAt(seconds));
      for (size_t joint = 0; adds_to_rest && joint < pose.size(); ++joint) {
        const Transform& rest = target_.joints[joint].rest;
        pose[joint].translation += rest.translation - base[joint].translation;
        pose[joint].rotation =
            glm::quat(Unit(pose[joint].rotation) * glm::conjugate(Unit(base[joint].rotation)) * Unit(rest.rotation));
      }
      return pose;
    });
  }

  void CarrySettings(v1::ClipSettings& settings) {
    const int old_root = index_.at(RootJoint(clip_, source_));
    const int hips = links_.target.joints[kHips];
    const bool on_hips = followers_[old_root] == kNone && IsBelow(source_, links_.source.joints[kHips], old_root);
    const int root = on_hips ? hips : followers_[old_root];
    const bool locked = settings.enable_root_motion() || settings.force_root_lock();
    if (root == kNone) {
      if (!settings.root_joint().empty()) warnings_.emplace_back("no joint follows the root_joint, so it was cleared.");
      settings.clear_root_joint();
    } else if (locked || !settings.root_joint().empty()) {
      settings.set_root_joint(target_.joints[root].name);
    }
    if (locked && on_hips) {
      warnings_.emplace_back(
          "no joint follows the source's root, so root motion and the root lock now take all of the hips' motion.");
    }
    if (settings.has_ref_pose_seq()) {
      warnings_.emplace_back("ref_pose_seq is on the old skeleton, so it was cleared. Retarget it, and set it again.");
      settings.clear_ref_pose_seq();
      if (settings.ref_pose_type() == v1::BASE_POSE_ANIM_SCALED ||
          settings.ref_pose_type() == v1::BASE_POSE_ANIM_FRAME) {
        absl::StrAppend(&warnings_.back(), " So were additive_anim_type and ref_pose_type, which need it.");
        settings.clear_additive_anim_type();
        settings.clear_ref_pose_type();
      }
    }
    if (settings.has_preview_pose_asset()) {
      warnings_.emplace_back("preview_pose_asset is on the old skeleton, so it was cleared.");
      settings.clear_preview_pose_asset();
    }
  }

  void CarryAttributes(std::vector<v1::JointAttribute>& attributes) {
    std::set<std::string> lost;
    for (v1::JointAttribute& attribute : std::exchange(attributes, {})) {
      const int joint = followers_[index_.at(attribute.joint())];
      if (joint == kNone) {
        lost.insert(attribute.name());
        continue;
      }
      attribute.set_joint(target_.joints[joint].name);
      attributes.push_back(std::move(attribute));
    }
    absl::c_sort(attributes, ComesBefore);
    WarnOf("left out the attributes of joints that nothing follows", lost, warnings_);
  }

  void WarnOfBodies() {
    if (!transfer_.source_stance().known || !transfer_.target_stance().known) {
      warnings_.push_back(absl::StrCat("the joint map finds no hips and limbs in the ",
                                       transfer_.source_stance().known ? "target" : "source",
                                       ", so the two rest poses are taken to be alike and to face the same way."));
      return;
    }
    for (const auto& [which, stance] :
         {std::pair("source", &transfer_.source_stance()), std::pair("target", &transfer_.target_stance())}) {
      if (!stance->lopsided) continue;
      warnings_.push_back(absl::StrCat("the ", which, "'s rest pose is not symmetrical, so its trunk, head and feet ",
                                       "may come out tilted. Export it with a T-pose or A-pose as its bind pose."));
    }
    std::set<std::string> idle;
    for (int part = kHead; part < kParts; ++part) {
      const int limb = LimbOf(part);
      const int joint = links_.target.joints[part];
      if (joint == kNone || limb == kShoulder || limb >= kToes || transfer_.SourceOf(joint) != kNone) continue;
      idle.insert(target_.joints[joint].name);
    }
    WarnOf("the source has nothing for these joints, which stay at rest", idle, warnings_);
  }

  void WarnOfLostMotion() {
    // The rotation of a joint that is above one which is followed is part of that one's.
    std::vector<bool> felt(source_.joints.size());
    std::vector<bool> moves(source_.joints.size());
    for (const Link& link : links_.pairs) moves[link.source] = link.part == kNone;
    for (int joint = links_.source.joints[kHips]; joint != kNone; joint = source_.joints[joint].parent)
      moves[joint] = true;
    for (int joint = static_cast<int>(felt.size()); joint-- > 0;) {
      if (followers_[joint] != kNone) felt[joint] = true;
      if (felt[joint] && source_.joints[joint].parent != Joint::kNoParent) felt[source_.joints[joint].parent] = true;
    }
    const std::vector<double> units = TranslationUnits(source_);
    std::set<std::string> unfollowed;
    std::set<std::string> stretched;
    for (const auto& [target, track] : clip_.tracks) {
      const int joint = index_.at(target.joint);
      if (!Changes(*track)) continue;
      if (!felt[joint]) {
        unfollowed.insert(target.joint);
      } else if (target.channel == v1::CHANNEL_SCALE ||
                 (target.channel == v1::CHANNEL_TRANSLATION && !moves[joint] &&
                  Reach(*track) * units[joint] > kStretch * transfer_.source_stance().leg)) {
        stretched.insert(target.joint);
      }
    }
    WarnOf("left out the motion of joints that nothing in the target follows", unfollowed, warnings_);
    WarnOf("the target keeps its own bones' lengths, so these joints no longer slide or scale", stretched, warnings_);
  }

  static double Reach(const Track& track) {
    const std::vector<float>& values = track.keys().values;
    float reach = 0;
    for (size_t at = 0; at < values.size(); ++at)
      reach = std::max(reach, std::abs(values[at] - values[at % kVectorWidth]));
    return reach;
  }

  // Capture is often published with one, for tools that need it to find the rest pose.
  void WarnOfTPose() {
    const int64_t frames = std::llround(clip_.length * clip_.frame_rate.PerSecond());
    const std::vector<Transform> first = SourceAt(0);
    if (frames < 2 || !transfer_.IsTPose(first)) return;
    const std::vector<Transform> second = SourceAt(clip_.frame_rate.Seconds(1));
    const auto jumps = [&](Side side) {
      const int arm = links_.source.At(side, kUpperArm);
      return glm::degrees(AngleBetween(Unit(first[arm].rotation), Unit(second[arm].rotation))) > kJumpDegrees;
    };
    if (absl::c_none_of(kSides, jumps)) return;
    warnings_.push_back(
        absl::StrCat("the first frame is a T-pose, and no part of the motion. Leave it out with --range ",
                     clip_.first_frame + 1, ":end."));
  }

  const Clip& clip_;
  const Skeleton& source_;
  const Skeleton& target_;
  const Links& links_;
  Warnings& warnings_;
  JointIndex index_;
  ClipSampler sampler_;
  PoseTransfer transfer_;
  // For each source joint, a target joint that is paired with it.
  std::vector<int> followers_;
};

}  // namespace

absl::StatusOr<Clip> Retarget(const Clip& clip, const Skeleton& source, const Skeleton& target, const JointMap& map,
                              std::vector<std::string>* warnings) {
  KEYREEL_RETURN_IF_ERROR(CheckRetargetable(clip, source, target));
  KEYREEL_ASSIGN_OR_RETURN(const Links links, ResolveJointMap(map, source, target));
  Warnings ignored;
  return Retargeter(clip, source, target, links, warnings != nullptr ? *warnings : ignored).Run();
}

bool RetargetsByModes(const Skeleton& source, const Skeleton& target) {
  return !target.settings.retarget_modes().empty() && CheckFit(source, target).ok();
}

absl::StatusOr<Clip> BakeRetargetModes(const Clip& clip, const Skeleton& source, const Skeleton& target,
                                       std::vector<std::string>* warnings) {
  KEYREEL_RETURN_IF_ERROR(CheckRetargetable(clip, source, target));
  KEYREEL_RETURN_IF_ERROR(CheckFit(source, target));
  // The result keeps its other settings, which would otherwise take effect twice.
  Bundle plain{.skeleton = source, .clip = clip};
  v1::ClipSettings& settings = plain.clip->settings = {};
  settings.set_interpolation(clip.settings.interpolation());
  settings.set_retarget_source(clip.settings.retarget_source());
  *settings.mutable_retarget_source_asset_reference_pose() = clip.settings.retarget_source_asset_reference_pose();
  KEYREEL_ASSIGN_OR_RETURN(Player player, Player::Create(plain, {.skeleton = &target}));
  Warnings ignored;
  Warnings& said = warnings != nullptr ? *warnings : ignored;
  Clip result = Outline(clip, said);
  if (clip.settings.has_ref_pose_seq()) {
    said.emplace_back("the additive's base keeps its own proportions. Retarget it too, and set ref_pose_seq to that.");
  }
  const auto pose_at = [&](double seconds) { return player.Sample(seconds).pose.ToTransforms(); };
  KEYREEL_ASSIGN_OR_RETURN(result.tracks, BakePoses(clip, target, Keyed(clip, target), pose_at));
  return result;
}

}  // namespace keyreel
