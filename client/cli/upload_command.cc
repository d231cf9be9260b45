#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "client/cli/json.h"
#include "client/cli/source.h"
#include "client/cli/table.h"
#include "client/cli/upload_names.h"
#include "core/model/id.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/file.h"
#include "core/platform/status.h"
#include "keyreel/edit/bind.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<std::string> DigestOfFile(const fs::path& path) {
  constexpr uint64_t kBlockBytes = uint64_t{1} << 20;
  KEYREEL_ASSIGN_OR_RETURN(const auto file, InputFile::Open(path));
  Sha256 hash;
  for (uint64_t offset = 0; offset < file->size(); offset += kBlockBytes) {
    KEYREEL_ASSIGN_OR_RETURN(const std::string block,
                             About(path.string(), file->Read(offset, std::min(kBlockBytes, file->size() - offset))));
    hash.Add(block);
  }
  return Hex(hash.Finish());
}

// Whether the next file would fail in the same way.
bool EndsRun(const absl::Status& status) { return absl::IsUnavailable(status) || absl::IsResourceExhausted(status); }

class UploadCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("upload", "Publish a file, or every file in a folder, under a lasting ID",
                {"keyreel upload walk.glb --name hero/walk -m \"First pass\"",
                 "keyreel upload walk.glb --name hero/walk --base hero/walk@3",
                 "keyreel upload takes/ --name hero/mocap --unit 0.0254 --dry-run"});
    flags.Text("SOURCE", "", source_, "A file, a folder or an ID", Flags::kRequired);
    flags.Text("--name", "NAME", name_, "Such as hero/walk; several clips go under it", Flags::kRequired);
    flags.Text("-m,--message", "TEXT", message_, "What changed, for the history");
    flags.Text("--base", "ID", options_.base, "The version that you started from; a newer one is a conflict");
    flags.Switch("--replace", options_.replace, "Inherit no settings, events, curves or mesh from the last version");
    flags.Switch("--dry-run", options_.dry_run, "List what would be new, changed or unchanged, and store nothing");
    reading_.Define(flags);
    reading_.DefineNoMesh(flags);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_RETURN_IF_ERROR(Prepare());
    std::error_code error;
    absl::Status status =
        fs::is_directory(source_, error) ? UploadFolder(console) : UploadSource(console, source_, name_);
    if (status.ok() && !failures_.empty()) {
      status = absl::UnknownError(absl::StrCat(failures_.size(), " of ", failures_.size() + receipts_.size(),
                                               " failed. Mend them and run this again: the rest will be unchanged."));
    }
    if (status.ok() || !receipts_.empty() || !failures_.empty()) Report(console);
    return status;
  }

 private:
  absl::Status Prepare() {
    const absl::StatusOr<AssetId> id = ParseId(name_);
    if (!id.ok()) return UsageError(absl::StrCat("--name: ", id.status().message()));
    name_ = id->ToString();
    takes_several_ = id->kind == AssetId::Kind::kName && name_ == id->text && options_.base.empty();
    options_.provenance.set_message(ToUtf8(message_));
    // The server binds to a lasting skeleton, so that the version pins that very asset.
    const absl::StatusOr<AssetId> skeleton = ParseId(reading_.skeleton);
    if (skeleton.ok() && !skeleton->temporary() && !IsFile(reading_.skeleton)) {
      options_.skeleton = std::exchange(reading_.skeleton, {});
    }
    return absl::OkStatus();
  }

  absl::Status RequireSeveral(absl::string_view what) const {
    if (takes_several_) return absl::OkStatus();
    return UsageError(absl::StrCat(what, " makes several assets, so it takes a plain --name and no --base. Upload one ",
                                   "file, and pick its clip with --clip."));
  }

  absl::Status UploadFolder(Console& console) {
    KEYREEL_RETURN_IF_ERROR(RequireSeveral("a folder"));
    const FolderContents contents = ScanFolder(source_, name_);
    for (const absl::Status& error : contents.errors) Fail(console, source_, error);
    if (!contents.unread.empty()) {
      console.Note(absl::StrCat(source_, ": passed over what Keyreel does not read (",
                                absl::StrJoin(contents.unread, ", ", absl::PairFormatter(": ")), ")."));
    }
    if (contents.files.empty()) return absl::NotFoundError(source_ + ": the folder has no animation files.");
    std::vector<std::string> wanted;
    for (const FolderContents::File& file : contents.files) wanted.push_back(file.name);
    const std::vector<std::string> names = ClaimNames(console, wanted);
    for (size_t index = 0; index < names.size(); ++index) {
      const std::string file = contents.files[index].path.string();
      const absl::Status status = UploadSource(console, file, names[index]);
      if (EndsRun(status)) return status;
      if (!status.ok()) Fail(console, file, status);
    }
    return absl::OkStatus();
  }

  std::vector<std::string> ClaimNames(Console& console, const std::vector<std::string>& wanted) {
    std::vector<std::string> names = pool_.Claim(wanted);
    for (size_t index = 0; index < names.size(); ++index) {
      if (names[index] == wanted[index]) continue;
      console.Warn(absl::StrCat("two clips would be named ", wanted[index], ", so one is ", names[index], "."));
    }
    return names;
  }

  absl::Status UploadSource(Console& console, const std::string& text, const std::string& name) {
    KEYREEL_ASSIGN_OR_RETURN(const Source source, LoadWantedClips(console, text, reading_));
    const Document& document = source.document;
    UploadOptions options = options_;
    options.provenance.set_source_path(source.info ? source.info->id()
                                                   : ToUtf8(fs::absolute(text).lexically_normal().string()));
    if (!source.info) {
      KEYREEL_ASSIGN_OR_RETURN(*options.provenance.mutable_source_digest(), DigestOfFile(text));
      *options.provenance.mutable_import_options() = reading_.import_options();
    }
    if (document.clips.size() <= 1) {
      KEYREEL_ASSIGN_OR_RETURN(const Bundle bundle, OnlyBundle(source));
      return UploadBundle(console, text, bundle, name, options);
    }
    KEYREEL_RETURN_IF_ERROR(RequireSeveral(text));
    options.character = ToUtf8(absl::StrContains(name, '/') ? LastSegmentOf(name) : fs::path(text).stem().string());
    std::vector<std::string> wanted;
    for (const Clip& clip : document.clips) wanted.push_back(absl::StrCat(name, "/", ToNameSegment(clip.name)));
    const std::vector<std::string> names = ClaimNames(console, wanted);
    for (size_t index = 0; index < names.size(); ++index) {
      const absl::Status status =
          UploadBundle(console, text, {document.skeleton, document.mesh, document.clips[index]}, names[index], options);
      if (EndsRun(status)) return status;
      if (!status.ok()) Fail(console, text, status);
    }
    return absl::OkStatus();
  }

  absl::Status UploadBundle(Console& console, const std::string& text, const Bundle& bundle, const std::string& name,
                            UploadOptions options) {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    options.call = console.WithProgress(name);
    absl::StatusOr<v1::Receipt> receipt = client.Upload(bundle, name, options);
    if (!receipt.ok()) return EndsRun(receipt.status()) ? receipt.status() : About(text, receipt.status());
    for (const std::string& warning : receipt->warnings())
      console.Warn(absl::StrCat(receipt->info().name(), ": ", warning));
    if (!receipt->inherited().empty() && receipt->outcome() == v1::OUTCOME_CHANGED) {
      console.Note(absl::StrCat(receipt->info().name(), ": kept from the last version: ",
                                absl::StrJoin(receipt->inherited(), ", "), ". Add --replace to drop them."));
    }
    if (options.dry_run && receipt->new_skeleton()) ShareUnmadeSkeleton(bundle.skeleton, *receipt);
    receipts_.push_back(*std::move(receipt));
    return absl::OkStatus();
  }

  // The server forgets each upload of a dry run, so it cannot know that an earlier one would have made this skeleton.
  void ShareUnmadeSkeleton(const Skeleton& skeleton, v1::Receipt& receipt) {
    for (const auto& [name, unmade] : unmade_skeletons_) {
      if (unmade.joints.size() == skeleton.joints.size() && CheckFit(skeleton, unmade).ok() &&
          SameRest(skeleton, unmade)) {
        receipt.set_skeleton_name(name);
        receipt.set_new_skeleton(false);
        return;
      }
    }
    receipt.set_skeleton_name(unmade_names_.Claim({receipt.skeleton_name()}).front());
    unmade_skeletons_.emplace_back(receipt.skeleton_name(), skeleton);
  }

  void Fail(Console& console, const std::string& file, const absl::Status& status) {
    console.Error(status);
    failures_.push_back({{"file", file}, {"error", std::string(status.message())}});
  }

  void Report(Console& console) const {
    if (console.json()) {
      Json assets = Json::array();
      for (const v1::Receipt& receipt : receipts_) assets.push_back(ToJson(receipt));
      PrintJson(console, {{"assets", std::move(assets)}, {"failed", failures_}, {"dry_run", options_.dry_run}});
      return;
    }
    Table table({"NAME", "STATUS", "ID", "SKELETON"});
    for (const v1::Receipt& receipt : receipts_) {
      table.Add({receipt.info().name(), EnumWord(receipt.outcome()),
                 receipt.info().id().empty() ? "-" : receipt.info().id(),
                 receipt.skeleton_name() + (receipt.new_skeleton() ? " (new)" : "")});
    }
    if (!receipts_.empty()) console.PrintRaw(table.Render());
    if (options_.dry_run) console.Note("This was a dry run: nothing was stored.");
  }

  std::string source_;
  std::string name_;
  std::string message_;
  UploadOptions options_;
  SourceFlags reading_;

  bool takes_several_ = false;
  NamePool pool_;
  std::vector<v1::Receipt> receipts_;
  std::vector<Json> failures_;
  NamePool unmade_names_;
  std::vector<std::pair<std::string, Skeleton>> unmade_skeletons_;
};

}  // namespace

std::unique_ptr<Command> NewUploadCommand() { return std::make_unique<UploadCommand>(); }

}  // namespace keyreel
