#include "absl/strings/str_join.h"
#include "client/cli/import_flags.h"
#include "client/cli/uploader.h"
#include "client/workflow/import_plan.h"
#include "client/workflow/upload_names.h"
#include "core/formats/table.h"
#include "core/model/id.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

class UploadCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("upload", "Publish a file, or every file in a folder, under a lasting ID",
                {"keyreel upload walk.glb --name hero/walk -m \"First pass\"",
                 "keyreel upload walk.fbx --name hero/walk --base hero/walk@3 --merge",
                 "keyreel upload takes/ --name hero/mocap --unit 0.0254 --dry-run"});
    flags.Text("SOURCE", "", source_, "A file, a folder or an ID", Flags::kRequired);
    flags.Text("--name", "NAME", name_, "Such as hero/walk; several clips go under it", Flags::kRequired);
    flags.Text("--base", "ID", options_.base, "The version that you started from; a newer one is a conflict");
    flags.Switch("--merge", options_.merge, "Combine it with the versions made since --base");
    flags.Switch("--replace", options_.replace, "Inherit no settings, events, curves or mesh from the last version");
    upload_.Define(flags);
    DefineJobs(flags, jobs_);
    DefineImportFlags(flags, reading_);
  }

  absl::Status Run(Console& console) override {
    const absl::StatusOr<AssetId> id = ParseId(name_);
    if (!id.ok()) return UsageError(absl::StrCat("--name: ", id.status().message()));
    if (options_.merge && options_.base.empty()) {
      return UsageError("--merge needs the version that you started from. Give it, as in --base hero/walk@3.");
    }
    if (!options_.merge && !(upload_.ours.empty() && upload_.theirs.empty())) {
      return UsageError("--ours and --theirs settle the conflicts of a merge. Give --merge too.");
    }
    name_ = id->ToString();
    takes_several_ = id->kind == AssetId::Kind::kName && name_ == id->text && options_.base.empty();
    Uploader uploader(console, upload_.message, upload_.dry_run);
    LibraryImport library(reading_, upload_.keep_source, upload_.AddTo(options_));
    std::error_code ignored;
    return uploader.Finish(std::filesystem::is_directory(source_, ignored) ? UploadFolder(console, library, uploader)
                                                                           : UploadSource(console, library, uploader));
  }

 private:
  absl::Status RequireSeveral(absl::string_view what) const {
    if (takes_several_) return absl::OkStatus();
    return UsageError(absl::StrCat(what, " makes several assets, so it takes a plain --name and no --base. Upload one ",
                                   "file, and pick its clip with --clip."));
  }

  absl::Status UploadFolder(Console& console, LibraryImport& library, Uploader& uploader) const {
    KEYREEL_RETURN_IF_ERROR(RequireSeveral("a folder"));
    const FolderContents contents = ScanFolder(source_, name_);
    for (const absl::Status& error : contents.errors) uploader.run().Fail(source_, error);
    console.WarnAll(contents.warnings);
    if (!contents.unread.empty()) {
      console.Note(absl::StrCat(source_, ": passed over what Keyreel does not read (",
                                absl::StrJoin(contents.unread, ", ", absl::PairFormatter(": ")), ")."));
    }
    if (contents.files.empty()) return absl::NotFoundError(source_ + ": the folder has no animation files.");
    KEYREEL_RETURN_IF_ERROR(library.Prepare(console, name_));
    std::vector<std::string> files;
    std::vector<std::string> names;
    for (const FolderContents::File& file : contents.files) {
      files.push_back(file.path.string());
      names.push_back(file.name);
    }
    names = uploader.store().ClaimNames(console, names);
    uploader.run().Expect(files.size());
    uploader.StoreAll(files, jobs_, [&](size_t index, Session& session) {
      return library.Read(session, files[index], names[index], true);
    });
    return absl::OkStatus();
  }

  absl::Status UploadSource(Console& console, LibraryImport& library, Uploader& uploader) const {
    // A mistyped path is told of without waiting for a server.
    if (std::error_code ignored; (IsFile(source_) || IsReadable(source_)) && !std::filesystem::exists(source_, ignored))
      KEYREEL_RETURN_IF_ERROR(LoadSource(console, source_, {}).status());
    KEYREEL_RETURN_IF_ERROR(library.Prepare(console, name_));
    Plan plan = library.Read(console, source_, name_);
    if (plan.size() > 1 || (plan.front().ok() && plan.front()->name != name_)) {
      KEYREEL_RETURN_IF_ERROR(RequireSeveral(source_));
    } else if (plan.front().ok() && ProjectOf(name_) == name_) {
      return UsageError(absl::StrCat("--name: ", NormalizeName(name_.substr(0, name_.find('@'))).status().message()));
    }
    return uploader.Store(source_, std::move(plan));
  }

  std::string source_;
  std::string name_;
  UploadOptions options_;
  UploadFlags upload_;
  v1::ImportOptions reading_;
  std::optional<uint32_t> jobs_;
  bool takes_several_ = false;
};

}  // namespace

std::unique_ptr<Command> NewUploadCommand() { return std::make_unique<UploadCommand>(); }

}  // namespace keyreel
