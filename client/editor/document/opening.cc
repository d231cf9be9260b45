#include "client/editor/document/opening.h"

#include "client/editor/document/publishing.h"
#include "client/editor/document/text.h"
#include "client/workflow/import_plan.h"
#include "client/workflow/source_paths.h"
#include "client/workflow/storing.h"
#include "core/formats/roblox/roblox.h"
#include "core/formats/selection.h"
#include "core/platform/status.h"
#include "keyreel/edit/merge.h"
#include "keyreel/model/references.h"

namespace keyreel::editor {
namespace {

Bundle BundleAt(const Document& document, size_t index) {
  Bundle bundle{document.skeleton, document.mesh, std::nullopt, document.composition, document.dependencies};
  if (!document.clips.empty()) bundle.clip = document.clips[index];
  return bundle;
}

absl::Status AddStates(Session& session, const Source& read, const v1::ImportOptions& options,
                       std::vector<DocumentState>& states) {
  const std::string& source = read.label;
  UploadOptions upload;
  if (!read.info) KEYREEL_RETURN_IF_ERROR(DescribeImport(read, options, false, upload));
  for (size_t index = 0; index < std::max<size_t>(read.document.clips.size(), 1); ++index) {
    Bundle bundle = BundleAt(read.document, index);
    if (!CheckComplete(bundle).ok()) KEYREEL_RETURN_IF_ERROR(About(source, Link(session, bundle)));
    Origin origin{.label = source, .info = read.info, .mesh_is_borrowed = read.mesh_is_borrowed};
    if (!read.info) {
      const UploadOptions own = bundle.clip ? ForClip(read, index, upload) : upload;
      *origin.first_upload.mutable_provenance() = own.provenance;
      origin.first_upload.set_skeleton(own.skeleton);
      origin.first_upload.mutable_removed_curves()->Add(own.removed_curves.begin(), own.removed_curves.end());
    }
    origin.base = Share(std::move(bundle));
    states.push_back(StateOf(origin));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<DocumentState>> OpenSource(Session& session, const std::string& source,
                                                      const v1::ImportOptions& options) {
  std::vector<DocumentState> states;
  if (!IsFile(source)) {
    // An asset's clip is wanted even if it is empty.
    KEYREEL_ASSIGN_OR_RETURN(const Source read, LoadSource(session, source, options));
    KEYREEL_RETURN_IF_ERROR(AddStates(session, read, options, states));
    return states;
  }
  SourceCache characters;
  KEYREEL_ASSIGN_OR_RETURN(const auto performers, LoadPerformers(session, source, options, characters));
  for (const auto& [performer, read] : performers) {
    KEYREEL_RETURN_IF_ERROR(read.status());
    KEYREEL_RETURN_IF_ERROR(AddStates(session, *read, performer.options, states));
  }
  return states;
}

std::string SourceFileOf(const Connection& connection, const v1::Provenance& provenance) {
  if (provenance.source_digest().empty()) return {};
  return LocalPath(connection.options().value_or(ClientOptions()).source_root, provenance.source_path());
}

absl::StatusOr<DocumentState> NewClip(Session& session, const std::string& character, int frames, FrameRate rate) {
  Origin origin{.label = "New clip"};
  Bundle bundle;
  if (NamesSource(character)) {
    KEYREEL_ASSIGN_OR_RETURN(const Source source, LoadSource(session, character, {}));
    bundle = {source.document.skeleton, source.document.mesh};
    if (source.info && !source.info->has_expire_time()) origin.first_upload.set_skeleton(source.info->id());
  } else {
    KEYREEL_ASSIGN_OR_RETURN(bundle, BuiltInCharacter(character, true));
  }
  bundle.clip = Clip{.length = rate.Seconds(frames), .frame_rate = rate};
  KEYREEL_RETURN_IF_ERROR(Validate(bundle));
  origin.base = Share(std::move(bundle));
  return StateOf(origin);
}

absl::StatusOr<v1::VersionInfo> DescribeNewest(Session& session, const v1::VersionInfo& opened) {
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  KEYREEL_ASSIGN_OR_RETURN(v1::VersionInfo newest, client.Describe(Unpinned(opened.id()), session.WithProgress({})));
  if (newest.store() != opened.store()) return Invalid(opened.name(), " is from another library. Connect to that one.");
  return newest;
}

absl::StatusOr<Reimported> ReimportAsset(Session& session, const v1::VersionInfo& info, const std::string& file,
                                         const v1::ImportOptions& options, const MergeChoices& choices) {
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  const std::string asset = Unpinned(info.id());
  KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo head, DescribeNewest(session, info));
  if (head.id() != info.id()) {
    return Invalid(info.name(), " is at version ", head.version(), " (", head.provenance().author(),
                   "), but this is version ", info.version(),
                   ". Publish your edits or use File > Load Newest Version, and then reimport.");
  }
  KEYREEL_ASSIGN_OR_RETURN(const Asset newest,
                           client.Get(head.id(), {.mesh = false, .call = session.WithProgress(asset)}));
  const CallOptions call = session.WithProgress(asset);
  KEYREEL_ASSIGN_OR_RETURN(PlannedUpload planned,
                           PlanReimport(session, newest, file, options, false,
                                        {.ours = choices.ours, .theirs = choices.theirs, .call = call}));
  if (planned.settled) return Reimported{newest};
  UploadOptions& upload = planned.options;
  upload.provenance.set_message("Reimported");
  KEYREEL_RETURN_IF_ERROR(PrepareImport(session, file, asset, upload, planned.bundle));
  const absl::StatusOr<v1::Receipt> receipt = client.Upload(planned.bundle, asset, upload);
  if (absl::IsAborted(receipt.status())) {
    // A lock or a newer version has the same code, but choosing a side does not get past it.
    upload.dry_run = true;
    const auto settles = [&](const MergeChoices& choice) {
      upload.ours = choice.ours;
      upload.theirs = choice.theirs;
      return client.Upload(planned.bundle, asset, upload).ok();
    };
    if (settles({.ours = {"all"}}))
      return Reimported{newest, std::string(receipt.status().message()), settles({.theirs = {"all"}})};
  }
  KEYREEL_RETURN_IF_ERROR(receipt.status());
  ReportReceipt(session, *receipt);
  KEYREEL_ASSIGN_OR_RETURN(Asset stored, client.Get(receipt->info().id(), {.call = call}));
  return Reimported{std::move(stored)};
}

absl::StatusOr<DocumentState> ReimportFile(Session& session, const DocumentState& state, const std::string& file) {
  KEYREEL_ASSIGN_OR_RETURN(std::vector<DocumentState> read, OpenSource(session, file, state.import));
  if (read.size() > 1) return Invalid(file, " has several clips. Name one as Clip or Root under Import Settings.");
  DocumentState& fresh = read.front();
  if (state.bundle == state.origin->base) return fresh;
  if (!CheckFit(state.bundle->skeleton, fresh.bundle->skeleton).ok()) {
    return Invalid(file,
                   " and your edits are on different joints, so they cannot be merged. Undo the edit that changed ",
                   "the joints, or use Import to start from the file again.");
  }
  KEYREEL_ASSIGN_OR_RETURN(const Rebased all, Rebase(session, state, *fresh.bundle, {}));
  if (!all.conflicts.empty()) {
    session.Warn(absl::StrCat("Your edits were kept where the file changed too: ", ListConflicts(all.conflicts), "."));
  }
  KEYREEL_ASSIGN_OR_RETURN(Rebased kept,
                           all.conflicts.empty() ? all : Rebase(session, state, *fresh.bundle, {.ours = {"all"}}));
  fresh.bundle = Share(std::move(kept.bundle));
  return fresh;
}

}  // namespace keyreel::editor
