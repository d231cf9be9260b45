#include "core/edit/joint_match.h"

#include "core/edit/bind_by_name.h"
#include "tests/core/edit/motion.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

Skeleton Named(const std::vector<std::string>& names) {
  Skeleton skeleton;
  for (const std::string& name : names) skeleton.joints.push_back({name});
  return skeleton;
}

class Matching : public testing::Test {
 protected:
  absl::StatusOr<JointRenames> Match(const std::vector<std::string>& file, const std::vector<std::string>& skeleton,
                                     const JointRenames& saved = {}) {
    return MatchJoints(Named(file), Named(skeleton), saved, warnings_);
  }

  std::vector<std::string> warnings_;
};

TEST_F(Matching, DropsMixamosNamespacesOnEitherSide) {
  for (const char* file :
       {"Hips", "mixamorig:Hips", "mixamorig1:Hips", "mixamorig_Hips", "mixamorig12_Hips", "a|b:Hips"}) {
    for (const char* skeleton : {"Hips", "mixamorig:Hips"})
      EXPECT_EQ(NewName(Must(Match({file}, {skeleton})), file), skeleton) << file;
  }
  EXPECT_THAT(Must(Match({"left_Hips"}, {"Hips"})), IsEmpty());
}

TEST_F(Matching, PrefersAnExactNameAndThenTheFewestNamespacesDropped) {
  EXPECT_THAT(Must(Match({"A:Hips", "B:Hips"}, {"B:Hips"})), IsEmpty());
  EXPECT_THAT(Must(Match({"rig:body:Root", "rig:head:Root"}, {"head:Root", "body:Root"})),
              ElementsAre(Pair("rig:body:Root", "body:Root"), Pair("rig:head:Root", "head:Root")));
}

TEST_F(Matching, RefusesAJointThatCouldBeEitherOfTwoUntilTheMapSaysWhich) {
  EXPECT_ERROR(Match({"A:Hips", "B:Hips"}, {"Hips"}), kFailedPrecondition, R"("A:Hips" and "B:Hips")");
  EXPECT_ERROR(Match({"Root"}, {"body:Root", "head:Root"}), kFailedPrecondition, "ambiguous");
  EXPECT_THAT(Must(Match({"A:Hips", "B:Hips"}, {"Hips"}, {{"B:Hips", "Hips"}})), ElementsAre(Pair("B:Hips", "Hips")));
}

TEST_F(Matching, FollowsAChainOfRenamesOnlyInAFileThatHasTheOldNames) {
  const JointRenames chain = {{"Spine", "Chest"}, {"Chest", "UpperChest"}};
  EXPECT_EQ(Must(Match({"Hips", "Spine", "Chest"}, {"Hips", "Chest", "UpperChest"}, chain)), chain);
  EXPECT_THAT(warnings_, ElementsAre());
  EXPECT_EQ(Must(Match({"Hips", "Chest", "UpperChest"}, {"Hips", "Chest", "UpperChest"}, chain)), JointRenames());
}

TEST_F(Matching, UsesTheMapLastAndUnderAnyNamespace) {
  const JointRenames saved = {{"pelvis", "Hips"}, {"Spine", "Chest"}, {"tail", "Nothing"}};
  EXPECT_THAT(Must(Match({"take3:pelvis", "Spine"}, {"rig:Hips", "Spine", "Chest"}, saved)),
              ElementsAre(Pair("take3:pelvis", "rig:Hips")));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr(R"("Spine" to "Chest" is not used)")));
  EXPECT_ERROR(Match({"tail"}, {"Hips"}, saved), kFailedPrecondition, "names no joint of the skeleton");
}

std::vector<std::string> RetargetNeeds(const Transform& hand) {
  const Skeleton skeleton = ArmSkeleton();
  Skeleton file = skeleton;
  file.joints[1].rest.rotation = Turn(70);
  file.joints[2].rest = hand;
  std::vector<std::string> warnings;
  Must(NameBinding::Create(file, skeleton)).ListRetargetNeeds({}, warnings);
  return warnings;
}

TEST(NameBinding, WarnsOfOtherBoneLengthsAndAxesButNotOfAnotherPose) {
  EXPECT_THAT(RetargetNeeds({.translation = {0, 1.02, 0}, .rotation = Turn(40)}), IsEmpty());
  EXPECT_THAT(RetargetNeeds({.translation = {0, 1.2, 0}}), ElementsAre(HasSubstr("other lengths")));
  EXPECT_THAT(RetargetNeeds({.translation = {1, 0, 0}}), ElementsAre(HasSubstr("other axes")));
}

TEST(NameBinding, RefusesASkeletonThatSharesOnlyWhatStandsStill) {
  Bundle wave = WaveBundle();
  wave.clip->tracks.erase({"Root", v1::CHANNEL_TRANSLATION});
  const Skeleton other = Named({"Root", "Wing"});
  EXPECT_ERROR(Must(NameBinding::Create(wave.skeleton, other)).CheckMovesShared({*wave.clip}), kFailedPrecondition,
               R"(none of the joints that move, such as "Arm")");
}

}  // namespace
}  // namespace keyreel
