#include "core/edit/migration.h"

#include <glm/gtc/type_ptr.hpp>

#include "core/edit/build.h"
#include "core/model/messages.h"
#include "keyreel/v1/composition.pb.h"
#include "tests/core/edit/motion.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

// The wave on a bent, scaled arm, with a Prop on the root.
Bundle Performance() {
  Bundle bundle = WaveBundle();
  bundle.skeleton = BentSkeleton();
  bundle.skeleton.joints.push_back({"Prop", 0, {.translation = {1, 0, 0}, .rotation = Turn(20, {0, 1, 0})}});
  bundle.clip->tracks[{"Prop", v1::CHANNEL_TRANSLATION}] = MakeTrack(kVectorWidth, {0, 1}, {1, 0, 0, 1, 2, 3});
  return bundle;
}

// Summed over each frame, of a point within a metre of each joint that stays.
double TotalGap(const Bundle& before, const Migration& migration) {
  std::vector<std::string> warnings;
  const Bundle after{.skeleton = migration.after(),
                     .clip = Must(migration.Carry(*before.clip, before.skeleton, warnings))};
  double total = 0;
  for (const Joint& joint : before.skeleton.joints) {
    if (migration.removed().contains(joint.name)) continue;
    for (int frame = 0; frame <= 30; ++frame) {
      const glm::dmat4 gap = WorldAt(before, joint.name, frame / 30.0).Matrix() -
                             WorldAt(after, NewName(migration.renames(), joint.name), frame / 30.0).Matrix();
      for (int column = 0; column < 4; ++column) total += glm::length(gap[column]);
    }
  }
  return total;
}

std::vector<std::pair<std::string, std::string>> Parents(const Skeleton& skeleton) {
  std::vector<std::pair<std::string, std::string>> parents;
  parents.reserve(skeleton.joints.size());
  for (const Joint& joint : skeleton.joints)
    parents.emplace_back(joint.name, joint.parent < 0 ? "" : skeleton.joints[joint.parent].name);
  return parents;
}

TEST(Migration, KeepsWorldPosesOverARenameARemovalAndANewParent) {
  const Bundle before = Performance();
  const Migration migration =
      Must(Migration::Create(before.skeleton, {{{"Hand", "Wrist"}}, {"Arm"}, {{"Prop", "Wrist"}}}));
  EXPECT_THAT(Parents(migration.after()), ElementsAre(Pair("Root", ""), Pair("Wrist", "Root"), Pair("Prop", "Wrist")));
  EXPECT_LT(TotalGap(before, migration), 1e-3);
  // The arm is turned a quarter and doubled, so its hand rests 2 m to the left of it.
  EXPECT_LT(glm::distance(WorldRest(migration.after())[1].position, glm::dvec3(-2, 1, 0)), 1e-6);
}

TEST(Migration, PutsANewParentBeforeItsChild) {
  const Bundle before = Performance();
  const Migration migration = Must(Migration::Create(before.skeleton, {.parents = {{"Arm", "Prop"}}}));
  EXPECT_THAT(Parents(migration.after()),
              ElementsAre(Pair("Root", ""), Pair("Prop", "Root"), Pair("Arm", "Prop"), Pair("Hand", "Arm")));
  EXPECT_LT(TotalGap(before, migration), 1e-3);
}

TEST(Migration, KeepsTheScaleOfAJointThatIgnoresItsParents) {
  Bundle before = Performance();
  before.skeleton.joints[0].rest.scale = {3, 3, 3};
  before.skeleton.joints[2].scale_inheritance = v1::SCALE_INHERITANCE_IGNORE_PARENT;
  EXPECT_LT(TotalGap(before, Must(Migration::Create(before.skeleton, {.removals = {"Root"}}))), 1e-3);
}

TEST(Migration, LetsANamePassFromOneJointToAnother) {
  const Bundle before = Performance();
  EXPECT_LT(TotalGap(before, Must(Migration::Create(before.skeleton, {{{"Hand", "Prop"}, {"Prop", "Hand"}}}))), 1e-3);
  EXPECT_LT(TotalGap(before, Must(Migration::Create(before.skeleton, {{{"Hand", "Arm"}}, {"Arm"}}))), 1e-3);
}

TEST(Migration, KeepsWorldPosesOnASkeletonWithAnotherRestAndMoreJoints) {
  const Bundle before = Performance();
  const Skeleton after{.joints = {{"Ground"},
                                  {"rig:Root", 0, {.translation = {0, 1, 0}}},
                                  {"rig:Upper", 1, {.translation = {1, 0, 0}, .rotation = Turn(45)}},
                                  {"rig:Hand", 2, {.translation = {0, 3, 0}}},
                                  {"rig:Prop", 3}}};
  EXPECT_ERROR(Migration::Create(before.skeleton, {}, after), kInvalidArgument,
               R"(lacks "Arm", and adds "Ground" and "rig:Upper")");
  EXPECT_LT(TotalGap(before, Must(Migration::Create(before.skeleton, {{{"Arm", "Upper"}}}, after))), 1e-3);
}

TEST(Migration, RefusesWhatMakesNoSkeleton) {
  const Skeleton arm = ArmSkeleton();
  EXPECT_ERROR(Migration::Create(arm, {.parents = {{"Root", "Hand"}}}), kInvalidArgument, "would hang from itself");
  EXPECT_ERROR(Migration::Create(arm, {{{"Arm", "Hand"}}}), kInvalidArgument, R"(two joints are named "Hand")");
  EXPECT_ERROR(Migration::Create(arm, {.removals = {"Hnad"}}), kInvalidArgument, R"(The nearest is "Hand")");
  EXPECT_ERROR(Migration::Create(arm, {.removals = {"Root", "Arm", "Hand"}}), kInvalidArgument,
               "no joint would be left");
}

TEST(Migration, LeavesASocketOfARemovedJointWhereItWas) {
  Skeleton before = BentSkeleton();
  before.sockets = {{"Grip", "Hand", {}}};
  const Migration migration = Must(Migration::Create(before, {{{"Root", "Hips"}}, {"Arm", "Hand"}}));
  const Socket& grip = migration.after().sockets.at(0);
  EXPECT_EQ(grip.joint, "Hips");
  EXPECT_LT(glm::distance(grip.offset.translation, glm::vec3(-2, 1, 0)), 1e-6);
  EXPECT_THAT(migration.warnings(), ElementsAre(HasSubstr(R"("Grip" now follows "Hips")")));
}

TEST(Migration, GivesARemovedJointsWeightsToItsParentAndNamesThatOnce) {
  v1::Mesh data = TriangleMesh()->data();
  v1::Geometry& geometry = *data.mutable_parts(0)->mutable_geometry();
  geometry.set_weights(8, 0.75F);
  geometry.set_weights(9, 0.25F);
  std::vector<std::string> warnings;
  const MeshPtr mesh = Must(Must(Migration::Create(ArmSkeleton(), {{{"Root", "Hips"}}, {"Arm"}}))
                                .Carry(Must(Mesh::Create(data)), ArmSkeleton(), warnings));
  EXPECT_THAT(mesh->data().skins(0).joints(), ElementsAre("Hips"));
  EXPECT_THAT(mesh->data().parts(0).geometry().joints(), testing::Each(0));
  EXPECT_THAT(mesh->data().parts(0).geometry().weights(), ElementsAre(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0));
}

TEST(Migration, LeavesAMeshAtRestWhereItWasWhenItsHeirIsNewToTheSkin) {
  v1::Mesh data = TriangleMesh()->data();
  data.mutable_skins(0)->set_joints(1, "Hand");
  data.mutable_skins(0)->set_inverse_bind_matrices(16 + 13, -2);
  std::vector<std::string> warnings;
  const MeshPtr mesh = Must(Must(Migration::Create(ArmSkeleton(), {.removals = {"Hand"}}))
                                .Carry(Must(Mesh::Create(data)), ArmSkeleton(), warnings));
  EXPECT_THAT(mesh->data().skins(0).joints(), ElementsAre("Root", "Arm"));
  EXPECT_EQ(glm::make_mat4(mesh->data().skins(0).inverse_bind_matrices().data() + 16)[3], glm::vec4(0, -1, 0, 1));
}

TEST(Migration, KeepsEachJointsShareOfALayerAndItsPlaceInAPose) {
  const Skeleton before = Performance().skeleton;
  const Migration migration = Must(Migration::Create(before, {{{"Hand", "Wrist"}}, {"Arm"}, {{"Prop", "Hand"}}}));
  v1::Composition graph;
  v1::NamedNumber& arm = *graph.mutable_blueprint()->add_nodes()->mutable_layer()->add_joints();
  arm.set_name("Arm");
  arm.set_value(1);
  const CompositionPtr masked =
      migration.CarryComposition({.skeleton = before, .composition = std::make_shared<v1::Composition>(graph)});
  EXPECT_THAT(masked->blueprint().nodes(0).layer().ShortDebugString(),
              R"(joints { name: "Wrist" value: 1 } joints { name: "Prop" })");

  v1::Composition poses;
  v1::JointTransform& straight = *poses.mutable_pose_asset()->add_poses()->add_joints();
  straight.set_joint("Arm");
  *straight.mutable_transform() = ToMessage(Transform{.translation = {0, 5, 0}});
  const CompositionPtr posed =
      migration.CarryComposition({.skeleton = before, .composition = std::make_shared<v1::Composition>(poses)});
  const v1::JointTransform& wrist = posed->pose_asset().poses(0).joints(0);
  EXPECT_EQ(wrist.joint(), "Wrist");
  EXPECT_LT(glm::distance(FromMessage(wrist.transform()).translation, glm::vec3(0, 6, 0)), 1e-6);
}

}  // namespace
}  // namespace keyreel
