// What can be added to, changed in or removed from a lane. A clip must be open.
#pragma once

#include <QMenu>

#include "client/editor/panels/timeline/track_list.h"

namespace keyreel::editor {

// For a click on `lane` at `seconds`. It deletes itself when it closes.
QMenu* LaneMenu(QWidget* parent, Workspace& workspace, const Lane& lane, double seconds);

// Notifies, markers, curves and layers. `seconds` is asked when one is chosen.
void AddCreationActions(QMenu& menu, QWidget* parent, Workspace& workspace, const std::function<double()>& seconds);

// Asks for its name, and adds it.
void AskNewEvent(QWidget* parent, Workspace& workspace, const Event& event);
// Renames the one that is selected.
void AskEventName(QWidget* parent, Workspace& workspace);

}  // namespace keyreel::editor
