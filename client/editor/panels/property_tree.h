#pragma once

#include <QLineEdit>
#include <QTimer>
#include <QTreeWidget>
#include <functional>

#include "client/editor/document/property.h"
#include "client/editor/document/workspace.h"

namespace keyreel::editor {

// A searchable list of properties that can be edited in place.
class PropertyTree : public QWidget {
 public:
  // `empty_text` is shown while `source` gives none.
  PropertyTree(Workspace& workspace, std::function<Properties()> source, const QString& empty_text = {});

  // Asks the source again soon, or when it is next shown. What is expanded or being typed stays so.
  void Refresh();

  // Where errors go. By default, the workspace shows them.
  std::function<void(const absl::Status&)> report;

 protected:
  void showEvent(QShowEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  class Row;
  class Editors;

  void FitColumns();
  void Reload();
  void Sync(QTreeWidgetItem& parent, Properties properties);
  void Click(Row& row, int column);
  void Edit(Row& row);

  Workspace& workspace_;
  std::function<Properties()> source_;
  QLineEdit* search_;
  QTreeWidget* tree_ = new QTreeWidget;
  QWidget* empty_;
  QTimer timer_;
  QPoint pressed_at_;
};

}  // namespace keyreel::editor
