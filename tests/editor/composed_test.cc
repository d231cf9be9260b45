// Each type of composed asset is built by hand and published, and then plays as it was shown.
#include <QTabBar>

#include "client/editor/document/text.h"
#include "client/editor/panels/composed/blend_grid.h"
#include "client/editor/panels/composed/blueprint_view.h"
#include "client/editor/panels/composed/mapping_table.h"
#include "client/editor/panels/composed/parameter_list.h"
#include "client/editor/panels/composed/segment_view.h"
#include "tests/editor/library_of_moves.h"

namespace keyreel::editor {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

class Composing : public LibraryOfMoves {
 protected:
  const v1::Composition& asset() { return *document().composition(); }

  void PublishAndCompare(QStringList arguments = {}) {
    const Figure shown = stage().figure();
    const Player& player = stage().performer()->player();
    for (size_t index = 0; index < player.parameter_names().size(); ++index) {
      arguments << "--param"
                << Text(player.parameter_names()[index]) + "=" + QString::number(player.parameter(index), 'g', 17);
    }
    Publish("By hand", "hero/made");
    ASSERT_FALSE(document().edited());
    ExpectSampled(shown, arguments << "hero/made");
  }

  // `share` of the way along its slider.
  void Slide(const QString& name, double share) {
    ParameterList& list = Shown<ParameterList>();
    Reach(list, {name});
    const QRect cell = list.visualRect(list.indexFromItem(&Row(list, {name}), 1));
    Drag(*list.viewport(), cell.center(),
         {cell.left() + 8 + share * (cell.width() - 16), static_cast<double>(cell.center().y())});
  }

  Box BoxNamed(const std::string& name) {
    const Diagram diagram = Shown<BlueprintView>().CurrentDiagram();
    const auto found = std::ranges::find(diagram.boxes, name, &Box::name);
    if (found == diagram.boxes.end()) throw std::runtime_error("there is no box " + name);
    return *found;
  }

  QPointF OnGraph(QPointF point) { return Shown<BlueprintView>().Mapping().map(point); }
  void Wire(const std::string& from, QPointF to) {
    Drag(Shown<BlueprintView>(), OnGraph(BoxNamed(from).outlet()), OnGraph(to));
  }
};

TEST_F(Composing, ACompositesSegmentsAreDroppedMovedTrimmedLoopedAndRetimed) {
  Create("Composite", "hero/walk");
  SegmentView& view = Shown<SegmentView>();
  DragAsset("hero/wave", view, OnLane(0, 1.2));
  const auto& segments = [this]() -> const auto& { return asset().composite().segments(); };
  ASSERT_EQ(segments().size(), 2);
  Drag(view, OnLane(0, 1.6), OnLane(0, 0.5));
  EXPECT_EQ(segments()[0].clip().id(), IdOf("hero/wave"));
  Drag(view, OnLane(0, kWalkSeconds) - QPointF(4, 0), OnLane(0, kWalkSeconds - 0.3) - QPointF(4, 0));
  EXPECT_NEAR(segments()[0].end(), kWalkSeconds - 0.3, 1e-9);
  const auto end = [this](double more) { return OnLane(0, stage().length() + more) - QPointF(3, 0); };
  Drag(view, end(0), end(0.55), Qt::ControlModifier);
  EXPECT_EQ(segments()[1].loops(), 2);
  Drag(view, end(0), end(-kWalkSeconds), Qt::ShiftModifier);
  EXPECT_NEAR(segments()[1].rate(), 2, 1e-9);
  DoubleClick(view, OnLane(SegmentView::kEvents, 0.4));
  Fill("Add Notify", "Name", "Hello");
  Press("Return");
  EXPECT_NEAR(asset().events(0).time(), 0.4, 1e-9);
  Click(view, OnLane(0, 1.2));
  Click(view, {view.axis().X(0.5), 10});
  Illustrate("composite");
  PublishAndCompare();
  for (int step = 0; step < 6; ++step) Press("Ctrl+Z");
  EXPECT_EQ(segments().size(), 1) << "each drag is one step";
}

TEST_F(Composing, AMontageGetsSlotsSectionsAndLinksAndJumpsAsItPlays) {
  Create("Montage", "hero/walk");
  SegmentView& view = Shown<SegmentView>();
  DragAsset("hero/wave", view, OnLane(0, kWalkSeconds));
  DragAsset("hero/crouch", view, OnLane(SegmentView::kNewTrack, 0.5));
  SetProperty("Details", {"Segment", "Rate"}, "0.8");
  DoubleClick(view, OnLane(SegmentView::kSections, kWalkSeconds));
  Fill("Add Section", "Name", "greet");
  Press("Return");
  RightClick(view, OnLane(SegmentView::kSections, 0) + QPointF(8, 0));
  Choose({"Then Play", "walk"});
  SetProperty("Details", {"Section", "Name"}, "approach");
  EXPECT_EQ(asset().montage().sections(0).next(), "approach");
  SetProperty("Asset Details", {"Montage", "Blend In"}, "0.1");
  EXPECT_NEAR(asset().montage().slots(1).segments(0).gap(), 0.5, 1e-9);

  Click(view, OnLane(0, 0.5));
  Press("Space");
  double latest = 0;
  WaitUntil([&] { return std::exchange(latest, stage().time()) > stage().time(); }, "the section to loop");
  EXPECT_EQ(stage().live()->montage()->section(), "approach");
  Click(view, OnLane(SegmentView::kSections, kWalkSeconds) + QPointF(8, 0));
  EXPECT_EQ(stage().live()->montage()->section(), "greet");
  Click(view, {view.axis().X(1.5), 10});
  Illustrate("montage");
  Click(view, OnLane(1, 1));
  PublishAndCompare({"--slot", "slot"});
  EXPECT_EQ(Stored("hero/made").composition->montage().blend_in(), 0.1);

  Create("Child Montage", "hero/made");
  Click(view, OnLane(1, 1));
  Click(view, {view.axis().X(1), 10});
  ExpectSampled(stage().figure(), {"hero/made", "--slot", "slot"});
}

TEST_F(Composing, AChildMontageMapsItsParentsClipsAndLeavesItsTracks) {
  Keyreel({"create", "montage", "hero/walk", "hero/crouch", "--name", "hero/sneak"});
  Create("Child Montage", "hero/sneak");
  Drag(Shown<SegmentView>(), OnLane(0, 0.5), OnLane(0, 1.8));
  EXPECT_EQ(document().undo_label(), "");
  MappingTable& table = Shown<MappingTable>();
  DragAsset("hero/wave", *table.viewport(), Reach(table, {"hero/walk@1"}, 1));
  EXPECT_EQ(Row(table, {"hero/walk@1"}).text(1), "hero/wave@1");
  Click(Shown<SegmentView>(), {Shown<SegmentView>().axis().X(0.5), 10});
  Illustrate("child-montage");
  PublishAndCompare();
  Keyreel({"edit", "hero/walk", "reverse"});
  Keyreel({"edit", "hero/wave", "reverse"});
  const QWidget& pins = *window_->findChild<QWidget*>("Pins");
  WaitUntil([&] { return pins.isVisible(); });
  EXPECT_EQ(pins.findChild<QLabel*>()->text(), "Newer than what this uses: hero/wave@2");
  DoubleClick(*table.viewport(), Reach(table, {"hero/walk@1"}, 1));
  FollowToNewWindow();
  EXPECT_EQ(document().name(), "hero/wave");
}

TEST_F(Composing, ABlendSpaceOfOneAxisMixesItsNeighbours) {
  Create("Blend Space 1D", "hero/walk");
  BlendGrid& grid = Shown<BlendGrid>();
  Click(*Shown<ParameterList>().viewport(), Reach(Shown<ParameterList>(), {"x"}));
  SetProperty("Details", {"Axis", "Name"}, "stealth");
  SetProperty("Details", {"Axis", "Max"}, "4");
  DragAsset("hero/crouch", grid, grid.PlaceOf(3, 0));
  Drag(grid, grid.PlaceOf(3, 0), grid.PlaceOf(4, 0));
  Click(grid, grid.PlaceOf(1, 0));
  EXPECT_THAT(grid.Weights(), ElementsAre(DoubleNear(0.75, 0.01), DoubleNear(0.25, 0.01)));
  Press(".");
  PublishAndCompare();
}

TEST_F(Composing, ABlendSpaceOfTwoAxesMixesATriangleAsItPlays) {
  Create("Blend Space 2D", "hero/walk");
  BlendGrid& grid = Shown<BlendGrid>();
  for (const auto& [axis, name] : {std::pair{"x", "stealth"}, {"y", "greeting"}}) {
    DoubleClick(*Shown<ParameterList>().viewport(), Reach(Shown<ParameterList>(), {axis}));
    Fill("Rename", "Name", name);
    Press("Return");
  }
  Press("Del");
  EXPECT_THAT(Notice(), HasSubstr("would make it a blend space 1D"));
  DragAsset("hero/crouch", grid, grid.PlaceOf(1, 0));
  DragAsset("hero/wave", grid, grid.PlaceOf(0, 0));
  EXPECT_THAT(Notice(), HasSubstr("same point"));
  DragAsset("hero/wave", grid, grid.PlaceOf(0.5, 1));
  Press("Space");
  Drag(grid, grid.PlaceOf(0.2, 0.2), grid.PlaceOf(0.5, 0.5));
  EXPECT_TRUE(stage().playing());
  EXPECT_THAT(grid.Weights(), ElementsAre(DoubleNear(0.25, 0.01), DoubleNear(0.25, 0.01), DoubleNear(0.5, 0.01)));
  Press("Space");
  Illustrate("blend-space");
  PublishAndCompare();
}

TEST_F(Composing, AimOffsetsPreviewOverABaseAndTakeOnlyAdditives) {
  for (const bool flat : {true, false}) {
    Create(flat ? "Aim Offset 1D" : "Aim Offset 2D", "hero/look-left");
    BlendGrid& grid = Shown<BlendGrid>();
    DragAsset("hero/wave", grid, grid.PlaceOf(1, 0));
    EXPECT_THAT(Notice(), HasSubstr("additive in mesh space"));
    DragAsset("hero/look-right", grid, grid.PlaceOf(1, 0));
    if (!flat) DragAsset("hero/look-up", grid, grid.PlaceOf(0.5, 1));
    Button("Choose Base");
    Fill("Choose Base", "Asset", "hero/walk");
    Answer("Choose Base", "Choose");
    Click(grid, grid.PlaceOf(0.7, 0.3));
    for (int frame = 0; frame < 4; ++frame) Press(".");
    ASSERT_GT(stage().time(), 0.1);
    Illustrate("aim-offset");
    PublishAndCompare({"--over", "hero/walk"});
    Must(server_.client().Rename("hero/made", flat ? "hero/aim-1d" : "hero/aim-2d"));
  }
}

TEST_F(Composing, APoseAssetIsMadeFromThePoseAndEditedPoseByPose) {
  OpenSource("hero/crouch");
  Menu({"File", "New Asset", "Pose Asset from This Pose"});
  FollowToNewWindow();
  ParameterList& list = Shown<ParameterList>();
  DoubleClick(*list.viewport(), Reach(list, {"pose"}));
  Fill("Rename", "Name", "low");
  Press("Return");
  DragAsset("hero/wave", *list.viewport(), {40, 90});
  Button("Clear Weights");
  const auto turn_head = [this](const QString& degrees) {
    ClickRow("Skeleton Tree", {"Root", "Hips", "Spine", "Chest", "Neck"});
    SetProperty("Details", {"Local Pose", "Rotation"}, degrees);
  };
  turn_head("0, 20, 0");
  Button("Add Pose");
  turn_head("40, 0, 0");
  Click(*list.viewport(), Reach(list, {"pose"}));
  Button("Update Pose");
  EXPECT_NEAR(stage().figure().local[stage().figure().FindJoint("Neck")].rotation.x, std::sin(glm::radians(20.0)),
              1e-5);
  EXPECT_TRUE(document().state().pose.empty());
  Button("Add Pose");
  Button("Delete Pose");
  Button("Additive");
  ASSERT_EQ(asset().pose_asset().poses_size(), 3);
  EXPECT_TRUE(asset().pose_asset().additive());
  Slide("low", 0.6);
  Slide("wave", 0.9);
  Slide("pose", 0.5);
  EXPECT_NEAR(stage().performer()->player().parameter(0), 0.6, 0.011);
  Illustrate("pose-asset");
  PublishAndCompare();
}

TEST_F(Composing, APoseAssetFromAClipHasAPoseForEachFrame) {
  Create("Pose Asset", "hero/walk");
  EXPECT_EQ(Shown<ParameterList>().topLevelItemCount(), 33);
  Slide("pose8", 1);
  PublishAndCompare();
}

TEST_F(Composing, ABlueprintIsWiredGivenStatesAndDrivenAsItPlays) {
  Create("Animation Blueprint", "hero/walk");
  BlueprintView& view = Shown<BlueprintView>();
  Button("Add", {"Add Parameter"});
  Fill("Add Parameter", "Name", "sneak");
  Press("Return");
  Button("Add", {"Add State Machine"});
  DoubleClick(view, OnGraph(BoxNamed("states").place.center()));
  DragAsset("hero/crouch", view, OnGraph(BoxNamed("walk").place.center()) + QPointF(190, 0));
  Drag(view, OnGraph(BoxNamed("crouch").place.center()), OnGraph(BoxNamed("crouch").place.center() + QPointF(90, 0)));
  Wire("walk", BoxNamed("crouch").place.center());
  SetProperty("Details", {"Transition", "Duration"}, "1");
  ClickRow("Details", {"Rule 0", "Is"}, 1);
  Choose({"At Least"});
  SetProperty("Details", {"Rule 0", "Value"}, "0.5");
  Wire("crouch", BoxNamed("walk").place.center());

  QTabBar& tabs = *window_->findChild<QTabBar*>("Graphs");
  Click(tabs, tabs.tabRect(0).center());
  EXPECT_TRUE(BoxNamed("states").idle);
  DragAsset("hero/wave", view, {view.width() * 0.45, view.height() - 12.0});
  Click(view, OnGraph(BoxNamed("states").place.center()));
  Button("Add", {"Add Layer"});
  Wire("wave", BoxNamed("layer").PlugAt(1));
  Wire("layer", BoxNamed("slot").PlugAt(0));
  const BundlePtr sound = document().state().bundle;
  Wire("slot", BoxNamed("layer").PlugAt(0));
  EXPECT_EQ(document().state().bundle, sound);
  EXPECT_THAT((view.MistakeOn("slot") + view.MistakeOn("layer")).toStdString(), HasSubstr("cycle"));
  const auto put = [&](const std::string& name, QPointF corner) {
    const QPointF grip(30, 10);
    Drag(view, OnGraph(BoxNamed(name).place.topLeft() + grip), OnGraph(corner + grip));
  };
  put("states", BoxNamed("walk").place.topLeft() + QPointF(160, 70));
  put("slot", BoxNamed("walk").place.topLeft() + QPointF(480, 60));
  put("layer", BoxNamed("walk").place.topLeft() + QPointF(320, 70));
  EXPECT_EQ(view.MistakeOn("slot") + view.MistakeOn("layer"), "");
  Slide("layer", 0.7);
  Illustrate("blueprint");

  Click(tabs, tabs.tabRect(1).center());
  Press("Space");
  WaitUntil([this] { return stage().time() > 0.1; });
  EXPECT_EQ(BoxNamed("walk").weight, 1);
  Slide("sneak", 1);
  WaitUntil([this] { return BoxNamed("crouch").weight > 0; });
  Press("Space");
  EXPECT_NEAR(BoxNamed("walk").weight + BoxNamed("crouch").weight, 1, 1e-9);
  Click(view, OnGraph(DiagramView::ArrowOf(view.CurrentDiagram(), view.CurrentDiagram().wires[0]).center()));
  Illustrate("states");
  Press(".");
  PublishAndCompare();
}

TEST_F(Composing, ANewerVersionOfAPartIsShownAndTakenInOneClick) {
  Keyreel({"create", "composite", "hero/walk", "hero/wave", "--name", "hero/made"});
  OpenSource("hero/made");
  QWidget& notice = *window_->findChild<QWidget*>("Pins");
  EXPECT_FALSE(notice.isVisible());
  Keyreel({"edit", "hero/wave", "reverse"});
  WaitUntil([&] { return notice.isVisible(); });
  EXPECT_THAT(notice.findChild<QLabel*>()->text().toStdString(), HasSubstr("hero/wave@2"));
  Click(*notice.findChild<QAbstractButton*>());
  Publish("Updated");
  EXPECT_EQ(Stored("hero/made").composition->composite().segments(1).clip().id(), IdOf("hero/wave@2"));
  EXPECT_FALSE(notice.isVisible());

  Panel("History");
  Settle();
  QTreeWidget& versions = *window_->findChild<QTreeWidget*>("Versions");
  Click(*versions.viewport(), Reach(versions, {"1"}));
  Button("Compare");
  Settle();
  EXPECT_THAT(window_->findChild<QTreeWidget*>("Changes")->topLevelItem(0)->text(0).toStdString(),
              HasSubstr("segments"));
}

TEST_F(Composing, ACycleIsRefusedAndUnpublishedWorkIsRecovered) {
  Keyreel({"create", "composite", "hero/walk", "--name", "hero/inner"});
  Keyreel({"create", "composite", "hero/inner", "hero/wave", "--name", "hero/outer"});
  OpenSource("hero/inner");
  DragAsset("hero/outer", Shown<SegmentView>(), OnLane(0, 1.2));
  EXPECT_THAT(Notice(), HasSubstr("form a cycle"));
  DragAsset("hero/crouch", Shown<SegmentView>(), OnLane(0, 1.2));
  Press("Ctrl+W");
  Answer("Unpublished Edits", "Keep for Later");
  WaitUntil([] { return Windows().empty(); });
  NewWindow();
  Menu({"File", "Recover Work"});
  Answer("Recover Work", "Recover");
  Publish("Longer");
  EXPECT_EQ(Stored("hero/inner@2").composition->composite().segments(1).clip().id(), IdOf("hero/crouch"));
}

}  // namespace
}  // namespace keyreel::editor
