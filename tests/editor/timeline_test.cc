#include <QComboBox>

#include "tests/editor/editor_fixture.h"

namespace keyreel::editor {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;

class Timeline : public EditorTest {
 protected:
  Timeline() {
    Bundle bundle = WaveBundle();
    bundle.clip->curves["Smile"] = MakeTrack(1, {0, 0.2, 0.4, 1}, {0, 1, 0.5, 0});
    OpenStored(bundle);
  }

  DopeSheet& sheet() { return timeline().dope_sheet(); }
  const Track& smile() { return *clip().curves.at("Smile"); }

  std::vector<double> Times() {
    std::vector<double> times(smile().size());
    for (size_t key = 0; key < times.size(); ++key) times[key] = smile().times()[key];
    return times;
  }

  const QStringList smile_lane_{"Curves", "Smile"};
};

TEST_F(Timeline, TheTransportStepsPlaysLoopsAndStops) {
  Press(".");
  Press(".");
  Press(",");
  EXPECT_DOUBLE_EQ(stage().time(), 1 / 30.0);
  Click(*window_->findChild<QWidget*>("Frame"));
  Type("24");
  Press("Return");
  EXPECT_DOUBLE_EQ(stage().time(), 0.8);
  Press("Space");
  WaitUntil([this] { return stage().time() < 0.8; }, "the loop");
  Button("Loop");
  WaitUntil([this] { return !stage().playing(); });
  EXPECT_EQ(stage().time(), 1);
  window_->findChild<QComboBox*>("Speed")->setCurrentText("-1×");
  Button("Play");
  WaitUntil([this] { return !stage().playing(); });
  EXPECT_EQ(stage().time(), 0);
}

TEST_F(Timeline, ZoomKeepsTheTimeUnderTheMouse) {
  const QPointF at = Spot(smile_lane_, 0.4);
  Wheel(sheet(), at, 4, Qt::ControlModifier);
  EXPECT_LT(sheet().axis().end - sheet().axis().start, 0.5);
  EXPECT_NEAR(sheet().axis().X(0.4), at.x(), 1e-6);
  Press(">");
  EXPECT_GT(sheet().axis().end, 1) << "it follows the playhead";
  Button("Zoom to Fit");
  EXPECT_EQ(sheet().axis().start, 0);
  EXPECT_EQ(sheet().axis().end, 1);
}

TEST_F(Timeline, ABoxOfKeysIsMovedCopiedPastedAndDeleted) {
  Drag(sheet(), Spot(smile_lane_, 0.1) - QPointF(0, 3), Spot(smile_lane_, 0.5) + QPointF(0, 3));
  ASSERT_EQ(CountKeys(document().selection().keys), 2);
  Drag(sheet(), Spot(smile_lane_, 0.2), Spot(smile_lane_, 0.3));
  EXPECT_THAT(Times(), ElementsAre(0, DoubleEq(0.3), DoubleEq(0.5), 1));
  Press("Ctrl+C");
  Click(sheet(), {sheet().axis().X(0.7), 10});
  Press("Ctrl+V");
  EXPECT_THAT(Times(), ElementsAre(0, DoubleEq(0.3), DoubleEq(0.5), DoubleEq(0.7), DoubleEq(0.9), 1));
  EXPECT_THAT(smile().keys().values, ElementsAre(0, 1, 0.5, 1, 0.5, 0));
  Click(sheet(), Spot(smile_lane_, 0), Qt::ShiftModifier);
  Press("Del");
  EXPECT_THAT(smile().keys().values, ElementsAre(1, 0.5, 0));
  for (int step = 0; step < 3; ++step) Press("Ctrl+Z");
  EXPECT_FALSE(document().edited());
}

TEST_F(Timeline, ADragOverAnotherKeySparesItAndEscapeTakesItBack) {
  Drag(sheet(), Spot(smile_lane_, 0.2), Spot(smile_lane_, 0.7));
  EXPECT_THAT(smile().keys().values, ElementsAre(0, 0.5, 1, 0));
  Press("Ctrl+Z");
  Drag(sheet(), Spot(smile_lane_, 0.2), Spot(smile_lane_, 0.7), {}, [this] { Press("Esc"); });
  EXPECT_FALSE(document().edited());
}

TEST_F(Timeline, AnEditSharesEveryOtherTrackWithItsUndoStep) {
  const auto tracks = clip().tracks;
  Drag(sheet(), Spot(smile_lane_, 0.2), Spot(smile_lane_, 0.3));
  EXPECT_TRUE(document().edited());
  EXPECT_EQ(clip().tracks, tracks);
}

TEST_F(Timeline, TheCurveEditorChangesValuesEasingsAndTangents) {
  Click(*timeline().tracks().viewport(), Reach(timeline().tracks(), smile_lane_));
  Button("Curve Editor");
  CurveEditor& curves = timeline().curve_editor();
  curves.repaint();
  const QPointF third = curves.PlaceOfKey(smile(), 2, 0);
  const double unit = curves.PlaceOfKey(smile(), 0, 0).y() - curves.PlaceOfKey(smile(), 1, 0).y();
  Drag(curves, third, third + QPointF(2, -unit / 4), Qt::ShiftModifier);
  EXPECT_NEAR(smile().value(2)[0], 0.75, 0.02);
  EXPECT_DOUBLE_EQ(smile().times()[2], 0.4);

  RightClick(curves, curves.PlaceOfKey(smile(), 2, 0));
  Choose({"Easing", "Cubic"});
  ASSERT_EQ(smile().easing(2), v1::EASING_CUBIC);
  // A quarter of a unit in a tenth of a second.
  const QPointF key = curves.PlaceOfKey(smile(), 2, 0);
  Drag(curves, curves.PlaceOfTangent(smile(), 2, 0, true), {curves.axis().X(0.5), key.y() - unit / 4});
  EXPECT_NEAR(smile().keys().out_tangents[2], 2.5, 0.2);
  EXPECT_EQ(document().undo_label(), "Change Tangent");
}

TEST_F(Timeline, NotifyStatesAndMarkersAreAddedMovedAndEdited) {
  RightClick(sheet(), Spot({"Notifies"}, 0.1));
  Choose({"Add Notify State"});
  Fill("Add Notify State", "Name", "Trail");
  Press("Return");
  Drag(sheet(), Spot({"Notifies"}, 0.3), Spot({"Notifies"}, 0.6));
  Drag(sheet(), Spot({"Notifies"}, 0.3), Spot({"Notifies"}, 0.5));
  SetProperty("Details", {"Notify State", "Value"}, "sword");
  DoubleClick(sheet(), Spot({"Sync Markers"}, 0.9));
  Answer("Add Sync Marker", "OK");
  EXPECT_TRUE(Dialog("Add Sync Marker").findChild<QLabel*>("Complaint")->isVisible()) << "it needs a name";
  Fill("Add Sync Marker", "Name", "Left");
  Press("Return");
  ASSERT_EQ(clip().events.size(), 2);
  EXPECT_DOUBLE_EQ(clip().events[0].time, 0.3);
  EXPECT_DOUBLE_EQ(clip().events[0].duration, 0.5);
  EXPECT_EQ(clip().events[0].value, "sword");
  EXPECT_EQ(clip().events[1], (Event{.name = "Left", .time = 0.9, .sync_marker = true}));
}

TEST_F(Timeline, LayersAreAddedMutedAndBaked) {
  const auto height = [this] { return stage().figure().world[0].position.y; };
  Button("Add", {"Add Layer"});
  Fill("Add Layer", "Name", "Hop");
  Press("Return");
  ClickRow("Skeleton Tree", {"Root"});
  SetProperty("Details", {"Local Pose", "Translation"}, "0 2 0");
  Press("S");
  EXPECT_NEAR(height(), 2, 1e-6);
  TrackList& list = timeline().tracks();
  const int y = Reach(list, {"Additive Layers", "Hop"}).y();
  Click(*list.viewport(), QPoint(list.visualItemRect(&Row(list, {"Additive Layers", "Hop"})).left() + 9, y));
  EXPECT_NEAR(height(), 0, 1e-6);
  Press("Ctrl+Z");
  Menu({"Clip", "Bake Layers"});
  Settle();
  EXPECT_TRUE(clip().layers.empty());
  EXPECT_NEAR(height(), 2, 1e-6);
}

TEST_F(Timeline, CurvesAreAddedKeyedRenamedAndRemoved) {
  Button("Add", {"Add Curve"});
  Fill("Add Curve", "Name", "Blink");
  Press("Return");
  DoubleClick(sheet(), Spot({"Curves", "Blink"}, 0.5));
  SetProperty("Details", {"Blink", "Value"}, "0.8");
  RightClick(sheet(), Spot({"Curves", "Blink"}, 0.8));
  Choose({"Rename Curve"});
  Fill("Rename Curve", "Name", "Wink");
  Press("Return");
  EXPECT_THAT(clip().curves.at("Wink")->keys().values, ElementsAre(0, 0.8F));
  RightClick(sheet(), Spot({"Curves", "Wink"}, 0.8));
  Choose({"Remove Track"});
  EXPECT_EQ(clip().curves.size(), 1);
}

}  // namespace
}  // namespace keyreel::editor
