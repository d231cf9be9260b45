// How an import or an edit is described to the server.
#pragma once

#include <string>

#include "client/workflow/source.h"

namespace keyreel {

// Records in `options` how `source` was read, so that the import can be repeated from any folder, and the skeleton
// that it was bound to. With `keep_source`, the files go too.
absl::Status DescribeImport(const Source& source, v1::ImportOptions import, bool keep_source, UploadOptions& options);

// Those options, for the clip at `index` of the source's document.
UploadOptions ForClip(const Source& source, size_t index, UploadOptions options);

// Readies what was read from `label` to be a version of `name`. Another tool's edit of a Roblox clip goes back on that
// clip's rig.
absl::Status PrepareImport(Session& session, const std::string& label, const std::string& name, UploadOptions& options,
                           Bundle& bundle);

// Reads `file` as the next import of the asset that `newest` is the newest version of.
absl::StatusOr<Source> LoadReimport(Session& session, const Asset& newest, const std::string& file,
                                    const v1::ImportOptions& options);

// A stored clip has no control rig, whose controls would join a skeleton that others share. So this bakes any.
absl::Status BakeRigToStore(Session& session, const std::string& label, Bundle& bundle);

// For the version after `base`. It keeps the file that `base` came from, so that reimport still knows it, and it is
// exact, so that the smallest edit is stored.
UploadOptions AsEditOf(const v1::VersionInfo& base);

// Tells what a write did beyond what was asked.
void ReportReceipt(Session& session, const v1::Receipt& receipt);

}  // namespace keyreel
