#include "core/edit/bind_by_name.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/container/flat_hash_set.h"
#include "core/edit/build.h"
#include "core/edit/rest_frame.h"
#include "core/model/clip_rules.h"
#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/bind.h"
#include "keyreel/edit/layers.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"

namespace keyreel {
namespace {

constexpr int kNoMatch = -1;
// Within these, a bone of the file's is the skeleton's but for rounding and small corrections.
constexpr double kLengthFraction = 0.05;
constexpr double kLengthMetres = 0.005;
constexpr double kAxisDegrees = 15;

glm::dvec3 Lengths(const glm::dmat3& basis) { return {length(basis[0]), length(basis[1]), length(basis[2])}; }

void AddLineage(const Skeleton& skeleton, int joint, absl::flat_hash_set<int>& joints) {
  while (joint != Joint::kNoParent && joints.insert(joint).second) joint = skeleton.joints[joint].parent;
}

// One key if the value never changes.
absl::StatusOr<TrackPtr> MakeTrack(int width, const KeyTimes& times, std::vector<float> values) {
  if (!std::equal(values.begin() + width, values.end(), values.begin()))
    return Track::Create(width, {times, std::move(values)});
  values.resize(width);
  return Track::Create(width, {.values = std::move(values)});
}

// The joints of `skeleton` that have a changing track: of `channel`, or of any if that is unspecified.
std::vector<bool> AnimatedJoints(const Skeleton& skeleton, absl::Span<const Clip> clips, v1::Channel channel) {
  const JointIndex index = IndexJoints(skeleton);
  std::vector<bool> animated(skeleton.joints.size());
  for (const Clip& clip : clips) {
    for (const auto& [target, track] : clip.tracks) {
      if ((channel == v1::CHANNEL_UNSPECIFIED || channel == target.channel) && Changes(*track))
        animated[index.at(target.joint)] = true;
    }
  }
  return animated;
}

// The first few, as the rest would tell no more.
std::string Examples(std::set<std::string> names) {
  constexpr size_t kExamples = 3;
  if (names.size() <= kExamples) return ListNames(names);
  const size_t count = names.size();
  names.erase(std::next(names.begin(), kExamples), names.end());
  return absl::StrCat(count, " joints, such as ", ListNames(names));
}

}  // namespace

Transform LocalUnder(const WorldTransform& parent, const WorldTransform& world, v1::ScaleInheritance inheritance) {
  Transform local{.translation = glm::inverse(parent.basis) * (world.position - parent.position),
                  .rotation = glm::quat(glm::inverse(parent.rotation) * world.rotation)};
  local.scale = glm::sign(world.own_scale) * Lengths(world.basis) / Lengths(Attach(parent, local, inheritance).basis);
  return local;
}

bool NameBinding::IsMoved(int joint) const { return std::binary_search(moved_.begin(), moved_.end(), joint); }

NameBinding::NameBinding(const Skeleton& from, const Skeleton& to) : from_(from), to_(to) {
  const JointIndex index = IndexJoints(from);
  for (const Joint& joint : to.joints) {
    const auto match = index.find(joint.name);
    matches_.push_back(match == index.end() ? kNoMatch : match->second);
    // Deltas apply to a joint wherever it is.
    if (match == index.end() || from.placeholder) continue;
    const Joint& own = from.joints[match->second];
    const bool same_parent =
        joint.parent == Joint::kNoParent || own.parent == Joint::kNoParent
            ? joint.parent == own.parent
            : matches_[joint.parent] == own.parent && joint.scale_inheritance == own.scale_inheritance;
    // A moved parent takes other scales into its own, which such a child would no longer inherit.
    const bool loses_scale = joint.scale_inheritance == v1::SCALE_INHERITANCE_IGNORE_PARENT && IsMoved(joint.parent);
    if (!same_parent || loses_scale) moved_.push_back(static_cast<int>(matches_.size()) - 1);
  }
}

absl::StatusOr<NameBinding> NameBinding::Create(const Skeleton& from, const Skeleton& to) {
  if (to.placeholder && !from.placeholder) return CheckFit(from, to);
  NameBinding binding(from, to);
  if (std::any_of(binding.matches_.begin(), binding.matches_.end(), [](int match) { return match != kNoMatch; })) {
    return binding;
  }
  return absl::FailedPreconditionError(
      absl::StrCat("no joint has the same name in both: one has ", Quoted(from.joints.back().name), " and the other ",
                   Quoted(to.joints.back().name),
                   ", for example. Choose this character's own skeleton, or pair the joints with --rename FROM=TO."));
}

absl::Status NameBinding::CheckMovesShared(absl::Span<const Clip> clips) const {
  std::vector<bool> moves = AnimatedJoints(from_, clips, v1::CHANNEL_UNSPECIFIED);
  const auto first = std::find(moves.begin(), moves.end(), true);
  if (first == moves.end()) return absl::OkStatus();
  const std::string& example = from_.joints[first - moves.begin()].name;
  for (size_t index = 0; index < moves.size(); ++index) {
    if (const int parent = from_.joints[index].parent; parent != Joint::kNoParent && moves[parent]) moves[index] = true;
  }
  if (std::any_of(matches_.begin(), matches_.end(), [&](int match) { return match != kNoMatch && moves[match]; }))
    return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("the skeleton has none of the joints that move, such as ", Quoted(example),
                   ". Choose this character's own skeleton, or pair the joints with --rename FROM=TO."));
}

void NameBinding::ListRetargetNeeds(absl::Span<const Clip> clips, std::vector<std::string>& warnings) const {
  if (from_.placeholder || to_.placeholder) return;
  const std::vector<bool> slides = AnimatedJoints(from_, clips, v1::CHANNEL_TRANSLATION);
  const std::vector<WorldTransform> from_world = WorldRest(from_);
  const std::vector<WorldTransform> to_world = WorldRest(to_);
  std::set<std::string> lengths;
  std::set<std::string> axes;
  for (int index = 0; index < std::ssize(matches_); ++index) {
    const Joint& joint = to_.joints[index];
    const int match = matches_[index];
    if (match == kNoMatch || joint.parent == Joint::kNoParent || IsMoved(index) || slides[match]) continue;
    const Joint& own = from_.joints[match];
    // What hangs from a root on the ground is placed by the pose, and not by the build.
    if (glm::length(to_world[joint.parent].position) < kLengthMetres) continue;
    const double length = glm::distance(to_world[index].position, to_world[joint.parent].position);
    const double own_length = glm::distance(from_world[match].position, from_world[own.parent].position);
    if (std::abs(length - own_length) > std::max(kLengthMetres, kLengthFraction * length)) lengths.insert(joint.name);
    // A bone's direction in its parent's axes is the same in every pose.
    if (std::min(length, own_length) > kLengthMetres &&
        glm::dot(glm::normalize(joint.rest.translation), glm::normalize(own.rest.translation)) <
            std::cos(glm::radians(kAxisDegrees))) {
      axes.insert(joint.name);
    }
  }
  for (const auto& [what, names] : {std::pair("lengths", &lengths), std::pair("axes", &axes)}) {
    if (names->empty()) continue;
    warnings.push_back(absl::StrCat("its bones have other ", what, " than the skeleton's at ", Examples(*names),
                                    ", so it may need `keyreel retarget` rather than binding."));
  }
}

void NameBinding::ListMismatches(std::vector<std::string>& warnings) const {
  std::set<std::string> extra;
  std::set<std::string> unanimated;
  std::set<std::string> moved;
  for (const Joint& joint : from_.joints) extra.insert(joint.name);
  for (const Joint& joint : to_.joints) {
    if (extra.erase(joint.name) == 0) unanimated.insert(joint.name);
  }
  for (const int joint : moved_) moved.insert(to_.joints[joint].name);
  if (!extra.empty()) warnings.push_back("left out joints that the skeleton lacks: " + ListNames(extra) + ".");
  if (!unanimated.empty())
    warnings.push_back("joints that only the skeleton has stay at rest: " + ListNames(unanimated) + ".");
  if (!moved.empty()) {
    warnings.push_back("baked joints that hang differently in the skeleton, to keep their motion: " + ListNames(moved) +
                       ".");
  }
}

absl::StatusOr<std::vector<double>> NameBinding::BakingTimes(const Clip& clip) const {
  absl::flat_hash_set<int> involved;
  for (const int joint : moved_) {
    AddLineage(from_, matches_[joint], involved);
    int above = to_.joints[joint].parent;
    while (above != Joint::kNoParent && matches_[above] == kNoMatch) above = to_.joints[above].parent;
    if (above != Joint::kNoParent) AddLineage(from_, matches_[above], involved);
  }
  const double frames = std::floor(clip.length * clip.frame_rate.PerSecond());
  KEYREEL_RETURN_IF_ERROR(CheckCount(static_cast<uint64_t>(frames), kMaxKeysPerTrack, "frames to bake"));
  std::set<double> times = {clip.length};
  for (int64_t frame = 0; frame <= static_cast<int64_t>(frames); ++frame) times.insert(clip.frame_rate.Seconds(frame));
  const JointIndex index = IndexJoints(from_);
  for (const auto& [target, track] : clip.tracks) {
    for (size_t key = 0; involved.contains(index.at(target.joint)) && key < track->size(); ++key) {
      times.insert(std::clamp(track->times()[key], 0.0, clip.length));
      // A key just before each jump keeps it a jump.
      if (key > 0 && track->easing(key - 1) == v1::EASING_STEP) {
        times.insert(std::clamp(track->times()[key] - 100 * kKeyTolerance, 0.0, clip.length));
      }
    }
  }
  std::vector<double> distinct;
  for (const double time : times) {
    if (distinct.empty() || time > distinct.back() + kKeyTolerance) distinct.push_back(time);
  }
  KEYREEL_RETURN_IF_ERROR(
      CheckSize(distinct.size() * moved_.size() * sizeof(Transform), kMaxClipBytes, "once baked, the clip"));
  return distinct;
}

absl::Status NameBinding::BakeMoved(const Clip& clip, Clip& bound) const {
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<double> times, BakingTimes(clip));
  const ClipSampler sampler(from_, clip);
  std::vector<WorldTransform> from_world(from_.joints.size());
  std::vector<WorldTransform> to_world(to_.joints.size());
  std::vector<std::vector<float>> values(moved_.size() * kChannels.size());
  for (const double time : times) {
    std::vector<Transform> pose = RestPose(from_);
    sampler.SamplePose(time, absl::MakeSpan(pose));
    LocalToWorld(from_, pose, absl::MakeSpan(from_world));
    auto channel_values = values.begin();
    for (int index = 0; index < std::ssize(to_world); ++index) {
      const Joint& joint = to_.joints[index];
      const WorldTransform parent = joint.parent == Joint::kNoParent ? WorldTransform() : to_world[joint.parent];
      Transform local = matches_[index] == kNoMatch ? joint.rest : pose[matches_[index]];
      if (IsMoved(index)) {
        local = LocalUnder(parent, from_world[matches_[index]], joint.scale_inheritance);
        for (const v1::Channel channel : kChannels) AppendChannel(local, channel, *channel_values++);
      }
      to_world[index] = Attach(parent, local, joint.scale_inheritance);
    }
  }
  const KeyTimes key_times = KeyTimes::Listed(times, clip.frame_rate);
  auto channel_values = values.begin();
  for (const int index : moved_) {
    for (const v1::Channel channel : kChannels) {
      const TrackTarget target{to_.joints[index].name, channel};
      KEYREEL_ASSIGN_OR_RETURN(bound.tracks[target], About(Describe(target), MakeTrack(WidthOf(channel), key_times,
                                                                                       std::move(*channel_values++))));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Clip> NameBinding::Apply(const Clip& clip) const {
  // The skeleton's hierarchy with the clip's own rests, from which Bind does the rest.
  Skeleton between{.joints = to_.joints, .placeholder = from_.placeholder};
  for (size_t index = 0; index < matches_.size(); ++index) {
    if (matches_[index] != kNoMatch) between.joints[index].rest = from_.joints[matches_[index]].rest;
  }
  const JointIndex kept = IndexJoints(to_);
  // A joint that hangs differently follows other joints than before, and so would miss their layers.
  KEYREEL_ASSIGN_OR_RETURN(const Clip played, moved_.empty() || clip.layers.empty() ? clip : BakeLayers(clip, from_));
  Clip bound = played;
  for (KeyLayer& layer : bound.layers) {
    std::erase_if(layer.tracks, [&](const auto& track) { return !kept.contains(track.first.joint); });
  }
  std::erase_if(bound.tracks, [&](const auto& track) { return !kept.contains(track.first.joint); });
  std::erase_if(bound.attributes, [&](const v1::JointAttribute& it) { return !kept.contains(it.joint()); });
  for (v1::KeyframeRecord& keyframe : bound.keyframes) {
    auto& poses = *keyframe.mutable_poses();
    poses.erase(std::remove_if(poses.begin(), poses.end(),
                               [&](const v1::PoseRecord& it) { return !kept.contains(it.joint()); }),
                poses.end());
  }
  if (!kept.contains(bound.settings.root_joint())) bound.settings.clear_root_joint();
  if (!moved_.empty() && !IsEmpty(clip)) KEYREEL_RETURN_IF_ERROR(BakeMoved(played, bound));
  return Bind(bound, between, to_);
}

}  // namespace keyreel
