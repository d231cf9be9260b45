#include "client/cli/import_flags.h"
#include "client/cli/uploader.h"
#include "client/workflow/import_plan.h"
#include "client/workflow/source_paths.h"
#include "core/formats/reimport.h"
#include "core/model/id.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

absl::Status AskForFile(const v1::VersionInfo& info, const std::string& file) {
  const v1::Provenance& provenance = info.provenance();
  return absl::NotFoundError(absl::StrCat(
      provenance.source_digest().empty()
          ? absl::StrCat(info.name(), " was not imported from a file")
          : absl::StrCat(info.name(), " came from ", file, ", which is not there",
                         std::filesystem::path(file).is_relative() ? ", and no source_root is configured" : ""),
      ". Give the file, as in: keyreel reimport ", info.name(), " FILE",
      provenance.source_kept() ? ". keyreel get --source fetches the one that was kept." : ""));
}

class ReimportCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About(
        "reimport", "Repeat an asset's import as a new version, keeping its settings, events and edited keys",
        {"keyreel reimport hero/walk", "keyreel reimport hero/walk walk_v2.fbx --delete-existing-morph-target-curves"});
    flags.Text("ID", "", id_, "The asset, or the version whose import to repeat", Flags::kRequired);
    flags.Text("FILE", "", file_, "The file, if it is not where it was");
    upload_.Define(flags);
    DefineImportFlags(flags, changes_);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo info, client.Describe(id_));
    KEYREEL_ASSIGN_OR_RETURN(const AssetId version, ParseId(info.id()));
    if (version.temporary()) return UsageError("a temporary ID has no import to repeat. Register the file again.");
    const std::string file = file_.empty() ? LocalPath(SourceRoot(console), info.provenance().source_path()) : file_;
    if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) {
      return file_.empty() ? AskForFile(info, file) : absl::NotFoundError(file + ": there is no such file.");
    }
    const std::string asset = VersionId(version.number, 0);
    KEYREEL_ASSIGN_OR_RETURN(const Asset newest, client.Get(asset, {.mesh = false, .call = console.WithProgress(id_)}));
    const v1::ImportOptions options = ChangeImportOptions(info.provenance().import_options(), changes_);
    KEYREEL_ASSIGN_OR_RETURN(PlannedUpload planned,
                             PlanReimport(console, newest, file, options, upload_.keep_source, upload_.AddTo({})));
    Uploader uploader(console, upload_.message, upload_.dry_run);
    KEYREEL_RETURN_IF_ERROR(uploader.Finish(uploader.Store(file, {std::move(planned)})));
    if (uploader.receipts().front().outcome() == v1::OUTCOME_UNCHANGED &&
        (!file_.empty() || changes_.ByteSizeLong() > 0)) {
      console.Note("No version was made, so the next reimport will use the same path and options as before.");
    }
    return absl::OkStatus();
  }

 private:
  std::string id_;
  std::string file_;
  UploadFlags upload_;
  v1::ImportOptions changes_;
};

}  // namespace

std::unique_ptr<Command> NewReimportCommand() { return std::make_unique<ReimportCommand>(); }

}  // namespace keyreel
