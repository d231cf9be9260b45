#pragma once

#include <QWidget>

#include "client/editor/viewport/viewport.h"

namespace keyreel::editor {

// The viewport, under the buttons that choose what it shows and what a drag does.
class ViewportPanel : public QWidget {
 public:
  ViewportPanel(Workspace& workspace, Renderer& renderer);

  Viewport& viewport() const { return *viewport_; }

 private:
  QAction* Switch(const QString& text, const QString& icon, const QString& tip, bool Viewport::Options::*which);

  Viewport* viewport_;
};

}  // namespace keyreel::editor
