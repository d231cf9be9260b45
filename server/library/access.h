// What each role may do. Every rule asks here, most of them through LookUpVersion and VersionWriter.
#pragma once

#include <cstdint>
#include <optional>

#include "server/library/visit.h"
#include "server/store/catalog.h"

namespace keyreel {

// Each gives PERMISSION_DENIED, which tells nothing that the caller did not say. `what` is their word for the thing.
absl::Status Require(const Caller& caller, int64_t project, v1::Role role, absl::string_view what);
absl::Status Require(const Visit& visit, int64_t project, v1::Role role, absl::string_view what);
// `deed` completes "only an admin of the server may".
absl::Status RequireServerAdmin(const Caller& caller, absl::string_view deed);

// For the project that a name or folder is in. Only a server admin gets past one that does not exist.
absl::StatusOr<std::optional<int64_t>> RequireByName(const Visit& visit, absl::string_view name, v1::Role role);
// For the name of a project that must exist.
absl::StatusOr<int64_t> RequireProject(const Visit& visit, absl::string_view name, v1::Role role);

// A version that another pins, which may be in another project.
absl::StatusOr<VersionRow> GetUsed(const Visit& visit, Pin pin);

// Whether the caller may put an asset at this name: as a writer, outside other users' developer folders.
absl::Status RequireNameWritable(const Visit& visit, absl::string_view name);
// Whether the caller may label, tag or describe this asset.
absl::Status RequireWriter(const Visit& visit, const AssetRow& asset);
// Whether they may also add a version to it, rename it or delete it. Another user's lock is ABORTED, even for an admin.
absl::Status RequireWritable(const Visit& visit, const AssetRow& asset);

// Whether it is PROJECT/developers or under it.
bool InDeveloperFolders(absl::string_view name);
// Whether `name` is in another user's developer folder, and `folder`, which was asked for, is not among those.
bool IsAnothersDraft(const Caller& caller, absl::string_view name, absl::string_view folder);

}  // namespace keyreel
