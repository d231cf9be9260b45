#include <QClipboard>
#include <QComboBox>
#include <QDir>
#include <QJsonArray>

#include "core/formats/selection.h"
#include "core/formats/table.h"
#include "core/platform/file.h"
#include "keyreel/edit/keys.h"
#include "tests/editor/editor_fixture.h"

namespace keyreel::editor {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Toolbar : public EditorTest {
 protected:
  Document Read(const std::string& name) {
    Warnings warnings;
    return Must(ReadDocument(folder_ / name, {}, warnings));
  }

  static std::string Clipboard() { return QGuiApplication::clipboard()->text().toStdString(); }
};

TEST_F(Toolbar, PreviewCopiesAnIdThatHasTheEdits) {
  OpenStored(WaveBundle());
  SetProperty("Asset Details", {"Playback", "Rate Scale"}, "2");
  Button("Preview", {"Temporary ID"});
  Settle();
  ASSERT_THAT(Clipboard(), StartsWith("keyreel://preview/"));
  EXPECT_EQ(Stored(Clipboard()).clip->settings.rate_scale(), 2);

  Button("Preview", {"Live ID"});
  Settle();
  ASSERT_THAT(Clipboard(), StartsWith("keyreel://live/"));
  SetProperty("Asset Details", {"Playback", "Rate Scale"}, "3");
  WaitUntil([this] { return Stored(Clipboard()).clip->settings.rate_scale() == 3; });
  EXPECT_EQ(Must(server_.client().Describe("hero/wave")).version(), 1);
  Press("Ctrl+Z");
  Press("Ctrl+Z");
  OpenStored(WaveBundle(30), "hero/other");
  EXPECT_FALSE(window_->findChild<QAction*>("Live ID")->isChecked());
}

TEST_F(Toolbar, ReviewLinkNamesTheVersionOrElseAPreviewOfTheEdits) {
  server_.library().set_review_url("https://0.0.0.0:7534");
  OpenStored(WaveBundle());
  Button("Preview", {"Review Link"});
  Settle();
  EXPECT_EQ(Clipboard(), "https://127.0.0.1:7534/#id=keyreel%3A%2F%2F1%401");

  SetProperty("Asset Details", {"Playback", "Rate Scale"}, "2");
  Button("Preview", {"Review Link"});
  Settle();
  const std::string start = "https://127.0.0.1:7534/#id=keyreel%3A%2F%2Fpreview%2F";
  ASSERT_THAT(Clipboard(), StartsWith(start));
  EXPECT_EQ(Stored("keyreel://preview/" + Clipboard().substr(start.size())).clip->settings.rate_scale(), 2);
}

TEST_F(Toolbar, CompressionShowsItsFiguresAndOverlaysTheResult) {
  OpenStored(Mannequin());
  Button("Apply Compression");
  QDialog& form = Dialog("Apply Compression");
  Settle();
  EXPECT_THAT(form.findChild<QLabel*>("Size")->text().toStdString(), HasSubstr(" to 1)"));
  EXPECT_EQ(form.findChild<QLabel*>("Bound")->text(), "0.01 cm");
  const double error = form.findChild<QLabel*>("Worst error")->text().section(' ', 0, 0).toDouble();
  EXPECT_THAT(error, testing::AllOf(testing::Gt(0), testing::Le(0.01)));
  ASSERT_TRUE(stage().comparison() && stage().comparison()->overlaid);
  EXPECT_NE(stage().comparison()->second->clip->compressed, nullptr);
  Answer("Apply Compression", "Save as .krc");
  AnswerWithFile("walk.krc");
  EXPECT_EQ(Read("walk.krc").clips.size(), 1);
  EXPECT_FALSE(stage().comparison());

  Button("Apply Compression");
  QComboBox& preset = *Dialog("Apply Compression").findChild<QComboBox*>("Bone preset");
  preset.setCurrentIndex(preset.currentIndex() == 0 ? 1 : 0);
  const std::string chosen = preset.currentText().toStdString();
  Answer("Apply Compression", "Apply");
  EXPECT_EQ(clip().settings.bone_compression_settings(), chosen);
}

TEST_F(Toolbar, ExportWritesTheAnimationAloneOrWithItsMesh) {
  OpenStored(Mannequin());
  Button("Export", {"Animation Data"});
  AnswerWithFile("motion.glb");
  Button("Export", {"Preview Mesh"});
  AnswerWithFile("whole.glb");
  EXPECT_EQ(Read("motion.glb").mesh, nullptr);
  EXPECT_EQ(Read("motion.glb").clips.size(), 1);
  EXPECT_NE(Read("whole.glb").mesh, nullptr);
  Button("Export", {"Animation Data"});
  AnswerWithFile("motion.bvh");
  EXPECT_THAT(Notice(), HasSubstr("motion.bvh")) << "it warns of what BVH drops";
}

TEST_F(Toolbar, ExportWritesAFolderAsOneCharacterAsTheCommandLineDoes) {
  for (const char* name : {"hero/moves/combat/march", "hero/moves/draft"})
    Must(server_.client().Upload(Mannequin(), name));
  OpenStored(Mannequin(), "hero/moves/walk");
  for (const char* name : {"hero/moves/combat/march", "hero/moves/walk"})
    Must(server_.client().SetLabel(name, "approved"));
  const auto export_with = [this](const QString& label) {
    Button("Export", {"Character"});
    Fill("Export Character", "Label", label);
    Dialog("Export Character").findChild<QComboBox*>("For")->setFocus();
    Press("Down");
    Answer("Export Character", "Export");
    AnswerWithFile("hero.glb");
  };
  export_with("aproved");
  EXPECT_THAT(Notice(), HasSubstr("has the label \"aproved\""));
  export_with("approved");
  const Document character = Read("hero.glb");
  EXPECT_NE(character.mesh, nullptr);
  EXPECT_THAT(character.clips, testing::ElementsAre(testing::Field(&Clip::name, "combat_march-loop"),
                                                    testing::Field(&Clip::name, "walk-loop")));
  Keyreel({"export", "hero/moves", "--label", "approved", "--for", "godot", "-o", Path("same.glb")});
  EXPECT_EQ(Must(ReadWholeFile(folder_ / "hero.glb")), Must(ReadWholeFile(folder_ / "same.glb")));
  EXPECT_EQ(Must(ReadWholeFile(folder_ / "hero.json")), Must(ReadWholeFile(folder_ / "same.json")));
}

TEST_F(Toolbar, ExportDrawsPicturesForReviews) {
  folder_.Write("slide.bvh", SlidingBvh());
  OpenSource(Path("slide.bvh"));
  Button("Export", {"Preview Mesh"});
  EXPECT_THAT(Notice(), HasSubstr("no preview mesh"));
  Button("Export", {"Contact Sheet"});
  AnswerWithFile("sheet.png");
  EXPECT_EQ(QImage(Path("sheet.png")).size(), QSize(1920, 1080));
  Button("Export", {"Frames"});
  AnswerWithFile("frame.png");
  WaitUntil([this] { return QFile::exists(Path("frame_0010.png")); });
  EXPECT_EQ(QDir(Path("")).entryList({"frame_*"}).size(), 11);
}

TEST_F(Toolbar, KeyGoesOnAnAdditiveLayerAndLeavesTheSourceKeys) {
  OpenStored(WaveBundle());
  const auto tracks = clip().tracks;
  Button("Key");
  EXPECT_THAT(Notice(), HasSubstr("nothing to key"));
  ClickRow("Skeleton Tree", {"Root"});
  SetProperty("Details", {"Local Pose", "Translation"}, "0, 2, 0");
  Button("Key");
  EXPECT_EQ(clip().tracks, tracks);
  ASSERT_EQ(clip().layers.size(), 1);
  EXPECT_FLOAT_EQ(clip().layers[0].tracks.at({"Root", v1::CHANNEL_TRANSLATION})->value(0)[1], 2);
}

TEST_F(Toolbar, MakeStaticMeshFreezesThePoseThatIsShown) {
  Bundle bundle = WaveBundle();
  bundle.mesh = TriangleMesh();
  OpenStored(bundle);
  Press(">");
  Button("Make Static Mesh");
  Fill("Publish", "Name", "hero/statue");
  Answer("Publish", "Publish");
  const Asset statue = Must(server_.client().Get("hero/statue"));
  EXPECT_EQ(statue.info.type(), v1::ASSET_TYPE_MESH);
  // The first vertex is on Root, which has gone a metre along X.
  EXPECT_FLOAT_EQ(statue.bundle.mesh->data().parts(0).geometry().positions(0), 1);
}

TEST_F(Toolbar, RootMotionOnTiltingHipsPointsToAddRoot) {
  Bundle walk = Mannequin();
  walk.clip->settings.set_enable_root_motion(false);
  walk.clip->settings.set_root_joint("LeftUpperLeg");
  OpenStored(walk);
  ClickRow("Asset Details", {"Root Motion", "Enable Root Motion"}, 1);
  Settle();
  EXPECT_THAT(Notice(), HasSubstr("Clip > Add Root"));
}

TEST_F(Toolbar, AnAddedRootTakesTheTravelAndPlayInPlaceMayKeepTheSway) {
  folder_.Write("slide.bvh", SlidingBvh());
  OpenSource(Path("slide.bvh"));
  Menu({"Clip", "Add Root"});
  Fill("Add Root", "Name", "Ground");
  Answer("Add Root", "Add Root");
  EXPECT_EQ(clip().settings.root_joint(), "Ground");
  const Figure end = stage().performer()->At(1);
  EXPECT_NEAR(end.world[end.FindJoint("Ground")].position.x, 1, 1e-4);

  // It goes 1 m in all, and is 0.3 m ahead of a steady pace half way.
  Press("Ctrl+Z");
  Must(document().EditClip(
      "Sway", SetKey(clip(), document().skeleton(), {"Hips", v1::CHANNEL_TRANSLATION}, {0.5, {0.8F, 0, 0}})));
  Menu({"Clip", "Play in Place"});
  Dialog("Play in Place").findChild<QAbstractButton*>("Sway")->click();
  Answer("Play in Place", "Play in Place");
  EXPECT_NEAR(stage().performer()->At(0.5).world[0].position.x, 0.3, 1e-4);
}

TEST_F(Toolbar, EachEditOfAWholeClipIsOneStep) {
  OpenStored(WaveBundle());
  const auto x = [this](double seconds) { return stage().performer()->At(seconds).world[0].position.x; };
  Menu({"Clip", "Trim"});
  Fill("Trim", "First frame", "15");
  Answer("Trim", "Trim");
  EXPECT_NEAR(x(0), 0.5, 1e-6);
  Menu({"Clip", "Retime"});
  Fill("Retime", "Frames", "60");
  Answer("Retime", "Retime");
  EXPECT_NEAR(x(1), 0.75, 1e-6);
  Menu({"Clip", "Resample"});
  Fill("Resample", "Frames a second", "10");
  Answer("Resample", "Resample");
  EXPECT_EQ(clip().tracks.begin()->second->size(), 21);
  for (const auto& [edit, at_start, at_end] :
       {std::tuple{"Reverse", 1.0, 0.5}, {"Mirror", -0.5, -1.0}, {"Play in Place", 0.5, 0.5}}) {
    Menu({"Clip", edit});
    if (at_start == at_end) Answer(edit, edit);
    Settle();
    EXPECT_NEAR(x(0), at_start, 1e-5) << edit;
    EXPECT_NEAR(x(2), at_end, 1e-5) << edit;
    Press("Ctrl+Z");
  }
  Menu({"Clip", "Start at Origin"});
  Settle();
  EXPECT_NEAR(x(0), 0, 1e-5);
  Menu({"Clip", "Close Loop"});
  Fill("Close Loop", "Over the last frames", "5");
  Dialog("Close Loop").findChild<QComboBox*>("The root keeps")->setCurrentText("Nothing");
  Answer("Close Loop", "Close Loop");
  EXPECT_TRUE(clip().settings.loop());
  EXPECT_NEAR(x(1), 0.25, 1e-5);
  EXPECT_NEAR(x(2), 0, 1e-5);
  for (int step = 0; step < 5; ++step) Press("Ctrl+Z");
  EXPECT_FALSE(document().edited());
}

}  // namespace
}  // namespace keyreel::editor
