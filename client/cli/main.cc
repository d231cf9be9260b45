// keyreel.
#include <iostream>
#include <new>

#include <grpc/support/log.h>

#include "client/cli/command.h"
#include "core/model/text.h"
#include "core/platform/process.h"

int main(int argc, char** argv) {
  using namespace keyreel;
  // What gRPC logs unasked repeats our own errors at great length.
  if (EnvironmentVariable("GRPC_VERBOSITY").empty()) gpr_set_log_function([](gpr_log_func_args* /*line*/) {});
  SurviveFileSizeLimit();
  try {
    std::vector<std::unique_ptr<Command>> commands;
    for (const auto make :
         {NewUploadCommand,   NewGetCommand,        NewReimportCommand, NewRegisterCommand, NewLiveCommand,
          NewWatchCommand,    NewOpenCommand,       NewLsCommand,       NewLogCommand,      NewDiffCommand,
          NewBlameCommand,    NewForkCommand,       NewMergeCommand,    NewDepsCommand,     NewMvCommand,
          NewRevertCommand,   NewSearchCommand,     NewTagCommand,      NewLockCommand,     NewUnlockCommand,
          NewLocksCommand,    NewLabelCommand,      NewLabelsCommand,   NewCommentCommand,  NewCommentsCommand,
          NewInspectCommand,  NewSampleCommand,     NewPlayCommand,     NewSetCommand,      NewEditCommand,
          NewCreateCommand,   NewUpdateCommand,     NewBakeCommand,     NewRetargetCommand, NewConvertCommand,
          NewCompressCommand, NewRecompressCommand, NewProjectCommand,  NewFolderCommand,   NewCutCommand,
          NewSkeletonCommand, NewExportCommand,     NewSyncCommand,     NewRobloxCommand,   NewChangesCommand,
          NewAuditCommand,    NewLoginCommand,      NewLogoutCommand,   NewWhoamiCommand,   NewUserCommand,
          NewRoleCommand,     NewTokenCommand,      NewRmCommand,       NewTrashCommand,    NewRestoreCommand,
          NewPurgeCommand,    NewGcCommand,         NewArchiveCommand,  NewUnarchiveCommand}) {
      commands.push_back(make());
    }
    return RunCommandLine(commands, argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "error: there is not enough memory. Close other programs, or split the file.\n";
  } catch (const std::exception& error) {
    std::cerr << "error: " << Printable(error.what()) << "\n";
  }
  return 1;
}
