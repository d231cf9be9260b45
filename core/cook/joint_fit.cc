#include "core/cook/joint_fit.h"

#include <algorithm>
#include <cmath>

#include "core/cook/posed_rig.h"
#include "core/cook/swing_twist.h"

namespace keyreel {
namespace {

// The radians for one unit of a swing or a twist are at most this.
constexpr float kRadiansPerUnit = 2;

// A joint has a bone if this share of its load lies along one axis.
constexpr float kBoneShare = 0.6F;
// A joint's lever is at least this share of those of the free joints below it.
constexpr float kBelowShare = 0.2F;

double Trace(const glm::dmat3& matrix) { return matrix[0].x + matrix[1].y + matrix[2].z; }

// The unit eigenvector with the largest eigenvalue, of a matrix of second moments.
glm::dvec3 MainAxis(glm::dmat3 moments, const glm::dvec3& otherwise) {
  if (!(Trace(moments) > 1e-24 && Trace(moments) < HUGE_VAL)) return otherwise;
  for (int squaring = 0; squaring < 12; ++squaring) {
    moments /= Trace(moments);
    moments *= moments;
  }
  int longest = moments[1].y > moments[0].x ? 1 : 0;
  if (moments[2].z > moments[longest][longest]) longest = 2;
  return glm::normalize(moments[longest]);
}

// The rotation that takes X to `twist`, and Y to whichever axis across it has the most of `motion`.
glm::dquat AxesAround(const glm::dvec3& twist, const glm::dmat3& motion) {
  const glm::dvec3 any =
      glm::normalize(glm::cross(twist, std::abs(twist.x) < 0.7 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0)));
  const glm::dmat3 across = glm::dmat3(1) - glm::outerProduct(twist, twist);
  const glm::dvec3 main = across * MainAxis(across * motion * across, any);
  const glm::dvec3 swing = glm::length(main) > 0.5 ? glm::normalize(main) : any;
  return glm::normalize(glm::quat_cast(glm::dmat3(twist, swing, glm::cross(twist, swing))));
}

// Rounded to as few bits as keep it within `radians`, for a stream to store in as few.
glm::quat Rounded(const glm::dquat& rotation, double radians) {
  if (2 * glm::length(glm::dvec3(rotation.x, rotation.y, rotation.z)) <= radians) return Transform().rotation;
  for (const double unit : {128.0, 32768.0}) {
    glm::dquat rounded;
    for (int part = 0; part < 4; ++part)
      rounded[part] = std::clamp(std::rint(rotation[part] * unit), 1 - unit, unit - 1) / unit;
    if (2 * glm::length(glm::normalize(rounded) - rotation) <= radians) return rounded;
  }
  return rotation;
}

glm::dquat UnitOf(const glm::quat& rotation) { return glm::normalize(glm::dquat(rotation)); }

// A joint's rotations, about their middle.
struct Motion {
  glm::dquat middle{1, 0, 0, 0};
  glm::dmat3 moments{0};
  glm::dvec3 main_axis{1, 0, 0};
  // In radians, roughly: the furthest from the middle, and from turning about the main axis alone.
  double most = 0;
  double most_off_axis = 0;
};

class Fitter {
 public:
  Fitter(const Skeleton& skeleton, const Frames& frames, float bound, float shell)
      : skeleton_(skeleton), frames_(frames), slack_(kNegligible * bound), shell_(shell) {
    fit_.joints.resize(frames.joints);
    fit_.free.resize(frames.joints);
    fit_.turns.resize(frames.poses.size());
    fit_.scaled = std::ranges::any_of(frames.poses, [](const Transform& it) { return it.scale != Transform().scale; });
    stride_ = std::clamp<size_t>(frames.size() / 24, 1, std::max<size_t>(8, frames.size() / 256));
  }

  ClipFit Fit() && {
    PosedRig rig(skeleton_, shell_, fit_.scaled);
    FitVectors();
    MeasureReaches(rig);
    if (fit_.scaled) MeasureSizes();
    const std::vector<Motion> motions = MeasureMotions();
    const std::vector<glm::dmat3> spreads = MeasureSpreads(rig);
    for (size_t joint = 0; joint < frames_.joints; ++joint) ChooseAxes(joint, motions[joint], spreads[joint]);
    FindTurns();
    MeasureLevers(rig);
    return std::move(fit_);
  }

 private:
  void FitVectors() {
    std::vector<Transform> lows(frames_.Pose(0).begin(), frames_.Pose(0).end());
    std::vector<Transform> highs = lows;
    for (size_t sample = 1; sample < frames_.size(); ++sample) {
      for (size_t joint = 0; joint < frames_.joints; ++joint) {
        for (const auto member : {&Transform::translation, &Transform::scale}) {
          lows[joint].*member = glm::min(lows[joint].*member, frames_.At(sample, joint).*member);
          highs[joint].*member = glm::max(highs[joint].*member, frames_.At(sample, joint).*member);
        }
      }
    }
    for (size_t joint = 0; joint < frames_.joints; ++joint) {
      JointFit& fit = fit_.joints[joint];
      for (const auto& [member, part] :
           {std::pair(&Transform::translation, kTranslationPart), std::pair(&Transform::scale, kScalePart)}) {
        const glm::dvec3 low = lows[joint].*member;
        const glm::dvec3 high = highs[joint].*member;
        fit.origin.*member =
            frames_.anchor ? frames_.At(*frames_.anchor, joint).*member : glm::vec3((low + high) / 2.0);
        const glm::dvec3 origin = fit.origin.*member;
        const glm::vec3 extents = glm::max(high - origin, origin - low);
        for (int axis = 0; axis < 3; ++axis) fit.extents[part + axis] = extents[axis];
      }
    }
  }

  void MeasureReaches(PosedRig& rig) {
    // Scale may hide a joint in this clip, which a blend with another clip then shows.
    constexpr float kLeastSlide = 1e-4F;
    std::vector<float> reaches(frames_.joints);
    for (size_t sample = 0; sample < frames_.size(); sample += fit_.scaled ? 1 : stride_) {
      rig.Pose(frames_.Pose(sample));
      std::ranges::fill(reaches, shell_);
      for (size_t joint = frames_.joints; joint-- > 0;) {
        std::array<float, kParts>& most = fit_.joints[joint].reaches;
        for (int axis = 0; axis < 3; ++axis) {
          most[axis] = std::max({most[axis], glm::length(rig[joint].slides[axis]), kLeastSlide});
          most[kRotationPart + axis] = std::max(most[kRotationPart + axis], kRadiansPerUnit * reaches[joint]);
        }
        fit_.reach = std::max(fit_.reach, reaches[joint]);
        const int parent = skeleton_.joints[joint].parent;
        if (parent == Joint::kNoParent) continue;
        reaches[parent] = std::max(reaches[parent], reaches[joint] + glm::length(rig[joint].offset));
      }
    }
    for (JointFit& fit : fit_.joints) {
      for (int axis = 0; axis < 3; ++axis) {
        const float largest = std::abs(fit.origin.scale[axis]) + fit.extents[kScalePart + axis];
        fit.reaches[kScalePart + axis] = fit.reaches[kRotationPart] / kRadiansPerUnit / std::max(largest, 1e-20F);
      }
      fit.levers = fit.reaches;
    }
  }

  void MeasureSizes() {
    std::vector<WorldTransform> world(frames_.joints);
    for (JointFit& fit : fit_.joints) fit.sizes = glm::vec3(0);
    for (size_t sample = 0; sample < frames_.size(); ++sample) {
      LocalToWorld(skeleton_, frames_.Pose(sample), absl::MakeSpan(world));
      for (size_t joint = 0; joint < frames_.joints; ++joint) {
        glm::vec3& sizes = fit_.joints[joint].sizes;
        for (int axis = 0; axis < 3; ++axis) {
          sizes[axis] = std::max(sizes[axis], static_cast<float>(glm::length(world[joint].basis[axis])));
        }
      }
    }
  }

  template <typename Visit>
  void ForEachRotation(std::vector<Motion>& motions, Visit visit) const {
    for (size_t sample = 0; sample < frames_.size(); ++sample) {
      for (size_t joint = 0; joint < frames_.joints; ++joint) {
        visit(motions[joint], glm::dquat(frames_.At(sample, joint).rotation));
      }
    }
  }

  std::vector<Motion> MeasureMotions() {
    std::vector<Motion> motions(frames_.joints, {.middle = {0, 0, 0, 0}});
    ForEachRotation(motions, [](Motion& motion, const glm::dquat& rotation) {
      motion.middle += glm::dot(motion.middle, rotation) < 0 ? -rotation : rotation;
    });
    for (size_t joint = 0; joint < frames_.joints; ++joint) {
      Motion& motion = motions[joint];
      motion.middle =
          frames_.anchor ? UnitOf(frames_.At(*frames_.anchor, joint).rotation) : glm::normalize(motion.middle);
    }
    const auto from_middle = [](const Motion& motion, const glm::dquat& rotation) {
      const glm::dquat turn = glm::conjugate(motion.middle) * rotation;
      return glm::dvec3(turn.x, turn.y, turn.z);
    };
    ForEachRotation(motions, [&](Motion& motion, const glm::dquat& rotation) {
      const glm::dvec3 turn = from_middle(motion, rotation);
      motion.moments += glm::outerProduct(turn, turn);
    });
    for (Motion& motion : motions) motion.main_axis = MainAxis(motion.moments, motion.main_axis);
    ForEachRotation(motions, [&](Motion& motion, const glm::dquat& rotation) {
      const glm::dvec3 turn = from_middle(motion, rotation);
      const glm::dvec3 off_axis = glm::cross(turn, motion.main_axis);
      motion.most = std::max(motion.most, glm::dot(turn, turn));
      motion.most_off_axis = std::max(motion.most_off_axis, glm::dot(off_axis, off_axis));
    });
    for (size_t joint = 0; joint < frames_.joints; ++joint) {
      Motion& motion = motions[joint];
      motion.most = 2 * std::sqrt(motion.most);
      motion.most_off_axis = 2 * std::sqrt(motion.most_off_axis);
      fit_.free[joint] = motion.most_off_axis > SpareRadians(joint);
    }
    return motions;
  }

  double SpareRadians(size_t joint) const {
    return slack_ * kRadiansPerUnit / fit_.joints[joint].reaches[kRotationPart];
  }

  // Each joint's load in its own axes, summed over the clip.
  std::vector<glm::dmat3> MeasureSpreads(PosedRig& rig) const {
    std::vector<glm::dmat3> spreads(frames_.joints, glm::dmat3(0));
    for (size_t sample = 0; sample < frames_.size(); sample += stride_) {
      rig.Pose(frames_.Pose(sample));
      rig.Weigh(fit_.free);
      for (size_t joint = 0; joint < frames_.joints; ++joint) {
        if (!fit_.free[joint]) continue;
        const glm::mat3 axes = rig[joint].parent_axes * glm::mat3_cast(frames_.At(sample, joint).rotation);
        spreads[joint] += glm::dmat3(glm::transpose(axes) * rig[joint].load.spread * axes);
      }
    }
    return spreads;
  }

  // A hinge twists about its own axis, and so needs one channel. Another joint twists about its bone, which moves
  // little and so takes a coarse step.
  void ChooseAxes(size_t joint, const Motion& motion, const glm::dmat3& spread) {
    JointFit& fit = fit_.joints[joint];
    const double spare = SpareRadians(joint);
    if (motion.most <= spare) {
      const bool exact = frames_.anchor || motion.most < 1e-7;
      fit.origin.rotation = exact ? glm::quat(motion.middle) : Rounded(motion.middle, spare - motion.most);
      return;
    }
    glm::dvec3 twist = motion.main_axis;
    double radians = (spare - motion.most_off_axis) / 3;
    if (fit_.free[joint]) {
      const glm::dvec3 bone = MainAxis(spread, twist);
      if (glm::dot(bone, spread * bone) > kBoneShare * Trace(spread)) twist = bone;
      radians = 0.02;
    }
    fit.axes = Rounded(glm::conjugate(AxesAround(twist, motion.moments)), radians);
    fit.origin.rotation = Rounded(motion.middle * glm::conjugate(UnitOf(fit.axes)), frames_.anchor ? 0 : radians);
  }

  void FindTurns() {
    std::vector<std::pair<glm::dquat, glm::dquat>> inverses;
    inverses.reserve(frames_.joints);
    for (const JointFit& fit : fit_.joints) {
      inverses.emplace_back(glm::conjugate(UnitOf(fit.origin.rotation)), glm::conjugate(UnitOf(fit.axes)));
    }
    for (size_t sample = 0; sample < frames_.size(); ++sample) {
      for (size_t joint = 0; joint < frames_.joints; ++joint) {
        const auto& [before, after] = inverses[joint];
        const glm::vec3 turn = ToSwingTwist(before * glm::dquat(frames_.At(sample, joint).rotation) * after);
        fit_.turns[sample * frames_.joints + joint] = turn;
        float* const extents = &fit_.joints[joint].extents[kRotationPart];
        for (int axis = 0; axis < 3; ++axis) extents[axis] = std::max(extents[axis], std::abs(turn[axis]));
      }
    }
  }

  void MeasureLevers(PosedRig& rig) {
    std::vector<glm::vec3> sums(frames_.joints, glm::vec3(0));
    float count = 0;
    for (size_t sample = 0; sample < frames_.size(); sample += stride_, ++count) {
      rig.Pose(frames_.Pose(sample));
      rig.Weigh(fit_.free);
      for (size_t joint = 0; joint < frames_.joints; ++joint) {
        const glm::mat3 axes = rig[joint].parent_axes *
                               glm::mat3_cast(glm::normalize(fit_.joints[joint].origin.rotation)) *
                               SwingTwistAxes(fit_.turns[sample * frames_.joints + joint]);
        for (int axis = 0; axis < 3; ++axis)
          sums[joint][axis] += glm::dot(axes[axis], rig[joint].load.Resist(axes[axis]));
      }
    }
    // What a joint gets wrong, the free joints below must undo, and in their finer steps that is noise that costs bits.
    std::vector<float> below(frames_.joints);
    for (size_t joint = frames_.joints; joint-- > 0;) {
      float* const levers = &fit_.joints[joint].levers[kRotationPart];
      for (int axis = 0; axis < 3; ++axis) {
        levers[axis] = std::max({std::sqrt(std::abs(sums[joint][axis]) / count), shell_, kBelowShare * below[joint]});
      }
      const int parent = skeleton_.joints[joint].parent;
      if (parent == Joint::kNoParent) continue;
      below[parent] = std::max(below[parent], fit_.free[joint] ? std::max(levers[1], levers[2]) : below[joint]);
    }
  }

  const Skeleton& skeleton_;
  const Frames& frames_;
  float slack_;
  float shell_;
  // Estimates look at one sample in this many.
  size_t stride_;
  ClipFit fit_;
};

}  // namespace

ClipFit FitJoints(const Skeleton& skeleton, const Frames& frames, float bound, float shell) {
  return Fitter(skeleton, frames, bound, shell).Fit();
}

}  // namespace keyreel
