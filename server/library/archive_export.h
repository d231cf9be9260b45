#pragma once

#include "keyreel/v1/upkeep_service.pb.h"
#include "server/library/methods.h"

namespace keyreel {

// Writes the archive to a nameless file in one read transaction, and sends it only after that has ended.
absl::Status SendArchive(Library& library, const Caller& caller, const v1::ArchiveProjectRequest& request,
                         Stream& stream);

}  // namespace keyreel
