// A clip to edit, and ways to look at what it became.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "tests/core/edit/motion.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {

inline const TrackTarget kRootMove{"Root", v1::CHANNEL_TRANSLATION};
inline const TrackTarget kRootTurn{"Root", v1::CHANNEL_ROTATION};
inline const TrackTarget kArmTurn{"Arm", v1::CHANNEL_ROTATION};

std::vector<double> TimesOf(const TrackPtr& track);
std::vector<double> KeyframeTimes(const Clip& clip);
// The first number of its value.
float ValueAt(const TrackPtr& track, double seconds);
TrackPtr Turns(std::vector<double> times, const std::vector<glm::quat>& turns, std::vector<v1::Easing> easings = {});

testing::Matcher<glm::dvec3> IsAt(double x, double y, double z, double tolerance = 1e-5);

// The furthest apart that a point 1 m along each of the joint's axes is in the two.
double Gap(const WorldTransform& a, const WorldTransform& b);

// One second on ArmSkeleton, with any easings, and by chance a layer, held keys or tracks that start late.
Bundle RandomBundle(std::mt19937& random);

// Starts with WaveBundle: over one second, Root moves 1 m along X, and Arm turns 90 degrees about Z.
class EditFixture : public testing::Test {
 protected:
  Clip& clip() { return *bundle_.clip; }
  Skeleton& skeleton() { return bundle_.skeleton; }
  void Keep(absl::StatusOr<Clip> edited);
  glm::dvec3 At(const std::string& joint, double seconds) const { return PositionAt(bundle_, joint, seconds); }

  Bundle bundle_ = WaveBundle();
  std::vector<std::string> warnings_;
};

}  // namespace keyreel
