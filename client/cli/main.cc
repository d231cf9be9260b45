// keyreel.
#include <iostream>
#include <new>

#include <grpc/support/log.h>

#include "client/cli/command_line.h"
#include "core/model/text.h"
#include "core/platform/process.h"

int main(int argc, char** argv) {
  using namespace keyreel;
  // What gRPC logs unasked repeats our own errors at great length.
  if (EnvironmentVariable("GRPC_VERBOSITY").empty()) gpr_set_log_function([](gpr_log_func_args* /*line*/) {});
  SurviveFileSizeLimit();
  try {
    const std::vector<CommandGroup> groups = {
        {"Files in and out",
         {NewUploadCommand, NewGetCommand, NewReimportCommand, NewConvertCommand, NewFolderCommand, NewCutCommand}},
        {"Previews", {NewRegisterCommand, NewLiveCommand, NewWatchCommand, NewOpenCommand}},
        {"Finding",
         {NewLsCommand, NewSearchCommand, NewTagCommand, NewDepsCommand, NewInspectCommand, NewSampleCommand,
          NewPlayCommand}},
        {"Editing",
         {NewSetCommand, NewEditCommand, NewRetargetCommand, NewCreateCommand, NewUpdateCommand, NewBakeCommand,
          NewSkeletonCommand}},
        {"History",
         {NewLogCommand, NewDiffCommand, NewBlameCommand, NewRevertCommand, NewForkCommand, NewMergeCommand}},
        {"Review",
         {NewLockCommand, NewUnlockCommand, NewLocksCommand, NewLabelCommand, NewLabelsCommand, NewCommentCommand,
          NewCommentsCommand, NewChangesCommand}},
        {"Shipping",
         {NewExportCommand, NewSyncCommand, NewCompressCommand, NewRecompressCommand, NewProjectCommand,
          NewRobloxCommand}},
        {"Users",
         {NewLoginCommand, NewLogoutCommand, NewWhoamiCommand, NewUserCommand, NewRoleCommand, NewTokenCommand,
          NewAuditCommand}},
        {"Upkeep",
         {NewMvCommand, NewRmCommand, NewTrashCommand, NewRestoreCommand, NewPurgeCommand, NewGcCommand,
          NewArchiveCommand, NewUnarchiveCommand}},
    };
    return RunCommandLine(groups, argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "error: there is not enough memory. Close other programs, or split the file.\n";
  } catch (const std::exception& error) {
    std::cerr << "error: " << Printable(error.what()) << "\n";
  }
  return 1;
}
