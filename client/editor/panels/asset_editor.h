#pragma once

#include <QComboBox>
#include <QStackedWidget>
#include <QToolBar>
#include <optional>

#include "client/editor/panels/timeline/curve_editor.h"
#include "client/editor/panels/timeline/dope_sheet.h"

namespace keyreel::editor {

// The timeline: the transport, over the lanes and their dope sheet or curves. Its actions are those of the transport.
class AssetEditor : public QWidget {
 public:
  explicit AssetEditor(Workspace& workspace);

  TrackList& tracks() const { return *tracks_; }
  DopeSheet& dope_sheet() const { return *dope_sheet_; }
  CurveEditor& curve_editor() const { return *curve_editor_; }

 private:
  QToolBar* MakeControls();
  TimeView& view() const { return *static_cast<TimeView*>(views_->currentWidget()); }
  void ListLayers();

  Workspace& workspace_;
  std::optional<TimeAxis> zoomed_;
  TrackList* tracks_;
  DopeSheet* dope_sheet_;
  CurveEditor* curve_editor_;
  QStackedWidget* views_ = new QStackedWidget;
  QComboBox* layers_ = new QComboBox;
};

}  // namespace keyreel::editor
