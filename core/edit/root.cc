#include "keyreel/edit/root.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "core/edit/body.h"
#include "core/edit/editable.h"
#include "core/edit/heading.h"
#include "core/edit/keyframe_list.h"
#include "core/edit/name_words.h"
#include "core/edit/new_parent.h"
#include "core/edit/refit.h"
#include "core/edit/travellers.h"
#include "core/model/clip_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "core/playback/rotation.h"

namespace keyreel {
namespace {

using Sources = std::vector<const Track*>;

Sources Joined(Sources sources, const Sources& more) {
  for (const Track* track : more) {
    if (std::find(sources.begin(), sources.end(), track) == sources.end()) sources.push_back(track);
  }
  return sources;
}

// A move along the ground: what is at `from` goes to `to`, and turns by `yaw` radians about the vertical there.
struct Slide {
  glm::dvec3 from{0.0};
  glm::dvec3 to{0.0};
  double yaw = 0;
};

// A slide that may change over time.
struct Motion {
  std::function<Slide(double)> at = [](double) { return Slide(); };
  // The tracks that its positions come from, and its yaw.
  Sources travel;
  Sources turning;
  // Whether the joints that it is applied to need new rotations.
  bool turns = false;
};

bool IsAtRest(const Track& track, const Joint& joint, v1::Channel channel, double unit) {
  constexpr double kRounding = 1e-6;
  if (track.size() > 1) return false;
  Transform held = joint.rest;
  SetChannel(channel, track.value(0), held);
  return glm::distance(held.translation, joint.rest.translation) * unit <= kRounding &&
         AngleBetween(Unit(held.rotation), Unit(joint.rest.rotation)) <= kRounding;
}

// Gives `joint` the keys in `clip` that put it where `path` has it after `motion`, under its parent as that is in
// `clip`.
absl::Status Follow(const JointPath& path, const Motion& motion, const Skeleton& skeleton, int joint, double unit,
                    Clip& clip) {
  const Joint& own = skeleton.joints[joint];
  const JointPath under(clip, skeleton, joint);
  bool exact = true;
  const auto local_at = [&](double seconds) {
    const WorldTransform old = path.At(seconds).keyed;
    const Slide slide = motion.at(seconds);
    const glm::dmat3 turn = glm::mat3_cast(Yaw(slide.yaw));
    return LocalFor(under.At(seconds).parent, own.scale_inheritance, slide.to + turn * (old.position - slide.from),
                    turn * old.unscaled_basis, exact);
  };
  for (const v1::Channel channel : {v1::CHANNEL_TRANSLATION, v1::CHANNEL_ROTATION}) {
    const bool moves = channel == v1::CHANNEL_TRANSLATION;
    if (!moves && !motion.turns) continue;
    RefitRequest request{WidthOf(channel), Joined(path.Sources(channel), motion.turning), moves ? unit : 1};
    request.sources = Joined(request.sources, moves ? Joined(motion.travel, under.parent_sources()) : Sources());
    const TrackTarget target{own.name, channel};
    const TrackPtr previous = clip.tracks.contains(target) ? clip.tracks.at(target) : nullptr;
    const absl::StatusOr<TrackPtr> track =
        RefitTrack(clip, request, previous, [&](double seconds) { return ChannelOf(local_at(seconds), channel); });
    if (!exact) return UnevenScale(own.name);
    KEYREEL_RETURN_IF_ERROR(About(Describe(target), track.status()));
    if (previous || !IsAtRest(**track, own, channel, unit)) clip.tracks[target] = *track;
  }
  return absl::OkStatus();
}

absl::StatusOr<int> RootToEdit(const Clip& clip, const Skeleton& skeleton, const std::string& joint) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  if (skeleton.placeholder) {
    return absl::FailedPreconditionError("the clip has no rig, so it has no place on the ground. Give it its rig.");
  }
  return joint.empty() ? MainTraveller(clip, skeleton) : JointToEdit(skeleton, joint);
}

absl::StatusOr<Clip> MoveCharacter(const Clip& clip, const Skeleton& skeleton, int root, const Motion& motion) {
  const std::vector<double> units = TranslationUnits(skeleton);
  Clip result = clip;
  for (const int joint : Travellers(clip, skeleton, root)) {
    KEYREEL_RETURN_IF_ERROR(Follow(JointPath(clip, skeleton, joint), motion, skeleton, joint, units[joint], result));
  }
  // A joint that no longer travels is still the one that the next edit means.
  const int before = MainTraveller(clip, skeleton);
  if (MainTraveller(result, skeleton) != before) result.settings.set_root_joint(skeleton.joints[before].name);
  return FinishEdit(clip, skeleton, std::move(result));
}

absl::StatusOr<TrackPtr> HeadingOf(const Clip& clip, const Skeleton& skeleton, int root, bool named) {
  return HeadingCurve(clip, JointPath(clip, skeleton, named ? root : FacingJoint(clip, skeleton, root)));
}

double HeadingAt(const Clip& clip, const Track& heading, double seconds) {
  return KeyedValue(heading, seconds, HoldsKeys(clip))[0];
}

// The hips and then their siblings that travel too, which a locked root must hold back alike.
std::vector<int> WithCompanions(const Clip& clip, const Skeleton& skeleton, int hips) {
  const Joint& main = skeleton.joints[hips];
  std::vector<int> joints = {hips};
  for (const int joint : Travellers(clip, skeleton, hips)) {
    const Joint& other = skeleton.joints[joint];
    if (joint != hips && other.parent == main.parent && other.scale_inheritance == main.scale_inheritance) {
      joints.push_back(joint);
    }
  }
  return joints;
}

// `name`, or that of a joint above `hips` which differs from it only in case or namespace.
std::string RootName(const Skeleton& skeleton, int hips, const std::string& name) {
  if (JointToEdit(skeleton, name).ok()) return name;
  for (int joint = hips; joint != Joint::kNoParent; joint = skeleton.joints[joint].parent) {
    const std::string& own = skeleton.joints[joint].name;
    if (!name.empty() && absl::EqualsIgnoreCase(WithoutNamespace(own), name)) return own;
  }
  return name;
}

struct RootAndHips {
  std::string root;
  int hips = 0;
};

absl::StatusOr<RootAndHips> ChooseJoints(const Bundle& bundle, const AddRootOptions& options) {
  if (!bundle.clip) return Invalid("it is not a clip, so it has no travel to give a root.");
  const Clip& clip = *bundle.clip;
  const Skeleton& skeleton = bundle.skeleton;
  KEYREEL_ASSIGN_OR_RETURN(int hips, RootToEdit(clip, skeleton, options.joint));
  // Some capture calls the hips themselves "Root", and then they tilt.
  const bool is_level = options.joint.empty() && FacingJoint(clip, skeleton, hips) != hips;
  const std::string name = RootName(skeleton, is_level ? hips : skeleton.joints[hips].parent, options.name);
  const absl::StatusOr<int> root = JointToEdit(skeleton, name);
  if (!root.ok()) return RootAndHips{name, hips};
  if (options.joint.empty() && hips == *root && LargestChild(skeleton, hips) != Joint::kNoParent)
    hips = HipsUnder(clip, skeleton, hips).value_or(LargestChild(skeleton, hips));
  if (humanoid::IsBelow(skeleton, hips, *root)) return RootAndHips{name, hips};
  return Invalid("there is a joint named ", Quoted(name), " already, and it is not above ",
                 Quoted(skeleton.joints[hips].name), ". Choose another name for the root, or other hips.");
}

}  // namespace

absl::StatusOr<Bundle> AddRoot(const Bundle& bundle, const AddRootOptions& options) {
  KEYREEL_ASSIGN_OR_RETURN(const RootAndHips chosen, ChooseJoints(bundle, options));
  const std::string& name = chosen.root;
  const int hips = chosen.hips;
  const Clip& before = *bundle.clip;
  const JointPath path(before, bundle.skeleton, hips);
  Bundle result = bundle;
  if (!JointToEdit(bundle.skeleton, name).ok()) {
    KEYREEL_RETURN_IF_ERROR(
        InsertParent(WithCompanions(before, bundle.skeleton, hips), name, OnGround(path.rest().position), result));
  }
  const Skeleton& skeleton = result.skeleton;
  Clip& clip = *result.clip;
  KEYREEL_ASSIGN_OR_RETURN(const int root, JointToEdit(skeleton, name));

  const JointPath root_path(clip, skeleton, root);
  Motion motion{.travel = path.Sources(v1::CHANNEL_TRANSLATION), .turns = options.turning};
  TrackPtr heading;
  if (options.turning) {
    KEYREEL_ASSIGN_OR_RETURN(heading, HeadingCurve(before, path));
    motion.turning = Joined({heading.get()}, root_path.Sources(v1::CHANNEL_ROTATION));
  }
  motion.at = [&](double seconds) {
    const WorldTransform now = root_path.At(seconds).world;
    Slide slide{OnGround(now.position), OnGround(path.At(seconds).world.position)};
    if (heading) {
      slide.yaw =
          HeadingAt(before, *heading, seconds) - YawBetween(root_path.rest().unscaled_basis, now.unscaled_basis);
    }
    return slide;
  };
  const std::vector<double> units = TranslationUnits(skeleton);
  KEYREEL_RETURN_IF_ERROR(Follow(root_path, motion, skeleton, root, units[root], clip));

  const Motion stay{
      .turning = options.turning ? JointPath(clip, skeleton, root).Sources(v1::CHANNEL_ROTATION) : Sources(),
      .turns = options.turning};
  const JointIndex old_index = IndexJoints(bundle.skeleton);
  std::vector<bool> rides(skeleton.joints.size());
  rides[root] = true;
  for (int child = root + 1; child < static_cast<int>(skeleton.joints.size()); ++child) {
    const Joint& joint = skeleton.joints[child];
    if (joint.parent == Joint::kNoParent || !rides[joint.parent]) continue;
    rides[child] = !IsKeyed(before, joint) && humanoid::IsBelow(bundle.skeleton, hips, old_index.at(joint.name));
    if (rides[child]) continue;
    const JointPath old(before, bundle.skeleton, old_index.at(joint.name));
    KEYREEL_RETURN_IF_ERROR(Follow(old, stay, skeleton, child, units[child], clip));
  }
  clip.settings.set_root_joint(name);
  FollowKeys(before, clip);
  KEYREEL_RETURN_IF_ERROR(Validate(result));
  return result;
}

absl::StatusOr<Clip> PlayInPlace(const Clip& clip, const Skeleton& skeleton, const InPlaceOptions& options) {
  KEYREEL_ASSIGN_OR_RETURN(const int root, RootToEdit(clip, skeleton, options.joint));
  if (clip.length <= kKeyTolerance) return clip;
  const JointPath path(clip, skeleton, root);
  TrackPtr heading;
  if (options.turning) {
    KEYREEL_ASSIGN_OR_RETURN(heading, HeadingOf(clip, skeleton, root, !options.joint.empty()));
  }
  const auto stance = [&](double seconds) {
    return std::pair(OnGround(path.At(seconds).world.position), heading ? HeadingAt(clip, *heading, seconds) : 0);
  };
  const auto first = stance(0);
  const auto last = stance(clip.length);
  KEYREEL_ASSIGN_OR_RETURN(const TrackPtr ends, Tighten(kCurveWidth, {{0}, {clip.length}}, clip.frame_rate, nullptr));
  Motion motion{.travel = options.keep_sway ? Sources{ends.get()} : path.Sources(v1::CHANNEL_TRANSLATION),
                .turns = options.turning};
  if (heading) motion.turning = {options.keep_sway ? ends.get() : heading.get()};
  motion.at = [&](double seconds) {
    const double share = seconds / clip.length;
    const auto now = options.keep_sway ? std::pair(glm::mix(first.first, last.first, share),
                                                   std::lerp(first.second, last.second, share))
                                       : stance(seconds);
    return Slide{now.first, first.first, first.second - now.second};
  };
  return MoveCharacter(clip, skeleton, root, motion);
}

absl::StatusOr<Clip> StartAtOrigin(const Clip& clip, const Skeleton& skeleton, const OriginOptions& options) {
  KEYREEL_ASSIGN_OR_RETURN(const int root, RootToEdit(clip, skeleton, options.joint));
  Slide slide{.from = OnGround(JointPath(clip, skeleton, root).At(0).world.position)};
  if (options.face_forward) {
    KEYREEL_ASSIGN_OR_RETURN(const TrackPtr heading, HeadingOf(clip, skeleton, root, !options.joint.empty()));
    slide.yaw = -HeadingAt(clip, *heading, 0);
  }
  // So that doing it again changes nothing.
  constexpr double kThere = 1e-5;
  if (std::abs(slide.yaw) <= kThere) slide.yaw = 0;
  if (slide.yaw == 0 && glm::length(slide.from) <= kThere) return clip;
  return MoveCharacter(clip, skeleton, root, {.at = [&](double) { return slide; }, .turns = slide.yaw != 0});
}

}  // namespace keyreel
