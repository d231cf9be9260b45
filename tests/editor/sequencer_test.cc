// Shots, the control rig and retargeting.
#include <QCheckBox>

#include "core/formats/roblox/roblox.h"
#include "keyreel/edit/retarget.h"
#include "keyreel/edit/static_mesh.h"
#include "tests/editor/library_of_moves.h"

namespace keyreel::editor {
namespace {

using testing::HasSubstr;

class Sequencer : public LibraryOfMoves {
 protected:
  Sequencer() {
    const Bundle walk = Mannequin();
    Bundle blocky = Must(BuiltInCharacter("r15", true));
    blocky.clip =
        Must(Retarget(*walk.clip, walk.skeleton, blocky.skeleton, GuessJointMap(walk.skeleton, blocky.skeleton)));
    Must(server_.client().Upload(blocky, "hero/robot"));
  }

  void Sequence(const QString& entry) {
    Button("Edit in Sequencer", {entry});
    Settle();
  }

  glm::dvec3 At(const std::string& joint, double seconds) {
    const Figure figure = stage().performer()->At(seconds, document().state().pose);
    return figure.world[figure.FindJoint(joint)].position;
  }
};

TEST_F(Sequencer, AShotHasCharactersCrossfadesAndPropsAndBakesToClips) {
  Bundle statue = Mannequin();
  statue.skeleton.joints[0].rest.scale = glm::vec3(0.25);
  Must(server_.client().Upload(Must(MakeStaticMesh(statue, 0.0)), "hero/trophy"));
  OpenSource("hero/walk");
  Sequence("New Shot with This Clip");
  SegmentView& view = Shown<SegmentView>();
  DragAsset("hero/wave", view, OnLane(0, kWalkSeconds));
  Drag(view, OnLane(0, 1.6), OnLane(0, 1.2));
  Drag(view, OnLane(0, stage().length()) - QPointF(3, 0), OnLane(0, stage().length() - 0.2) - QPointF(3, 0));
  const auto hero = [this] { return document().composition()->shot().characters(0); };
  EXPECT_NEAR(hero().segments(1).crossfade(), 0.4, 1e-9);
  EXPECT_NEAR(hero().segments(1).end(), kWalkSeconds - 0.2, 1e-9);
  DragAsset("hero/robot", view, OnLane(SegmentView::kNewTrack, 0.2));
  SetProperty("Details", {"Character", "Placement", "Translation"}, "1.4, 0.85, 0");
  SetProperty("Details", {"Character", "Placement", "Rotation"}, "0, 180, 0");
  DragAsset("hero/trophy", view, OnLane(0, 0.3));
  EXPECT_EQ(hero().props(0).socket(), "RightGrip");
  Click(view, {view.axis().X(0.9), 10});
  WaitUntil([this] { return stage().figure().company.size() == 2 && stage().figure().company[1].character->mesh; },
            "the meshes");
  const Figure shown = stage().figure();
  EXPECT_LT(glm::distance(shown.company[0].placement.position, shown.world[shown.FindJoint("RightHand")].position),
            0.1);
  EXPECT_NEAR(shown.company[1].placement.position.x, 1.4, 1e-6);
  Illustrate("shot");
  Publish("Two of them", "hero/meeting");
  ExpectSampled(shown, {"hero/meeting"});
  ExpectSampled(shown.company[1], {"hero/meeting", "--slot", "robot"});

  Click(view, OnLane(1, 0.3));
  Sequence("Bake to New Clip");
  Fill("Publish", "Name", "hero/robot-take");
  Answer("Publish", "Publish");
  ExpectSampled(shown.company[1], {"hero/robot-take"});
  for (MainWindow* other : Windows()) {
    if (other != window_) delete other;
  }
  Click(view, OnLane(0, 0.3));
  Sequence("Bake to Linked Clip");
  Answer("Publish", "Publish");
  ExpectSampled(shown, {"hero/walk@2"});
  EXPECT_EQ(Stored("hero/walk@2").clip->settings.priority(), v1::PRIORITY_MOVEMENT);
}

TEST_F(Sequencer, AClipWithOtherJointsIsRefusedAndRetargetedByAnEditedMap) {
  Create("Composite", "hero/robot");
  Button("This Skeleton");
  DragAsset("hero/wave", Shown<SegmentView>(), OnLane(0, 1.2));
  EXPECT_EQ(document().undo_label(), "");
  Answer("Other Joints", "Retarget It");
  FollowToNewWindow();
  QTreeWidget& map = *Dialog("Retarget").findChild<QTreeWidget*>();
  Settle();
  EXPECT_EQ(Row(map, {"Right Upper Arm"}).text(2), "RightUpperArm");
  const auto hand_height = [this] {
    const Figure figure = stage().rival()->At(0);
    return figure.world[figure.FindJoint("RightHand")].position.y -
           figure.world[figure.FindJoint("RightUpperArm")].position.y;
  };
  EXPECT_GT(hand_height(), 0);
  EXPECT_TRUE(stage().playing());
  Dialog("Retarget").move(985, 70);
  Illustrate("retarget");
  for (const char* part : {"Right Upper Arm", "Right Lower Arm"}) {
    Click(*map.viewport(), Reach(map, {part}, 1));
    Choose({"(none)"});
    Settle();
  }
  EXPECT_LT(hand_height(), 0);
  const Figure shown = stage().rival()->At(0);
  Answer("Retarget", "Make Clip");
  FollowToNewWindow();
  Fill("Publish", "Name", "hero/robot-wave");
  Answer("Publish", "Publish");
  ExpectSampled(shown, {"hero/robot-wave"});
  EXPECT_EQ(document().origin().info->skeleton(), Must(server_.client().Describe("hero/robot")).skeleton());
}

TEST_F(Sequencer, AJointMapIsSavedAndLoaded) {
  OpenSource("hero/wave");
  Menu({"Clip", "Retarget"});
  Fill("Retarget To", "Asset", "r15");
  Answer("Retarget To", "Choose");
  Button("Save Map");
  AnswerWithFile("map.csv");
  Keyreel({"retarget", "hero/wave", "--to", "r15", "--map", "map.csv", "-o", "out.keyreel"});
  folder_.Write("hips.csv", "part,source,target\r\nhips,Hips,LowerTorso\r\n");
  Button("Load Map");
  AnswerWithFile("hips.csv");
  EXPECT_EQ(Dialog("Retarget").findChild<QTreeWidget*>()->topLevelItemCount(), 1);
}

TEST_F(Sequencer, AControlIsKeyedOverTheClipAndPublishingBakesIt) {
  OpenSource("hero/walk");
  const auto spine = clip().tracks.at({"Spine", v1::CHANNEL_ROTATION});
  Sequence("Edit with Control Rig");
  const glm::dvec3 before = At("RightFoot", 0);
  const QPointF foot = *viewport().PlaceOfJoint("RightLeg IK");
  Click(viewport(), foot);
  ASSERT_EQ(document().selection().joint, "RightLeg IK");
  Press("W");
  Drag(viewport(), foot, foot - QPointF(0, 45));
  EXPECT_GT(At("RightFoot", 0).y, before.y + 0.1);
  EXPECT_LT(glm::distance(At("RightFoot", 0), At("RightLeg IK", 0)), 1e-4);
  Press("S");
  Illustrate("control-rig");
  for (int frame = 0; frame < 5; ++frame) Press(".");
  const Figure shown = stage().figure();
  Publish("High step");
  EXPECT_FALSE(document().rigged());
  ExpectSampled(shown, {"hero/walk@2"});
  EXPECT_EQ(Stored("hero/walk").clip->tracks.at({"Spine", v1::CHANNEL_ROTATION})->digest(), spine->digest());
  EXPECT_EQ(Stored("hero/walk").skeleton.joints.size(), 20);
  Press("Ctrl+Z");
  EXPECT_TRUE(document().rigged());
}

TEST_F(Sequencer, AClipIsBakedToTheRigAndAFootIsPinned) {
  OpenSource("hero/walk");
  Sequence("Bake to Control Rig");
  Click(*Dialog("Bake to Control Rig").findChild<QCheckBox*>(), {6, 8});
  Answer("Bake to Control Rig", "Bake");
  EXPECT_THAT(Notice(), HasSubstr("keys were kept"));
  EXPECT_LT(clip().tracks.at({"LeftLeg IK", v1::CHANNEL_TRANSLATION})->size(), 33);
  Sequence("Pin Limb");
  Fill("Pin Limb", "First frame", "3");
  Fill("Pin Limb", "Last frame", "9");
  Answer("Pin Limb", "Pin");
  Sequence("Bake Rig to Joints");
  EXPECT_FALSE(document().rigged());
  EXPECT_LT(glm::distance(At("LeftFoot", 0.1), At("LeftFoot", 0.3)), 1e-3);
}

TEST_F(Sequencer, LimbsAreListedByHandAndStoredWithTheSkeleton) {
  OpenStored(WaveBundle(), "arm/wave");
  Sequence("Limbs");
  QTreeWidget& limbs = *Dialog("Limbs").findChild<QTreeWidget*>();
  Click(*limbs.viewport(), Reach(limbs, {"Add a limb"}, 2));
  Answer("Limbs", "OK");
  EXPECT_THAT(Dialog("Limbs").findChild<QLabel*>("Complaint")->text().toStdString(), HasSubstr("must hang from"));
  for (const auto& [field, joint] : {std::pair{"Lower", "Arm"}, {"End", "Hand"}}) {
    Click(*limbs.viewport(), Reach(limbs, {"Limb 0", field}, 1));
    Choose({joint});
  }
  Answer("Limbs", "OK");
  Sequence("Edit with Control Rig");
  EXPECT_TRUE(viewport().PlaceOfJoint("new IK"));
  Publish("A limb");
  EXPECT_EQ(Stored("arm/skeletons/wave").skeleton.settings.limbs(0).end(), "Hand");
}

}  // namespace
}  // namespace keyreel::editor
