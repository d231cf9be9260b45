// What an uploaded clip takes from the versions that are there already: close tracks, and the other side of a merge.
#pragma once

#include <optional>

#include "keyreel/model/skeleton.h"
#include "server/library/lineage.h"
#include "server/library/spool.h"

namespace keyreel {

// Keeps the close tracks of the uploaded clip, which is on `skeleton`, and merges it if it asked for that. New tracks
// go into `spool`. For a reimport that kept edits, gives the clip as the file had it, which the next one must merge
// from.
absl::StatusOr<std::optional<v1::ClipManifest>> Reconcile(const Visit& visit, const v1::Publish& request,
                                                          const Lineage& lineage, const Skeleton& skeleton,
                                                          Spool& spool, v1::ClipManifest& clip, v1::Receipt& receipt);

// Whether an upload of a clip over another reads keys, so that even a dry run needs them.
bool ComparesKeys(const v1::Publish& request);
// Whether it may read the mesh too, to tell if that has only been through an FBX file.
bool ComparesMesh(const v1::Publish& request);

// The request that finds the same early faults as `request` without reading any keys.
v1::Publish WithoutComparing(v1::Publish request);

}  // namespace keyreel
