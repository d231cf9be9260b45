#pragma once

#include "keyreel/v1/upkeep_service.pb.h"
#include "server/library/methods.h"

namespace keyreel {

// Removes each blob that no version in its project has, in many short transactions, and tends the bucket. It may be cut
// short anywhere.
absl::Status CollectGarbage(Library& library, const Caller& caller, const v1::CollectGarbageRequest& request,
                            Stream& stream);

}  // namespace keyreel
