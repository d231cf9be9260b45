// What the asset editor shows for each type of composed asset.
#pragma once

#include <QWidget>
#include <optional>

#include "client/editor/document/workspace.h"
#include "client/editor/panels/timeline/time_axis.h"

namespace keyreel::editor {

// For a composite, a montage, a child montage or a shot.
QWidget* MakeTracksPage(Workspace& workspace, std::optional<TimeAxis>& zoomed);
// For a blend space or an aim offset.
QWidget* MakeBlendPage(Workspace& workspace);
QWidget* MakePosePage(Workspace& workspace);
QWidget* MakeBlueprintPage(Workspace& workspace);

// Shows itself while the document pins a version that is not the newest, with a button that updates it.
QWidget* MakePinNotice(Workspace& workspace);

}  // namespace keyreel::editor
