// What a command is. Each declares its own flags, and only command_line.cc knows the parser.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/console.h"

namespace keyreel {

// Each call ties a flag to a variable, which is set before the command runs.
class Flags {
 public:
  enum Need { kOptional, kRequired };

  virtual ~Flags() = default;

  virtual void About(const std::string& name, const std::string& summary, const std::vector<std::string>& examples) = 0;

  // A `name` without dashes is a positional argument. `kind` stands for the value in the help.
  virtual void Text(const std::string& name, const std::string& kind, std::string& value, const std::string& help,
                    Need need = kOptional) = 0;
  virtual void Count(const std::string& name, std::optional<uint32_t>& value, const std::string& help) = 0;
  virtual void Switch(const std::string& name, bool& value, const std::string& help) = 0;

  // Calls `set` with the flag's value, or with nothing if it has no `kind`. An error from `set` is a usage error.
  // The help lists it under `group`, or not at all if that is empty.
  virtual void Callback(const std::string& group, const std::string& name, const std::string& kind,
                        const std::string& help, std::function<absl::Status(const std::string&)> set) = 0;
};

class Command {
 public:
  virtual ~Command() = default;

  // Calls About first.
  virtual void Define(Flags& flags) = 0;
  virtual absl::Status Run(Console& console) = 0;
};

std::unique_ptr<Command> NewUploadCommand();
std::unique_ptr<Command> NewReimportCommand();
std::unique_ptr<Command> NewRegisterCommand();
std::unique_ptr<Command> NewLiveCommand();
std::unique_ptr<Command> NewWatchCommand();
std::unique_ptr<Command> NewGetCommand();
std::unique_ptr<Command> NewConvertCommand();
std::unique_ptr<Command> NewInspectCommand();
std::unique_ptr<Command> NewSampleCommand();
std::unique_ptr<Command> NewLsCommand();
std::unique_ptr<Command> NewLogCommand();
std::unique_ptr<Command> NewMvCommand();
std::unique_ptr<Command> NewRevertCommand();

// Runs the command that the arguments name, and gives the exit status.
int RunCommandLine(const std::vector<std::unique_ptr<Command>>& commands, int argc, char** argv);

}  // namespace keyreel
