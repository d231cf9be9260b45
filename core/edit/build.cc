#include "core/edit/build.h"

#include <algorithm>
#include <cmath>

#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

// Characters that share a rig differ by less than this, and units by more: an inch is 2.54 centimetres.
constexpr double kLengthFactor = 2;
// A file whose rest is a posed frame may be squashed or stretched.
constexpr double kScaleFactor = 8;

bool Within(double factor, double a, double b) { return a <= factor * b && b <= factor * a; }

double ScaleOf(const WorldTransform& world) { return std::cbrt(std::abs(glm::determinant(world.basis))); }

// Another performer has other proportions, but a change of scale multiplies nearly every bone by one number.
bool IsRescaled(std::vector<double> ratios) {
  if (ratios.size() < 2) return false;
  std::sort(ratios.begin(), ratios.end());
  const double median = ratios[ratios.size() / 2];
  const auto alike =
      std::count_if(ratios.begin(), ratios.end(), [&](double ratio) { return Within(1.001, ratio, median); });
  return !Within(1.01, median, 1) && 2 * alike > std::ssize(ratios);
}

}  // namespace

std::vector<WorldTransform> WorldRest(const Skeleton& skeleton) {
  std::vector<WorldTransform> world(skeleton.joints.size());
  LocalToWorld(skeleton, RestPose(skeleton), absl::MakeSpan(world));
  return world;
}

double RestExtent(const Skeleton& skeleton) {
  double sum = 0;
  for (const WorldTransform& joint : WorldRest(skeleton)) sum += glm::length(joint.position);
  return std::isfinite(sum) ? sum / static_cast<double>(skeleton.joints.size()) : 0;
}

bool SameBuild(const Skeleton& a, const Skeleton& b) {
  if (a.placeholder || b.placeholder) return true;
  const JointIndex in_b = IndexJoints(b);
  const std::vector<WorldTransform> world_a = WorldRest(a);
  const std::vector<WorldTransform> world_b = WorldRest(b);
  // A vote, because a few joints, such as the hips under a root, are placed by the pose and not by the build.
  int lead = 0;
  std::vector<double> ratios;
  for (size_t index = 0; index < a.joints.size(); ++index) {
    const auto match = in_b.find(a.joints[index].name);
    if (match == in_b.end()) continue;
    if (!Within(kScaleFactor, ScaleOf(world_a[index]), ScaleOf(world_b[match->second]))) return false;
    const int parent_a = a.joints[index].parent;
    const int parent_b = b.joints[match->second].parent;
    if (parent_a == Joint::kNoParent || parent_b == Joint::kNoParent) continue;
    const double length_a = glm::distance(world_a[index].position, world_a[parent_a].position);
    const double length_b = glm::distance(world_b[match->second].position, world_b[parent_b].position);
    if (length_a > 0 || length_b > 0) lead += Within(kLengthFactor, length_a, length_b) ? 1 : -1;
    if (length_a > 0 && length_b > 0) ratios.push_back(length_a / length_b);
  }
  return lead >= 0 && !IsRescaled(std::move(ratios));
}

}  // namespace keyreel
