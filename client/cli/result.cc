#include "client/cli/result.h"

#include <utility>

#include "client/cli/json.h"
#include "client/cli/uploader.h"
#include "client/workflow/storing.h"
#include "core/formats/selection.h"
#include "core/formats/table.h"
#include "core/model/id.h"
#include "core/platform/status.h"
#include "keyreel/model/references.h"

namespace keyreel {
namespace {

absl::Status AskForPlace(const std::string& source) {
  return UsageError(absl::StrCat(source, source.empty() ? "" : " is not a stored asset, so ",
                                 "say where the result goes: -o FILE writes a file, and --name NAME stores it."));
}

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

// The asset that `source` is a version of, if that is where the result goes.
absl::StatusOr<std::string> OwnAsset(const std::string& name, const LoadedBundle& source) {
  if (!source.info || source.info->has_expire_time()) return "";
  KEYREEL_ASSIGN_OR_RETURN(const AssetId version, ParseId(source.info->id()));
  const std::string asset = VersionId(version.number, 0);
  return name.empty() || name == asset || NameKey(name) == NameKey(source.info->name()) ? asset : "";
}

}  // namespace

void ResultFlags::Define(Flags& flags) {
  flags.Text("-o,--output", "FILE", output, "Write a file, and store nothing");
  flags.Text("--name", "NAME", name, "Store the result under this name");
  flags.Text("-m,--message", "TEXT", message, "What changed, for the history");
  flags.Switch("--dry-run", dry_run, "Say whether it would be new, changed or unchanged, and store nothing");
}

absl::Status ResultFlags::Check(const std::string& source) const {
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

absl::Status SaveResult(Console& console, const ResultFlags& flags, const LoadedBundle& source, Bundle result,
                        const SaveOptions& options) {
  KEYREEL_RETURN_IF_ERROR(flags.Check(source.label));
  DropUnusedDependencies(result);
  if (result.clip) result.clip->complete = true;
  const std::string& label = source.label.empty() ? (flags.name.empty() ? flags.output : flags.name) : source.label;
  KEYREEL_RETURN_IF_ERROR(About(label, Validate(result)));
  if (!flags.output.empty()) return WriteFile(console, flags.output, source, std::move(result));

  KEYREEL_RETURN_IF_ERROR(BakeRigToStore(console, label, result));
  KEYREEL_ASSIGN_OR_RETURN(const std::string own, OwnAsset(flags.name, source));
  if (own.empty() && flags.name.empty()) return AskForPlace(source.label);
  const bool is_skeleton =
      !result.clip && !result.composition && source.info && source.info->type() == v1::ASSET_TYPE_SKELETON;
  UploadOptions upload = source.info && !own.empty() ? AsEditOf(*source.info) : UploadOptions();
  if (source.info && own.empty()) upload.provenance.set_source_path(source.info->id());
  upload.exact = true;
  upload.skeleton = options.skeleton;
  // A skeleton cannot say that it is complete, and with a mesh a new name would be taken for the mesh's.
  upload.replace = is_skeleton && source.options.mesh();
  if (is_skeleton && own.empty()) result.mesh = nullptr;
  const UploadFlags upload_flags{.message = flags.message.empty() ? options.summary : flags.message,
                                 .dry_run = flags.dry_run};
  Uploader uploader(console, upload_flags);
  return uploader.Finish(uploader.UploadBundle(label, result, own.empty() ? flags.name : own, std::move(upload)));
}

}  // namespace keyreel
