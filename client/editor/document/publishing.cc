#include "client/editor/document/publishing.h"

#include "client/editor/document/reflection.h"
#include "client/editor/document/text.h"
#include "client/workflow/import_plan.h"
#include "client/workflow/storing.h"
#include "core/edit/skeleton_edits.h"
#include "core/model/id.h"
#include "core/platform/status.h"
#include "keyreel/edit/bind.h"
#include "keyreel/model/references.h"

namespace keyreel::editor {
namespace {

class Publisher {
 public:
  Publisher(Session& session, Client client, const DocumentState& state, const PublishRequest& request)
      : session_(session),
        client_(std::move(client)),
        call_(session.WithProgress(request.name)),
        state_(state),
        origin_(*state.origin),
        request_(request) {}

  absl::StatusOr<PublishResult> Run() {
    if (origin_.stored() && NameKey(request_.name) == NameKey(origin_.info->name())) {
      KEYREEL_RETURN_IF_ERROR(FindHead(Unpinned(origin_.info->id())));
      // The same number in another store is another asset.
      if (head_ && head_->store() == origin_.info->store()) return PublishOwn();
    }
    KEYREEL_ASSIGN_OR_RETURN(const std::string name, NormalizeName(request_.name));
    KEYREEL_RETURN_IF_ERROR(FindHead(name));
    if (head_ && head_->id() != request_.over) {
      PublishResult taken;
      taken.kind = PublishResult::Kind::kNameTaken;
      taken.asset.info = *head_;
      return taken;
    }
    const v1::Provenance& read = origin_.first_upload.provenance();
    const bool from_file = !read.source_digest().empty();
    if (from_file && !request_.as_read) {
      LibraryImport library(read.import_options(), false, {});
      KEYREEL_RETURN_IF_ERROR(library.Prepare(session_, name));
      v1::ImportOptions wanted = library.OptionsFor(origin_.label, name);
      if (!ChangedOptions(read.import_options(), wanted).isEmpty())
        return PublishResult{.kind = PublishResult::Kind::kOtherOptions, .import = std::move(wanted)};
    }
    KEYREEL_RETURN_IF_ERROR(from_file ? UploadImport() : UploadCopy());
    return Finish();
  }

 private:
  absl::Status FindHead(const std::string& id) {
    head_.reset();
    const absl::StatusOr<v1::VersionInfo> found = client_.Describe(id, call_);
    if (found.ok()) head_ = *found;
    return absl::IsNotFound(found.status()) ? absl::OkStatus() : found.status();
  }

  absl::StatusOr<PublishResult> PublishOwn() {
    if (head_->type() == v1::ASSET_TYPE_SKELETON) return Finish();
    if (head_->version() != origin_.info->version()) {
      KEYREEL_ASSIGN_OR_RETURN(Asset newer, client_.Get(head_->id(), {.call = call_}));
      return PublishResult{PublishResult::Kind::kBehind, std::move(newer)};
    }
    // Neither half is stored if the skeleton's would be refused.
    if (EditsSkeleton()) KEYREEL_RETURN_IF_ERROR(UploadSkeletonEdits(true));
    KEYREEL_RETURN_IF_ERROR(origin_.base_lacks_additions ? UploadEditOverHead() : UploadEdit(*state_.bundle));
    return Finish();
  }

  absl::Status Upload(Bundle bundle, UploadOptions options, const std::string& message) {
    options.base = head_ ? head_->id() : "";
    options.call = call_;
    options.provenance.set_message(message);
    DropUnusedDependencies(bundle);
    KEYREEL_ASSIGN_OR_RETURN(const v1::Receipt receipt,
                             client_.Upload(bundle, head_ ? Unpinned(head_->id()) : request_.name, options));
    head_ = Record(receipt);
    return absl::OkStatus();
  }

  const v1::VersionInfo& Record(const v1::Receipt& receipt) {
    ReportReceipt(session_, receipt);
    changed_ = changed_ || receipt.outcome() != v1::OUTCOME_UNCHANGED;
    return receipt.info();
  }

  absl::Status UploadEdit(Bundle bundle) {
    if (bundle.clip) bundle.clip->complete = true;
    // They belong to the skeleton, which Finish sees to.
    bundle.skeleton.sockets.clear();
    bundle.skeleton.settings.Clear();
    return Upload(std::move(bundle), AsEditOf(*head_), request_.message);
  }

  absl::Status UploadCopy() {
    Bundle bundle = *state_.bundle;
    bundle.skeleton.sockets = origin_.base->skeleton.sockets;
    bundle.skeleton.settings = origin_.base->skeleton.settings;
    if (bundle.clip) bundle.clip->complete = true;
    // With its mesh, it would be taken for a mesh.
    if (origin_.info && origin_.info->type() == v1::ASSET_TYPE_SKELETON) bundle.mesh = nullptr;
    UploadOptions options{.exact = true, .skeleton = origin_.first_upload.skeleton()};
    if (origin_.stored()) options.provenance.set_source_path(origin_.info->id());
    return Upload(std::move(bundle), options, request_.message);
  }

  absl::StatusOr<Sources> ReadSources() const {
    const v1::Provenance& opened = origin_.first_upload.provenance();
    KEYREEL_ASSIGN_OR_RETURN(const Source source, LoadWantedClips(session_, origin_.label, opened.import_options()));
    UploadOptions now;
    KEYREEL_RETURN_IF_ERROR(DescribeImport(source, opened.import_options(), true, now));
    if (now.provenance.source_digest() == opened.source_digest()) return now.sources;
    return Invalid(origin_.label, " has changed since it was opened. Reimport it, or do not keep the source.");
  }

  absl::Status UploadImport() {
    const v1::Publish& first = origin_.first_upload;
    UploadOptions options{.removed_curves = {first.removed_curves().begin(), first.removed_curves().end()},
                          .skeleton = first.skeleton(),
                          .provenance = first.provenance()};
    if (request_.keep_source) {
      KEYREEL_ASSIGN_OR_RETURN(options.sources, ReadSources());
    }
    Bundle imported = *origin_.base;
    if (origin_.mesh_is_borrowed) imported.mesh = nullptr;
    KEYREEL_RETURN_IF_ERROR(
        PrepareImport(session_, first.provenance().source_path(), request_.name, options, imported));
    const bool edited = state_.bundle != origin_.base;
    const bool was_there = head_.has_value();
    KEYREEL_RETURN_IF_ERROR(Upload(std::move(imported), options, edited ? "Imported" : request_.message));
    if (!edited || head_->type() == v1::ASSET_TYPE_SKELETON) return absl::OkStatus();
    return was_there ? UploadEditOverHead() : UploadEdit(*state_.bundle);
  }

  // For a head that has inherited events and settings, which the edits know nothing of.
  absl::Status UploadEditOverHead() {
    if (!state_.bundle->clip) return UploadEdit(*state_.bundle);
    KEYREEL_ASSIGN_OR_RETURN(const Asset stored, client_.Get(head_->id(), {.call = call_}));
    KEYREEL_ASSIGN_OR_RETURN(Rebased both, Rebase(session_, state_, stored.bundle, {.ours = {"all"}}));
    return UploadEdit(std::move(both.bundle));
  }

  bool EditsSkeleton() const { return !SameSocketsAndSettings(origin_.base->skeleton, state_.bundle->skeleton); }

  absl::Status UploadSkeletonEdits(bool dry_run) {
    const bool is_skeleton = head_->type() == v1::ASSET_TYPE_SKELETON;
    const std::string id = Unpinned(is_skeleton ? head_->id() : head_->skeleton());
    KEYREEL_ASSIGN_OR_RETURN(Asset newest, client_.Get(id, {.call = call_}));
    std::vector<std::string> warnings;
    newest.bundle.skeleton =
        CarrySkeletonEdits(origin_.base->skeleton, state_.bundle->skeleton, newest.bundle.skeleton, &warnings);
    UploadOptions options = AsEditOf(newest.info);
    // A socket that was removed would otherwise be inherited.
    options.replace = true;
    options.dry_run = dry_run;
    options.call = call_;
    options.provenance.set_message(request_.message);
    KEYREEL_ASSIGN_OR_RETURN(const v1::Receipt receipt, client_.Upload(newest.bundle, id, options));
    if (dry_run) return absl::OkStatus();
    session_.WarnAll(warnings, newest.info.name());
    const v1::VersionInfo& info = Record(receipt);
    if (is_skeleton) {
      head_ = info;
    } else if (receipt.outcome() != v1::OUTCOME_UNCHANGED) {
      session_.Note("The skeleton's changes are in " + VersionName(info).toStdString() + ".");
    }
    return absl::OkStatus();
  }

  absl::StatusOr<PublishResult> Finish() {
    if (const absl::Status status = EditsSkeleton() ? UploadSkeletonEdits(false) : absl::OkStatus(); !status.ok()) {
      return changed_
                 ? About(VersionName(*head_).toStdString() + " was stored, but not the changes to its skeleton", status)
                 : status;
    }
    // It is stored, whether or not it can be fetched.
    Asset stored = client_.Get(head_->id(), {.call = call_}).value_or(Asset{*head_, *state_.bundle});
    return PublishResult{PublishResult::Kind::kPublished, std::move(stored), changed_};
  }

  Session& session_;
  const Client client_;
  const CallOptions call_;
  const DocumentState& state_;
  const Origin& origin_;
  const PublishRequest& request_;
  // The newest version of the asset that is published to.
  std::optional<v1::VersionInfo> head_;
  bool changed_ = false;
};

}  // namespace

absl::StatusOr<PublishResult> Publish(Session& session, const DocumentState& state, const PublishRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(Client client, session.client());
  return Publisher(session, std::move(client), state, request).Run();
}

absl::StatusOr<Rebased> Rebase(Session& session, const DocumentState& state, const Bundle& theirs,
                               const MergeChoices& choices) {
  const Bundle& base = *state.origin->base;
  const Bundle& ours = *state.bundle;
  constexpr absl::string_view kWayOut = " Publish yours under another name, or use File > Load Newest Version.";
  if (!base.clip || !ours.clip || !theirs.clip) return Invalid("Only clips can be merged.", kWayOut);
  if (!CheckFit(ours.skeleton, theirs.skeleton).ok() || !CheckFit(base.skeleton, theirs.skeleton).ok()) {
    return Invalid("The two are on different joints, so they cannot be merged.", kWayOut);
  }
  KEYREEL_ASSIGN_OR_RETURN(const Clip base_clip, Bind(*base.clip, base.skeleton, theirs.skeleton));
  KEYREEL_ASSIGN_OR_RETURN(const Clip our_clip, Bind(*ours.clip, ours.skeleton, theirs.skeleton));
  KEYREEL_ASSIGN_OR_RETURN(Merged merged, Merge(theirs.skeleton, base_clip, our_clip, *theirs.clip, choices));
  Rebased result{theirs, std::move(merged.conflicts)};
  if (!result.conflicts.empty()) return result;
  std::vector<std::string> warnings;
  result.bundle.skeleton = CarrySkeletonEdits(base.skeleton, ours.skeleton, theirs.skeleton, &warnings);
  session.WarnAll(warnings);
  result.bundle.clip = std::move(merged.clip);
  result.bundle.dependencies.insert(ours.dependencies.begin(), ours.dependencies.end());
  DropUnusedDependencies(result.bundle);
  KEYREEL_RETURN_IF_ERROR(Validate(result.bundle));
  return result;
}

}  // namespace keyreel::editor
