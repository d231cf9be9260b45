#include <QJsonArray>
#include <QJsonObject>

#include "client/editor/window/flows.h"
#include "keyreel/edit/keys.h"
#include "tests/editor/editor_fixture.h"

namespace keyreel::editor {
namespace {

using testing::HasSubstr;

class Publishing : public EditorTest {
 protected:
  double Position(const QString& source, const QString& joint, double seconds, int axis) {
    for (const auto& each :
         Keyreel({"sample", source, "--times", QString::number(seconds)})["samples"][0]["joints"].toArray()) {
      if (each.toObject()["name"] == joint) return each.toObject()["position"].toArray()[axis].toDouble();
    }
    throw std::runtime_error("no such joint");
  }

  // Somebody else's version, in which a joint has this key.
  void OtherKeys(const std::string& joint, double seconds, const std::vector<float>& translation) {
    Bundle theirs = Stored("hero/wave");
    theirs.clip = Must(SetKey(*theirs.clip, theirs.skeleton, {joint, v1::CHANNEL_TRANSLATION}, {seconds, translation}));
    ClientOptions options = server_.client_options();
    options.author = "mika";
    Must(Client(options).Upload(theirs, "hero/wave"));
  }

  void KeyRootAtTheEnd(const QString& x) {
    Click(timeline().dope_sheet(), Spot({"Joints", "Root"}, 1));
    SetProperty("Details", {"Root translation", "Value", "X"}, x);
  }
};

TEST_F(Publishing, AnImportIsPosedKeyedNotifiedAndFoundByTheCommandLine) {
  folder_.Write("slide.bvh", SlidingBvh());
  Drop("slide.bvh");
  Answer("Import", "Import");
  ASSERT_EQ(window_->windowTitle(), "slide.bvh – Keyreel");

  DopeSheet& sheet = timeline().dope_sheet();
  Drag(sheet, {sheet.axis().X(0.1), 10}, {sheet.axis().X(0.51), 10});
  EXPECT_DOUBLE_EQ(stage().time(), 0.5);

  const QPointF arm = *viewport().PlaceOfJoint("Arm");
  Click(viewport(), arm);
  ASSERT_EQ(document().selection().joint, "Arm");
  Press("W");
  // The Y handle points up the screen, and so does the metre from Hips to Arm.
  const double metre = viewport().PlaceOfJoint("Hips")->y() - arm.y();
  Drag(viewport(), arm - QPointF(0, 40), arm - QPointF(0, 40 + metre / 4));
  Press("S");
  EXPECT_EQ(document().undo_label(), "Key");

  DoubleClick(sheet, Spot({"Notifies"}, 0.7));
  Fill("Add Notify", "Name", "Footstep");
  Press("Return");
  ASSERT_EQ(clip().events.size(), 1);

  for (int step = 0; step < 3; ++step) Press("Ctrl+Z");
  EXPECT_EQ(document().undo_label(), "") << "the drag is one step";
  EXPECT_FALSE(document().edited());
  for (int step = 0; step < 3; ++step) Press("Ctrl+Shift+Z");

  Publish("Raised the arm", "hero/slide");
  EXPECT_EQ(window_->windowTitle(), "hero/slide@2 – Keyreel");
  EXPECT_NEAR(Position("hero/slide@1", "Arm", 0.5, 1), 1, 1e-6);
  EXPECT_NEAR(Position("hero/slide", "Arm", 0.5, 1), 1.25, 0.03);
  EXPECT_NEAR(Position("hero/slide", "Arm", 0.5, 0), 0.5, 1e-5);
  const QJsonValue stored = Keyreel({"inspect", "hero/slide"})["clips"][0];
  EXPECT_EQ(stored["events"][0]["name"].toString(), "Footstep");
  EXPECT_DOUBLE_EQ(stored["events"][0]["time"].toDouble(), 0.7);
  EXPECT_EQ(Keyreel({"log", "hero/slide"})["versions"][0]["message"].toString(), "Raised the arm");
}

TEST_F(Publishing, ANewClipIsKeyedFromNothing) {
  OpenStored(WaveBundle());
  Press("Ctrl+N");
  Fill("New Clip", "Frames", "30");
  Answer("New Clip", "Create");
  ASSERT_TRUE(clip().tracks.empty());
  ClickRow("Skeleton Tree", {"Root", "Arm"});
  Press("S");
  Press(">");
  SetProperty("Details", {"Local Pose", "Rotation"}, "0, 0, 90");
  Press("S");
  Publish("From nothing", "hero/point");
  // Hand is a metre along Arm's Y, which has turned by half of 90 degrees.
  EXPECT_NEAR(Position("hero/point", "Hand", 0.5, 0), -std::sqrt(0.5), 1e-5);
  EXPECT_TRUE(Stored("hero/point").clip->layers.empty());
}

TEST_F(Publishing, ANewerVersionIsMergedWhenTheEditsDoNotOverlap) {
  OpenStored(WaveBundle());
  KeyRootAtTheEnd("3");
  OtherKeys("Hand", 0, {0, 2, 0});
  Publish("Further");
  EXPECT_THAT(Dialog("Newer Version").findChildren<QLabel*>()[1]->text().toStdString() +
                  Dialog("Newer Version").findChildren<QLabel*>()[0]->text().toStdString(),
              HasSubstr("version 2 (mika"));
  Answer("Newer Version", "Merge and Publish");
  EXPECT_EQ(window_->windowTitle(), "hero/wave@3 – Keyreel");
  EXPECT_NEAR(Position("hero/wave", "Root", 1, 0), 3, 1e-6);
  EXPECT_NEAR(Position("hero/wave", "Hand", 0, 1), 3, 1e-6);
}

TEST_F(Publishing, AConflictIsSettledJointByJoint) {
  OpenStored(WaveBundle());
  KeyRootAtTheEnd("3");
  Click(timeline().dope_sheet(), Spot({"Joints", "Arm"}, 1));
  SetProperty("Details", {"Arm rotation", "Value"}, "0, 0, 0");
  OtherKeys("Root", 1, {5, 0, 0});
  Must(server_.client().Upload(
      [&] {
        Bundle theirs = Stored("hero/wave");
        theirs.clip->tracks[{"Arm", v1::CHANNEL_ROTATION}] = WaveBundle(30).clip->tracks[{"Arm", v1::CHANNEL_ROTATION}];
        return theirs;
      }(),
      "hero/wave"));
  Publish("Mine");
  Answer("Newer Version", "Merge and Publish");
  QTreeWidget& table = *Dialog("Conflicts").findChild<QTreeWidget*>();
  ASSERT_EQ(table.topLevelItemCount(), 2);
  Click(*table.itemWidget(&Row(table, {"Joint Root"}), 3), {8, 8});
  Answer("Conflicts", "Merge");
  EXPECT_EQ(Dialog("Conflicts").findChild<QLabel*>("Complaint")->text(), "Choose a side for Arm.");
  Click(*table.itemWidget(&Row(table, {"Joint Arm"}), 2), {8, 8});
  Answer("Conflicts", "Merge");
  // Their root, and my arm, which stays upright.
  EXPECT_NEAR(Position("hero/wave", "Hand", 1, 0), 5, 1e-5);
  EXPECT_NEAR(Position("hero/wave", "Hand", 1, 1), 2, 1e-5);
}

TEST_F(Publishing, EditingGoesOnWithoutTheServerAndPublishingIsRetried) {
  OpenStored(WaveBundle());
  server_.Stop();
  WaitUntil([this] { return window_->findChild<QAbstractButton*>("Server State")->text().endsWith("is offline"); });
  KeyRootAtTheEnd("3");
  Publish("Offline");
  EXPECT_THAT(Dialog("Publish").findChild<QLabel*>("Complaint")->text().toStdString(),
              HasSubstr("Your edits are kept"));
  EXPECT_TRUE(document().edited());
  server_.Start();
  WaitUntil([this] { return connection_.state() == Connection::State::kOnline; });
  Answer("Publish", "Publish");
  EXPECT_FALSE(document().edited());
  EXPECT_EQ(Keyreel({"log", "hero/wave"})["versions"][0]["message"].toString(), "Offline");
  EXPECT_NEAR(Position("hero/wave", "Root", 1, 0), 3, 1e-6);
}

TEST_F(Publishing, AnothersLockRefusesItAndTheEditsStay) {
  OpenStored(WaveBundle());
  ClientOptions options = server_.client_options();
  options.author = "mika";
  Must(Client(options).AcquireLock("hero/wave"));
  KeyRootAtTheEnd("3");
  const BundlePtr edited = document().state().bundle;
  Publish("Refused");
  EXPECT_THAT(Dialog("Publish").findChild<QLabel*>("Complaint")->text().toStdString(), HasSubstr("mika"));
  EXPECT_EQ(document().state().bundle, edited);
  EXPECT_EQ(Must(server_.client().Describe("hero/wave")).version(), 1);
}

TEST_F(Publishing, ANameInUseIsNotReplacedUnasked) {
  Must(server_.client().Upload(WaveBundle(30), "hero/other"));
  OpenStored(WaveBundle());
  Publish("A copy", "hero/other");
  Dialog("Name in Use");
  EXPECT_EQ(Must(server_.client().Describe("hero/other")).version(), 1);
  Answer("Name in Use", "Publish as Its Next Version");
  EXPECT_NEAR(Position("hero/other@2", "Hand", 1, 0), 0, 1e-5);
}

TEST_F(Publishing, AnUndoPastAPublishIsANewEdit) {
  OpenStored(WaveBundle());
  KeyRootAtTheEnd("3");
  Publish("Further");
  Press("Ctrl+Z");
  EXPECT_EQ(window_->windowTitle(), "hero/wave@2* – Keyreel");
  Publish("Back");
  EXPECT_NEAR(Position("hero/wave@3", "Root", 1, 0), 1, 1e-6);
}

TEST_F(Publishing, AnUndoPastAPublishKeepsWhatTheServerAdded) {
  folder_.Write("slide.bvh", SlidingBvh());
  OpenSource(Path("slide.bvh"));
  Bundle earlier = document().bundle();
  earlier.skeleton.sockets = {{"Grip", "Arm"}};
  earlier.clip->events = {{.name = "Inherited", .time = 0.5}};
  Must(server_.client().Upload(earlier, "hero/slide"));
  SetProperty("Asset Details", {"Playback", "Rate Scale"}, "2");
  Publish("Faster", "hero/slide");
  Answer("Name in Use", "Publish as Its Next Version");
  Press("Ctrl+Z");
  Publish("As it was");
  const Bundle stored = Stored("hero/slide");
  EXPECT_EQ(stored.clip->settings.rate_scale(), 1);
  EXPECT_EQ(stored.skeleton.sockets, earlier.skeleton.sockets);
  EXPECT_EQ(stored.clip->events, earlier.clip->events);
}

TEST_F(Publishing, ALockedSkeletonStopsBothHalves) {
  OpenStored(WaveBundle());
  ClientOptions options = server_.client_options();
  options.author = "mika";
  Must(Client(options).AcquireLock("hero/skeletons/wave"));
  KeyRootAtTheEnd("3");
  ClickRow("Skeleton Tree", {"Root"});
  Button("Add Socket");
  Publish("Both");
  EXPECT_THAT(Dialog("Publish").findChild<QLabel*>("Complaint")->text().toStdString(), HasSubstr("mika"));
  EXPECT_EQ(Must(server_.client().Describe("hero/wave")).version(), 1);
}

TEST_F(Publishing, ReimportDoesNotGoOverAVersionThatWasNeverSeen) {
  folder_.Write("slide.bvh", SlidingBvh());
  OpenSource(Path("slide.bvh"));
  Publish("First", "hero/wave");
  OtherKeys("Hips", 1, {5, 0, 0});
  Button("Reimport");
  Settle();
  EXPECT_THAT(Notice(), HasSubstr("is at version 2 (mika)"));
  EXPECT_EQ(Must(server_.client().Describe("hero/wave")).version(), 2);
}

TEST_F(Publishing, AnotherLibrarysAssetOfTheSameIdIsLeftAlone) {
  OpenStored(WaveBundle());
  server_.Stop();
  server_.Start(true);
  Must(server_.client().Upload(WaveBundle(30), "villain/nod"));
  connection_.Connect(server_.client_options());
  Panel("History");
  const QTreeWidget& versions = *window_->findChild<QTreeWidget*>("Versions");
  WaitUntil([&] { return versions.topLevelItemCount() > 0; });
  EXPECT_THAT(versions.topLevelItem(0)->text(0).toStdString(), HasSubstr("another library"));
  Publish("Elsewhere");
  EXPECT_EQ(Must(server_.client().Describe("villain/nod")).version(), 1);
  EXPECT_EQ(Must(server_.client().Describe("hero/wave")).version(), 1);
}

TEST_F(Publishing, LoadingTheNewestVersionCanBeUndone) {
  OpenStored(WaveBundle());
  KeyRootAtTheEnd("3");
  OtherKeys("Root", 1, {5, 0, 0});
  Press("F5");
  Answer("Unpublished Edits", "Discard My Edits");
  EXPECT_EQ(window_->windowTitle(), "hero/wave@2 – Keyreel");
  Press("Ctrl+Z");
  EXPECT_EQ(window_->windowTitle(), "hero/wave@1* – Keyreel");
  EXPECT_EQ(clip().tracks.at({"Root", v1::CHANNEL_TRANSLATION})->value(1)[0], 3);
}

TEST_F(Publishing, ClosingOrOpeningAnotherAsksAboutEdits) {
  Must(server_.client().Upload(WaveBundle(30), "hero/other"));
  OpenStored(WaveBundle());
  KeyRootAtTheEnd("3");
  OpenSource("hero/other");
  Answer("Unpublished Edits", "Cancel");
  EXPECT_EQ(window_->windowTitle(), "hero/wave@1* – Keyreel");
  Press("Ctrl+W");
  Answer("Unpublished Edits", "Keep for Later");
  WaitUntil([] { return Windows().empty(); });
  NewWindow();
  Menu({"File", "Recover Work"});
  Answer("Recover Work", "Recover");
  Publish("Kept");
  EXPECT_NEAR(Position("hero/wave@2", "Root", 1, 0), 3, 1e-6);
  delete window_;
  EXPECT_TRUE(FindLeftWork().empty());
}

TEST_F(Publishing, AFileThatCannotBeOpenedLeavesTheDocument) {
  OpenStored(WaveBundle());
  folder_.Write("broken.bvh", "HIERARCHY\nROOT <b>Hips\n{\n");
  Press("Ctrl+O");
  AnswerWithFile("broken.bvh");
  EXPECT_THAT(Notice(), HasSubstr("broken.bvh"));
  EXPECT_EQ(window_->findChild<QLabel*>("Notice")->textFormat(), Qt::PlainText);
  EXPECT_EQ(window_->windowTitle(), "hero/wave@1 – Keyreel");
}

}  // namespace
}  // namespace keyreel::editor
