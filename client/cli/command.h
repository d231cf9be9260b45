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
  // A positional argument that takes all the remaining words, or a flag that may be given many times.
  virtual void Texts(const std::string& name, const std::string& kind, std::vector<std::string>& values,
                     const std::string& help, Need need = kOptional) = 0;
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
std::unique_ptr<Command> NewCompressCommand();
std::unique_ptr<Command> NewRetargetCommand();
std::unique_ptr<Command> NewEditCommand();
std::unique_ptr<Command> NewSetCommand();
std::unique_ptr<Command> NewCreateCommand();
std::unique_ptr<Command> NewUpdateCommand();
std::unique_ptr<Command> NewBakeCommand();
std::unique_ptr<Command> NewDepsCommand();
std::unique_ptr<Command> NewLockCommand();
std::unique_ptr<Command> NewUnlockCommand();
std::unique_ptr<Command> NewLocksCommand();
std::unique_ptr<Command> NewLabelCommand();
std::unique_ptr<Command> NewLabelsCommand();
std::unique_ptr<Command> NewCommentCommand();
std::unique_ptr<Command> NewCommentsCommand();
std::unique_ptr<Command> NewTagCommand();
std::unique_ptr<Command> NewSearchCommand();
std::unique_ptr<Command> NewPlayCommand();
std::unique_ptr<Command> NewProjectCommand();
std::unique_ptr<Command> NewChangesCommand();
std::unique_ptr<Command> NewAuditCommand();
std::unique_ptr<Command> NewLoginCommand();
std::unique_ptr<Command> NewLogoutCommand();
std::unique_ptr<Command> NewWhoamiCommand();
std::unique_ptr<Command> NewUserCommand();
std::unique_ptr<Command> NewRoleCommand();
std::unique_ptr<Command> NewTokenCommand();
std::unique_ptr<Command> NewRecompressCommand();
std::unique_ptr<Command> NewInspectCommand();
std::unique_ptr<Command> NewSampleCommand();
std::unique_ptr<Command> NewLsCommand();
std::unique_ptr<Command> NewLogCommand();
std::unique_ptr<Command> NewDiffCommand();
std::unique_ptr<Command> NewBlameCommand();
std::unique_ptr<Command> NewForkCommand();
std::unique_ptr<Command> NewMergeCommand();
std::unique_ptr<Command> NewMvCommand();
std::unique_ptr<Command> NewRmCommand();
std::unique_ptr<Command> NewTrashCommand();
std::unique_ptr<Command> NewRestoreCommand();
std::unique_ptr<Command> NewPurgeCommand();
std::unique_ptr<Command> NewGcCommand();
std::unique_ptr<Command> NewArchiveCommand();
std::unique_ptr<Command> NewUnarchiveCommand();
std::unique_ptr<Command> NewRevertCommand();
std::unique_ptr<Command> NewOpenCommand();
std::unique_ptr<Command> NewFolderCommand();
std::unique_ptr<Command> NewCutCommand();
std::unique_ptr<Command> NewSkeletonCommand();
std::unique_ptr<Command> NewExportCommand();
std::unique_ptr<Command> NewSyncCommand();
std::unique_ptr<Command> NewRobloxCommand();

}  // namespace keyreel
