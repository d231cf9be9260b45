// What a document is at one step of its history.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/edit/posing.h"
#include "keyreel/model/asset.h"

namespace keyreel::editor {

using BundlePtr = std::shared_ptr<const Bundle>;

inline BundlePtr Share(Bundle bundle) { return std::make_shared<const Bundle>(std::move(bundle)); }

// What the edits are edits of.
struct Origin {
  // The file or ID that was opened, or what a new clip is called.
  std::string label;
  // The content as it was opened or last published. Never null.
  BundlePtr base;
  // The version that `base` is, if it came from a server.
  std::optional<v1::VersionInfo> info;
  // Until it is first stored: the file's provenance, the skeleton to put it on, and the curves that were left out.
  v1::Publish first_upload;
  // The mesh is that skeleton's, and is not to be uploaded.
  bool mesh_is_borrowed = false;
  // That version has more than `base`, which the server added. Publishing keeps it.
  bool base_lacks_additions = false;

  bool stored() const { return info && !info->name().empty(); }
  const v1::Provenance& provenance() const { return stored() ? info->provenance() : first_upload.provenance(); }
};

// Cheap to copy: states share their tracks and their mesh.
struct DocumentState {
  // Valid and complete.
  BundlePtr bundle;
  // What has been posed but not keyed.
  PoseOffsets pose;
  // For the next reimport.
  v1::ImportOptions import;
  // Publishing changes it for every state that shares it, so that an undo past a publish is a new edit.
  std::shared_ptr<Origin> origin;
};

// An unedited state.
inline DocumentState StateOf(const Origin& origin) {
  return {origin.base, {}, origin.provenance().import_options(), std::make_shared<Origin>(origin)};
}

inline Origin OriginOf(Asset asset) { return {asset.info.id(), Share(std::move(asset.bundle)), asset.info}; }

}  // namespace keyreel::editor
