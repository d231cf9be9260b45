#include "client/editor/document/performer.h"

#include <algorithm>

#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

constexpr double kEndlessSeconds = 10;

void Place(const WorldTransform& placement, WorldTransform& world) {
  world.position = placement.position + placement.basis * world.position;
  world.rotation = placement.rotation * world.rotation;
  world.basis = placement.basis * world.basis;
  world.unscaled_basis = placement.basis * world.unscaled_basis;
}

}  // namespace

int Figure::FindJoint(const std::string& name) const {
  const std::vector<Joint>& joints = skeleton().joints;
  const auto found = std::find_if(joints.begin(), joints.end(), [&](const Joint& it) { return it.name == name; });
  return found == joints.end() ? Joint::kNoParent : static_cast<int>(found - joints.begin());
}

const WorldTransform& Figure::ParentOf(int joint) const {
  const int parent = skeleton().joints[joint].parent;
  return parent == Joint::kNoParent ? placement : world[parent];
}

absl::StatusOr<std::shared_ptr<Performer>> Performer::Create(const BundlePtr& motion, BundlePtr character) {
  const Skeleton* other = character == motion ? nullptr : &character->skeleton;
  KEYREEL_ASSIGN_OR_RETURN(Player player, Player::Create(*motion, {.skeleton = other, .preview = true}));
  return std::shared_ptr<Performer>(new Performer(std::move(player), *motion, std::move(character)));
}

Performer::Performer(Player player, const Bundle& motion, BundlePtr character)
    : player_(std::move(player)),
      character_(std::move(character)),
      joints_(IndexJoints(character_->skeleton)),
      length_(motion.composition && player_.endless() ? kEndlessSeconds : player_.length()) {
  if (player_.has_root_motion()) {
    root_ = player_.root_joint();
  } else if (motion.clip) {
    const auto found = joints_.find(RootJoint(*motion.clip, motion.skeleton));
    if (found != joints_.end()) root_ = found->second;
  }
}

Figure Performer::At(double seconds, const PoseOffsets& pose) {
  const Frame& frame = player_.Sample(seconds);
  Figure figure{.character = character_, .played = frame.pose.ToTransforms()};
  for (size_t curve = 0; curve < frame.curves.size(); ++curve) {
    figure.curves[player_.curve_names()[curve]] = frame.curves[curve];
  }
  figure.local = figure.played;
  for (const auto& [name, offset] : pose) {
    if (const auto joint = joints_.find(name); joint != joints_.end()) {
      figure.local[joint->second] = WithOffset(figure.played[joint->second], offset);
    }
  }
  figure.world.resize(figure.local.size());
  LocalToWorld(character_->skeleton, figure.local, absl::MakeSpan(figure.world));
  if (!player_.has_root_motion()) return figure;
  const RootMotion motion = player_.RootMotionSinceStart();
  figure.placement = Attach({}, {motion.position, glm::quat(motion.rotation), motion.scale});
  for (WorldTransform& world : figure.world) Place(figure.placement, world);
  return figure;
}

const std::vector<glm::dvec3>& Performer::RootPath() {
  if (!path_.empty() || length_ == 0) return path_;
  // It is worked out again after every edit, so a long take gets fewer points a second.
  const int spans = static_cast<int>(std::clamp(length_ * 15, 30.0, 300.0));
  for (int at = 0; at <= spans; ++at) path_.push_back(At(length_ * at / spans).world[root_].position);
  return path_;
}

}  // namespace keyreel::editor
