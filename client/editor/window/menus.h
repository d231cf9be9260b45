#pragma once

#include "client/editor/window/main_window.h"

namespace keyreel::editor {

// The menu bar and the toolbar. The panels must be there.
void AddMenus(MainWindow& window);

// What the window is waiting for, and how the server is.
void AddStatusBar(MainWindow& window);

}  // namespace keyreel::editor
