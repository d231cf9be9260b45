// What each details panel lists. Their properties edit the workspace, which must outlive them.
#pragma once

#include "client/editor/document/library_context.h"
#include "client/editor/document/property.h"
#include "client/editor/document/reflection.h"
#include "client/editor/document/workspace.h"

namespace keyreel::editor {

// Every property of the open asset.
Properties AssetSheet(Workspace& workspace, const LibraryContext& context);

// The selected keys, event, socket or joint.
Properties SelectionSheet(Workspace& workspace);

// One part of a composed asset, which is there; and the whole of it.
Properties PartSheet(Workspace& workspace, const PartPath& path);
Properties CompositionSheet(Workspace& workspace);

// Fetches `source`, and shows it in place of that part of the document. An empty one takes it away.
absl::Status ChooseStandIn(Workspace& workspace, StandIn StandIns::*which, v1::AssetType type, const QString& source);

// The preview scene.
Properties SceneSheet(Workspace& workspace);

// The import options, in groups. A range starts as the frames of `clip`, which may be null.
Properties ImportSheet(const v1::ImportOptions& options, const Clip* clip,
                       const std::function<void(const v1::ImportOptions&)>& set);

// The joints, poses and references that the bundle's messages can name.
std::shared_ptr<const ReflectionHints> HintsFor(const Bundle& bundle);

}  // namespace keyreel::editor
