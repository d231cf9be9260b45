#pragma once

#include <QComboBox>
#include <QStackedWidget>
#include <QToolBar>
#include <optional>

#include "client/editor/panels/timeline/curve_editor.h"
#include "client/editor/panels/timeline/dope_sheet.h"

namespace keyreel::editor {

// The transport, over the editor for the type of asset that is open. Its actions are those of the transport.
class AssetEditor : public QWidget {
 public:
  explicit AssetEditor(Workspace& workspace);

  TrackList& tracks() const { return *tracks_; }
  DopeSheet& dope_sheet() const { return *dope_sheet_; }
  CurveEditor& curve_editor() const { return *curve_editor_; }

 private:
  QToolBar* MakeControls();
  void Zoom(const std::function<void(TimeView&)>& zoom) const;
  void FollowDocument();
  void ListLayers();

  Workspace& workspace_;
  std::optional<TimeAxis> zoomed_;
  TrackList* tracks_;
  DopeSheet* dope_sheet_;
  CurveEditor* curve_editor_;
  QStackedWidget* views_ = new QStackedWidget;
  QStackedWidget* pages_ = new QStackedWidget;
  // Those that only a clip has a use for, and those that any timeline has.
  QList<QAction*> key_actions_;
  QList<QAction*> zoom_actions_;
  QComboBox* layers_ = new QComboBox;
};

}  // namespace keyreel::editor
