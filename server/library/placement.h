// Finding the skeleton that an upload goes on, and putting its clip there.
#pragma once

#include <optional>

#include "keyreel/model/skeleton.h"
#include "server/library/lookup.h"
#include "server/library/spool.h"

namespace keyreel {

struct Rig {
  VersionRow row;
  Skeleton skeleton;
};

// The pinned joints and rest pose, with the sockets and settings of the newest version and the joints that were added
// since, if that version still has all of them, at about the same size. `row` is the version that supplied those.
absl::StatusOr<Rig> GetCaughtUpRig(const Visit& visit, Pin pinned);

// The same as a message, which is quicker.
struct StoredRig {
  VersionRow row;
  v1::Skeleton skeleton;
};
absl::StatusOr<StoredRig> GetCaughtUpMessage(const Visit& visit, Pin pinned);

// If a clip comes back with just the joints that GetCaughtUpRig gave it, and uses none of the later ones, takes those
// off `uploaded` and `manifest` again, so that fetching and uploading it changes nothing.
absl::Status ForgetLaterJoints(const Visit& visit, Pin pinned, Skeleton& uploaded, v1::Manifest& manifest);

// The skeleton that `id` is, or is on, if `uploaded` fits it.
absl::StatusOr<Rig> RequireRig(const Visit& visit, absl::string_view id, const Skeleton& uploaded);

// The skeleton of the version that is being replaced (`previous`, if any) if the joints fit, or else one in the project
// with the same joints and rest pose. `needs_rest` says that the upload cannot be moved to another rest pose.
absl::StatusOr<std::optional<Rig>> FindRig(const Visit& visit, int64_t project, const Skeleton& uploaded, Pin previous,
                                           bool needs_rest);

// Moves the manifest's clip, which is on `from`, to `to`, keeping its motion. New tracks go into `spool`.
absl::Status BindManifest(const Visit& visit, int64_t project, const Skeleton& from, const Skeleton& to, Spool& spool,
                          v1::Manifest& manifest);

// Whether BindManifest may have to read the keys, so that even a rehearsal needs the blobs.
bool BindingNeedsKeys(const v1::Manifest& manifest);

}  // namespace keyreel
