#pragma once

#include <QTreeWidget>
#include <vector>

#include "client/editor/document/workspace.h"

namespace keyreel::editor {

// A child montage's table: each of its parent's clips, and what plays in its place.
class MappingTable : public QTreeWidget {
 public:
  explicit MappingTable(Workspace& workspace);

 private:
  void FollowDocument();
  // An empty `id` gives the parent's clip back.
  void Map(const v1::Reference& source, const QString& id);
  void ShowMenu(QPoint at);

  Workspace& workspace_;
  // For each row.
  std::vector<v1::Reference> sources_;
};

}  // namespace keyreel::editor
