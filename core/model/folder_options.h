// The import options that a project's folders remember.
#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "keyreel/v1/project.pb.h"
#include "keyreel/v1/settings.pb.h"

namespace keyreel {

// `under` with whatever `over` sets, which also displaces an option that it excludes. A list of one empty text, which
// stands for none, stays in the result.
v1::ImportOptions OverlayImportOptions(v1::ImportOptions under, const v1::ImportOptions& over);

// Clears each list that is just one empty text.
v1::ImportOptions WithoutEmptyLists(v1::ImportOptions options);

// The options for an upload to `name`, a whole asset or folder name such as hero/moves/walk. For each option, the
// nearest folder that sets it wins, and `given` wins over all of them.
v1::ImportOptions WithFolderOptions(const v1::ProjectSettings& project, absl::string_view name,
                                    const v1::ImportOptions& given);

// What the folder `name` itself remembers, without what it gets from those above it.
v1::ImportOptions OwnFolderOptions(const v1::ProjectSettings& project, absl::string_view name);

// Makes the folder `name` remember just `options`. With none, it leaves the list.
void SetFolderOptions(absl::string_view name, const v1::ImportOptions& options, v1::ProjectSettings& project);

// Gives INVALID_ARGUMENT, naming the folder, for a path that is no folder's, is listed twice or has too many options.
absl::Status ValidateFolders(const v1::ProjectSettings& project);

}  // namespace keyreel
