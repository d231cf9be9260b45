// Storing a changed asset, and changing each clip of a folder.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "client/workflow/bulk_store.h"
#include "client/workflow/source.h"

namespace keyreel {

// What a command made of an asset.
struct Changed {
  Bundle bundle;
  // The ID of the stored skeleton to put it on. The default is the one that it is on, or another that fits.
  std::string skeleton;
  // For the history, if the user gives no message.
  std::string summary;
  // What a cut's recipe gains.
  std::vector<v1::RecipeStep> steps;
  // In place of the source's.
  std::optional<v1::Recipe> recipe;
};

// Any thread may call it.
using MakeChange = std::function<absl::StatusOr<Changed>(Session&, const LoadedBundle&)>;

// Makes it whole and valid, so that it inherits nothing. Errors name `label`.
absl::Status CompleteResult(const std::string& label, Bundle& result);

// The usage error for a result that has no asset of its own to go to.
absl::Status AskForPlace(const std::string& source);

// Stores it under `name` or, if that is empty or the source's, as the next version of `source`, which is a conflict if
// `source` is no longer the newest.
absl::StatusOr<PlannedUpload> PlanChange(Session& session, const LoadedBundle& source, Changed changed,
                                         const std::string& name, const std::string& message);

struct FolderListing {
  // Normalised.
  std::string name;
  // From FOLDER@LABEL, or empty.
  std::string label;
  // The newest version of each asset under it, in name order.
  std::vector<v1::VersionInfo> assets;
};

// Nothing if `text` is a file, an ID or an asset's name. A final slash picks the folder where an asset has its name.
absl::StatusOr<std::optional<FolderListing>> ListIfFolder(Session& session, const std::string& text);

struct FolderChange {
  MakeChange change;
  v1::ImportOptions reading;
  // The folder that the results go to, under the same names. Empty for their own.
  std::string destination;
  std::string message;
  // Describes a change that would do more each time, as a trim does. It goes into each message, and a clip whose
  // history has that message since its last import is left as it is, so that the run can be repeated.
  std::string once;
};

// Leaves in `folder` only what the change is for, which is not its own results.
void DropResults(const FolderChange& change, FolderListing& folder);

// For one of the folder's assets.
absl::StatusOr<PlannedUpload> PlanFolderChange(Session& session, const FolderListing& folder,
                                               const v1::VersionInfo& asset, const FolderChange& change);

}  // namespace keyreel
