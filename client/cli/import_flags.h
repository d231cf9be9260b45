#pragma once

#include "client/cli/command.h"
#include "keyreel/v1/settings.pb.h"

namespace keyreel {

// One flag for each field of the message, named after it. A switch has both --NAME and --no-NAME.
void DefineImportFlags(Flags& flags, v1::ImportOptions& options);

// As the flag of the option `name` does, for a command that takes only that one.
absl::Status SetImportOption(v1::ImportOptions& options, const std::string& name, const std::string& text);

}  // namespace keyreel
