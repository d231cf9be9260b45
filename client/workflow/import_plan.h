// The assets that a source makes when it is uploaded.
#pragma once

#include <optional>
#include <string>

#include "client/workflow/bulk_store.h"
#include "client/workflow/source_cache.h"

namespace keyreel {

// For a clip that has an import_version: that version, without its mesh, if the keys have been edited since.
absl::StatusOr<std::optional<Bundle>> ImportIfEdited(const Client& client, const Asset& clip);

// The source's only clip as `name`, or several as NAME/CLIP. `options` need only say what to do about the version that
// is replaced.
Plan PlanImport(const Source& source, const v1::ImportOptions& import, const std::string& name, bool keep_source,
                UploadOptions options);

// Reads `file` as the next import of the asset that `newest` is the newest version of. If that version is an edit of
// just what would be stored again, the plan is settled. `options` need only say how conflicts are settled.
absl::StatusOr<PlannedUpload> PlanReimport(Session& session, const Asset& newest, const std::string& file,
                                           const v1::ImportOptions& import, bool keep_source, UploadOptions options);

// Reads sources for one place in a project, with the options that its folders remember. Any thread may call it.
class LibraryImport {
 public:
  LibraryImport(v1::ImportOptions given, bool keep_source, UploadOptions options)
      : given_(std::move(given)), keep_source_(keep_source), options_(std::move(options)) {}

  // Comes first. `destination` is the name or ID that is uploaded to. A mistake that every file would meet shows here.
  absl::Status Prepare(Session& session, const std::string& destination);

  // `name` is the destination, or a name under it. With `split_characters`, each character is NAME/CHARACTER. With
  // `keeps_edits`, a clip that was imported from these same bytes and has been edited since is left as it is.
  Plan Read(Session& session, const std::string& source, const std::string& name, bool keeps_edits = false);

  // Those that Read uses.
  v1::ImportOptions OptionsFor(const std::string& source, const std::string& name) const;

 private:
  v1::ImportOptions OptionsIn(const std::string& name) const;

  const v1::ImportOptions given_;
  const bool keep_source_;
  const UploadOptions options_;
  v1::ProjectSettings project_;
  // Of the asset, if the destination is an ID.
  std::string stored_name_;
  SourceCache characters_;
};

}  // namespace keyreel
