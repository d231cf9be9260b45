// What each details panel lists. Their properties edit the workspace, which must outlive them.
#pragma once

#include "client/editor/document/property.h"
#include "client/editor/document/reflection.h"
#include "client/editor/document/workspace.h"

namespace keyreel::editor {

// Every property of the open asset.
Properties AssetSheet(Workspace& workspace);

// The selected keys, event, socket or joint.
Properties SelectionSheet(Workspace& workspace);

// The preview scene.
Properties SceneSheet(Workspace& workspace);

// The import options, in groups.
Properties ImportSheet(const v1::ImportOptions& options, const std::function<void(const v1::ImportOptions&)>& set);

// The joints, poses and references that the bundle's messages can name.
std::shared_ptr<const ReflectionHints> HintsFor(const Bundle& bundle);

}  // namespace keyreel::editor
