// Edits of a composed asset. Each is one step that can be undone, and an error changes nothing.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "client/editor/document/workspace.h"
#include "core/edit/composition_edits.h"

namespace keyreel::editor {

// Gives the part to select, or an empty path to leave the selection.
using CompositionEdit = std::function<absl::StatusOr<PartPath>(v1::Composition&, const Dependencies&)>;

absl::Status EditComposition(AssetDocument& document, const QString& label, const CompositionEdit& edit);
// The same from an earlier state, as for each step of a drag.
absl::Status EditComposition(AssetDocument& document, const QString& label, Bundle from, const CompositionEdit& edit);

// Makes `bundle` the document, after fetching whatever it refers to by an ID alone.
absl::Status EditAndLink(Workspace& workspace, const QString& label, Bundle bundle);

// A stored asset that is about to be used.
struct UsedAsset {
  v1::VersionInfo info;
  v1::Reference reference;

  // The last part of its name.
  std::string short_name() const;
};

using AssetEdit = std::function<absl::StatusOr<PartPath>(v1::Composition&, const Dependencies&, const UsedAsset&)>;

// Fetches an asset, and then edits with it. If a clip's joints disagree with the document's or, in a shot, with those
// of the character at `track`, it offers to retarget it.
void UseAsset(Workspace& workspace, const QString& label, const QString& id, const AssetEdit& edit, int track = -1);

// For jobs. A new asset of that type, as keyreel create makes it, shown on its first part's mesh.
absl::StatusOr<DocumentState> NewComposition(Session& session, v1::AssetType type, const std::string& part);

// A pose asset whose one pose is the figure's.
absl::StatusOr<DocumentState> NewPoseAsset(const Figure& figure, const std::string& skeleton_id);

// Makes the pose of the open pose asset at `index`, or a new one, what the viewport shows.
absl::Status RecordShownPose(Workspace& workspace, std::optional<int> index);

// The stored skeleton that a document is on, or the asset that stands for it. Empty if there is none.
std::string SkeletonIdOf(const Origin& origin);

}  // namespace keyreel::editor
