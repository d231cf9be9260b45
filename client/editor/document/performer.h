#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "client/editor/document/state.h"
#include "keyreel/playback/player.h"

namespace keyreel::editor {

// A character at one instant. Its lists have an entry for each joint of the character's skeleton.
struct Figure {
  BundlePtr character;
  // Local transforms, before and after the offsets of the pose.
  std::vector<Transform> played;
  std::vector<Transform> local;
  std::vector<WorldTransform> world;
  // Where root motion has taken it, which is the parent of its top joints.
  WorldTransform placement;
  std::map<std::string, float> curves;

  const Skeleton& skeleton() const { return character->skeleton; }
  // Joint::kNoParent if it has none of that name.
  int FindJoint(const std::string& name) const;
  const WorldTransform& ParentOf(int joint) const;
};

// One asset's motion on one character.
class Performer {
 public:
  // `character` gives the skeleton and the mesh, and may be `motion` itself.
  static absl::StatusOr<std::shared_ptr<Performer>> Create(const BundlePtr& motion, BundlePtr character);

  Figure At(double seconds, const PoseOffsets& pose = {});

  // What has no end is given ten seconds, and what has no motion none.
  double length() const { return length_; }
  double rate_scale() const { return player_.settings().rate_scale(); }
  // The joint that says where the character is.
  int root() const { return root_; }
  // Where that joint goes, at equal intervals.
  const std::vector<glm::dvec3>& RootPath();

 private:
  Performer(Player player, const Bundle& motion, BundlePtr character);

  Player player_;
  BundlePtr character_;
  JointIndex joints_;
  double length_;
  int root_ = 0;
  std::vector<glm::dvec3> path_;
};

}  // namespace keyreel::editor
