#include "core/edit/pose_hierarchy.h"

#include <optional>
#include <set>
#include <utility>

#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// Tells in constant time whether one joint of a rig is above another.
class Ancestry {
 public:
  explicit Ancestry(const Skeleton& rig)
      : joints_(IndexJoints(rig)), first_(rig.joints.size()), size_(rig.joints.size(), 1) {
    for (size_t joint = rig.joints.size(); joint-- > 0;) {
      if (const int parent = rig.joints[joint].parent; parent != Joint::kNoParent) size_[parent] += size_[joint];
    }
    std::vector<int> next(rig.joints.size());
    int next_top = 0;
    for (size_t joint = 0; joint < rig.joints.size(); ++joint) {
      const int parent = rig.joints[joint].parent;
      int& place = parent == Joint::kNoParent ? next_top : next[parent];
      first_[joint] = place;
      place += size_[joint];
      next[joint] = first_[joint] + 1;
    }
  }

  bool Has(absl::string_view name) const { return joints_.contains(name); }

  // An empty `upper` stands for the top of a tree, which is above every joint.
  bool IsAbove(absl::string_view upper, absl::string_view lower) const {
    if (!Has(lower)) return false;
    if (!Has(upper)) return upper.empty();
    const int above = joints_.at(upper);
    const int offset = first_[joints_.at(lower)] - first_[above];
    return offset > 0 && offset < size_[above];
  }

 private:
  JointIndex joints_;
  // Each joint's place in depth-first order, and the number of joints in its subtree.
  std::vector<int> first_;
  std::vector<int> size_;
};

// The parts that the Poses name, each under the parent that it first had.
class PartTree {
 public:
  explicit PartTree(const Skeleton* rig) {
    if (rig != nullptr) rig_.emplace(*rig);
  }

  absl::Status Add(const Keyframe& keyframe) {
    ++keyframe_;
    return Add(keyframe.poses, Joint::kNoParent, 1);
  }

  absl::Status CheckDuplicates() const {
    if (duplicates_.empty()) return absl::OkStatus();
    return Invalid("duplicate part names: ", ListNames(duplicates_),
                   ". A Pose finds its joint by name, so a name may appear once in a Keyframe, and always under the "
                   "same parent. Give each part a name of its own.");
  }

  void CompareWithRig(std::vector<std::string>& warnings) const {
    std::set<std::string> missing;
    std::set<std::string> misplaced;
    for (const Joint& part : parts_) {
      const absl::string_view parent = NameOf(part.parent);
      if (!rig_->Has(part.name)) {
        missing.insert(part.name);
      } else if (rig_->Has(parent) && !rig_->IsAbove(parent, part.name)) {
        misplaced.insert(part.name);
      }
    }
    if (!missing.empty()) warnings.push_back("the rig lacks " + ListNames(missing) + ", whose Poses were left out.");
    if (!misplaced.empty()) {
      warnings.push_back("the Poses of " + ListNames(misplaced) +
                         " are under parts that are not above them in the rig. They were matched by name.");
    }
  }

  Skeleton TakePlaceholder() {
    // A skeleton needs a joint, even for a clip that has only curves and events.
    if (parts_.empty()) parts_.push_back({.name = "Root"});
    return {.joints = std::move(parts_), .placeholder = true};
  }

 private:
  absl::Status Add(const std::vector<Pose>& poses, int parent, int depth) {
    for (const Pose& pose : poses) {
      KEYREEL_RETURN_IF_ERROR(ValidateLabel("Pose", pose.name));
      if (depth > kMaxPoseDepth) {
        return Invalid("Pose ", Quoted(pose.name), " is more than ", kMaxPoseDepth,
                       " levels deep, which is the limit for Keyframes. Give a rig and skip levels, or use tracks.");
      }
      KEYREEL_RETURN_IF_ERROR(Add(pose.children, Note(pose.name, parent), depth + 1));
    }
    return absl::OkStatus();
  }

  int Note(const std::string& name, int parent) {
    const auto [entry, added] = index_.try_emplace(name, static_cast<int>(parts_.size()));
    const int part = entry->second;
    if (added) {
      parts_.push_back({.name = name, .parent = parent});
      last_keyframe_.push_back(keyframe_);
    } else if (std::exchange(last_keyframe_[part], keyframe_) == keyframe_ || !IsSamePlace(parts_[part], parent)) {
      duplicates_.insert(name);
    }
    return part;
  }

  // With a rig, one Keyframe may skip levels that another spells out.
  bool IsSamePlace(const Joint& part, int parent) const {
    return part.parent == parent ||
           (rig_ && rig_->IsAbove(NameOf(part.parent), part.name) && rig_->IsAbove(NameOf(parent), part.name));
  }

  absl::string_view NameOf(int part) const {
    return part == Joint::kNoParent ? absl::string_view() : parts_[part].name;
  }

  std::optional<Ancestry> rig_;
  std::vector<Joint> parts_;
  JointIndex index_;
  size_t keyframe_ = 0;
  std::vector<size_t> last_keyframe_;
  std::set<std::string> duplicates_;
};

}  // namespace

absl::StatusOr<Skeleton> SkeletonForPoses(absl::Span<const Keyframe* const> keyframes, const Skeleton* rig,
                                          std::vector<std::string>& warnings) {
  PartTree parts(rig);
  for (const Keyframe* keyframe : keyframes) {
    if (const absl::Status status = parts.Add(*keyframe); !status.ok()) {
      return About(absl::StrCat("the Keyframe at ", keyframe->time, " s"), status);
    }
  }
  KEYREEL_RETURN_IF_ERROR(parts.CheckDuplicates());
  if (rig != nullptr) {
    parts.CompareWithRig(warnings);
    return *rig;
  }
  Skeleton placeholder = parts.TakePlaceholder();
  KEYREEL_RETURN_IF_ERROR(Validate(placeholder));
  return placeholder;
}

}  // namespace keyreel
