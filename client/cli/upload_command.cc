#include "absl/strings/str_join.h"
#include "client/cli/import_flags.h"
#include "client/cli/uploader.h"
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
    Uploader uploader(console, upload_);
    std::error_code ignored;
    return uploader.Finish(std::filesystem::is_directory(source_, ignored)
                               ? UploadFolder(console, uploader)
                               : UploadSource(console, uploader, source_, name_));
  }

 private:
  absl::Status RequireSeveral(absl::string_view what) const {
    if (takes_several_) return absl::OkStatus();
    return UsageError(absl::StrCat(what, " makes several assets, so it takes a plain --name and no --base. Upload one ",
                                   "file, and pick its clip with --clip."));
  }

  absl::Status UploadFolder(Console& console, Uploader& uploader) const {
    KEYREEL_RETURN_IF_ERROR(RequireSeveral("a folder"));
    const FolderContents contents = ScanFolder(source_, name_);
    for (const absl::Status& error : contents.errors) KEYREEL_RETURN_IF_ERROR(uploader.Survive(source_, error));
    console.WarnAll(contents.warnings);
    if (!contents.unread.empty()) {
      console.Note(absl::StrCat(source_, ": passed over what Keyreel does not read (",
                                absl::StrJoin(contents.unread, ", ", absl::PairFormatter(": ")), ")."));
    }
    if (contents.files.empty()) return absl::NotFoundError(source_ + ": the folder has no animation files.");
    std::vector<std::string> wanted;
    wanted.reserve(contents.files.size());
    for (const FolderContents::File& file : contents.files) wanted.push_back(file.name);
    const std::vector<std::string> names = uploader.ClaimNames(wanted);
    for (size_t index = 0; index < names.size(); ++index) {
      const std::string file = contents.files[index].path.string();
      KEYREEL_RETURN_IF_ERROR(uploader.Survive(file, UploadSource(console, uploader, file, names[index])));
    }
    return absl::OkStatus();
  }

  absl::Status UploadSource(Console& console, Uploader& uploader, const std::string& text,
                            const std::string& name) const {
    KEYREEL_ASSIGN_OR_RETURN(const Source source, LoadWantedClips(console, text, reading_));
    if (source.document.clips.size() > 1) {
      KEYREEL_RETURN_IF_ERROR(RequireSeveral(text));
    } else if (ProjectOf(name) == name) {
      return UsageError(absl::StrCat("--name: ", NormalizeName(name.substr(0, name.find('@'))).status().message()));
    }
    return uploader.Upload(source, reading_, name, options_);
  }

  std::string source_;
  std::string name_;
  UploadOptions options_;
  UploadFlags upload_;
  v1::ImportOptions reading_;
  bool takes_several_ = false;
};

}  // namespace

std::unique_ptr<Command> NewUploadCommand() { return std::make_unique<UploadCommand>(); }

}  // namespace keyreel
