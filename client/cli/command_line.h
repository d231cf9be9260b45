#pragma once

#include <memory>
#include <string>
#include <vector>

#include "client/cli/command.h"

namespace keyreel {

// Commands that the help lists together.
struct CommandGroup {
  std::string heading;
  std::vector<std::unique_ptr<Command> (*)()> commands;
};

// Runs the command that the arguments name, and gives the exit status.
int RunCommandLine(const std::vector<CommandGroup>& groups, int argc, char** argv);

}  // namespace keyreel
