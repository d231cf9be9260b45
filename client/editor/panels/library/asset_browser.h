#pragma once

#include <QLineEdit>
#include <QToolBar>
#include <functional>

#include "client/editor/document/workspace.h"
#include "client/editor/panels/library/asset_view.h"
#include "client/editor/panels/library/thumbnails.h"

namespace keyreel::editor {

// The server's assets, to find and open.
class AssetBrowser : public QWidget {
 public:
  AssetBrowser(Workspace& workspace, Renderer& renderer);

  AssetView& view() const { return *view_; }

  // Publishes the open document.
  std::function<void()> on_save;
  // Writes a version to a file.
  std::function<void(const v1::VersionInfo&)> on_save_copy;
  // Fills a menu with what can be made from the asset with this ID.
  std::function<void(QMenu&, const QString&)> add_create_actions;

 private:
  void AddFilters(QToolBar& strip);
  void AddViewOptions(QToolBar& strip);
  void SetThumbnailSize(int size);
  void Search();
  void FollowDocument();
  void Go(int steps);
  void ShowMenu(QPoint at);
  void BrowseToFile(const v1::VersionInfo& info);

  Workspace& workspace_;
  Thumbnails thumbnails_;
  QLineEdit* search_;
  AssetView* view_;
  // All of the query but the text and the skeleton.
  v1::SearchQuery filters_;
  QAction* same_skeleton_ = nullptr;
  QAction* back_ = nullptr;
  QAction* forward_ = nullptr;
  // The assets that this window has had open, and the place of the present one.
  QStringList visited_;
  qsizetype place_ = -1;
  qsizetype going_to_ = -1;
};

}  // namespace keyreel::editor
