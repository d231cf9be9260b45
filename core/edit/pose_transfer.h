// One pose of a skeleton, as a pose of another.
#pragma once

#include <optional>
#include <vector>

#include <glm/gtc/quaternion.hpp>

#include "absl/types/span.h"
#include "core/edit/joint_links.h"
#include "core/edit/stance.h"
#include "keyreel/model/skeleton.h"

namespace keyreel::humanoid {

// The skeletons and the links must outlive it.
class PoseTransfer {
 public:
  // `samples` are poses from all through the clip, and at least one. They tell where its floor is and which way is
  // up, if the rest pose does not.
  PoseTransfer(const Skeleton& source, const Skeleton& target, const Links& links,
               absl::Span<const std::vector<Transform>> samples);

  // Both are local, with one transform for each joint.
  std::vector<Transform> Apply(absl::Span<const Transform> pose) const;

  const Stance& source_stance() const { return from_; }
  const Stance& target_stance() const { return to_; }
  // The source joint whose rotation a target joint takes, or kNone.
  int SourceOf(int joint) const { return drives_[joint] ? drives_[joint]->source : kNone; }

  // Whether the source holds its arms and legs straight out and down.
  bool IsTPose(absl::Span<const Transform> pose) const;

 private:
  // For each joint, in the world: where it is, and how it has turned from rest.
  struct Posed {
    std::vector<glm::dvec3> places;
    std::vector<glm::dquat> turns;

    glm::dvec3 operator[](const Point& point) const { return places[point.joint] + turns[point.joint] * point.offset; }
  };

  // One bone in place of several points from where the first starts to where the last ends.
  struct Aim {
    Point start;
    Point end;
    // The way that it would point at the source's rest.
    glm::dvec3 along{0.0};
  };

  struct Drive {
    int source = kNone;
    // From the target's rest pose to the source's.
    glm::dquat match = kNoTurn;
    std::optional<Aim> aim;
  };

  // A joint that shares the bend between two that are driven.
  struct Share {
    int below = kNone;
    int above = kNone;
    double fraction = 0;
  };

  Posed PoseSource(absl::Span<const Transform> pose, std::vector<WorldTransform>& world) const;
  void Orient(absl::Span<const Posed> samples);
  void Measure(absl::Span<const Posed> samples);
  Drive Follow(int source, int target) const;
  void AimLimbs();
  void AimTrunk();
  void ShareBend(int part, std::vector<int> chain);
  void FindDetached();
  int DrivenFrom(int joint) const;

  void TurnTarget(const Posed& source, Posed& target) const;
  // `moves` are how far each joint is from where its parent would put it. Those of detached parts are found.
  void PlaceTarget(std::vector<glm::dvec3>& moves, Posed& target) const;
  glm::dvec3 HipsMove(const Posed& source, const Posed& target) const;

  const Skeleton& source_;
  const Skeleton& target_;
  const Links& links_;
  Stance from_;
  Stance to_;
  std::vector<glm::dquat> source_axes_;
  std::vector<glm::dquat> parent_axes_;
  // From the source's world to the target's.
  glm::dquat turn_ = kNoTurn;
  double scale_ = 1;
  bool walks_ = false;
  // The height of the source's ankles when it stands.
  double source_ankle_ = 0;
  // By target joint.
  std::vector<std::optional<Drive>> drives_;
  std::vector<std::optional<Share>> shares_;
  // Parts that do not hang from the part above them in the target's hierarchy.
  std::vector<int> detached_;
};

}  // namespace keyreel::humanoid
