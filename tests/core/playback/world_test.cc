#include "keyreel/playback/world.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "keyreel/playback/sampler.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

constexpr auto kPlain = v1::SCALE_INHERITANCE_UNSPECIFIED;
constexpr auto kComponentwise = v1::SCALE_INHERITANCE_COMPONENTWISE;
constexpr auto kIgnoreParent = v1::SCALE_INHERITANCE_IGNORE_PARENT;

// A quarter turn about Z, though not of unit length.
glm::quat QuarterTurn(float length = 1) { return {length, 0, 0, length}; }

std::vector<WorldTransform> WorldRest(const Skeleton& skeleton) {
  std::vector<WorldTransform> world(skeleton.joints.size());
  LocalToWorld(skeleton, RestPose(skeleton), absl::MakeSpan(world));
  return world;
}

auto IsAt(double x, double y, double z) {
  const auto distance = [=](const glm::dvec3& point) { return glm::distance(point, glm::dvec3(x, y, z)); };
  return testing::ResultOf(distance, testing::Lt(1e-9));
}

// Root is stretched along Y; Arm is turned a quarter, so that its X lies along that stretch.
Skeleton StretchedArm(v1::ScaleInheritance arm, v1::ScaleInheritance hand = kPlain) {
  return {.joints = {{"Root", Joint::kNoParent, {.scale = {1, 3, 1}}},
                     {"Arm", 0, {.translation = {0, 1, 0}, .rotation = QuarterTurn(), .scale = {2, 2, 2}}, arm},
                     {"Hand", 1, {.translation = {1, 1, 0}}, hand}}};
}

TEST(LocalToWorld, CarriesChildrenWithTheirParents) {
  Skeleton skeleton = ArmSkeleton();
  skeleton.joints[0].rest.translation = {5, 0, 0};
  skeleton.joints[1].rest.rotation = QuarterTurn(1e-30F);
  skeleton.joints[2].rest.rotation = QuarterTurn(1e30F);
  skeleton.joints.push_back({"Prop", Joint::kNoParent, {.translation = {0, 0, 2}}});
  const std::vector<WorldTransform> world = WorldRest(skeleton);
  EXPECT_THAT(world[2].position, IsAt(4, 1, 0));
  EXPECT_NEAR(world[2].rotation.z, 1, 1e-12);
  EXPECT_THAT(glm::dvec3(world[2].Matrix() * glm::dvec4(1, 0, 0, 1)), IsAt(3, 1, 0));
  EXPECT_THAT(world[3].position, IsAt(0, 0, 2));
}

TEST(LocalToWorld, StretchesAlongTheParentsAxesByDefault) {
  const std::vector<WorldTransform> world = WorldRest(StretchedArm(kPlain));
  EXPECT_THAT(world[1].position, IsAt(0, 3, 0));
  EXPECT_THAT(world[2].position, IsAt(-2, 9, 0));
}

TEST(LocalToWorld, StretchesAlongTheJointsOwnAxesWhenComponentwise) {
  const std::vector<WorldTransform> world = WorldRest(StretchedArm(kComponentwise));
  EXPECT_THAT(world[1].position, IsAt(0, 3, 0));
  EXPECT_THAT(world[2].position, IsAt(-6, 5, 0));
}

TEST(LocalToWorld, MovesButDoesNotStretchAJointThatIgnoresItsParentsScale) {
  const std::vector<WorldTransform> world = WorldRest(StretchedArm(kIgnoreParent));
  EXPECT_THAT(world[1].position, IsAt(0, 3, 0));
  EXPECT_THAT(world[2].position, IsAt(-2, 5, 0));
}

TEST(LocalToWorld, IgnoresOnlyTheParentsOwnScaleAndKeepsWhatItInherited) {
  const WorldTransform after_componentwise = WorldRest(StretchedArm(kComponentwise, kIgnoreParent))[2];
  EXPECT_THAT(after_componentwise.basis[0], IsAt(0, 1, 0));
  EXPECT_THAT(after_componentwise.basis[1], IsAt(-3, 0, 0));
  const WorldTransform after_plain = WorldRest(StretchedArm(kPlain, kIgnoreParent))[2];
  EXPECT_THAT(after_plain.basis[0], IsAt(0, 3, 0));
  EXPECT_THAT(after_plain.basis[1], IsAt(-1, 0, 0));
}

TEST(LocalToWorld, KeepsARotationUnderAParentOfZeroScale) {
  Skeleton skeleton = StretchedArm(kPlain);
  skeleton.joints[0].rest.scale = {0, 0, 0};
  const WorldTransform hand = WorldRest(skeleton)[2];
  EXPECT_THAT(hand.position, IsAt(0, 0, 0));
  EXPECT_THAT(hand.rotation * glm::dvec3(1, 0, 0), IsAt(0, 1, 0));
}

TEST(Attach, KeepsASmallOffsetFarFromTheOrigin) {
  const WorldTransform far = Attach({}, {.translation = {1e7, 0, 0}});
  EXPECT_THAT(Attach(far, {.translation = {0.125, 0, 0}}).position, IsAt(1e7 + 0.125, 0, 0));
}

}  // namespace
}  // namespace keyreel
