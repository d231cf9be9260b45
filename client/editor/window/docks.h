// Where a window's panels are. Each is a dock whose object name is its title.
#pragma once

#include <QMainWindow>

namespace keyreel::editor {

// The usual arrangement, in proportion to the window.
void ArrangeDocks(QMainWindow& window);

// From now on, a dock whose tab shows its title has only a slim grip for a title bar.
void HideRepeatedTitles(QMainWindow& window);

}  // namespace keyreel::editor
