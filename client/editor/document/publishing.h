// Storing a document. These call the server, so they are for jobs.
#pragma once

#include <string>
#include <vector>

#include "client/editor/document/state.h"
#include "client/workflow/session.h"
#include "keyreel/edit/merge.h"

namespace keyreel::editor {

struct PublishRequest {
  std::string name;
  std::string message;
  // The version of another asset of that name that the user agreed to follow.
  std::string over;
  // For a file: store its bytes too.
  bool keep_source = false;
  // For a file: publish it even if the folder remembers other import options.
  bool as_read = false;
};

struct PublishResult {
  enum class Kind {
    // `asset` is the version that holds the document.
    kPublished,
    // Nothing was stored. `asset` has the info of another asset that has the name.
    kNameTaken,
    // Nothing was stored. `asset` is a version that is newer than the document's origin.
    kBehind,
    // Nothing was stored. The folder remembers import options, and with them the file's would be `import`.
    kOtherOptions,
  };

  Kind kind = Kind::kPublished;
  Asset asset;
  bool changed = false;
  v1::ImportOptions import;
};

// An edited file becomes two versions, the import and then the edits, so that a reimport can tell them apart. Edits of
// sockets and retargeting become a version of the skeleton.
absl::StatusOr<PublishResult> Publish(Session& session, const DocumentState& state, const PublishRequest& request);

struct Rebased {
  // Meaningful only if there are no conflicts.
  Bundle bundle;
  std::vector<v1::Conflict> conflicts;
};

// `theirs`, with the edits that the state has made to its origin. Only clips can be merged.
absl::StatusOr<Rebased> Rebase(Session& session, const DocumentState& state, const Bundle& theirs,
                               const MergeChoices& choices);

}  // namespace keyreel::editor
