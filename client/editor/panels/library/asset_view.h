#pragma once

#include <QTreeView>
#include <string>

#include "client/editor/panels/library/asset_list.h"

namespace keyreel::editor {

// A table of assets that keeps its place as the list changes, and says why it is empty.
class AssetView : public QTreeView {
 public:
  explicit AssetView(const Connection& connection);

  AssetList& list() const { return *list_; }
  // Null if none is selected. It lasts until the list changes.
  const v1::VersionInfo* chosen() const;
  // Now or, if it is not listed, when it is.
  void Choose(const std::string& id);
  void ShowAdvancedColumns(bool shown);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void FitColumns();

  AssetList* list_;
  std::string chosen_;
  int scrolled_ = 0;
};

}  // namespace keyreel::editor
