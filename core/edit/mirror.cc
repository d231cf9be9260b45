#include "keyreel/edit/mirror.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/edit/build.h"
#include "core/edit/joint_mirror.h"
#include "core/model/clip_rules.h"
#include "core/model/name_list.h"
#include "core/model/settings_rules.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// A bone is lopsided if its partner points further than this from its mirror image.
constexpr double kLopsidedDegrees = 15;
// Of the longest bone: the direction of a shorter one says little.
constexpr double kShortBone = 0.2;

class Swaps {
 public:
  explicit Swaps(const google::protobuf::RepeatedPtrField<v1::NamedText>& pairs) {
    for (const v1::NamedText& pair : pairs) {
      others_[pair.name()] = pair.value();
      others_[pair.value()] = pair.name();
    }
  }

  bool Has(const std::string& name) const { return others_.contains(name); }
  std::string operator()(const std::string& name) const { return Has(name) ? others_.at(name) : name; }

  template <typename Value>
  std::map<std::string, Value> Rename(const std::map<std::string, Value>& named) const {
    std::map<std::string, Value> renamed;
    for (const auto& [name, value] : named) renamed.emplace((*this)(name), value);
    return renamed;
  }

 private:
  absl::flat_hash_map<std::string, std::string> others_;
};

class Mirroring {
 public:
  Mirroring(const Skeleton& skeleton, const v1::MirrorTable& table)
      : skeleton_(skeleton),
        index_(IndexJoints(skeleton)),
        rest_(WorldRest(skeleton)),
        axis_(std::max(0, table.axis() - v1::AXIS_X)),
        joints_(table.joints()),
        curves_(table.curves()),
        events_(table.events()) {}

  absl::StatusOr<Clip> Apply(Clip clip) const {
    KEYREEL_RETURN_IF_ERROR(MirrorTracks(false, clip.tracks));
    for (KeyLayer& layer : clip.layers) KEYREEL_RETURN_IF_ERROR(MirrorTracks(true, layer.tracks));
    clip.curves = curves_.Rename(clip.curves);
    clip.curve_kinds = curves_.Rename(clip.curve_kinds);
    for (Event& event : clip.events) event.name = events_(event.name);
    for (v1::KeyframeRecord& keyframe : clip.keyframes) {
      for (v1::PoseRecord& pose : *keyframe.mutable_poses()) pose.set_joint(joints_(pose.joint()));
    }
    for (v1::JointAttribute& attribute : clip.attributes) attribute.set_joint(joints_(attribute.joint()));
    std::sort(clip.attributes.begin(), clip.attributes.end(), ComesBefore);
    if (clip.settings.has_root_joint()) clip.settings.set_root_joint(joints_(clip.settings.root_joint()));
    return clip;
  }

  void Warn(const Clip& clip, std::vector<std::string>& warnings) const {
    const auto list = [&](absl::string_view what, const std::set<std::string>& names) {
      if (!names.empty()) warnings.push_back(absl::StrCat(what, ": ", ListNames(names), "."));
    };
    std::set<std::string> unpaired;
    for (const auto& [target, track] : clip.tracks) {
      if (!joints_.Has(target.joint) && Changes(*track)) unpaired.insert(target.joint);
    }
    list("joints that the mirror table lacks move as they did", unpaired);
    list("curves and events that name a side, but that the mirror table lacks, keep their names", StillSided(clip));
    list("the rest pose is not symmetrical, so these joints are not exact mirror images", Lopsided());
    if (skeleton_.placeholder) {
      warnings.emplace_back("the clip has no rig, so each joint is taken to have the world's axes. Give it its rig.");
    }
    if (clip.settings.additive_anim_type() != v1::ADDITIVE_TYPE_NONE && clip.settings.has_ref_pose_seq()) {
      warnings.emplace_back("the additive's base is not mirrored. Mirror it too, and set ref_pose_seq to that.");
    }
  }

 private:
  absl::Status MirrorTracks(bool offsets, std::map<TrackTarget, TrackPtr>& tracks) const {
    std::map<TrackTarget, TrackPtr> mirrored;
    for (const auto& [target, track] : tracks) {
      if (!joints_.Has(target.joint)) {
        mirrored[target] = track;
        continue;
      }
      const TrackTarget other{joints_(target.joint), target.channel};
      JointMirror mirror(skeleton_, rest_, index_.at(target.joint), index_.at(other.joint), axis_);
      if (offsets) mirror = mirror.ForOffsets();
      KEYREEL_ASSIGN_OR_RETURN(mirrored[other], About(Describe(other), mirror.Apply(target.channel, *track)));
    }
    tracks = std::move(mirrored);
    return absl::OkStatus();
  }

  std::set<std::string> StillSided(const Clip& clip) const {
    const v1::MirrorTable guess = GuessMirrorTable(skeleton_, &clip);
    const Swaps curves(guess.curves());
    const Swaps events(guess.events());
    std::set<std::string> names;
    for (const auto& [name, curve] : clip.curves) {
      if (curves.Has(name) && !curves_.Has(name)) names.insert(name);
    }
    for (const Event& event : clip.events) {
      if (events.Has(event.name) && !events_.Has(event.name)) names.insert(event.name);
    }
    return names;
  }

  glm::dvec3 Bone(int joint) const {
    const int parent = skeleton_.joints[joint].parent;
    return parent == Joint::kNoParent ? glm::dvec3(0) : rest_[joint].position - rest_[parent].position;
  }

  std::set<std::string> Lopsided() const {
    const int count = static_cast<int>(rest_.size());
    double longest = 0;
    for (int joint = 0; joint < count; ++joint) longest = std::max(longest, glm::length(Bone(joint)));
    std::set<std::string> names;
    for (int joint = 0; joint < count; ++joint) {
      const std::string& name = skeleton_.joints[joint].name;
      const glm::dvec3 other = Bone(index_.at(joints_(name)));
      glm::dvec3 image = Bone(joint);
      image[axis_] = -image[axis_];
      if (joints_(name) == name || std::min(glm::length(image), glm::length(other)) <= kShortBone * longest) continue;
      const double cosine = glm::dot(glm::normalize(image), glm::normalize(other));
      if (cosine < std::cos(glm::radians(kLopsidedDegrees))) names.insert(name);
    }
    return names;
  }

  const Skeleton& skeleton_;
  JointIndex index_;
  std::vector<WorldTransform> rest_;
  int axis_;
  Swaps joints_;
  Swaps curves_;
  Swaps events_;
};

}  // namespace

absl::StatusOr<Clip> Mirror(const Clip& clip, const Skeleton& skeleton, const v1::MirrorTable& table,
                            std::vector<std::string>* warnings) {
  if (clip.compressed) return absl::FailedPreconditionError("the clip is compressed. Mirror its source instead.");
  v1::SkeletonSettings settings;
  *settings.add_mirror_tables() = table;
  if (table.name().empty()) settings.mutable_mirror_tables(0)->set_name("default");
  KEYREEL_RETURN_IF_ERROR(ValidateSettings(settings, IndexJoints(skeleton)));
  const Mirroring mirroring(skeleton, table);
  if (warnings != nullptr) mirroring.Warn(clip, *warnings);
  return mirroring.Apply(clip);
}

}  // namespace keyreel
