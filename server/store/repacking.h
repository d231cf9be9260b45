// Moving blobs into new packs, beside other writes. Each does nothing in a store without a bucket, may be cut short
// anywhere, and leaves the old packs for Packs::Collect. `go_on` is called now and then, and may stop it.
#pragma once

#include <cstdint>

#include "server/store/catalog.h"
#include "server/store/store.h"

namespace keyreel {

// Keeps the requests that fetch a new version few: joins its blobs if edits have spread them over many packs, and takes
// along any that the server made itself.
absl::Status GatherVersion(const Store& store, Pin version, absl::Time now);

// Moves what is still in the database, of `project` or of all if that is 0.
absl::Status PackLooseBlobs(const Store& store, int64_t project, absl::Time now,
                            absl::FunctionRef<absl::Status()> go_on);

// Empties each pack of which over half is unused.
absl::Status CompactPacks(const Store& store, absl::Time now, absl::FunctionRef<absl::Status()> go_on);

}  // namespace keyreel
