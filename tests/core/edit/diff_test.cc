#include "keyreel/edit/diff.h"

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "keyreel/v1/composition.pb.h"
#include "tests/core/edit/edit_fixture.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> Lines(const google::protobuf::RepeatedPtrField<v1::FieldChange>& changes) {
  std::vector<std::string> lines;
  for (const v1::FieldChange& it : changes) lines.push_back(it.name() + ": " + it.before() + " > " + it.after());
  return lines;
}

class DiffTest : public EditFixture {
 protected:
  v1::Difference Changes() const { return Must(Diff(before_, bundle_)); }

  Bundle before_ = WaveBundle();
};

TEST_F(DiffTest, GivesEachJointsRangesCentimetresAndDegrees) {
  clip().tracks[kRootMove] =
      MakeTrack(kVectorWidth, {0, 0.25, 0.5, 0.75, 1}, {0, 0, 0, 0.25, 0, 0, 0.5, 0.03F, 0.04F, 0.75, 0, 0, 1, 0, 0});
  clip().tracks[kArmTurn] = Turns({0, 0.5, 1}, {Turn(0), Turn(45), Turn(100)});
  const v1::Difference changes = Changes();
  ASSERT_EQ(changes.joints_size(), 2);
  EXPECT_EQ(changes.joints(0).name(), "Root");
  EXPECT_EQ(FormatRanges(changes.joints(0).ranges()), "0.25-0.75 s");
  EXPECT_NEAR(changes.joints(0).centimetres(), 5, 1e-4);
  EXPECT_EQ(changes.joints(0).degrees(), 0);
  EXPECT_EQ(FormatRanges(changes.joints(1).ranges()), "0.5-1 s");
  EXPECT_NEAR(changes.joints(1).degrees(), 10, 1e-4);
}

TEST_F(DiffTest, OtherKeysForTheSameMotionAreNoChange) {
  clip().tracks[kArmTurn] = Turns({0, 0.2, 0.5, 1}, {Turn(0), -Turn(18), 3.0F * Turn(45), -Turn(90.01F)});
  clip().tracks[{"Hand", v1::CHANNEL_TRANSLATION}] = MakeTrack(kVectorWidth, {0, 1}, {0, 1, 0, 0, 1.0001F, 0});
  EXPECT_EQ(Changes().ByteSizeLong(), 0);
}

TEST_F(DiffTest, SeesAnEasingBetweenEqualKeys) {
  clip().tracks[kRootMove] = MakeTrack(kVectorWidth, {0, 1}, {0, 0, 0, 1, 0, 0}, {v1::EASING_STEP});
  EXPECT_NEAR(Changes().joints(0).centimetres(), 100, 0.01);
}

TEST_F(DiffTest, AStepAtATimeThatAFileRoundedIsNoChange) {
  const auto step = [](double time) {
    return MakeTrack(kVectorWidth, {0, time}, {0, 0, 0, 1, 0, 0}, {v1::EASING_STEP});
  };
  before_.clip->length = clip().length = 200;
  before_.clip->tracks[kRootMove] = step(100.1);
  clip().tracks[kRootMove] = step(100.1F);
  EXPECT_THAT(Changes().joints(), IsEmpty());
  clip().tracks[kRootMove] = step(100.2);
  EXPECT_EQ(FormatRanges(Changes().joints(0).ranges()), "100.1-100.2 s");
}

TEST_F(DiffTest, MeasuresATranslationUnderAScaledParentInTheWorldsCentimetres) {
  before_.skeleton.joints[0].rest.scale = skeleton().joints[0].rest.scale = glm::vec3(0.01F);
  clip().tracks[{"Arm", v1::CHANNEL_TRANSLATION}] = MakeTrack(kVectorWidth, {0}, {0, 4, 0});
  EXPECT_NEAR(Changes().joints(0).centimetres(), 3, 1e-4);
}

TEST_F(DiffTest, ListsCurvesEventsAndSettings) {
  before_.clip->curves = {{"Blink", MakeTrack(1, {0}, {1})}, {"Smile", MakeTrack(1, {0, 1}, {0, 1})}};
  clip().curves = {{"Frown", MakeTrack(1, {0}, {1})}, {"Smile", MakeTrack(1, {0, 0.5, 1}, {0, 0.5, 0.75})}};
  before_.clip->events = {{"Step", 0.1}, {"Step", 0.6}, {"Gone", 0.9}};
  clip().events = {{"Step", 0.1}, {"Step", 0.7}};
  clip().settings.set_loop(true);
  clip().settings.set_rate_scale(1);
  const v1::Difference changes = Changes();
  ASSERT_EQ(changes.curves_size(), 3);
  EXPECT_EQ(changes.curves(0).kind(), v1::CHANGE_KIND_REMOVED);
  EXPECT_EQ(changes.curves(1).kind(), v1::CHANGE_KIND_ADDED);
  EXPECT_EQ(FormatRanges(changes.curves(2).ranges()), "0.5-1 s");
  EXPECT_EQ(changes.curves(2).amount(), 0.25);
  ASSERT_EQ(changes.events_size(), 2);
  EXPECT_EQ(changes.events(0).before().time(), 0.6);
  EXPECT_EQ(changes.events(0).after().time(), 0.7);
  EXPECT_EQ(changes.events(1).kind(), v1::CHANGE_KIND_REMOVED);
  EXPECT_THAT(Lines(changes.settings()), ElementsAre("loop: false > true"));
}

TEST_F(DiffTest, ListsLengthLayersAttributesAndKeyframes) {
  clip().length = 2;
  clip().layers = {{"fix", false, {{kArmTurn, Turns({0}, {Turn(5)})}}}};
  v1::JointAttribute& attribute = clip().attributes.emplace_back();
  attribute.set_joint("Arm");
  attribute.set_name("Stiff");
  attribute.set_number(2);
  before_.clip->keyframes.emplace_back();
  clip().keyframes.resize(2);
  clip().keyframes[1].set_time(0.5);
  const v1::Difference changes = Changes();
  EXPECT_THAT(Lines(changes.properties()),
              ElementsAre("length: 1 s > 2 s", "layers[fix]:  > {name: \"fix\"}",
                          "attributes[Arm.Stiff]:  > {number: 2}", "keyframes[0.5 s]:  > {}"));
  ASSERT_EQ(changes.joints_size(), 1);
  EXPECT_EQ(changes.joints(0).layer(), "fix");
  EXPECT_NEAR(changes.joints(0).degrees(), 5, 1e-4);
}

TEST_F(DiffTest, ComparesSkeletonsByRestsJointsAndSockets) {
  before_.clip.reset();
  bundle_.clip.reset();
  skeleton().joints[1].rest.translation.y = 1.5F;
  skeleton().joints[2].name = "Paw";
  skeleton().sockets = {{"Grip", "Arm"}};
  const v1::Difference changes = Changes();
  ASSERT_EQ(changes.joints_size(), 3);
  EXPECT_NEAR(changes.joints(0).centimetres(), 50, 1e-4);
  EXPECT_EQ(changes.joints(1).kind(), v1::CHANGE_KIND_ADDED);
  EXPECT_EQ(changes.joints(2).name(), "Hand");
  ASSERT_EQ(changes.properties_size(), 1);
  EXPECT_EQ(changes.properties(0).name(), "sockets[Grip]");
}

TEST_F(DiffTest, ComparesMeshesAndComposedAssets) {
  v1::Mesh data = TriangleMesh()->data();
  data.mutable_parts(0)->mutable_geometry()->set_positions(0, 7);
  data.mutable_materials(0)->set_double_sided(true);
  const v1::Difference meshes =
      Must(Diff({ArmSkeleton(), TriangleMesh()}, {ArmSkeleton(), Must(Mesh::Create(std::move(data)))}));
  EXPECT_THAT(Lines(meshes.properties()), ElementsAre(testing::EndsWith("].double_sided: false > true"),
                                                      testing::HasSubstr("].geometry: 3 points")));

  const auto child = [](const std::string& id, const std::string& digest) {
    v1::Composition composition;
    composition.mutable_child_montage()->mutable_parent_asset()->set_id(id);
    composition.mutable_child_montage()->mutable_parent_asset()->set_digest(digest);
    return Bundle{.skeleton = ArmSkeleton(), .composition = std::make_shared<v1::Composition>(composition)};
  };
  EXPECT_THAT(Lines(Must(Diff(child("keyreel://4@1", "aa"), child("keyreel://4@2", "bb"))).properties()),
              ElementsAre("child_montage.parent_asset: keyreel://4@1 > keyreel://4@2"));
  EXPECT_THAT(Must(Diff(child("keyreel://4@1", "aa"), child("keyreel://9@1", "aa"))).properties(), IsEmpty());
}

TEST_F(DiffTest, KeepsOnlyTheOldTracksThatAreClose) {
  clip().length = 1 + 1e-7;
  clip().tracks[kArmTurn] = Turns({0, 0.5, 1}, {Turn(0), Turn(45.01F), Turn(90)});
  clip().tracks[kRootTurn] = Turns({0}, {Turn(0.001F)});
  const TrackPtr moved = clip().tracks[kRootMove] = MakeTrack(kVectorWidth, {0, 1}, {0, 0, 0, 1.001F, 0, 0});
  EXPECT_EQ(KeepCloseTracks(*before_.clip, skeleton(), clip()), 2);
  EXPECT_EQ(clip().tracks, (std::map<TrackTarget, TrackPtr>{{kRootMove, moved}, *before_.clip->tracks.find(kArmTurn)}));
  EXPECT_EQ(clip().length, 1);
}

TEST_F(DiffTest, KeepsNoOldTrackInPlaceOfKeysPastTheEndOrOfOtherKeyframes) {
  clip().tracks[kRootMove] = MakeTrack(kVectorWidth, {0, 1, 2}, {0, 0, 0, 1, 0, 0, 5, 0, 0});
  EXPECT_EQ(KeepCloseTracks(*before_.clip, skeleton(), clip()), 0);
  clip().tracks[kRootMove] = MakeTrack(kVectorWidth, {0, 0.5, 1}, {0, 0, 0, 0.5, 0, 0, 1, 0, 0});
  clip().keyframes.emplace_back();
  EXPECT_EQ(KeepCloseTracks(*before_.clip, skeleton(), clip()), 0);
}

}  // namespace
}  // namespace keyreel
