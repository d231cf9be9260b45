#include <QLineEdit>
#include <QScrollBar>
#include <QUrl>

#include "client/editor/panels/library/asset_browser.h"
#include "tests/editor/editor_fixture.h"

namespace keyreel::editor {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

class Browser : public EditorTest {
 protected:
  AssetView& view() { return static_cast<AssetBrowser&>(Panel("Asset Browser")).view(); }

  std::vector<std::string> Names() {
    Settle();
    const AssetList& list = view().list();
    std::vector<std::string> names(list.rowCount());
    for (int row = 0; row < list.rowCount(); ++row) names[row] = list.info(row).name();
    return names;
  }

  QModelIndex Cell(const std::string& name, int column = AssetList::kName) {
    WaitUntil([&] { return std::ranges::count(Names(), name) > 0; }, name);
    const std::vector<std::string> names = Names();
    return view().list().index(static_cast<int>(std::ranges::find(names, name) - names.begin()), column);
  }

  QPoint Place(const std::string& name) {
    const QModelIndex cell = Cell(name);
    view().scrollTo(cell);
    return view().visualRect(cell).center();
  }

  Client As(const std::string& user) {
    ClientOptions options = server_.client_options();
    options.author = user;
    return Client(options);
  }
};

TEST_F(Browser, GivesEachTypeItsOwnColour) {
  Must(server_.client().Upload(Mannequin(), "hero/walk"));
  Must(server_.client().Upload(Mannequin(), "hero/run"));
  OpenSource("hero/walk");
  const auto colour = [&](const char* name) { return Cell(name, AssetList::kType).data(Qt::ForegroundRole); };
  EXPECT_EQ(colour("hero/walk"), colour("hero/run"));
  EXPECT_NE(colour("hero/walk"), colour("hero/meshes/walk"));
}

TEST_F(Browser, ListsWhatFitsTheSkeletonOrAllAndSearches) {
  Must(server_.client().Upload(Mannequin(), "hero/walk"));
  Must(server_.client().Upload(WaveBundle(30), "hero/nod", {.character = "arm"}));
  OpenStored(WaveBundle());
  Button("Filters", {"Clip"});
  EXPECT_THAT(Names(), UnorderedElementsAre("hero/nod", "hero/wave"));
  Button("This Skeleton");
  EXPECT_THAT(Names(), UnorderedElementsAre("hero/nod", "hero/wave", "hero/walk"));
  Click(*Panel("Asset Browser").findChild<QLineEdit*>("Search"));
  Type("wa");
  EXPECT_THAT(Names(), UnorderedElementsAre("hero/wave", "hero/walk"));
  Must(server_.client().SetLabel("hero/walk@1", "approved"));
  Button("Filters", {"More Filters"});
  Fill("Filters", "Label", "approved");
  Answer("Filters", "Apply");
  EXPECT_THAT(Names(), UnorderedElementsAre("hero/walk"));
}

TEST_F(Browser, HidesOnlyOtherDevelopersFolders) {
  Must(As("mika").Upload(WaveBundle(10), "hero/developers/mika/try"));
  Must(server_.client().Upload(WaveBundle(20), "hero/developers/animator/try"));
  Cell("hero/developers/animator/try");
  EXPECT_THAT(Names(), testing::Not(Contains("hero/developers/mika/try")));
  Button("Other Developers");
  EXPECT_THAT(Names(), Contains("hero/developers/mika/try"));
}

TEST_F(Browser, ShowsWhatOthersPublishLockAndLabel) {
  Must(As("mika").Upload(Mannequin(), "hero/walk", {.provenance = [] {
                           v1::Provenance provenance;
                           provenance.set_message("<i>Bouncier</i>");
                           return provenance;
                         }()}));
  EXPECT_THAT(Cell("hero/walk").data(Qt::ToolTipRole).toString().toStdString(), HasSubstr("&lt;i&gt;Bouncier"));
  Must(As("mika").AcquireLock("hero/walk"));
  Must(As("mika").SetLabel("hero/walk@1", "approved"));
  WaitUntil([this] { return Cell("hero/walk", AssetList::kStatus).data() == "mika  approved"; });
  WaitUntil(
      [this] {
        return Cell("hero/walk")
                   .data(Qt::DecorationRole)
                   .value<QIcon>()
                   .pixmap(96)
                   .toImage()
                   .convertToFormat(QImage::Format_Indexed8)
                   .colorCount() > 20;
      },
      "a thumbnail");
  EXPECT_TRUE(view().isColumnHidden(AssetList::kAuthor));
  Button("View Options", {"Advanced Columns"});
  EXPECT_FALSE(view().isColumnHidden(AssetList::kAuthor));
  EXPECT_EQ(Cell("hero/walk", AssetList::kAuthor).data().toString(), "mika");
}

TEST_F(Browser, FetchesMoreAsItIsScrolled) {
  for (int index = 0; index < 130; ++index)
    Must(server_.client().Upload(WaveBundle(), absl::StrCat("hero/wave", index)));
  Cell("hero/wave129");
  view().repaint();
  EXPECT_EQ(Names().size(), 100);
  view().verticalScrollBar()->setValue(view().verticalScrollBar()->maximum());
  Cell("hero/wave0");
  EXPECT_EQ(Names().size(), 131);
}

TEST_F(Browser, OpensByDoubleClickAndGoesBackAndForward) {
  for (const char* name : {"hero/a", "hero/b", "hero/c"}) Must(server_.client().Upload(WaveBundle(), name));
  for (const char* name : {"hero/a", "hero/b", "hero/c"}) DoubleClick(*view().viewport(), Place(name));
  for (const auto& [button, name] : {std::pair{"Back", "hero/b"}, {"Back", "hero/a"}, {"Forward", "hero/b"}}) {
    Settle();
    Button(button);
    Settle();
    EXPECT_EQ(document().name(), name);
  }
}

TEST_F(Browser, ItsMenuSavesOpensAWindowAndBrowsesToTheFile) {
  folder_.Write("takes/slide.bvh", SlidingBvh());
  OpenSource(Path("takes/slide.bvh"));
  Publish("First", "hero/slide");
  const auto choose = [this](const QString& entry) {
    RightClick(*view().viewport(), Place("hero/slide"));
    Choose({entry});
  };
  SetProperty("Asset Details", {"Playback", "Rate Scale"}, "2");
  choose("Save");
  Answer("Publish", "Publish");
  EXPECT_EQ(Stored("hero/slide").clip->settings.rate_scale(), 2);
  WaitUntil([this] { return Cell("hero/slide", AssetList::kVersion).data() == "2"; });
  choose("Save to File");
  AnswerWithFile("copy.keyreel");
  EXPECT_EQ(Keyreel({"inspect", "copy.keyreel"})["clips"][0]["rate_scale"].toDouble(), 2);

  // The desktop's opener is looked for on the PATH.
  const auto opener =
      folder_.Write("bin/xdg-open", "#!/bin/sh\nprintf %s \"$1\" >\"$0.new\" && mv \"$0.new\" \"$0.asked\"\n");
  std::filesystem::permissions(opener, std::filesystem::perms::owner_all);
  qputenv("PATH", Path("bin").toUtf8() + ":" + qgetenv("PATH"));
  choose("Browse to File");
  QFile asked(Path("bin/xdg-open.asked"));
  WaitUntil([&] { return asked.open(QFile::ReadOnly); }, "the file manager");
  EXPECT_EQ(QUrl(asked.readAll()).toLocalFile(), Path("takes"));

  choose("Open in New Window");
  Settle();
  ASSERT_EQ(Windows().size(), 2);
  for (MainWindow* window : Windows()) EXPECT_EQ(window->document().name(), "hero/slide");
}

TEST_F(Browser, TheFileMenuLocksAndUnlocks) {
  OpenStored(WaveBundle());
  Menu({"File", "Lock"});
  Settle();
  EXPECT_EQ(Must(server_.client().ListLocks("")).items.at(0).owner(), "animator");
  Menu({"File", "Unlock"});
  Settle();
  EXPECT_TRUE(Must(server_.client().ListLocks("")).items.empty());
}

using History = EditorTest;

TEST_F(History, ComparesTwoVersionsAndTakesLabelsAndComments) {
  Must(server_.client().Upload(WaveBundle(30), "hero/wave"));
  OpenStored(WaveBundle());
  Panel("History");
  Settle();
  QTreeWidget& versions = *window_->findChild<QTreeWidget*>("Versions");
  Click(*versions.viewport(), Reach(versions, {"1"}));
  Click(*versions.viewport(), Reach(versions, {"2"}), Qt::ControlModifier);
  Button("Compare");
  Settle();
  QTreeWidget& changes = *window_->findChild<QTreeWidget*>("Changes");
  ASSERT_EQ(changes.topLevelItemCount(), 1);
  EXPECT_EQ(Row(changes, {"Arm"}).text(1), "60.0°");
  Click(*changes.viewport(), Reach(changes, {"Arm"}));
  EXPECT_EQ(document().selection().joint, "Arm");
  EXPECT_EQ(stage().time(), 0.5);
  const auto reddish = [this](const char* joint) {
    const QColor colour = timeline().dope_sheet().grab().toImage().pixelColor(Spot({"Joints", joint}, 0.72).toPoint());
    return colour.red() > colour.blue() + 30;
  };
  EXPECT_TRUE(reddish("Arm"));
  EXPECT_FALSE(reddish("Root"));
  const double beside = viewport().PlaceOfJoint("Root")->x();
  Button("Overlay");
  EXPECT_GT(viewport().PlaceOfJoint("Root")->x(), beside + viewport().width() / 8.0);
  Button("End Comparison");
  EXPECT_FALSE(changes.isVisible());

  Click(*versions.viewport(), Reach(versions, {"1"}));
  Button("Add Label");
  Answer("Add Label", "OK");
  Button("Add Comment");
  Fill("Add Comment", "Comment", "Too low");
  Dialog("Add Comment").findChild<QComboBox*>("About")->setCurrentIndex(1);
  Answer("Add Comment", "Comment");
  Row(versions, {"1  approved", "animator (Arm at 0.5 s): Too low"});
  EXPECT_EQ(Must(server_.client().Describe("hero/wave@approved")).version(), 1);
  EXPECT_EQ(Must(server_.client().ListComments("hero/wave@1")).items.at(0).joint(), "Arm");
}

}  // namespace
}  // namespace keyreel::editor
