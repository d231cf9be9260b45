#include "client/workflow/storing.h"

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "client/workflow/source_files.h"
#include "client/workflow/source_paths.h"
#include "core/formats/reimport.h"
#include "core/formats/roblox/roblox.h"
#include "core/formats/selection.h"
#include "core/platform/status.h"
#include "keyreel/edit/control_rig.h"

namespace keyreel {

namespace fs = std::filesystem;

absl::Status DescribeImport(const Source& source, v1::ImportOptions import, bool keep_source, UploadOptions& options) {
  const fs::path& root = source.source_root;
  if (const std::string rig = FindSource(root, import.rig()); NamesSource(import.rig()) && IsFile(rig))
    import.set_rig(RecordedPath(root, rig));
  if (const std::string skeleton = FindSource(root, import.skeleton()); !skeleton.empty() && IsFile(skeleton))
    import.set_skeleton(RecordedPath(root, skeleton));
  if (source.skeleton_info && !source.skeleton_info->has_expire_time()) {
    options.skeleton = source.skeleton_info->id();
    import.set_skeleton(options.skeleton);
  }
  v1::Provenance& provenance = options.provenance;
  *provenance.mutable_import_options() = std::move(import);
  provenance.set_source_path(source.info ? source.info->id() : RecordedPath(root, source.label));
  if (source.info) return keep_source ? UsageError("--keep-source needs a file, not an ID.") : absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(*provenance.mutable_source_digest(), DigestOfFile(source.label));
  if (keep_source) {
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<SourceFile> files,
                             ReadSourceFiles(source.label, source.document.side_files));
    options.sources = Sources(files);
  }
  if (std::error_code ignored; fs::last_write_time(source.label, ignored) != source.saved) {
    return absl::FailedPreconditionError(source.label + ": it was saved again while it was being read. Try again.");
  }
  return absl::OkStatus();
}

UploadOptions ForClip(const Source& source, size_t index, UploadOptions options) {
  RecordPick(source, index, *options.provenance.mutable_import_options());
  if (auto removed = RemovedCurves(source, index); !removed.empty()) options.removed_curves = std::move(removed);
  return options;
}

absl::Status BakeRigToStore(Session& session, const std::string& label, Bundle& bundle) {
  if (!bundle.clip || !IsRigged(bundle.skeleton)) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(bundle, About(label, FromRig(bundle)));
  session.Warn(label + ": its control rig is baked to the joints. A .keyreel file keeps the controls.");
  return absl::OkStatus();
}

absl::Status PrepareImport(Session& session, const std::string& label, const std::string& name, UploadOptions& options,
                           Bundle& bundle) {
  KEYREEL_RETURN_IF_ERROR(BakeRigToStore(session, label, bundle));
  const std::string file = FindSource(SourceRoot(session), label);
  const bool lossless = !IsFile(file) || absl::EndsWithIgnoreCase(label, ".keyreel");
  // What was fetched, and has been through no format that rounds, differs only where somebody meant it to.
  if (lossless && bundle.clip && bundle.clip->complete) options.exact = true;
  if (lossless || IsRobloxFile(file) || options.replace ||
      !MayBeReturning(bundle, options.provenance.import_options())) {
    return absl::OkStatus();
  }
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  const absl::StatusOr<Asset> current = client.Get(name, {.mesh = false});
  if (!current.ok()) return absl::IsNotFound(current.status()) ? absl::OkStatus() : current.status();
  Warnings warnings;
  KEYREEL_RETURN_IF_ERROR(About(name, ReturnToRig(current->bundle.skeleton, bundle, warnings)));
  session.WarnAll(warnings, name);
  return absl::OkStatus();
}

absl::StatusOr<Source> LoadReimport(Session& session, const Asset& newest, const std::string& file,
                                    const v1::ImportOptions& options) {
  KEYREEL_ASSIGN_OR_RETURN(Source source, LoadWantedClips(session, file, options));
  Warnings warnings;
  const bool range_changed = options.range() != newest.info.provenance().import_options().range();
  KEYREEL_RETURN_IF_ERROR(About(file, PrepareReimport(newest.bundle, range_changed, source.document, warnings)));
  session.WarnAll(warnings, file);
  return source;
}

UploadOptions AsEditOf(const v1::VersionInfo& base) {
  UploadOptions upload{.base = base.id(), .exact = true};
  upload.provenance.set_source_path(base.provenance().source_path());
  upload.provenance.set_source_digest(base.provenance().source_digest());
  *upload.provenance.mutable_import_options() = base.provenance().import_options();
  return upload;
}

void ReportReceipt(Session& session, const v1::Receipt& receipt) {
  const std::string& stored = receipt.info().name();
  for (const std::string& warning : receipt.warnings()) session.Warn(absl::StrCat(stored, ": ", warning));
  for (const std::string& note : receipt.notes()) session.Note(absl::StrCat(stored, ": ", note));
  if (!receipt.inherited().empty() && receipt.outcome() == v1::OUTCOME_CHANGED) {
    session.Note(absl::StrCat(stored, ": kept from the last version: ", absl::StrJoin(receipt.inherited(), ", "), "."));
  }
}

}  // namespace keyreel
