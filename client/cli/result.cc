#include "client/cli/result.h"

#include <utility>

#include "client/cli/json.h"
#include "client/cli/uploader.h"
#include "client/workflow/pins.h"
#include "core/formats/import_options.h"
#include "core/formats/selection.h"
#include "core/formats/table.h"
#include "core/model/id.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

absl::Status CheckName(const std::string& name) {
  const absl::StatusOr<AssetId> id = ParseId(name);
  absl::Status status = id.status();
  if (id.ok() && id->kind == AssetId::Kind::kName) status = NormalizeName(id->text).status();
  return status.ok() ? status : UsageError(absl::StrCat("--name: ", status.message()));
}

absl::Status WriteFile(Console& console, const std::string& file, const LoadedBundle& source, Bundle result) {
  Warnings warnings;
  KEYREEL_RETURN_IF_ERROR(
      WriteDocument(file, ToDocument(std::move(result)), {.unit = source.options.unit()}, warnings));
  console.WarnAll(warnings);
  if (console.json()) {
    PrintJson(console, {{"assets", Json::array()}, {"file", file}});
  } else {
    console.PrintLine("Wrote " + file);
  }
  return absl::OkStatus();
}

void ChangeInStage(Uploader& uploader, const ResultFlags& flags, const FolderListing& folder,
                   const std::vector<v1::VersionInfo>& assets, const FolderChange& change) {
  std::vector<std::string> names;
  names.reserve(assets.size());
  for (const v1::VersionInfo& asset : assets) names.push_back(asset.name());
  uploader.StoreAll(names, flags.jobs, [&](size_t index, Session& session) {
    return Plan{PlanFolderChange(session, folder, assets[index], change)};
  });
}

absl::Status ChangeEach(Console& console, const ResultFlags& flags, FolderListing folder, FolderChange change,
                        const FolderRules& rules) {
  KEYREEL_RETURN_IF_ERROR(rules.mistake);
  if (const absl::Status valid = ValidateImportOptions(change.reading); !valid.ok()) return UsageError(valid.message());
  if (flags.merge || !flags.ours.empty() || !flags.theirs.empty())
    return UsageError(folder.name + " is a folder, whose newest versions are changed, so there is nothing to merge.");
  if (!flags.output.empty())
    return UsageError(folder.name + " is a folder, so it takes no -o. --name FOLDER stores the results elsewhere.");
  if (!folder.label.empty())
    return UsageError(folder.name + " is a folder, whose newest versions are changed. Leave out the @ part.");
  if (!flags.name.empty()) {
    const absl::StatusOr<std::string> destination = NormalizeFolder(flags.name);
    if (!destination.ok()) return UsageError(absl::StrCat("--name: ", destination.status().message()));
    change.destination = *destination;
  }
  change.message = flags.message;
  DropResults(change, folder);
  std::vector<std::vector<v1::VersionInfo>> stages;
  if (rules.composed && change.destination.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(stages, StagesOfUpdate(console, folder.assets));
  }
  std::erase_if(folder.assets, [&](const v1::VersionInfo& it) { return it.type() != v1::ASSET_TYPE_CLIP; });
  if (!folder.assets.empty()) stages.insert(stages.begin(), folder.assets);
  if (stages.empty()) {
    return absl::NotFoundError(absl::StrCat(Quoted(folder.name), " has no clips. keyreel ls lists what there is."));
  }
  Uploader uploader(console, "", flags.dry_run);
  for (const auto& stage : stages) uploader.run().Expect(stage.size());
  for (const auto& stage : stages) {
    if (!uploader.run().stopped()) ChangeInStage(uploader, flags, folder, stage, change);
  }
  return uploader.Finish();
}

}  // namespace

void ResultFlags::Define(Flags& flags, bool folders) {
  flags.Text("-o,--output", "FILE", output, "Write a file, and store nothing");
  flags.Text(
      "--name", "NAME", name,
      folders ? "Store the result under this name, or a folder's in this folder" : "Store the result under this name");
  flags.Text("-m,--message", "TEXT", message, "What changed, for the history");
  flags.Switch("--dry-run", dry_run, "Say whether it would be new, changed or unchanged, and store nothing");
  if (folders) DefineJobs(flags, jobs);
}

void ResultFlags::DefineMerge(Flags& flags) {
  flags.Switch("--merge", merge, "If SOURCE is an old version, combine the change with those made since");
  DefineChoiceFlags(flags, "this change", ours, theirs);
}

absl::Status ResultFlags::Check(const std::string& source) const {
  if (!merge && !(ours.empty() && theirs.empty()))
    return UsageError("--ours and --theirs settle the conflicts of a merge. Give --merge too.");
  if (merge && !(output.empty() && name.empty()))
    return UsageError("--merge makes the next version of SOURCE, so it takes no -o or --name.");
  if (!output.empty()) {
    if (!name.empty() || !message.empty() || dry_run) {
      return UsageError("-o writes a file and stores nothing, so it takes no --name, --message or --dry-run.");
    }
    const absl::Status known = CheckWritable(output);
    return known.ok() ? known : UsageError(known.message());
  }
  if (!name.empty()) return CheckName(name);
  const absl::StatusOr<AssetId> id = ParseId(source);
  return source.empty() || IsFile(source) || (id.ok() && id->temporary()) ? AskForPlace(source) : absl::OkStatus();
}

absl::Status SaveResult(Console& console, const ResultFlags& flags, const LoadedBundle& source, Changed result) {
  KEYREEL_RETURN_IF_ERROR(flags.Check(source.label));
  if (!flags.output.empty()) {
    KEYREEL_RETURN_IF_ERROR(CompleteResult(source.label.empty() ? flags.output : source.label, result.bundle));
    return WriteFile(console, flags.output, source, std::move(result.bundle));
  }
  KEYREEL_ASSIGN_OR_RETURN(PlannedUpload upload,
                           PlanChange(console, source, std::move(result), flags.name, flags.message));
  upload.options.merge = flags.merge;
  upload.options.ours = flags.ours;
  upload.options.theirs = flags.theirs;
  Uploader uploader(console, "", flags.dry_run);
  return uploader.Finish(uploader.Store(source.label, {std::move(upload)}));
}

absl::Status ChangeSource(Console& console, const ResultFlags& flags, const std::string& source,
                          const FolderChange& change, const FolderRules& rules) {
  // A folder's destination may be just a project, which an asset's may not.
  if (!flags.output.empty()) KEYREEL_RETURN_IF_ERROR(flags.Check(source));
  KEYREEL_ASSIGN_OR_RETURN(std::optional<FolderListing> folder, ListIfFolder(console, source));
  if (folder) return ChangeEach(console, flags, *std::move(folder), change, rules);
  KEYREEL_RETURN_IF_ERROR(flags.Check(source));
  KEYREEL_ASSIGN_OR_RETURN(const LoadedBundle loaded, LoadBundle(console, source, change.reading));
  KEYREEL_ASSIGN_OR_RETURN(Changed changed, change.change(console, loaded));
  return SaveResult(console, flags, loaded, std::move(changed));
}

}  // namespace keyreel
