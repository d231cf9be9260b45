#pragma once

#include "client/cli/command.h"
#include "keyreel/v1/settings.pb.h"

namespace keyreel {

// One flag for each field of the message, named after it. A switch has both --NAME and --no-NAME.
void DefineImportFlags(Flags& flags, v1::ImportOptions& options);

}  // namespace keyreel
