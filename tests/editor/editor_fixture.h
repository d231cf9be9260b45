// A real window and a real server, and a user's hands.
#pragma once

#include <QAbstractButton>
#include <QApplication>
#include <QDialog>
#include <QDropEvent>
#include <QFile>
#include <QJsonDocument>
#include <QTreeWidget>
#include <functional>
#include <stdexcept>

#include "client/editor/panels/asset_editor.h"
#include "client/editor/viewport/viewport.h"
#include "client/editor/window/main_window.h"
#include "tests/server/test_server.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

inline void PrintTo(const QString& text, std::ostream* out) { *out << '"' << text.toStdString() << '"'; }

namespace keyreel::editor {

// Whatever cannot be found, or does not happen, throws. That fails the test.
class EditorTest : public testing::Test {
 protected:
  EditorTest();
  void TearDown() override;

  // The mouse and the keyboard go through the window system, so focus, shortcuts and modal dialogs all count.
  static void Click(QWidget& widget, QPointF at, Qt::KeyboardModifiers modifiers = {});
  static void Click(QWidget& widget) { Click(widget, widget.rect().center()); }
  static void DoubleClick(QWidget& widget, QPointF at);
  static void RightClick(QWidget& widget, QPointF at);
  // In several steps. `before_release` runs with the button still down.
  static void Drag(QWidget& widget, QPointF from, QPointF to, Qt::KeyboardModifiers modifiers = {},
                   const std::function<void()>& before_release = {});
  static void Wheel(QWidget& widget, QPointF at, int notches, Qt::KeyboardModifiers modifiers = {});
  // With the X server's own pointer, as Qt follows no other in a drag and drop.
  void DragAsset(const std::string& name, QWidget& target, QPointF at);
  // A file or a folder of `folder_`, on the window.
  void Drop(const QString& name);
  // To the dialog that is open, or else to the window.
  void Press(const QString& keys);
  // Replaces the text of the field that has the focus.
  void Type(const QString& text);

  // Clicks a button of the toolbar or a panel, and then these entries of the menu that it drops down.
  void Button(const QString& name, const QStringList& entries = {});
  // Such as {"File", "Lock"}.
  void Menu(const QStringList& path);
  // In the menu that is open.
  static void Choose(const QStringList& entries);

  static QDialog& Dialog(const QString& title);
  void Fill(const QString& title, const QString& field, const QString& text);
  static void Answer(const QString& title, const QString& button);
  void AnswerWithFile(const QString& name);
  void Publish(const QString& message, const QString& name = {});

  // Brings a dock to the front, and gives what is in it.
  QWidget& Panel(const QString& title);
  static QTreeWidgetItem& Row(QTreeWidget& tree, const QStringList& path);
  // Where a cell is, having scrolled to it.
  static QPoint Reach(QTreeWidget& tree, const QStringList& path, int column = 0);
  QTreeWidget& Tree(const QString& panel) { return *Panel(panel).findChild<QTreeWidget*>(); }
  void ClickRow(const QString& panel, const QStringList& path, int column = 0);
  void SetProperty(const QString& panel, const QStringList& path, const QString& text);
  // In the dope sheet.
  QPointF Spot(const QStringList& lane, double seconds);

  static void WaitUntil(const std::function<bool()>& done, const std::string& what = "it");
  static void Settle();
  std::string Notice() const;

  // Stores it, and opens it in the window.
  void OpenStored(const Bundle& bundle, const std::string& name = "hero/wave");
  void OpenSource(const QString& source);
  Bundle Stored(const std::string& id) { return Must(server_.client().Get(id)).bundle; }
  QString Path(const QString& name) const { return QString::fromStdString(folder_ / name.toStdString()); }
  // Runs keyreel with --json.
  QJsonDocument Keyreel(QStringList arguments);
  // Each joint of `figure`, in the character's own space, is where keyreel sample with these arguments has it now.
  void ExpectSampled(const Figure& figure, const QStringList& arguments);
  // Saves the window as NAME.png in the folder KEYREEL_SCREENSHOTS, if that is set. The manual's come from here.
  void Illustrate(const QString& name);
  static Bundle Mannequin();

  AssetDocument& document() { return window_->document(); }
  const Clip& clip() { return *document().clip(); }
  Stage& stage() { return window_->workspace().stage; }
  AssetEditor& timeline() { return static_cast<AssetEditor&>(Panel("Asset Editor")); }
  Viewport& viewport();
  static std::vector<MainWindow*> Windows();
  void NewWindow();
  // Goes to the window that was opened last. It closes the one before.
  void FollowToNewWindow();
  template <typename View>
  View& Shown() {
    for (QWidget* widget : Panel("Asset Editor").findChildren<QWidget*>()) {
      if (auto* view = dynamic_cast<View*>(widget); view != nullptr && view->isVisible()) return *view;
    }
    throw std::runtime_error("the asset editor shows something else");
  }

  TestDirectory folder_;
  TestServer server_;
  Connection connection_;
  Renderer renderer_;
  MainWindow* window_ = nullptr;
};

// Hips slides from 0 to `reach` centimetres along X in one second, at 10 frames a second, with Arm 1 m above it.
std::string SlidingBvh(double reach = 100);

}  // namespace keyreel::editor
