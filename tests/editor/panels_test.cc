#include <QLineEdit>
#include <QSet>

#include "client/editor/document/text.h"
#include "core/edit/skeleton_edits.h"
#include "tests/editor/editor_fixture.h"
#include "tests/support/composing.h"

namespace keyreel::editor {
namespace {

using testing::HasSubstr;

class Panels : public EditorTest {
 protected:
  QImage Picture() { return viewport().grab().toImage(); }

  void Search(const QString& panel, const QString& text) {
    Click(*Panel(panel).findChild<QLineEdit*>("Search"));
    Type(text);
  }

  static int Brightness(const QImage& picture) {
    return qGray(picture.scaled(1, 1, {}, Qt::SmoothTransformation).pixel(0, 0));
  }
};

TEST_F(Panels, EverySettingAndImportOptionIsListedWithHelp) {
  OpenStored(WaveBundle());
  QTreeWidget& tree = Tree("Asset Details");
  Row(tree, {"Import Settings", "Source"});
  QSet<QString> helped;
  for (QTreeWidgetItemIterator it(&tree); *it != nullptr; ++it) {
    if ((*it)->toolTip(0).contains("<br>")) helped << (*it)->text(0);
  }
  for (const auto* type : {v1::ClipSettings::descriptor(), v1::ImportOptions::descriptor()}) {
    for (int index = 0; index < type->field_count(); ++index) {
      EXPECT_TRUE(helped.contains(Title(type->field(index)->name()))) << type->field(index)->name();
    }
  }
}

TEST_F(Panels, PropertiesAreSearchedEditedRefusedAndReset) {
  OpenStored(WaveBundle());
  Search("Asset Details", "root lock");
  ASSERT_EQ(Tree("Asset Details").topLevelItemCount(), 1);
  ClickRow("Asset Details", {"Root Motion", "Force Root Lock"}, 1);
  ClickRow("Asset Details", {"Root Motion", "Root Motion Root Lock"}, 1);
  Choose({"Zero"});
  EXPECT_TRUE(clip().settings.force_root_lock());
  EXPECT_EQ(clip().settings.root_motion_root_lock(), v1::ROOT_LOCK_ZERO);
  ClickRow("Asset Details", {"Root Motion", "Force Root Lock"}, 2);
  EXPECT_FALSE(clip().settings.force_root_lock());

  Search("Asset Details", "");
  SetProperty("Asset Details", {"Playback", "Rate Scale"}, "fast");
  EXPECT_THAT(Notice(), HasSubstr("not a number"));
  EXPECT_EQ(clip().settings.rate_scale(), 1);
  ClickRow("Asset Details", {"User Data", "Meta Data"}, 2);
  SetProperty("Asset Details", {"User Data", "Meta Data", "0", "Value"}, "<b>boss</b>");
  EXPECT_EQ(clip().settings.meta_data(0).value(), "<b>boss</b>");
  EXPECT_THAT(Row(Tree("Asset Details"), {"User Data", "Meta Data", "0", "Value"}).toolTip(1).toStdString(),
              HasSubstr("&lt;b&gt;boss"));
}

TEST_F(Panels, AnOptionIsFoundByUnrealsLabel) {
  OpenStored(WaveBundle());
  Search("Asset Details", "Animation Length");
  ASSERT_EQ(Tree("Asset Details").topLevelItemCount(), 1);
  EXPECT_EQ(Row(Tree("Asset Details"), {"Import Settings", "Source", "Range"}).text(1), "Exported");
}

TEST_F(Panels, TheDetailsNameTheSkeletonTheRootAndTheProjectsPresets) {
  Must(server_.client().Upload(WaveBundle(30), "hero/nod"));
  v1::Project project = Must(server_.client().GetProject("hero"));
  project.mutable_settings()->add_bone_presets()->set_name("crowd");
  Must(server_.client().UpdateProject(project));
  OpenStored(WaveBundle());
  EXPECT_EQ(Row(Tree("Asset Details"), {"Asset", "Skeleton"}).text(1), "hero/skeletons/nod");
  EXPECT_EQ(Row(Tree("Asset Details"), {"Playback", "Root Joint"}).text(1), "Root (automatic)");
  for (const auto& [choice, stored] : {std::pair{"Arm", "Arm"}, {"(automatic)", ""}}) {
    ClickRow("Asset Details", {"Playback", "Root Joint"}, 1);
    Choose({choice});
    EXPECT_EQ(clip().settings.root_joint(), stored);
    Settle();
  }
  ClickRow("Asset Details", {"Compression", "Bone Compression Settings"}, 1);
  Choose({"crowd"});
  EXPECT_EQ(clip().settings.bone_compression_settings(), "crowd");
}

TEST_F(Panels, ARefusalCallsSettingsByTheirLabels) {
  OpenStored(WaveBundle());
  ClickRow("Asset Details", {"Additive Settings", "Additive Anim Type"}, 1);
  Choose({"Local Space"});
  ClickRow("Asset Details", {"Additive Settings", "Ref Pose Type"}, 1);
  Choose({"Anim Frame"});
  EXPECT_THAT(Notice(), HasSubstr("Set Ref Pose Seq"));
}

TEST_F(Panels, ARetargetSourceAssetIsSetUpdatedAndCleared) {
  Bundle giant{WaveBundle().skeleton};
  const auto grow = [&](float height) {
    giant.skeleton.joints[1].rest.translation.y = height;
    Must(server_.client().Upload(giant, "hero/giant"));
  };
  const auto saved = [this] {
    return clip().settings.retarget_source_asset_reference_pose().at(1).transform().translation().y();
  };
  grow(5);
  OpenStored(WaveBundle());
  ClickRow("Asset Details", {"Retargeting", "Retarget Source Asset"}, 1);
  Fill("Retarget Source Asset", "Asset", "hero/giant");
  Answer("Retarget Source Asset", "Choose");
  EXPECT_EQ(saved(), 5);
  grow(6);
  const QWidget& notice = *window_->findChild<QWidget*>("Pins");
  WaitUntil([&] { return notice.isVisible(); }, "the notice");
  Click(*notice.findChild<QAbstractButton*>());
  Settle();
  EXPECT_EQ(saved(), 6);
  ClickRow("Asset Details", {"Retargeting", "Retarget Source Asset"}, 2);
  EXPECT_THAT(clip().settings.retarget_source_asset_reference_pose(), testing::IsEmpty());
}

TEST_F(Panels, ARetargetPoseIsTakenFromAnotherAssetAndAMirrorTableIsGuessed) {
  Bundle giant{Mannequin().skeleton};
  giant.skeleton.joints[1].rest.translation.y = 5;
  Must(server_.client().Upload(giant, "big/giant.v2"));
  OpenStored(Mannequin());
  ClickRow("Asset Details", {"Skeleton Settings", "Add Retarget Pose"}, 1);
  Fill("Add Retarget Pose", "Asset", "big/giant.v2");
  Answer("Add Retarget Pose", "Choose");
  ClickRow("Asset Details", {"Retargeting", "Retarget Source"}, 1);
  Choose({"giant_v2"});
  ClickRow("Asset Details", {"Skeleton Settings", "Mirror Tables"}, 2);
  Publish("Made on the giant");
  const Bundle stored = Stored("hero/wave");
  EXPECT_EQ(stored.clip->settings.retarget_source(), "giant_v2");
  EXPECT_EQ(stored.skeleton.settings.retarget_poses().rbegin()->joints(1).transform().translation().y(), 5);
  EXPECT_THAT(stored.skeleton.settings.mirror_tables().rbegin()->DebugString(), HasSubstr("RightUpperLeg"));
}

TEST_F(Panels, AReferenceIsPickedFromTheLibrary) {
  const std::string base = Must(server_.client().Upload(WaveBundle(30), "hero/base")).info().id();
  OpenStored(WaveBundle());
  ClickRow("Asset Details", {"Additive Settings", "Ref Pose Seq"}, 1);
  QDialog& picker = Dialog("Ref Pose Seq");
  Type("base");
  Settle();
  QTreeView& assets = *picker.findChild<QTreeView*>();
  ASSERT_EQ(assets.model()->rowCount(), 1);
  DoubleClick(*assets.viewport(), assets.visualRect(assets.model()->index(0, 0)).center());
  Publish("Additive");
  EXPECT_EQ(Stored("hero/wave").clip->settings.ref_pose_seq().id(), base);
}

TEST_F(Panels, SocketsAndRetargetingBecomeAVersionOfTheSkeleton) {
  OpenStored(WaveBundle());
  Search("Skeleton Tree", "arm");
  QTreeWidget& tree = Tree("Skeleton Tree");
  EXPECT_TRUE(Row(tree, {"Root", "Arm", "Hand"}).isHidden());
  Search("Skeleton Tree", "");
  ClickRow("Skeleton Tree", {"Root", "Arm", "Hand"});
  Button("Add Socket");
  SetProperty("Details", {"Socket", "Name"}, "Grip");
  SetProperty("Details", {"Offset", "Translation"}, "0.1, 0, 0");
  EXPECT_TRUE(Row(tree, {"Root", "Arm", "Hand", "Grip"}).isSelected());
  RightClick(*tree.viewport(), Reach(tree, {"Root", "Arm"}));
  Choose({"Retargeting, with Descendants", "Skeleton"});
  Publish("A grip");
  const Skeleton stored = Stored(Unpinned(document().origin().info->skeleton())).skeleton;
  ASSERT_EQ(stored.sockets.size(), 1);
  EXPECT_EQ(stored.sockets[0].name + " " + stored.sockets[0].joint, "Grip Hand");
  EXPECT_FLOAT_EQ(stored.sockets[0].offset.translation.x, 0.1F);
  EXPECT_EQ(RetargetModeOf(stored, "Root"), v1::RETARGET_MODE_ANIMATION);
  EXPECT_EQ(RetargetModeOf(stored, "Hand"), v1::RETARGET_MODE_SKELETON);
  EXPECT_FALSE(document().edited());
}

TEST_F(Panels, ASkeletonAndAMeshAreDocumentsOfTheirOwn) {
  OpenStored(Mannequin());
  const v1::VersionInfo walk = *document().origin().info;
  QTreeWidget& details = Tree("Asset Details");
  DoubleClick(*details.viewport(), Reach(details, {"Asset", "Skeleton"}, 1));
  FollowToNewWindow();
  ASSERT_EQ(document().origin().info->type(), v1::ASSET_TYPE_SKELETON);
  ClickRow("Skeleton Tree", {"Root", "Hips", "Spine", "Chest", "Neck", "Head", "Hat"});
  Press("Del");
  Publish("No hat");
  EXPECT_EQ(Stored(Unpinned(walk.skeleton())).skeleton.sockets.size(), 2);
  Panel("History");
  Settle();
  EXPECT_EQ(Row(*window_->findChild<QTreeWidget*>("Versions"), {"2"}).text(1).section('\n', 0, 0), "No hat");

  OpenSource(Text(walk.mesh()));
  SetProperty("Asset Details", {"Mesh", "Materials", "0", "Name"}, "Oak");
  Publish("Renamed");
  EXPECT_EQ(Stored(Unpinned(walk.mesh()) + "@2").mesh->data().materials(0).name(), "Oak");
}

TEST_F(Panels, TheViewportDrawsTheTexturedMeshWithItsMorph) {
  Bundle bundle = WaveBundle();
  bundle.mesh = TriangleMesh();
  OpenStored(bundle);
  const QImage plain = Picture();
  bundle.clip->curves["Smile"] = MakeTrack(1, {0}, {1});
  OpenStored(bundle);
  EXPECT_NE(Picture(), plain);
}

TEST_F(Panels, EachShowOptionChangesThePicture) {
  Bundle walk = Mannequin();
  walk.clip->tracks[{"Root", v1::CHANNEL_TRANSLATION}] = MakeTrack(3, {0, 1}, {0, 0, 0, 0, 0, 1});
  OpenStored(walk);
  stage().Seek(0.5);
  for (const char* option : {"Bones", "Joint Names", "Sockets", "Floor Grid", "Root Path", "Onion Skins", "Mesh"}) {
    const QImage before = Picture();
    EXPECT_EQ(Picture(), before);
    Button("Show", {option});
    EXPECT_NE(Picture(), before) << option;
  }
}

TEST_F(Panels, AJointThatIsClickedIsSelectedInEveryPanel) {
  OpenStored(Mannequin(), "hero/walk");
  Click(timeline().dope_sheet(), {timeline().dope_sheet().axis().X(0.1), 10});
  Click(viewport(), *viewport().PlaceOfJoint("LeftLowerArm"));
  Illustrate("editor");
  EXPECT_EQ(Row(Tree("Details"), {"Joint", "Name"}).text(1), "LeftLowerArm");
  EXPECT_EQ(timeline().tracks().currentItem()->text(0), "LeftLowerArm");
  EXPECT_EQ(Tree("Skeleton Tree").currentItem()->text(0), "LeftLowerArm");
}

TEST_F(Panels, TheCameraOrbitsPansZoomsAndFrames) {
  OpenStored(WaveBundle());
  const auto place = [this](const char* joint) { return *viewport().PlaceOfJoint(joint); };
  const auto size = [&] { return QLineF(place("Root"), place("Hand")).length(); };
  const double framed = size();
  const QPointF arm = place("Arm");
  Drag(viewport(), {20, 100}, {70, 100}, Qt::ShiftModifier);
  EXPECT_NEAR(place("Arm").x(), arm.x() + 50, 2);
  Wheel(viewport(), arm, -3);
  EXPECT_LT(size(), 0.9 * framed);
  Press("F");
  EXPECT_NEAR(size(), framed, 1e-6);
  // From above, an upright figure is shorter.
  Drag(viewport(), {20, 60}, {20, 200});
  EXPECT_LT(size(), 0.9 * framed);
  EXPECT_EQ(document().undo_label(), "");
}

TEST_F(Panels, TheGizmoTurnsAndScalesAJoint) {
  OpenStored(WaveBundle());
  const QPointF arm = *viewport().PlaceOfJoint("Arm");
  Click(viewport(), arm);
  // A point of the ring about Z.
  QPointF ring = arm;
  while (viewport().CurrentGizmo()->HandleAt(ring) != 2 && ring.x() < viewport().width()) ring += {1, -1};
  Drag(viewport(), ring, ring + QPointF(-30, -30));
  const glm::quat turned = stage().figure().local[1].rotation;
  EXPECT_GT(turned.z, 0.1);
  EXPECT_NEAR(std::hypot(turned.x, turned.y), 0, 1e-6);
  Press("R");
  Drag(viewport(), arm, arm + QPointF(30, 0));
  const glm::vec3 scale = stage().figure().local[1].scale;
  EXPECT_GT(scale.x, 1.2);
  EXPECT_EQ(scale, glm::vec3(scale.x));
  Menu({"Edit", "Reset Pose"});
  EXPECT_EQ(stage().figure().local[1].scale, glm::vec3(1));
}

TEST_F(Panels, EachSceneSettingChangesThePictureAndNotTheAsset) {
  OpenStored(Mannequin());
  const QString panel = "Preview Scene Settings";
  const int usual = Brightness(Picture());
  SetProperty(panel, {"Post Processing", "Exposure"}, "2");
  EXPECT_GT(Brightness(Picture()), usual + 10);
  const auto changes = [this](const std::function<void()>& change) {
    const QImage before = Picture();
    change();
    return Picture() != before;
  };
  for (const char* dial : {"Light", "Direction", "Height", "Ambient"}) {
    EXPECT_TRUE(changes([&] { SetProperty(panel, {"Lighting", dial}, dial[0] == 'A' ? "0.2" : "20"); })) << dial;
  }
  EXPECT_TRUE(changes([&] { ClickRow(panel, {"Lighting", "Floor Shadow"}, 1); }));
  EXPECT_TRUE(changes([&] { SetProperty(panel, {"Post Processing", "Bloom"}, "3"); }));
  EXPECT_TRUE(changes([&] {
    ClickRow(panel, {"Post Processing", "Tone Mapping"}, 1);
    Choose({"None"});
  }));
  EXPECT_FALSE(document().edited());
}

TEST_F(Panels, APoseAssetStandsInAndCurvesDriveIt) {
  Must(server_.client().Upload(Ramp(8, 8), "hero/far"));
  Bundle poses = Ramp(8, 8);
  poses.clip.reset();
  auto composition = std::make_shared<v1::Composition>();
  auto& pose = *composition->mutable_pose_asset()->add_poses();
  pose.set_name("point");
  *pose.mutable_clip() = Must(server_.client().Include("hero/far", poses.dependencies));
  poses.composition = composition;
  Must(server_.client().Upload(poses, "hero/poses"));
  Bundle face = Ramp(0, 0);
  face.clip->tracks.clear();
  face.clip->curves["point"] = MakeTrack(1, {0, 1}, {0, 1});
  OpenStored(face);
  Press(">");
  EXPECT_NEAR(stage().figure().world[2].position.x, 0, 1e-5);
  ClickRow("Preview Scene Settings", {"Preview", "Pose Asset"}, 1);
  Fill("Pose Asset", "Asset", "hero/poses");
  Answer("Pose Asset", "Choose");
  Press(">");
  EXPECT_NEAR(stage().figure().world[2].position.x, 8, 1e-5);
  EXPECT_FALSE(document().edited());
}

TEST_F(Panels, AnotherAnimationAndMeshStandIn) {
  Bundle other = WaveBundle(180);
  other.mesh = TriangleMesh();
  Must(server_.client().Upload(other, "villain/spin"));
  OpenStored(WaveBundle());
  for (const char* what : {"Animation", "Mesh", "Pose Asset"}) {
    ClickRow("Preview Scene Settings", {"Preview", what}, 1);
    Fill(what, "Asset", "villain/spin");
    Answer(what, "Choose");
  }
  EXPECT_THAT(Notice(), HasSubstr("not a pose asset"));
  Press(">");
  EXPECT_NEAR(stage().figure().world[2].position.y, 0, 1e-5);
  EXPECT_NE(stage().figure().character->mesh, nullptr);
  ClickRow("Skeleton Tree", {"Root"});
  Press("S");
  EXPECT_THAT(Notice(), HasSubstr("not showing this clip"));
  EXPECT_FALSE(document().edited());
}

TEST_F(Panels, TheLayoutIsRememberedAndCanBeReset) {
  const auto docked = [this] { return window_->findChild<QDockWidget*>("Asset Editor")->isVisible(); };
  Menu({"Window", "Asset Editor"});
  window_->close();
  NewWindow();
  EXPECT_FALSE(docked());
  Menu({"Window", "Reset Layout"});
  EXPECT_TRUE(docked());
}

}  // namespace
}  // namespace keyreel::editor
