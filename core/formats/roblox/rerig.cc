#include "core/formats/roblox/rerig.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/algorithm/container.h"
#include "core/edit/rest_frame.h"
#include "core/formats/roblox/findings.h"
#include "core/formats/roblox/rig_choice.h"
#include "core/platform/status.h"
#include "core/playback/rotation.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"

namespace keyreel::roblox {
namespace {

constexpr int kNone = -1;
// Rests this close to the rig's are the rig's, rounded.
constexpr double kRoundedMetres = 2e-3;
constexpr double kRoundedRadians = 5e-3;
// Values this close are one value that has been through floats.
constexpr double kNoise = 2e-6;
constexpr uint64_t kMaxBakedPoses = 20000000;

using World = std::vector<WorldTransform>;

World ToWorld(const Skeleton& skeleton, const std::vector<Transform>& pose) {
  World world(skeleton.joints.size());
  LocalToWorld(skeleton, pose, absl::MakeSpan(world));
  return world;
}

bool Near(absl::Span<const float> a, absl::Span<const float> b, double metres, double radians) {
  if (a.size() == kRotationWidth) return AngleBetween(Unit(RotationOf(a)), Unit(RotationOf(b))) <= radians;
  return glm::distance(glm::dvec3(a[0], a[1], a[2]), glm::dvec3(b[0], b[1], b[2])) <= metres;
}

bool StaysAt(const Track& track, absl::Span<const float> value, double within = kNoise) {
  for (size_t key = 0; key < track.size(); ++key) {
    if (!Near(track.value(key), value, within, within)) return false;
  }
  const auto flat = [&](float slope) { return std::abs(slope) <= within; };
  return absl::c_all_of(track.keys().in_tangents, flat) && absl::c_all_of(track.keys().out_tangents, flat);
}

// The turn by right angles that `rotation` is close to.
std::optional<glm::dquat> RightAngled(const glm::dquat& rotation) {
  const glm::dmat3 axes = glm::mat3_cast(rotation);
  const glm::dmat3 rounded(glm::round(axes[0]), glm::round(axes[1]), glm::round(axes[2]));
  const glm::dquat snapped = glm::normalize(glm::quat_cast(rounded));
  const bool square = glm::transpose(rounded) * rounded == glm::dmat3(1);
  return square && AngleBetween(snapped, rotation) <= kRoundedRadians ? std::optional(snapped) : std::nullopt;
}

// Drops what names joints that `rig` lacks, tracks aside.
void KeepOnly(const JointIndex& rig, Clip& clip) {
  std::erase_if(clip.attributes, [&](const v1::JointAttribute& it) { return !rig.contains(it.joint()); });
  if (!rig.contains(clip.settings.root_joint())) clip.settings.clear_root_joint();
  for (v1::KeyframeRecord& keyframe : clip.keyframes) {
    auto& poses = *keyframe.mutable_poses();
    const auto lacking = [&](const v1::PoseRecord& pose) { return !rig.contains(pose.joint()); };
    poses.erase(std::remove_if(poses.begin(), poses.end(), lacking), poses.end());
  }
}

constexpr absl::string_view kLacking = "the rig lacks {}, whose motion was left out.";

// The keys of a placeholder are deltas already.
absl::StatusOr<Clip> ApplyDeltas(Clip clip, const Skeleton& rig, const JointIndex& index, Findings& findings) {
  for (const auto& [target, track] : std::exchange(clip.tracks, {})) {
    const auto joint = index.find(target.joint);
    if (joint == index.end()) {
      findings.Add(kLacking, target.joint);
      continue;
    }
    KEYREEL_ASSIGN_OR_RETURN(clip.tracks[target],
                             ApplyToRest(rig.joints[joint->second].rest, target.channel, track->keys()));
  }
  return clip;
}

// Moves each joint of a rig as its namesake in a source skeleton moves in the world.
class Follower {
 public:
  Follower(const Skeleton& source, bool skinned, const Skeleton& rig, Findings& findings)
      : source_(source),
        rig_(rig),
        findings_(findings),
        source_index_(IndexJoints(source)),
        rig_joints_(rig),
        source_rest_(ToWorld(source, RestPose(source))),
        rig_rest_(RestFrames(rig)),
        follows_(rig.joints.size()),
        followed_(source.joints.size()) {
    Match();
    Calibrate(skinned);
  }

  absl::StatusOr<Clip> Convert(Clip clip) {
    DropScales(clip);
    NoteUnfollowed(clip);
    const std::vector<Route> routes = Routes(clip);
    std::vector<Transform> pose = RestPose(source_);
    ClipSampler(source_, clip).SamplePose(0, absl::MakeSpan(pose));
    const World start = ToWorld(source_, pose);
    std::map<TrackTarget, TrackPtr> tracks;
    std::vector<int> baked;
    for (int joint = 0; joint < static_cast<int>(follows_.size()); ++joint) {
      const Follow& follow = follows_[joint];
      if (follow.source == kNone) continue;
      const Route& route = routes[follow.source];
      if (route.moves || route.above != (follow.anchor == kNone ? kNone : follows_[follow.anchor].source)) {
        baked.push_back(joint);
      } else {
        KEYREEL_RETURN_IF_ERROR(MapKeys(clip, joint, start, tracks));
      }
    }
    if (!baked.empty()) KEYREEL_RETURN_IF_ERROR(Bake(clip, baked, tracks));
    clip.tracks = std::move(tracks);
    return clip;
  }

 private:
  struct Follow {
    int source = kNone;
    // The nearest joint above it in the rig that has a source.
    int anchor = kNone;
    // From the source joint's axes to its own.
    glm::dquat turn{1.0, 0.0, 0.0, 0.0};
    // Added to its translation, for a body of other proportions.
    glm::dvec3 shift{0.0};
  };

  // The way up from a source joint to the nearest that is followed.
  struct Route {
    int above = kNone;
    bool moves = false;
  };

  void Match() {
    for (size_t joint = 0; joint < follows_.size(); ++joint) {
      const auto& [name, parent, rest, inheritance] = rig_.joints[joint];
      if (parent != kNone) follows_[joint].anchor = follows_[parent].source == kNone ? follows_[parent].anchor : parent;
      const auto found = source_index_.find(name);
      if (found == source_index_.end()) continue;
      if (joint == 0 && rest == Transform{} && follows_.size() > 1) {
        root_ = found->second;
      } else {
        follows_[joint].source = found->second;
        followed_[found->second] = true;
      }
    }
  }

  double Misfit(const Frame& placement) const {
    double sum = 0;
    for (size_t joint = 0; joint < follows_.size(); ++joint) {
      const int source = follows_[joint].source;
      if (source != kNone) sum += glm::distance((placement * rig_rest_[joint]).position, source_rest_[source].position);
    }
    return sum;
  }

  // Tells a rest pose whose bones have other axes, which a skin or right angles vouch for, from a posed frame.
  void Calibrate(bool skinned) {
    if (root_ != kNone) {
      // A turned root is a turned character only if the other joints have gone round with it.
      const Frame turned{source_rest_[root_].position, source_rest_[root_].rotation};
      placement_.position = turned.position;
      if (Misfit(turned) < Misfit(placement_) / 2 - kRoundedMetres) placement_ = turned;
    }
    if (glm::length(placement_.position) > kRoundedMetres || placement_.rotation != Frame().rotation) {
      findings_.Add("a rig's root part rests at the origin, so the place where {} stands was left out.",
                    rig_.joints[0].name);
    }
    bool right_angled = true;
    for (size_t joint = 0; joint < follows_.size(); ++joint) {
      Follow& follow = follows_[joint];
      if (follow.source == kNone) continue;
      follow.turn = glm::conjugate(source_rest_[follow.source].rotation) * (placement_ * rig_rest_[joint]).rotation;
      const std::optional<glm::dquat> snapped = RightAngled(follow.turn);
      follow.turn = snapped.value_or(follow.turn);
      right_angled &= snapped.has_value();
    }
    for (int joint = 0; joint < static_cast<int>(follows_.size()); ++joint) {
      Follow& follow = follows_[joint];
      if (follow.source == kNone) continue;
      if (!skinned && AngleBetween(follow.turn, Frame().rotation) > kRoundedRadians) {
        findings_.Add(right_angled
                          ? "the rest of {} is at right angles to the rig's, which was taken for a change of "
                            "bone axes. If it is a pose, export the file with its mesh."
                          : "the rest of {} is at another angle than the rig's, which was taken for a pose. If "
                            "it is a change of bone axes, export the file with its mesh.",
                      rig_.joints[joint].name);
        if (!right_angled) follow.turn = Frame().rotation;
      }
      const glm::dvec3 apart = glm::dvec3(rig_.joints[joint].rest.translation - Local(joint, source_rest_).translation);
      const bool at_rest = skinned || (right_angled && follow.anchor != kNone);
      if (at_rest && glm::length(apart) > kRoundedMetres) follow.shift = apart;
    }
  }

  // From the source's world to the space of the joint's parent, but for that parent's scale.
  Frame IntoParent(int joint, const World& world) const {
    const int parent = rig_.joints[joint].parent;
    const int anchor = follows_[joint].anchor;
    if (anchor == kNone) return (parent == kNone ? placement_ : placement_ * rig_rest_[parent]).Inverse();
    const WorldTransform& above = world[follows_[anchor].source];
    const Frame anchored{above.position, above.rotation * follows_[anchor].turn};
    return (anchor == parent ? anchored : anchored * rig_rest_[anchor].Inverse() * rig_rest_[parent]).Inverse();
  }

  double ParentScale(int joint) const {
    return rig_.joints[joint].parent == kNone ? 1 : rig_joints_.scale(rig_.joints[joint].parent);
  }

  Transform Local(int joint, const World& world) const {
    const Follow& follow = follows_[joint];
    const WorldTransform& source = world[follow.source];
    Frame local = IntoParent(joint, world) * Frame{source.position, source.rotation * follow.turn};
    local.position = local.position / ParentScale(joint) + follow.shift;
    return local.ToTransform();
  }

  void DropScales(Clip& clip) {
    std::erase_if(clip.tracks, [&](const auto& entry) {
      const auto& [target, track] = entry;
      if (target.channel != v1::CHANNEL_SCALE) return false;
      const Transform& rest = source_.joints[source_index_.at(target.joint)].rest;
      if (!StaysAt(*track, ChannelOf(rest, target.channel), 1e-3 * glm::length(rest.scale))) {
        findings_.Add("a Pose has no scale, so the scaling of {} was left out.", target.joint);
      }
      return true;
    });
  }

  void NoteUnfollowed(const Clip& clip) {
    const std::vector<bool> displaced = Displaced(clip, source_, source_index_);
    std::vector<bool> used = followed_;
    for (size_t joint = used.size(); joint-- > 0;) {
      const int parent = source_.joints[joint].parent;
      if (used[joint] && parent != kNone) used[parent] = true;
      if (!used[joint] && displaced[joint]) findings_.Add(kLacking, source_.joints[joint].name);
    }
  }

  std::vector<Route> Routes(const Clip& clip) const {
    std::vector<bool> moves(source_.joints.size());
    for (const auto& [target, track] : clip.tracks) {
      const int joint = source_index_.at(target.joint);
      const KeyValue rest = ChannelOf(source_.joints[joint].rest, target.channel);
      const bool late = clip.tracks_start_at_first_key && track->times().front() > kKeyTolerance;
      if (!StaysAt(*track, late ? rest : track->value(0))) moves[joint] = true;
    }
    std::vector<Route> routes;
    for (const Joint& joint : source_.joints) {
      const int parent = joint.parent;
      const bool direct = parent == kNone || followed_[parent];
      routes.push_back(direct ? Route{parent} : Route{routes[parent].above, routes[parent].moves || moves[parent]});
    }
    return routes;
  }

  // With nothing moving between a joint and its anchor, each channel maps on its own, and linearly.
  absl::Status MapKeys(const Clip& clip, int joint, const World& start, std::map<TrackTarget, TrackPtr>& tracks) const {
    const Follow& follow = follows_[joint];
    const Joint& source = source_.joints[follow.source];
    const WorldTransform above = source.parent == kNone ? WorldTransform() : start[source.parent];
    const Frame into = IntoParent(joint, start);
    const Frame outer = into * Frame{above.position, above.rotation};
    const glm::dmat3 basis = glm::mat3_cast(into.rotation) * above.basis / ParentScale(joint);
    const glm::dvec3 origin = outer.position / ParentScale(joint) + follow.shift;
    for (const v1::Channel channel : {v1::CHANNEL_TRANSLATION, v1::CHANNEL_ROTATION}) {
      const size_t width = WidthOf(channel);
      const auto map = [&](const std::vector<float>& numbers, const glm::dvec3& offset) {
        std::vector<float> mapped;
        for (size_t at = 0; at < numbers.size(); at += width) {
          Transform value;
          SetChannel(channel, {&numbers[at], width}, value);
          value.translation = offset + basis * glm::dvec3(value.translation);
          value.rotation = glm::quat(outer.rotation * glm::dquat(value.rotation) * follow.turn);
          AppendChannel(value, channel, mapped);
        }
        return mapped;
      };
      const auto found = clip.tracks.find({source.name, channel});
      const bool keyed = found != clip.tracks.end();
      Keys keys = keyed ? found->second->keys() : Keys();
      if (!keyed) AppendChannel(source.rest, channel, keys.values);
      keys.values = map(keys.values, origin);
      keys.in_tangents = map(keys.in_tangents, glm::dvec3(0));
      keys.out_tangents = map(keys.out_tangents, glm::dvec3(0));
      if (SnapToRest(joint, channel, keys.values) && !keyed) continue;
      KEYREEL_ASSIGN_OR_RETURN((tracks[{source.name, channel}]), Track::Create(WidthOf(channel), std::move(keys)));
    }
    return absl::OkStatus();
  }

  // A key at the source's rest, if that is the rig's but for rounding, goes to the rig's. Says whether all of them did.
  bool SnapToRest(int joint, v1::Channel channel, std::vector<float>& values) const {
    const size_t width = WidthOf(channel);
    const KeyValue theirs = ChannelOf(Local(joint, source_rest_), channel);
    const KeyValue ours = ChannelOf(rig_.joints[joint].rest, channel);
    if (!Near({theirs.data(), width}, ours, kRoundedMetres, kRoundedRadians)) return false;
    bool all = true;
    for (size_t at = 0; at < values.size(); at += width) {
      const absl::Span<float> key(&values[at], width);
      const bool near = Near(key, theirs, kNoise, kNoise);
      all &= near;
      if (!near) continue;
      const float sign = width == kRotationWidth && glm::dot(RotationOf(key), RotationOf(ours)) < 0 ? -1 : 1;
      for (size_t part = 0; part < width; ++part) key[part] = sign * ours[part];
    }
    return all;
  }

  // Every frame and every key.
  absl::StatusOr<std::vector<double>> BakingTimes(const Clip& clip) const {
    const auto frames = static_cast<uint64_t>(clip.length * clip.frame_rate.PerSecond());
    const uint64_t most = std::min<uint64_t>(kMaxBakedPoses / source_.joints.size(), 1000000);
    KEYREEL_RETURN_IF_ERROR(CheckCount(frames, most, "frames to bake"));
    std::vector<double> times = {clip.length};
    for (uint64_t frame = 0; frame <= frames; ++frame) times.push_back(clip.frame_rate.Seconds(frame));
    for (const auto& [target, track] : clip.tracks) {
      for (size_t key = 0; key < track->size(); ++key)
        times.push_back(std::clamp(track->times()[key], 0.0, clip.length));
    }
    absl::c_sort(times);
    const auto same = [](double a, double b) { return b - a <= kKeyTolerance; };
    times.erase(std::unique(times.begin(), times.end(), same), times.end());
    KEYREEL_RETURN_IF_ERROR(CheckCount(times.size(), most, "frames to bake"));
    return times;
  }

  absl::Status Bake(const Clip& clip, const std::vector<int>& joints, std::map<TrackTarget, TrackPtr>& tracks) {
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<double> times, BakingTimes(clip));
    const ClipSampler sampler(source_, clip);
    std::map<std::pair<int, v1::Channel>, std::vector<float>> values;
    for (const double time : times) {
      std::vector<Transform> pose = RestPose(source_);
      sampler.SamplePose(time, absl::MakeSpan(pose));
      const World world = ToWorld(source_, pose);
      for (const int joint : joints) {
        const Transform local = Local(joint, world);
        for (const v1::Channel channel : {v1::CHANNEL_TRANSLATION, v1::CHANNEL_ROTATION}) {
          AppendChannel(local, channel, values[{joint, channel}]);
        }
      }
    }
    const KeyTimes key_times = KeyTimes::Listed(times, clip.frame_rate);
    for (auto& [target, numbers] : values) {
      const std::string& name = rig_.joints[target.first].name;
      findings_.Add("the motion above {} has no joint of its own in the rig, so it was baked into their keys.", name);
      KEYREEL_ASSIGN_OR_RETURN((tracks[{name, target.second}]),
                               Track::Create(WidthOf(target.second), {key_times, std::move(numbers)}));
    }
    return absl::OkStatus();
  }

  const Skeleton& source_;
  const Skeleton& rig_;
  Findings& findings_;
  JointIndex source_index_;
  JointFinder rig_joints_;
  World source_rest_;
  std::vector<Frame> rig_rest_;
  std::vector<Follow> follows_;
  std::vector<bool> followed_;
  // The source of the rig's root, if that stays at the origin, and where the rig stands in the source's world.
  int root_ = kNone;
  Frame placement_;
};

}  // namespace

std::vector<Frame> RestFrames(const Skeleton& skeleton) {
  std::vector<Frame> frames;
  for (const WorldTransform& it : ToWorld(skeleton, RestPose(skeleton))) frames.push_back({it.position, it.rotation});
  return frames;
}

std::vector<bool> Displaced(const Clip& clip, const Skeleton& skeleton, const JointIndex& index) {
  constexpr double kRounding = 1e-4;
  std::vector<bool> displaced(skeleton.joints.size());
  for (const auto& [target, track] : clip.tracks) {
    const int joint = index.at(target.joint);
    if (!StaysAt(*track, ChannelOf(skeleton.joints[joint].rest, target.channel), kRounding)) displaced[joint] = true;
  }
  return displaced;
}

absl::StatusOr<Document> Rerig(const Document& document, const Skeleton& rig, Warnings& warnings) {
  Document result = document;
  result.skeleton = rig;
  result.mesh = nullptr;
  if (rig == document.skeleton) return result;
  const JointIndex index = IndexJoints(rig);
  if (absl::c_none_of(document.skeleton.joints, [&](const Joint& joint) { return index.contains(joint.name); })) {
    return Invalid("none of its joints has the name of one of the rig's, such as ", Quoted(rig.joints.back().name),
                   ". Give the rig that it was made for, or rename the joints.");
  }
  if (rig.placeholder) return Invalid("the rig is only a tree of Poses, with no rest pose. Give a rig's own model.");
  Findings findings;
  const bool skinned = document.mesh != nullptr && !document.mesh->data().skins().empty();
  std::optional<Follower> follower;
  if (!document.skeleton.placeholder) follower.emplace(document.skeleton, skinned, rig, findings);
  for (Clip& clip : result.clips) {
    KEYREEL_ASSIGN_OR_RETURN(clip, About("clip " + Quoted(clip.name),
                                         follower ? follower->Convert(clip) : ApplyDeltas(clip, rig, index, findings)));
    KeepOnly(index, clip);
  }
  findings.AddTo(warnings);
  return result;
}

}  // namespace keyreel::roblox
