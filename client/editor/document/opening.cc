#include "client/editor/document/opening.h"

#include "client/editor/document/publishing.h"
#include "client/editor/document/text.h"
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

}  // namespace

absl::StatusOr<std::vector<DocumentState>> OpenSource(Session& session, const std::string& source,
                                                      const v1::ImportOptions& options) {
  // An asset's clip is wanted even if it is empty.
  KEYREEL_ASSIGN_OR_RETURN(const Source read, IsFile(source) ? LoadWantedClips(session, source, options)
                                                             : LoadSource(session, source, options));
  UploadOptions upload;
  if (!read.info) KEYREEL_RETURN_IF_ERROR(DescribeImport(read, options, false, upload));
  std::vector<DocumentState> states;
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
  return states;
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

absl::StatusOr<Asset> ReimportAsset(Session& session, const v1::VersionInfo& info, const std::string& file,
                                    const v1::ImportOptions& options) {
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
  KEYREEL_ASSIGN_OR_RETURN(const Source source, LoadReimport(session, newest, file, options));
  UploadOptions upload{.base = newest.info.id(), .reimport = true, .call = session.WithProgress(asset)};
  KEYREEL_RETURN_IF_ERROR(DescribeImport(source, options, newest.info.provenance().source_kept(), upload));
  Bundle bundle = BundleAt(source.document, 0);
  if (source.mesh_is_borrowed) bundle.mesh = nullptr;
  if (bundle.clip) upload = ForClip(source, 0, upload);
  upload.provenance.set_message("Reimported");
  KEYREEL_RETURN_IF_ERROR(PrepareImport(session, file, asset, upload, bundle));
  KEYREEL_ASSIGN_OR_RETURN(const v1::Receipt receipt, client.Upload(bundle, asset, upload));
  ReportReceipt(session, receipt);
  return client.Get(receipt.info().id(), {.call = upload.call});
}

absl::StatusOr<DocumentState> ReimportFile(Session& session, const DocumentState& state, const std::string& file) {
  KEYREEL_ASSIGN_OR_RETURN(std::vector<DocumentState> read, OpenSource(session, file, state.import));
  if (read.size() > 1) return Invalid(file, " has several clips. Name one as Clip under Import Settings.");
  DocumentState& fresh = read.front();
  if (state.bundle == state.origin->base) return fresh;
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
