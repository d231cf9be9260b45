#include "tests/editor/editor_fixture.h"

#include <QFileDialog>
#include <QJsonArray>
#include <QJsonObject>
#include <QLineEdit>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStandardPaths>
#include <QTest>
#include <QToolButton>

#include "client/editor/panels/library/asset_browser.h"
#include "client/editor/panels/viewport_panel.h"
#include "client/editor/window/flows.h"
#include "examples/mannequin/walk.h"
#include "tests/editor/display.h"

namespace keyreel::editor {
namespace {

class OneDisplay : public testing::Environment {
  void SetUp() override { display_.emplace(); }
  void TearDown() override { display_.reset(); }

  std::optional<Display> display_;
};

const testing::Environment* const kDisplay = testing::AddGlobalTestEnvironment(new OneDisplay);

QWindow* WindowOf(const QWidget& widget) { return widget.window()->windowHandle(); }
QPoint InWindow(const QWidget& widget, QPointF at) { return widget.mapTo(widget.window(), at.toPoint()); }
QString Bare(QString text) { return text.remove('&').remove(u'…'); }

template <typename Thing>
Thing& Found(Thing* thing, const QString& name) {
  if (thing == nullptr) throw std::runtime_error("there is no " + name.toStdString());
  return *thing;
}

QAction& Entry(const QWidget& menu, const QString& text) {
  for (QAction* action : menu.actions()) {
    if (Bare(action->text()) == text && action->isEnabled()) return *action;
  }
  throw std::runtime_error("no entry that can be chosen is called " + text.toStdString());
}

// Lets a finished dialog delete itself, as the real event loop would.
void Breathe() { QTest::qWait(1); }

}  // namespace

std::string SlidingBvh(double reach) {
  std::string text =
      "HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\nJOINT Arm\n{\nOFFSET 0 100 0\n"
      "CHANNELS 3 Zrotation Xrotation Yrotation\nEnd Site\n{\nOFFSET 0 50 0\n}\n}\n}\nMOTION\nFrames: 11\nFrame Time: "
      "0.1\n";
  for (int frame = 0; frame <= 10; ++frame) text += absl::StrCat(reach * frame / 10, " 0 0 0 0 0\n");
  return text;
}

EditorTest::EditorTest() {
  QSettings().clear();
  QDir(QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation)).removeRecursively();
  connection_.Connect(server_.client_options());
  NewWindow();
  WaitUntil([this] { return connection_.state() == Connection::State::kOnline; }, "connecting");
}

void EditorTest::TearDown() {
  if (HasFailure()) std::cerr << "The last notice: " << Notice() << "\n";
  qDeleteAll(Windows());
  Settle();
}

void EditorTest::NewWindow() {
  window_ = new MainWindow(connection_, renderer_);
  window_->setGeometry(0, 0, 1366, 768);
  window_->show();
  if (!QTest::qWaitForWindowExposed(window_, 60000)) throw std::runtime_error("the window did not appear");
}

std::vector<MainWindow*> EditorTest::Windows() {
  std::vector<MainWindow*> windows;
  for (QWidget* widget : QApplication::topLevelWidgets()) {
    if (auto* window = dynamic_cast<MainWindow*>(widget)) windows.push_back(window);
  }
  return windows;
}

void EditorTest::WaitUntil(const std::function<bool()>& done, const std::string& what) {
  if (!QTest::qWaitFor(done, 30000)) throw std::runtime_error("waited in vain for " + what);
}

void EditorTest::Settle() {
  Breathe();
  WaitUntil([] { return !Jobs::AnyBusy(); }, "the jobs");
  Breathe();
}

void EditorTest::Click(QWidget& widget, QPointF at, Qt::KeyboardModifiers modifiers) {
  QTest::mouseMove(WindowOf(widget), InWindow(widget, at));
  QTest::mouseClick(WindowOf(widget), Qt::LeftButton, modifiers, InWindow(widget, at));
  Breathe();
}

void EditorTest::DoubleClick(QWidget& widget, QPointF at) {
  QTest::mouseDClick(WindowOf(widget), Qt::LeftButton, {}, InWindow(widget, at));
  Breathe();
}

void EditorTest::RightClick(QWidget& widget, QPointF at) {
  QTest::mouseClick(WindowOf(widget), Qt::RightButton, {}, InWindow(widget, at));
  Breathe();
}

void EditorTest::Drag(QWidget& widget, QPointF from, QPointF to, Qt::KeyboardModifiers modifiers,
                      const std::function<void()>& before_release) {
  QWindow* window = WindowOf(widget);
  QTest::mousePress(window, Qt::LeftButton, modifiers, InWindow(widget, from));
  for (int step = 1; step <= 5; ++step) {
    QTest::mouseEvent(QTest::MouseMove, window, Qt::NoButton, modifiers,
                      InWindow(widget, from + (to - from) * step / 5));
    Breathe();
  }
  if (before_release) before_release();
  QTest::mouseRelease(window, Qt::LeftButton, modifiers, InWindow(widget, to));
  Breathe();
}

void EditorTest::Wheel(QWidget& widget, QPointF at, int notches, Qt::KeyboardModifiers modifiers) {
  QWheelEvent event(at, widget.mapToGlobal(at), {}, {0, 120 * notches}, {}, modifiers, Qt::NoScrollPhase, false);
  QApplication::sendEvent(&widget, &event);
  Breathe();
}

void EditorTest::DragAsset(const std::string& name, QWidget& target, QPointF at) {
  AssetView& assets = static_cast<AssetBrowser&>(Panel("Asset Browser")).view();
  const std::string id = Must(server_.client().Describe(name)).id();
  Settle();
  WaitUntil([&] { return assets.list().RowOf(id) >= 0; }, name);
  const QModelIndex cell = assets.list().index(assets.list().RowOf(id), 0);
  assets.scrollTo(cell);
  const QPoint from = assets.viewport()->mapToGlobal(assets.visualRect(cell).center());
  const QPoint to = target.mapToGlobal(at.toPoint());
  const auto xdotool = [](const QStringList& arguments) {
    QProcess tool;
    tool.start("xdotool", arguments);
    tool.waitForFinished();
  };
  // Each step waits for the last to have been seen. The later ones come while the drag's own event loop runs.
  const QList<QPoint> path{from, from, from - QPoint(20, 0), from - QPoint(40, 0), to + QPoint(2, 0), to, to};
  qsizetype step = 0;
  QTimer steps;
  steps.setSingleShot(true);
  QObject::connect(&steps, &QTimer::timeout, [&] {
    if (step == 1 || step == path.size() - 1) {
      xdotool({step == 1 ? "mousedown" : "mouseup", "1"});
    } else if (step < path.size()) {
      xdotool({"mousemove", QString::number(path[step].x()), QString::number(path[step].y())});
    }
    // A press that follows another at once would be a double click.
    if (step++ < path.size()) steps.start(step == 1 ? QApplication::doubleClickInterval() : 100);
  });
  steps.start(0);
  WaitUntil([&] { return step > path.size(); }, "the drop");
  xdotool({"mousemove", "1900", "1070"});
  Settle();
}

void EditorTest::Drop(const QString& name) {
  QMimeData data;
  data.setUrls({QUrl::fromLocalFile(Path(name))});
  QDragEnterEvent enter({600, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(window_, &enter);
  QDropEvent drop({600, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(window_, &drop);
}

void EditorTest::Press(const QString& keys) {
  QWidget* target = QApplication::activeModalWidget() != nullptr ? QApplication::activeModalWidget() : window_;
  // There is no window manager to do this.
  WaitUntil([target] { return target->isActiveWindow() || (target->activateWindow(), false); }, "the focus");
  const QKeyCombination combination = QKeySequence(keys)[0];
  QTest::keyClick(target->windowHandle(), combination.key(), combination.keyboardModifiers());
  Breathe();
}

void EditorTest::Type(const QString& text) {
  Press("Ctrl+A");
  Press("Backspace");
  for (const QChar letter : text)
    QTest::sendKeyEvent(QTest::Click, QApplication::focusWindow(), Qt::Key_unknown, QString(letter), {});
  Breathe();
}

void EditorTest::Button(const QString& name, const QStringList& entries) {
  QToolButton* found = nullptr;
  for (QToolButton* button : window_->findChildren<QToolButton*>()) {
    const QAction* action = button->defaultAction();
    if (action != nullptr && action->objectName() == name && button->isVisible() && button->isEnabled()) found = button;
  }
  QToolButton& button = Found(found, "usable button " + name);
  // A button keeps the press until its menu closes.
  if (!entries.isEmpty()) QTimer::singleShot(50, [entries] { Choose(entries); });
  if (entries.isEmpty()) return Click(button);
  QTest::mouseClick(&button, Qt::LeftButton);
  Breathe();
}

void EditorTest::Menu(const QStringList& path) {
  QMenuBar& bar = *window_->menuBar();
  QTest::mouseClick(&bar, Qt::LeftButton, {}, bar.actionGeometry(&Entry(bar, path.front())).center());
  Choose(path.mid(1));
}

void EditorTest::Choose(const QStringList& entries) {
  const QMenu* last = nullptr;
  for (const QString& entry : entries) {
    WaitUntil(
        [last] { return QApplication::activePopupWidget() != nullptr && QApplication::activePopupWidget() != last; },
        "a menu");
    auto* menu = static_cast<QMenu*>(QApplication::activePopupWidget());
    QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(&Entry(*menu, entry)).center());
    last = menu;
  }
  Breathe();
}

QDialog& EditorTest::Dialog(const QString& title) {
  QDialog* found = nullptr;
  const auto find = [&] {
    for (QWidget* widget : QApplication::topLevelWidgets()) {
      if (widget->isVisible() && widget->windowTitle().contains(title) && widget->inherits("QDialog"))
        found = static_cast<QDialog*>(widget);
    }
    return found != nullptr;
  };
  WaitUntil(find, "the dialog " + title.toStdString());
  if (!QTest::qWaitForWindowExposed(found, 60000)) throw std::runtime_error("the dialog did not appear");
  return *found;
}

void EditorTest::Fill(const QString& title, const QString& field, const QString& text) {
  QWidget& widget = Found(Dialog(title).findChild<QWidget*>(field), field);
  Click(widget, {8, widget.height() / 2.0});
  Type(text);
}

void EditorTest::Answer(const QString& title, const QString& button) {
  QAbstractButton* found = nullptr;
  for (QAbstractButton* each : Dialog(title).findChildren<QAbstractButton*>()) {
    if (Bare(each->text()) == button) found = each;
  }
  Click(Found(found, button));
  Settle();
}

void EditorTest::AnswerWithFile(const QString& name) {
  WaitUntil([] { return qobject_cast<QFileDialog*>(QApplication::activeModalWidget()) != nullptr; }, "a file dialog");
  // In one piece, as a paste: letter by letter, a list of completions would take the keyboard.
  QApplication::activeModalWidget()->findChild<QLineEdit*>("fileNameEdit")->setText(Path(name));
  Press("Return");
  Settle();
}

void EditorTest::Publish(const QString& message, const QString& name) {
  Settle();
  Press("Ctrl+S");
  if (!name.isEmpty()) Fill("Publish", "Name", name);
  Fill("Publish", "Message", message);
  Press("Return");
  Settle();
}

QWidget& EditorTest::Panel(const QString& title) {
  QDockWidget& dock = Found(window_->findChild<QDockWidget*>(title), title);
  dock.raise();
  Breathe();
  return *dock.widget();
}

Viewport& EditorTest::viewport() { return static_cast<ViewportPanel&>(Panel("Viewport")).viewport(); }

QTreeWidgetItem& EditorTest::Row(QTreeWidget& tree, const QStringList& path) {
  QTreeWidgetItem* row = tree.invisibleRootItem();
  for (const QString& text : path) {
    row->setExpanded(true);
    QTreeWidgetItem* next = nullptr;
    for (int index = 0; index < row->childCount(); ++index) {
      if (row->child(index)->text(0) == text) next = row->child(index);
    }
    row = &Found(next, "row " + text);
  }
  return *row;
}

QPoint EditorTest::Reach(QTreeWidget& tree, const QStringList& path, int column) {
  QTreeWidgetItem& row = Row(tree, path);
  tree.scrollToItem(&row);
  Breathe();
  const QRect cell = tree.visualRect(tree.indexFromItem(&row, column)) & tree.viewport()->rect();
  return cell.center();
}

void EditorTest::ClickRow(const QString& panel, const QStringList& path, int column) {
  QTreeWidget& tree = Tree(panel);
  Click(*tree.viewport(), Reach(tree, path, column));
}

void EditorTest::SetProperty(const QString& panel, const QStringList& path, const QString& text) {
  ClickRow(panel, path, 1);
  Type(text);
  Press("Return");
  Settle();
}

QPointF EditorTest::Spot(const QStringList& lane, double seconds) {
  return {timeline().dope_sheet().axis().X(seconds),
          static_cast<double>(Reach(timeline().tracks(), lane).y() + TimeView::kRulerHeight)};
}

std::string EditorTest::Notice() const {
  const std::vector<MainWindow*> open = Windows();
  return std::ranges::count(open, window_) == 0 ? "" : window_->findChild<QLabel*>("Notice")->text().toStdString();
}

void EditorTest::OpenSource(const QString& source) {
  Open(*window_, source);
  Settle();
}

void EditorTest::OpenStored(const Bundle& bundle, const std::string& name) {
  Must(server_.client().Upload(bundle, name));
  OpenSource(QString::fromStdString(name));
}

QJsonDocument EditorTest::Keyreel(QStringList arguments) {
  QProcess process;
  process.setWorkingDirectory(Path(""));
  process.start(KEYREEL_BIN "/keyreel", arguments << "--json"
                                                  << "--server"
                                                  << QString::fromStdString(server_.client_options().server));
  if (!process.waitForFinished(60000) || process.exitCode() != 0)
    throw std::runtime_error(process.readAllStandardError().toStdString());
  return QJsonDocument::fromJson(process.readAllStandardOutput());
}

void EditorTest::ExpectSampled(const Figure& figure, const QStringList& arguments) {
  const QJsonArray joints = Keyreel(QStringList{"sample", "--times", QString::number(stage().time(), 'g', 17)} +
                                    arguments)["samples"][0]["joints"]
                                .toArray();
  ASSERT_EQ(joints.size(), figure.own_joints);
  for (int joint = 0; joint < joints.size(); ++joint) {
    const QJsonArray place = joints[joint].toObject()["position"].toArray();
    const glm::dvec3 shown =
        glm::inverse(figure.placement.basis) * (figure.world[joint].position - figure.placement.position);
    EXPECT_LT(glm::distance(shown, glm::dvec3(place[0].toDouble(), place[1].toDouble(), place[2].toDouble())), 1e-4)
        << figure.skeleton().joints[joint].name;
  }
}

void EditorTest::Illustrate(const QString& name) {
  const QString folder = qEnvironmentVariable("KEYREEL_SCREENSHOTS");
  if (folder.isEmpty()) return;
  window_->notices().Dismiss();
  QTest::qWait(1500);
  Settle();
  window_->screen()->grabWindow(0).copy(window_->geometry()).save(folder + "/" + name + ".png");
}

void EditorTest::FollowToNewWindow() {
  Settle();
  const std::vector<MainWindow*> open = Windows();
  if (open.size() != 2) throw std::runtime_error("no other window opened");
  delete std::exchange(window_, open[open[0] == window_ ? 1 : 0]);
  window_->move(0, 0);
  Breathe();
}

Bundle EditorTest::Mannequin() { return Must(mannequin::MakeWalk()); }

}  // namespace keyreel::editor
