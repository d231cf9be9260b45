// keyreel-editor as a program: its flags, its first start and its death.
#include <QDirIterator>
#include <QProcess>
#include <QStandardPaths>

#include "client/editor/window/flows.h"
#include "tests/editor/editor_fixture.h"

namespace keyreel::editor {
namespace {

using testing::HasSubstr;

class Program : public EditorTest {
 protected:
  void Start(const QStringList& arguments) {
    process_.setProcessEnvironment(environment_);
    process_.setWorkingDirectory(Path(""));
    process_.start(KEYREEL_BIN "/keyreel-editor", arguments);
  }

  // Gives what it said on standard error.
  std::string Run(const QStringList& arguments, int status = 0) {
    Start(arguments);
    EXPECT_TRUE(process_.waitForFinished(120000));
    const std::string said = process_.readAllStandardError().toStdString();
    EXPECT_EQ(process_.exitStatus(), QProcess::NormalExit) << said;
    EXPECT_EQ(process_.exitCode(), status) << said;
    return said;
  }

  static void Xdotool(const QStringList& arguments) {
    QProcess tool;
    tool.start("xdotool", arguments);
    ASSERT_TRUE(tool.waitForFinished(60000) && tool.exitCode() == 0) << tool.readAllStandardError().toStdString();
  }

  QString address() const { return QString::fromStdString(server_.client_options().server); }

  QProcessEnvironment environment_ = QProcessEnvironment::systemEnvironment();
  QProcess process_;
};

TEST_F(Program, WorkIsOfferedAfterAKill) {
  Bundle bundle = WaveBundle();
  bundle.clip->events = {{.name = "Kept", .time = 0.5}};
  Must(server_.client().Upload(bundle, "hero/wave"));
  Start({"hero/wave", "--server", address()});
  Xdotool({"search", "--sync", "--onlyvisible", "--name", "^hero/wave@1", "windowfocus", "--sync"});
  const QString data = QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation);
  WaitUntil(
      [&] {
        Xdotool({"key", "ctrl+a", "Delete", "sleep", "0.3"});
        return QDirIterator(data, {"work.json"}, QDir::Files, QDirIterator::Subdirectories).hasNext();
      },
      "the autosave");
  EXPECT_TRUE(FindLeftWork().empty()) << "it is a running editor's";
  process_.kill();
  process_.waitForFinished();

  Start({"--server", address()});
  Xdotool({"search", "--sync", "--onlyvisible", "--name", "^Recover Work"});
  process_.kill();
  process_.waitForFinished();

  ASSERT_TRUE(OfferLeftWork(*window_));
  Answer("Recover Work", "Recover");
  EXPECT_EQ(window_->windowTitle(), "hero/wave@1* – Keyreel");
  Publish("Recovered");
  EXPECT_TRUE(Stored("hero/wave@2").clip->tracks.empty());
  EXPECT_EQ(Stored("hero/wave@2").clip->events, bundle.clip->events);
}

TEST_F(Program, SavesTheWindowASheetAndFrames) {
  Must(server_.client().Upload(WaveBundle(), "hero/wave"));
  for (const char* time : {"0", "0.5"}) {
    EXPECT_EQ(Run({"hero/wave", "--server", address(), "--screenshot", QString("at%1.png").arg(time), "--time", time,
                   "--size", "1366x768"}),
              "");
  }
  EXPECT_EQ(QImage(Path("at0.png")).size(), QSize(1366, 768));
  const QRect viewport(400, 150, 560, 300);
  EXPECT_NE(QImage(Path("at0.png")).copy(viewport), QImage(Path("at0.5.png")).copy(viewport));

  folder_.Write("slide.bvh", SlidingBvh());
  Run({"slide.bvh", "--contact-sheet", "sheet.jpg", "--frames", "f##.png", "--size", "320x240"});
  EXPECT_EQ(QImage(Path("sheet.jpg")).size(), QSize(320, 240));
  EXPECT_EQ(QDir(Path("")).entryList({"f??.png"}).size(), 11);
  EXPECT_NE(QImage(Path("f00.png")), QImage(Path("f03.png")));
}

TEST_F(Program, SaysPlainlyWhatIsWrong) {
  EXPECT_THAT(Run({"gone.bvh", "--screenshot", "a.png", "--server", address()}, 1), HasSubstr("error: gone.bvh"));
  EXPECT_THAT(Run({"--size", "big"}, 2), HasSubstr("such as 1920x1080"));
  EXPECT_FALSE(QFile::exists(Path("a.png")));
  environment_.remove("DISPLAY");
  environment_.remove("WAYLAND_DISPLAY");
  environment_.remove("QT_QPA_PLATFORM");
  EXPECT_THAT(Run({}, 1), HasSubstr("no display"));
}

TEST_F(Program, WithoutOpenGlOnlyThePictureIsLost) {
  folder_.Write("slide.bvh", SlidingBvh());
  environment_.insert("QT_XCB_GL_INTEGRATION", "none");
  Run({"slide.bvh", "--screenshot", "window.png"});
  EXPECT_FALSE(QImage(Path("window.png")).isNull());
  EXPECT_THAT(Run({"slide.bvh", "--contact-sheet", "sheet.png"}, 1), HasSubstr("OpenGL"));
}

TEST_F(Program, TheFirstStartOffersAServerAndRemembersIt) {
  Start({});
  Xdotool({"search", "--sync", "--onlyvisible", "--name", "^Welcome to Keyreel"});
  process_.kill();
  process_.waitForFinished();

  AskServer(*window_);
  server_.Stop();
  Fill("Welcome", "Address", address());
  Answer("Welcome", "Connect");
  EXPECT_THAT(Dialog("Welcome").findChild<QLabel*>("Complaint")->text().toStdString(),
              HasSubstr(address().toStdString()));
  server_.Start();
  Answer("Welcome", "Connect");
  Connection next;
  ASSERT_TRUE(ConnectAsBefore(next));
  EXPECT_EQ(next.options()->server, address().toStdString());
}

}  // namespace
}  // namespace keyreel::editor
