#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/editor/document/state.h"
#include "keyreel/edit/control_rig.h"
#include "keyreel/playback/player.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel::editor {

// A character at one instant. Its lists have an entry for each joint of the character's skeleton.
struct Figure {
  BundlePtr character;
  // Local transforms: as they are played, with the offsets of the pose, and with the limbs turned to their controls.
  std::vector<Transform> played;
  std::vector<Transform> local;
  std::vector<Transform> solved;
  std::vector<WorldTransform> world;
  // The joints from this one on are a rig's controls. They hang from the joints as those were before the limbs turned.
  size_t own_joints = 0;
  std::vector<WorldTransform> unsolved;
  // Where root motion or a shot has put it, which is the parent of its top joints.
  WorldTransform placement;
  std::map<std::string, float> curves;
  // A shot's other characters, and every prop.
  std::vector<Figure> company;

  const Skeleton& skeleton() const { return character->skeleton; }
  // Joint::kNoParent if it has none of that name.
  int FindJoint(const std::string& name) const;
  const WorldTransform& ParentOf(int joint) const;
};

// What a shot's characters and props look like, by the IDs of their linked clips and meshes.
using Wardrobe = std::map<std::string, BundlePtr>;

struct Casting {
  // Of a montage. Empty for its first.
  std::string slot;
  // What the motion is put over, or null.
  BundlePtr base;
  // A character that is not here is shown as bones, and a prop not at all.
  Wardrobe wardrobe;
};

// One asset's motion on one character.
class Performer {
 public:
  // `character` gives the skeleton and the mesh, and may be `motion` itself. A shot has its own.
  static absl::StatusOr<std::shared_ptr<Performer>> Create(const BundlePtr& motion, const BundlePtr& character,
                                                           const Casting& casting = {});

  // It leaves the live player where it is.
  Figure At(double seconds, const PoseOffsets& pose = {});

  // For an asset whose pose depends on how it got there, such as a blueprint. Null for any other.
  Player* live() { return live_ ? &*live_ : nullptr; }
  // What that shows.
  Figure Now(const PoseOffsets& pose);

  // Has the parameters' names and values.
  const Player& player() const { return player_; }
  // Ignores a name that it lacks.
  void SetParameter(const std::string& name, double value);
  // Takes the parameters and the place of one that plays another revision.
  void ContinueFrom(const Performer& earlier);

  // A blueprint is given ten seconds, or as long as it has played, and what has no motion none.
  double length() const;
  double rate_scale() const { return player_.settings().rate_scale(); }
  // The joint that says where the character is.
  int root() const { return root_; }
  // Where that joint goes, at equal intervals. Empty for a live asset.
  const std::vector<glm::dvec3>& RootPath();

 private:
  struct Held {
    v1::Prop prop;
    std::shared_ptr<Performer> performer;
  };

  Performer(Player player, const Bundle& motion, BundlePtr character);

  static absl::StatusOr<std::shared_ptr<Performer>> CreateOne(const BundlePtr& motion, const BundlePtr& character,
                                                              const Casting& casting);
  static absl::StatusOr<std::shared_ptr<Performer>> CreateTroupe(const BundlePtr& shot, const Wardrobe& wardrobe);
  // `mover` gives the root motion.
  Figure Show(const LocalPose& played, std::map<std::string, float> curves, Player& mover,
              const PoseOffsets& pose) const;

  Player player_;
  std::optional<Player> live_;
  std::optional<Player> base_;
  BundlePtr character_;
  JointIndex joints_;
  LimbSolver limbs_;
  bool blueprint_;
  int root_ = 0;
  std::vector<glm::dvec3> path_;
  WorldTransform placement_;
  std::vector<Held> props_;
  std::vector<std::shared_ptr<Performer>> others_;
};

}  // namespace keyreel::editor
