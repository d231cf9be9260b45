// Edits that depend on what is selected, or on the playhead. Each is one step that can be undone.
#pragma once

#include <string>

#include "client/editor/document/workspace.h"

namespace keyreel::editor {

// Keys every joint that has been posed, or else the selected one, into Workspace::key_layer.
absl::Status KeyCurrentPose(Workspace& workspace);

// Keys each of them at `seconds` with the value that it has there, and selects those keys.
absl::Status KeyTracks(AssetDocument& document, const std::vector<TrackId>& tracks, double seconds);

// Puts `event` into `clip` in place of the one at `replaced`, if that is given, and selects it.
absl::Status PutEvent(AssetDocument& document, const QString& label, const Clip& clip, std::optional<size_t> replaced,
                      const Event& event);

// On the selected joint, under a name that is free.
absl::Status AddSocket(AssetDocument& document);
absl::Status ChangeSocket(AssetDocument& document, const std::string& name, const Socket& socket);

// The keys, or else the event, the part or the socket.
absl::Status DeleteSelection(AssetDocument& document);
void SelectAllKeys(AssetDocument& document);

// What is copied can be pasted in any window, at its playhead.
absl::Status CopySelection(const AssetDocument& document);
absl::Status Paste(Workspace& workspace);

}  // namespace keyreel::editor
