#include "core/formats/fbx/read/joint_tracks.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/model/clip_rules.h"
#include "core/platform/status.h"
#include "core/playback/rotation.h"

namespace keyreel::fbx_in {
namespace {

// Metres. The rest of 0.01 cm is left for rounding to floats.
constexpr double kWorldTolerance = 0.9e-4;
// How far from a joint its skin is taken to be, and a mesh's vertices from their node, in metres.
constexpr double kSkinReach = 0.1;
constexpr double kMeshReach = 1;
// Radians, or a share of a scale. Floats hold no more, and nobody sees less.
constexpr double kFinest = 1e-7;
constexpr double kCoarsest = 2e-4;

constexpr std::array<v1::Channel, 3> kChannels = {v1::CHANNEL_TRANSLATION, v1::CHANNEL_ROTATION, v1::CHANNEL_SCALE};

// One node in one take. Its channels are numbered as their Parts are.
class NodeMotion {
 public:
  NodeMotion(const Node& node, const Space& space, bool top, const Take& take)
      : node_(node), unit_(space.unit), turn_(space.turn), turned_(top && space.turn != Space().turn) {
    for (int part = 0; part < kPartCount; ++part) {
      values_[part] = node.used[part] ? take.Vector(*node.object, kPartNames[part], node.parts[part]) : LayeredValue();
    }
    values_[kScaling].meaning = LayeredValue::Meaning::kScale;
    values_[kRotation].meaning = LayeredValue::Meaning::kRotation;
    values_[kRotation].order = node.order;
    for (int part = 0; part < kPartCount; ++part) {
      moves_[part] = values_[part].Depends().shape != Shape::kConstant;
      still_[part] = values_[part].At(take.timeline.start);
    }
    before_ = FromEuler(still_[kPreRotation], kXyz);
    after_ = glm::conjugate(FromEuler(still_[kPostRotation], kXyz));
    FindDependencies();
  }

  const Dependencies& depends(int channel) const { return depends_[channel]; }

  Sample At(int channel, Ticks time) const {
    if (channel == kScaling) return {{values_[kScaling].At(time), 0}};
    if (channel == kRotation) {
      const auto [own, winding] = RotationAt(time);
      const glm::dquat rotation = turned_ ? turn_ * own : own;
      return {{rotation.x, rotation.y, rotation.z, rotation.w}, winding};
    }
    if (!swings_) {
      const glm::dvec3 offset = moves_[kRotationOffset] ? values_[kRotationOffset].At(time) : still_[kRotationOffset];
      return {{Turned(unit_ * (values_[kTranslation].At(time) + offset)), 0}};
    }
    Parts parts = still_;
    for (const Part part : {kTranslation, kScaling, kRotationOffset, kRotationPivot, kScalingOffset, kScalingPivot}) {
      if (moves_[part]) parts[part] = values_[part].At(time);
    }
    const auto [rotation, winding] = RotationAt(time);
    return {{Turned(unit_ * Origin(parts, rotation)), 0}, winding};
  }

  std::optional<BakedRotation> Baked(const std::vector<Ticks>& ticks) const {
    if (moves_[kPreRotation] || moves_[kPostRotation]) return {};
    return BakedRotation::Of(values_[kRotation], ticks, turned_ ? turn_ * before_ : before_, after_);
  }

 private:
  void FindDependencies() {
    depends_[kScaling] = values_[kScaling].Depends();
    depends_[kRotation] = values_[kRotation].Depends();
    for (const Part part : {kPreRotation, kPostRotation}) depends_[kRotation].Add(values_[part].Depends(), false);
    Dependencies& translation = depends_[kTranslation] = values_[kTranslation].Depends();
    translation.Add(values_[kRotationOffset].Depends(), true);
    for (const Part part : {kRotationPivot, kScalingOffset, kScalingPivot}) {
      swings_ |= moves_[part] || still_[part] != glm::dvec3(0.0);
      if (moves_[part]) translation.Add(values_[part].Depends(), false);
    }
    if (!swings_) return;
    if (depends_[kRotation].shape != Shape::kConstant) translation.Add(depends_[kRotation], false);
    if (moves_[kScaling]) translation.Add(depends_[kScaling], depends_[kRotation].shape == Shape::kConstant);
  }

  glm::dvec3 WindingAt(Ticks time) const {
    return values_[kRotation].WindingAt(time) + values_[kPreRotation].WindingAt(time) +
           values_[kPostRotation].WindingAt(time);
  }

  glm::dvec3 Turned(const glm::dvec3& vector) const { return turned_ ? turn_ * vector : vector; }

  // In the file's space, and with its winding.
  std::pair<glm::dquat, glm::dvec3> RotationAt(Ticks time) const {
    const glm::dvec3 angles = values_[kRotation].At(time);
    glm::dquat rotation = FromEuler(angles, node_.order);
    if (moves_[kPreRotation] || before_.w != 1) {
      rotation = (moves_[kPreRotation] ? FromEuler(values_[kPreRotation].At(time), kXyz) : before_) * rotation;
    }
    if (moves_[kPostRotation] || after_.w != 1) {
      rotation *= moves_[kPostRotation] ? glm::conjugate(FromEuler(values_[kPostRotation].At(time), kXyz)) : after_;
    }
    return {rotation, depends_[kRotation].shape >= Shape::kSmooth ? WindingAt(time) : angles};
  }

  const Node& node_;
  double unit_;
  glm::dquat turn_;
  bool turned_;
  std::array<LayeredValue, kPartCount> values_;
  std::array<bool, kPartCount> moves_{};
  Parts still_{};
  glm::dquat before_;
  glm::dquat after_;
  // It has a pivot, so that turning or scaling it moves its origin.
  bool swings_ = false;
  std::array<Dependencies, 3> depends_;
};

// What a joint's errors can do to the world. Sizes are the largest in the take.
struct Leverage {
  // Of its own frame, and of what it took from its parent.
  double scale = 1;
  double inherited_scale = 1;
  double own_scale = 1;
  // Metres: from its parent, and to the farthest thing that it carries.
  double length = 0;
  double reach = 0;
  // The channels with no exact form: on it and above it, and on the worst chain below it.
  int inexact_above = 0;
  int inexact_below = 0;
  int inexact = 0;
};

struct Plan {
  NodeMotion motion;
  std::array<std::vector<Ticks>, 3> ticks;
  Leverage leverage;
};

// The largest length, or the largest part of a scale, at its keys and between them.
double Extent(const Plan& plan, int channel) {
  const auto size = [&](Ticks time) {
    const glm::dvec4 value = glm::abs(plan.motion.At(channel, time).value);
    return channel == kScaling ? std::max({value.x, value.y, value.z}) : glm::length(value);
  };
  const std::vector<Ticks>& ticks = plan.ticks[channel];
  const Shape shape = plan.motion.depends(channel).shape;
  double largest = size(ticks[0]);
  for (size_t key = 1; key < ticks.size() && shape != Shape::kConstant; ++key) {
    if (shape != Shape::kStraight) largest = std::max(largest, size(std::midpoint(ticks[key - 1], ticks[key])));
    largest = std::max(largest, size(ticks[key]));
  }
  return largest;
}

void MeasureLeverage(const Skeleton& skeleton, std::vector<Plan>& plans) {
  for (size_t index = 0; index < plans.size(); ++index) {
    const Joint& joint = skeleton.joints[index];
    const Leverage parent = joint.parent == Joint::kNoParent ? Leverage() : plans[joint.parent].leverage;
    Leverage& own = plans[index].leverage;
    const bool ignores = joint.scale_inheritance == v1::SCALE_INHERITANCE_IGNORE_PARENT;
    own.inherited_scale = ignores ? parent.inherited_scale : parent.scale;
    own.own_scale = Extent(plans[index], kScaling);
    own.scale = own.inherited_scale * own.own_scale;
    // A top joint has nothing above it to swing it.
    own.length = joint.parent == Joint::kNoParent ? 0 : parent.scale * Extent(plans[index], kTranslation);
    for (int channel = 0; channel < 3; ++channel) {
      const Shape shape = plans[index].motion.depends(channel).shape;
      own.inexact += shape >= Shape::kSmooth || (channel == kRotation && shape != Shape::kConstant);
    }
    own.inexact_above = parent.inexact_above + own.inexact;
  }
  for (size_t index = plans.size(); index-- > 0;) {
    if (skeleton.joints[index].parent == Joint::kNoParent) continue;
    const Leverage& own = plans[index].leverage;
    Leverage& parent = plans[skeleton.joints[index].parent].leverage;
    parent.reach = std::max(parent.reach, own.length + own.reach);
    parent.inexact_below = std::max(parent.inexact_below, own.inexact + own.inexact_below);
  }
}

// The channels on the longest chain through a joint share the tolerance equally.
double Tolerance(const Leverage& own, double parent_scale, int channel) {
  const double metres = kWorldTolerance / std::max(own.inexact_above + own.inexact_below, 1);
  if (channel == kTranslation) return metres / std::max(parent_scale, kFinest);
  const double share = std::clamp(metres / own.reach, kFinest, kCoarsest);
  return channel == kRotation ? share : share * own.own_scale;
}

bool IsAtRest(const Track& track, const Transform& rest, int channel) {
  const absl::Span<const float> value = track.value(0);
  if (channel == kRotation) return AngleBetween(Unit(RotationOf(value)), Unit(rest.rotation)) <= kFinest;
  return glm::vec3(value[0], value[1], value[2]) == (channel == kScaling ? rest.scale : rest.translation);
}

}  // namespace

absl::Status AddJointTracks(Objects& objects, const Hierarchy& hierarchy, const Space& space, const Skeleton& rest,
                            const Take& take, Clip& clip) {
  std::vector<Plan> plans;
  plans.reserve(rest.joints.size());
  for (size_t model = 0; model < hierarchy.nodes.size(); ++model) {
    const Node& node = hierarchy.nodes[model];
    if (node.joint == Joint::kNoParent) continue;
    KEYREEL_RETURN_IF_ERROR(objects.Spend(16 + node.name.size() / 4));
    Plan& plan = plans.emplace_back(Plan{{node, space, hierarchy.models[model].parent == FbxModel::kNone, take}});
    plan.leverage.reach = hierarchy.models[model].has_mesh ? kMeshReach : kSkinReach;
    for (int channel = 0; channel < 3; ++channel) {
      KEYREEL_ASSIGN_OR_RETURN(plan.ticks[channel], KeyTicks(plan.motion.depends(channel), take.timeline, objects));
    }
    if (node.properties.Integer("QuaternionInterpolate", 0) != 0 &&
        plan.motion.depends(kRotation).shape != Shape::kConstant) {
      objects.Warn("some rotations ask for quaternion interpolation, but follow their Euler curves between keys.");
    }
  }
  MeasureLeverage(rest, plans);
  for (size_t index = 0; index < plans.size(); ++index) {
    const Joint& joint = rest.joints[index];
    const Plan& plan = plans[index];
    const double parent_scale = joint.parent == Joint::kNoParent ? 1 : plans[joint.parent].leverage.scale;
    for (int channel = 0; channel < 3; ++channel) {
      TrackTarget target{joint.name, kChannels[channel]};
      const Dependencies& depends = plan.motion.depends(channel);
      const auto motion = [&](Ticks time) { return plan.motion.At(channel, time); };
      std::optional<BakedRotation> baked = channel == kRotation ? plan.motion.Baked(plan.ticks[channel]) : std::nullopt;
      const absl::StatusOr<TrackPtr> track =
          Fit(WidthOf(target.channel), motion, depends, plan.ticks[channel],
              Tolerance(plan.leverage, parent_scale, channel), take.timeline, objects, baked ? &*baked : nullptr);
      if (!track.ok()) return About(Describe(target), track.status());
      if (!depends.curves.empty() || !IsAtRest(**track, joint.rest, channel))
        clip.tracks.emplace(std::move(target), *track);
    }
  }
  return absl::OkStatus();
}

}  // namespace keyreel::fbx_in
