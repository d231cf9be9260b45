#pragma once

#include <QToolBar>

#include "client/editor/document/stage.h"

namespace keyreel::editor {

// Adds the controls that play, step and seek. Gives their actions, for a menu.
QList<QAction*> AddTransport(QToolBar& strip, Stage& stage);

}  // namespace keyreel::editor
