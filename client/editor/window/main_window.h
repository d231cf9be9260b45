#pragma once

#include <QDockWidget>
#include <QMainWindow>

#include "client/editor/document/autosave.h"
#include "client/editor/document/workspace.h"
#include "client/editor/panels/notices.h"
#include "client/editor/viewport/renderer.h"

namespace keyreel::editor {

// One document and its panels. It is made with new, and deletes itself when it closes.
class MainWindow : public QMainWindow {
 public:
  // Both must outlive it.
  MainWindow(Connection& connection, Renderer& renderer);
  ~MainWindow() override;

  Workspace& workspace() { return workspace_; }
  AssetDocument& document() { return workspace_.document; }
  Autosave& autosave() { return autosave_; }
  Renderer& renderer() { return renderer_; }
  Notices& notices() { return *notices_; }

  // Another one, empty and shown.
  MainWindow& NewWindow();
  // This one if it is empty, or else a new one.
  MainWindow& SpareWindow() { return document().is_open() ? NewWindow() : *this; }
  // Whether closing the document would lose anything.
  bool has_work() const;

  void Say(const QString& note) { Q_EMIT workspace_.Told(Severity::kNote, note); }

 protected:
  void showEvent(QShowEvent* event) override;
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void MakePanels();
  void ShowTitle();

  Workspace workspace_;
  Renderer& renderer_;
  Autosave autosave_{workspace_.document};
  Notices* notices_;
  bool laid_out_ = false;
  bool may_close_ = false;
};

}  // namespace keyreel::editor
