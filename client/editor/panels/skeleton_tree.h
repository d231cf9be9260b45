#pragma once

#include <QLineEdit>
#include <QTreeWidget>
#include <map>
#include <string>

#include "client/editor/document/workspace.h"

namespace keyreel::editor {

// The joints and sockets of the document's skeleton, and how each joint is retargeted.
class SkeletonTree : public QWidget {
 public:
  explicit SkeletonTree(Workspace& workspace);

 private:
  void FollowDocument();
  void Rebuild();
  void Filter();
  void ShowSelection();
  void ShowMenu(QPoint at);
  void SetMode(v1::RetargetMode mode, bool with_descendants);

  Workspace& workspace_;
  QLineEdit* search_;
  QTreeWidget* tree_ = new QTreeWidget;
  BundlePtr shown_;
  // In the skeleton's order.
  std::vector<QTreeWidgetItem*> joints_;
  std::vector<QTreeWidgetItem*> sockets_;
};

}  // namespace keyreel::editor
