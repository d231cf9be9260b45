// Carrying assets from a skeleton to one whose joints were renamed, removed, added or hung elsewhere. Every joint that
// stays keeps its world pose. Arguments must be valid.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/edit/joint_renames.h"
#include "keyreel/model/bundle.h"

namespace keyreel {

// What is to happen to joints, each of which is given by its old name or by that without its namespaces.
struct JointChanges {
  JointRenames renames;
  std::vector<std::string> removals;
  // New parents, by their old or new names.
  JointRenames parents;
};

class Migration {
 public:
  // To the skeleton that `changes` make of `before`, with each joint resting where it did.
  static absl::StatusOr<Migration> Create(const Skeleton& before, const JointChanges& changes);
  // To `after`, whose joints are paired by `changes` and then by their names. Joints that go while others come may be
  // renames that were forgotten, so `changes` has to account for them.
  static absl::StatusOr<Migration> Create(const Skeleton& before, const JointChanges& changes, const Skeleton& after);

  // Whether `skeleton` has a joint that `changes` would rename, remove or hang elsewhere.
  static bool WouldChange(const Skeleton& skeleton, const JointChanges& changes);

  const Skeleton& before() const { return before_; }
  // With the sockets and settings of `before`, as far as they can be carried.
  const Skeleton& after() const { return after_; }
  const JointRenames& renames() const { return renames_; }
  // By their old names.
  const std::set<std::string>& removed() const { return removed_; }
  // A sentence for each joint that changes.
  std::vector<std::string> Describe() const;
  // Of the sockets and settings that could not be carried.
  const std::vector<std::string>& warnings() const { return warnings_; }

  // `from` is the skeleton that it is on, which has the joints of before(), or some of them.
  absl::StatusOr<Clip> Carry(const Clip& clip, const Skeleton& from, std::vector<std::string>& warnings) const;
  absl::StatusOr<MeshPtr> Carry(const MeshPtr& mesh, const Skeleton& from, std::vector<std::string>& warnings) const;
  // The joints that a complete bundle's composition names. Its references are left for the caller to move.
  CompositionPtr CarryComposition(const Bundle& bundle) const;

 private:
  Migration() = default;

  // Also moves a removed joint's name out of the way of one that takes it.
  JointRenames AllRenames() const;

  Skeleton before_;
  Skeleton after_;
  JointRenames renames_;
  std::set<std::string> removed_;
  std::vector<std::string> warnings_;
};

}  // namespace keyreel
