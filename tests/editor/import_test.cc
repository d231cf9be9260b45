#include <QListWidget>
#include <QStatusBar>

#include "absl/strings/str_replace.h"
#include "core/formats/selection.h"
#include "core/formats/table.h"
#include "core/platform/file.h"
#include "tests/editor/editor_fixture.h"

namespace keyreel::editor {
namespace {

using testing::HasSubstr;
using testing::Not;

class Importing : public EditorTest {
 protected:
  static float Reach(const Clip& of) {
    const Track& track = *of.tracks.at({"Hips", v1::CHANNEL_TRANSLATION});
    return track.value(track.size() - 1)[0];
  }

  void PublishSlide() {
    folder_.Write("slide.bvh", SlidingBvh());
    OpenSource(Path("slide.bvh"));
    Publish("First", "hero/slide");
  }

  void Reimport() {
    Button("Reimport");
    Settle();
  }

  void Tick(const QStringList& option) {
    QTreeWidget& options = *Dialog("Import").findChild<QTreeWidget*>();
    Click(*options.viewport(), EditorTest::Reach(options, option, 1));
  }

  std::string Told() const { return window_->statusBar()->currentMessage().toStdString(); }
  uint32_t NewestVersion(const std::string& name) { return Must(server_.client().Describe(name)).version(); }
};

TEST_F(Importing, ImportTakesOptionsAndRefusesBadOnes) {
  folder_.Write("slide.bvh", SlidingBvh());
  Button("Import");
  AnswerWithFile("slide.bvh");
  QTreeWidget& options = *Dialog("Import").findChild<QTreeWidget*>();
  for (const char* unit : {"-1", "0.05"}) {
    Click(*options.viewport(), EditorTest::Reach(options, {"Source", "Unit"}, 1));
    Type(unit);
    Press("Return");
    EXPECT_EQ(Dialog("Import").findChild<QLabel*>("Complaint")->isVisible(), unit[0] == '-');
  }
  Answer("Import", "Import");
  EXPECT_FLOAT_EQ(Reach(clip()), 5);
}

TEST_F(Importing, AFileOfSeveralClipsAsksWhich) {
  Document two = ToDocument(WaveBundle());
  two.clips.push_back(*WaveBundle(30).clip);
  two.clips.back().name = "Nod";
  Warnings warnings;
  Must(WriteDocument(folder_ / "two.glb", two, {}, warnings));
  OpenSource(Path("two.glb"));
  QListWidget& list = *Dialog("Choose a Clip").findChild<QListWidget*>();
  DoubleClick(*list.viewport(), list.visualItemRect(list.item(1)).center());
  Publish("The second");
  EXPECT_EQ(Stored("demo/Nod").clip->name, "Nod");
}

TEST_F(Importing, ReimportAsksForAMissingFileAndKeepsEdits) {
  folder_.Write("slide.bvh", SlidingBvh());
  OpenSource(Path("slide.bvh"));
  Publish("First", "hero/slide");
  folder_.Write("slide.bvh", SlidingBvh(200));
  Button("Reimport");
  Settle();
  EXPECT_FLOAT_EQ(Reach(*Stored("hero/slide@2").clip), 2);

  SetProperty("Asset Details", {"Playback", "Rate Scale"}, "2");
  std::filesystem::remove(folder_ / "slide.bvh");
  folder_.Write("moved.bvh", SlidingBvh(300));
  Button("Reimport");
  Dialog("is missing");
  AnswerWithFile("moved.bvh");
  EXPECT_EQ(window_->windowTitle(), "hero/slide@3* – Keyreel");
  EXPECT_FLOAT_EQ(Reach(clip()), 3);
  EXPECT_EQ(clip().settings.rate_scale(), 2);
}

TEST_F(Importing, ReimportOfAnUnpublishedFileUsesTheImportSettings) {
  folder_.Write("slide.bvh", SlidingBvh());
  OpenSource(Path("slide.bvh"));
  SetProperty("Asset Details", {"Import Settings", "Source", "Unit"}, "0.02");
  Button("Reimport");
  Settle();
  EXPECT_FLOAT_EQ(Reach(clip()), 2);
  Press("Ctrl+Z");
  EXPECT_FLOAT_EQ(Reach(clip()), 1);
  Menu({"Clip", "Add Root"});
  Answer("Add Root", "Add Root");
  Reimport();
  EXPECT_THAT(Notice(), HasSubstr("Undo the edit that changed the joints"));
}

TEST_F(Importing, ReimportOfAnUnchangedFileLeavesAnAddedRoot) {
  PublishSlide();
  Menu({"Clip", "Add Root"});
  Answer("Add Root", "Add Root");
  Publish("A root");
  ASSERT_EQ(Stored("hero/slide@2").skeleton.joints.front().name, "root");
  Reimport();
  EXPECT_EQ(Told(), "The file has not changed.");
  EXPECT_EQ(NewestVersion("hero/slide"), 2);
}

TEST_F(Importing, AReimportThatCannotMergeSaysThatItDropsTheEdits) {
  PublishSlide();
  Menu({"Clip", "Add Root"});
  Answer("Add Root", "Add Root");
  Publish("A root");
  folder_.Write("slide.bvh", SlidingBvh(300));
  Reimport();
  EXPECT_THAT(Dialog("Reimport Conflicts").findChild<QLabel*>()->text().toStdString(), HasSubstr("drops every edit"));
  Answer("Reimport Conflicts", "Drop the Edits");
  EXPECT_EQ(Stored("hero/slide").skeleton.joints.front().name, "Hips");
  EXPECT_FLOAT_EQ(Reach(*Stored("hero/slide").clip), 3);
}

TEST_F(Importing, AReimportThatConflictsAsksWhichWins) {
  PublishSlide();
  for (const auto& [answer, in_file, wanted] : {std::tuple{"Keep the Edits", 200, 7}, {"Take the File's", 300, 3}}) {
    Click(timeline().dope_sheet(), Spot({"Joints", "Hips"}, 1));
    SetProperty("Details", {"Hips translation", "Value", "X"}, in_file == 200 ? "7" : "8");
    Publish("Further");
    folder_.Write("slide.bvh", SlidingBvh(in_file));
    Reimport();
    EXPECT_THAT(Dialog("Reimport Conflicts").findChild<QLabel*>()->text().toStdString(),
                testing::AllOf(HasSubstr("Hips"), Not(HasSubstr("--"))));
    Answer("Reimport Conflicts", answer);
    EXPECT_FLOAT_EQ(Reach(*Stored("hero/slide").clip), wanted) << answer;
  }
}

TEST_F(Importing, AnothersLockIsNotTakenForAConflict) {
  PublishSlide();
  ClientOptions options = server_.client_options();
  options.author = "mika";
  Must(Client(options).AcquireLock("hero/slide"));
  folder_.Write("slide.bvh", SlidingBvh(200));
  Reimport();
  EXPECT_THAT(Notice(), HasSubstr("mika"));
  EXPECT_EQ(QApplication::activeModalWidget(), nullptr);
}

TEST_F(Importing, ReimportLooksUnderTheSourceRoot) {
  const auto use_root = [this](const std::string& name) {
    ClientOptions options = server_.client_options();
    options.source_root = folder_ / name;
    connection_.Connect(options);
    WaitUntil([this] { return connection_.state() == Connection::State::kOnline; });
  };
  use_root("mine");
  folder_.Write("mine/takes/slide.bvh", SlidingBvh());
  OpenSource(Path("mine/takes/slide.bvh"));
  Publish("First", "hero/slide");
  use_root("theirs");
  folder_.Write("theirs/takes/slide.bvh", SlidingBvh(200));
  Reimport();
  EXPECT_FLOAT_EQ(Reach(*Stored("hero/slide").clip), 2);
}

TEST_F(Importing, ARangeIsChosenAndItsFramesTyped) {
  PublishSlide();
  ClickRow("Asset Details", {"Import Settings", "Source", "Range"}, 1);
  Choose({"Set Range"});
  EXPECT_EQ(document().state().import.range(), "0:10");
  SetProperty("Asset Details", {"Import Settings", "Source", "First Frame"}, "12");
  EXPECT_EQ(document().state().import.range(), "12:12");
  SetProperty("Asset Details", {"Import Settings", "Source", "Last Frame"}, "end");
  SetProperty("Asset Details", {"Import Settings", "Source", "First Frame"}, "5");
  EXPECT_EQ(document().state().import.range(), "5:end");
  SetProperty("Asset Details", {"Import Settings", "Source", "First Frame"}, "2");
  SetProperty("Asset Details", {"Import Settings", "Source", "Last Frame"}, "6");
  SetProperty("Asset Details", {"Import Settings", "Transform", "Import Translation", "X"}, "0.25");
  Reimport();
  EXPECT_NEAR(clip().length, 0.4, 1e-9);
  EXPECT_NEAR(stage().performer()->At(0.4).world[0].position.x, 0.85, 1e-6);
}

TEST_F(Importing, SplitCharactersOffersEach) {
  std::string text = "HIERARCHY\n";
  for (const char* name : {"Ada", "Bo"}) {
    absl::StrAppend(
        &text,
        absl::StrReplaceAll(
            "ROOT @:Hips\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\nJOINT @:Arm\n{\nOFFSET 0 100 0\n"
            "CHANNELS 0\nJOINT @:Hand\n{\nOFFSET 0 50 0\nCHANNELS 0\nEnd Site\n{\nOFFSET 0 9 0\n}\n}\n}\n}\n",
            {{"@", name}}));
  }
  folder_.Write("both.bvh", text + "MOTION\nFrames: 2\nFrame Time: 0.1\n0 0 0 0 0 0\n100 0 0 200 0 0\n");
  Drop("both.bvh");
  Tick({"Characters", "Split Characters"});
  Answer("Import", "Import");
  QListWidget& list = *Dialog("Choose a Clip").findChild<QListWidget*>();
  ASSERT_EQ(list.count(), 2);
  EXPECT_THAT(list.item(1)->text().toStdString(), HasSubstr("Bo"));
  DoubleClick(*list.viewport(), list.visualItemRect(list.item(1)).center());
  EXPECT_EQ(document().skeleton().joints.front().name, "Bo:Hips");
  EXPECT_NEAR(stage().performer()->At(0.1).world[0].position.x, 2, 1e-6);
}

TEST_F(Importing, PublishingOffersWhatTheFolderRemembers) {
  PublishSlide();
  Keyreel({"folder", "hero/mocap", "--unit", "0.03"});
  for (const auto& [name, answer, reach] :
       {std::tuple{"hero/mocap/a", "Reimport with Them and Publish", 3}, {"hero/mocap/b", "Publish as It Is", 1}}) {
    OpenSource(Path("slide.bvh"));
    SetProperty("Asset Details", {"Playback", "Rate Scale"}, "2");
    Publish("First", name);
    Answer("Folder's Import Settings", answer);
    EXPECT_FLOAT_EQ(Reach(*Stored(name).clip), reach);
    EXPECT_EQ(Stored(name).clip->settings.rate_scale(), 2);
  }
}

TEST_F(Importing, TheSourceIsKeptOnlyIfItIsWhatWasOpened) {
  folder_.Write("slide.bvh", SlidingBvh());
  OpenSource(Path("slide.bvh"));
  folder_.Write("slide.bvh", SlidingBvh(200));
  Press("Ctrl+S");
  Dialog("Publish").findChild<QAbstractButton*>("Keep source")->click();
  Answer("Publish", "Publish");
  EXPECT_THAT(Dialog("Publish").findChild<QLabel*>("Complaint")->text().toStdString(), HasSubstr("has changed"));
  folder_.Write("slide.bvh", SlidingBvh());
  Answer("Publish", "Publish");
  Keyreel({"get", "demo/slide", "--source", "-o", "back.bvh"});
  EXPECT_EQ(Must(ReadWholeFile(folder_ / "back.bvh")), SlidingBvh());
}

TEST_F(Importing, ADroppedFolderIsPublishedWholeWithItsFoldersOptions) {
  PublishSlide();
  Keyreel({"folder", "hero/mocap", "--unit", "0.03"});
  folder_.Write("day/near.bvh", SlidingBvh());
  folder_.Write("day/late/far.bvh", SlidingBvh(200));
  folder_.Write("day/broken.bvh", "HIERARCHY");
  Drop("day");
  Answer("Import", "Publish All");
  Fill("Publish All", "Name", "hero/mocap");
  Answer("Publish All", "Publish");
  EXPECT_FLOAT_EQ(Reach(*Stored("hero/mocap/near").clip), 3);
  EXPECT_FLOAT_EQ(Reach(*Stored("hero/mocap/late/far").clip), 6);
  EXPECT_EQ(Told(), "hero/mocap: 1 failed, 2 new.");
  EXPECT_THAT(Notice(), HasSubstr("broken.bvh"));
}

}  // namespace
}  // namespace keyreel::editor
