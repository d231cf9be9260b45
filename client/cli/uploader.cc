#include "client/cli/uploader.h"

#include "absl/strings/match.h"
#include "client/cli/table.h"
#include "client/workflow/storing.h"
#include "core/model/id.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/edit/bind.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

bool EndsRun(const absl::Status& status) { return absl::IsUnavailable(status) || absl::IsResourceExhausted(status); }

}  // namespace

void UploadFlags::Define(Flags& flags) {
  flags.Text("-m,--message", "TEXT", message, "What changed, for the history");
  flags.Switch("--keep-source", keep_source, "Also store the original file, for get --source");
  flags.Switch("--dry-run", dry_run, "List what would be new, changed or unchanged, and store nothing");
  flags.Switch("--exact", exact, "Store the new keys even where they differ from the old only by rounding");
  DefineChoiceFlags(flags, "the file", ours, theirs);
}

void DefineChoiceFlags(Flags& flags, const std::string& incoming, std::vector<std::string>& ours,
                       std::vector<std::string>& theirs) {
  flags.Texts("--ours", "NAME", ours,
              "Settle a conflict in this joint, curve, event or setting, or in all, for " + incoming);
  flags.Texts("--theirs", "NAME", theirs, "Settle it for the version that is there");
}

absl::Status Uploader::Upload(const Source& source, const v1::ImportOptions& import, const std::string& name,
                              UploadOptions options) {
  const Document& document = source.document;
  KEYREEL_RETURN_IF_ERROR(DescribeImport(source, import, flags_.keep_source, options));
  options.ours = flags_.ours;
  options.theirs = flags_.theirs;
  options.exact = flags_.exact;
  // The server lends a skeleton's mesh by itself, and always the newest.
  Bundle bundle{document.skeleton, source.mesh_is_borrowed ? nullptr : document.mesh, std::nullopt,
                document.composition, document.dependencies};
  if (document.clips.size() <= 1) {
    if (!document.clips.empty()) bundle.clip = document.clips.front();
    return UploadImported(source.label, bundle, name, bundle.clip ? ForClip(source, 0, options) : options);
  }
  options.character =
      ToUtf8(absl::StrContains(name, '/') ? LastSegmentOf(name) : fs::path(source.label).stem().string());
  std::vector<std::string> wanted;
  wanted.reserve(document.clips.size());
  for (const Clip& clip : document.clips) wanted.push_back(absl::StrCat(name, "/", ToNameSegment(clip.name)));
  const std::vector<std::string> names = ClaimNames(wanted);
  for (size_t index = 0; index < names.size(); ++index) {
    bundle.clip = document.clips[index];
    KEYREEL_RETURN_IF_ERROR(
        Survive(source.label, UploadImported(source.label, bundle, names[index], ForClip(source, index, options))));
  }
  return absl::OkStatus();
}

std::vector<std::string> Uploader::ClaimNames(const std::vector<std::string>& wanted) {
  std::vector<std::string> names = names_.Claim(wanted);
  for (size_t index = 0; index < names.size(); ++index) {
    if (names[index] == wanted[index]) continue;
    console_.Warn(absl::StrCat("two clips would be named ", wanted[index], ", so one is ", names[index], "."));
  }
  return names;
}

absl::Status Uploader::UploadImported(const std::string& label, Bundle bundle, const std::string& name,
                                      UploadOptions options) {
  KEYREEL_RETURN_IF_ERROR(PrepareImport(console_, label, name, options, bundle));
  return UploadBundle(label, bundle, name, std::move(options));
}

absl::Status Uploader::UploadBundle(const std::string& label, const Bundle& bundle, const std::string& name,
                                    UploadOptions options) {
  KEYREEL_ASSIGN_OR_RETURN(const Client client, console_.client());
  options.dry_run = flags_.dry_run;
  options.provenance.set_message(ToUtf8(flags_.message));
  options.call = console_.WithProgress(name);
  absl::StatusOr<v1::Receipt> receipt = client.Upload(bundle, name, options);
  if (!receipt.ok()) return EndsRun(receipt.status()) ? receipt.status() : About(label, receipt.status());
  if (options.dry_run && receipt->new_skeleton()) ShareUnmadeSkeleton(bundle.skeleton, *receipt);
  Record(*std::move(receipt));
  return absl::OkStatus();
}

void Uploader::Record(v1::Receipt receipt) {
  ReportReceipt(console_, receipt);
  receipts_.push_back(std::move(receipt));
}

// The server forgets each upload of a dry run, so it cannot know that an earlier one would have made this skeleton.
void Uploader::ShareUnmadeSkeleton(const Skeleton& skeleton, v1::Receipt& receipt) {
  if (receipt.info().type() == v1::ASSET_TYPE_SKELETON) {
    unmade_skeletons_.emplace_back(receipt.skeleton_name(), skeleton);
    return;
  }
  for (const auto& [name, unmade] : unmade_skeletons_) {
    if (unmade.joints.size() == skeleton.joints.size() && unmade.placeholder == skeleton.placeholder &&
        CheckFit(skeleton, unmade).ok() && SameRest(skeleton, unmade)) {
      receipt.set_skeleton_name(name);
      receipt.set_new_skeleton(false);
      return;
    }
  }
  receipt.set_skeleton_name(unmade_names_.Claim({receipt.skeleton_name()}).front());
  unmade_skeletons_.emplace_back(receipt.skeleton_name(), skeleton);
}

absl::Status Uploader::Survive(const std::string& file, const absl::Status& status) {
  if (status.ok() || EndsRun(status) || IsUsageError(status)) return status;
  console_.Error(status);
  only_conflicts_ = only_conflicts_ && absl::IsAborted(status);
  failures_.push_back({{"file", file}, {"error", std::string(status.message())}});
  return absl::OkStatus();
}

absl::Status Uploader::Finish(absl::Status status) const {
  if (!status.ok() && receipts_.empty() && failures_.empty()) return status;
  Json assets = Json::array();
  Table table({"NAME", "STATUS", "ID", "SKELETON"});
  for (const v1::Receipt& receipt : receipts_) {
    assets.push_back(ToJson(receipt));
    table.Add({receipt.info().name(), EnumWord(receipt.outcome()),
               receipt.info().id().empty() ? "-" : receipt.info().id(),
               receipt.skeleton_name() + (receipt.new_skeleton() ? " (new)" : "")});
  }
  if (console_.json()) {
    PrintJson(console_, {{"assets", std::move(assets)}, {"failed", failures_}, {"dry_run", flags_.dry_run}});
  } else if (!receipts_.empty()) {
    console_.PrintRaw(table.Render());
    if (flags_.dry_run) console_.Note("This was a dry run: nothing was stored.");
  }
  if (!status.ok() || failures_.empty()) return status;
  return {only_conflicts_ ? absl::StatusCode::kAborted : absl::StatusCode::kUnknown,
          absl::StrCat(failures_.size(), " of ", failures_.size() + receipts_.size(),
                       " failed. Mend them and run this again: the rest will be unchanged.")};
}

}  // namespace keyreel
