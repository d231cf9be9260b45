// Where documents come from. These read files and call the server, so they are for jobs.
#pragma once

#include <string>
#include <vector>

#include "client/editor/document/connection.h"
#include "client/editor/document/state.h"
#include "client/workflow/session.h"
#include "keyreel/edit/merge.h"

namespace keyreel::editor {

// A file or an ID. A file gives a state for each clip that it has, or one if it has none; with the option
// `split_characters`, for each character.
absl::StatusOr<std::vector<DocumentState>> OpenSource(Session& session, const std::string& source,
                                                      const v1::ImportOptions& options);

// Where this machine should have the file that a version was imported from. Empty if it came from none. It reads
// nothing.
std::string SourceFileOf(const Connection& connection, const v1::Provenance& provenance);

// A clip with no keys, on the skeleton and mesh of a file or an ID, or of the built-in rig r6 or r15.
absl::StatusOr<DocumentState> NewClip(Session& session, const std::string& character, int frames, FrameRate rate);

// The newest version of the asset that `opened` is one of. It is an error if the server now has another library.
absl::StatusOr<v1::VersionInfo> DescribeNewest(Session& session, const v1::VersionInfo& opened);

struct Reimported {
  // The newest version. It may have no mesh if no version was made.
  Asset asset;
  // What the file and the edits since the last import both changed, if that stopped it.
  std::string conflict;
  // If not, as when their joints differ, the file can only replace the edits.
  bool can_merge = true;
};

// Repeats a stored asset's import as a new version, as keyreel reimport does. Our side is the file.
absl::StatusOr<Reimported> ReimportAsset(Session& session, const v1::VersionInfo& info, const std::string& file,
                                         const v1::ImportOptions& options, const MergeChoices& choices);

// Reads the file of a document that has not been stored again, keeping the document's edits.
absl::StatusOr<DocumentState> ReimportFile(Session& session, const DocumentState& state, const std::string& file);

}  // namespace keyreel::editor
