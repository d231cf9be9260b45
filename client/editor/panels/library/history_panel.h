#pragma once

#include <QTimer>
#include <QTreeWidget>
#include <string>
#include <vector>

#include "client/editor/document/workspace.h"

namespace keyreel::editor {

// The open asset's versions with their labels and comments, and what differs between two that are being compared.
class HistoryPanel : public QWidget {
 public:
  explicit HistoryPanel(Workspace& workspace);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  struct History {
    Page<v1::VersionInfo> versions;
    std::vector<v1::Label> labels;
    std::vector<v1::Comment> comments;
  };

  void Load();
  void Show(const History& history);
  // Their IDs, newest first.
  std::vector<std::string> ChosenVersions() const;
  void Compare();
  void AddLabel();
  void AddComment();
  void ShowChanges();
  // Goes to the time and the joint that a row is about.
  void Visit(const QTreeWidgetItem& item);

  Workspace& workspace_;
  Jobs jobs_;
  QTreeWidget* versions_ = new QTreeWidget;
  QTreeWidget* changes_ = new QTreeWidget;
  // The version that the document is an edit of, or empty.
  std::string open_id_;
  uint32_t limit_ = 0;
  QTimer refresh_;
};

}  // namespace keyreel::editor
