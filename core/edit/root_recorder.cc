#include "core/edit/root_recorder.h"

#include <cmath>

#include "core/playback/rotation.h"
#include "core/playback/travel.h"

namespace keyreel {
namespace {

// In metres and radians: what blending a pose with itself leaves.
constexpr double kRounding = 1e-5;

RootMotion PlaceOf(const WorldTransform& world) { return {world.position, world.rotation}; }

}  // namespace

void RootRecorder::Carry(const RootMotion& step, std::vector<Transform>& pose) {
  if (root_ == Joint::kNoParent) return;
  Transform& root = pose[root_];
  if (!lock_) {
    lock_ = root;
    std::vector<WorldTransform> world(pose.size());
    LocalToWorld(skeleton_, pose, absl::MakeSpan(world));
    if (const int parent = skeleton_.joints[root_].parent; parent != Joint::kNoParent) above_ = world[parent];
    // Where a character at rest stands if its root is at the lock. Motion is in the axes that it has there.
    start_ = Then(PlaceOf(Attach(above_, root)),
                  playback::Between(PlaceOf(Attach(above_, skeleton_.joints[root_].rest)), {}));
  }
  const WorldTransform posed = Attach(above_, root);
  const WorldTransform locked = Attach(above_, *lock_);
  locked_ = locked_ && glm::distance(posed.position, locked.position) < kRounding &&
            AngleBetween(posed.rotation, locked.rotation) < kRounding;
  travelled_ = Then(travelled_, step);
  scales_ = scales_ || glm::distance(travelled_.scale, glm::dvec3(1)) > kRounding;
  const RootMotion moved = Then(Then(start_, travelled_), playback::Between(start_, PlaceOf(posed)));
  if (std::isnormal(glm::determinant(above_.basis))) {
    root.translation = glm::inverse(above_.basis) * (moved.position - above_.position);
  }
  root.rotation = glm::quat(glm::conjugate(above_.rotation) * moved.rotation);
  root.scale *= glm::vec3(travelled_.scale);
}

void RootRecorder::Finish(v1::ClipSettings& settings, std::vector<std::string>& warnings) const {
  if (root_ == Joint::kNoParent) return;
  settings.set_root_joint(skeleton_.joints[root_].name);
  if (!locked_) {
    warnings.emplace_back("its clips do not all lock the root alike, so their root motion is in the keys, and is off.");
    return;
  }
  settings.set_enable_root_motion(true);
  settings.set_root_motion_root_lock(v1::ROOT_LOCK_ANIM_FIRST_FRAME);
  if (scales_) settings.set_use_normalized_root_motion_scale(false);
}

}  // namespace keyreel
