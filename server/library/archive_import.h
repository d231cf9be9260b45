#pragma once

#include "server/library/methods.h"

namespace keyreel {

// Takes an archive into a nameless file and verifies it and its blobs there. One transaction then stores all of it.
absl::Status ReceiveArchive(Library& library, const Caller& caller, Stream& stream);

}  // namespace keyreel
