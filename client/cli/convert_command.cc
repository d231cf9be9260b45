// get and convert, which differ only in what people reach for.
#include <filesystem>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "client/cli/import_flags.h"
#include "client/cli/json.h"
#include "client/cli/play_flags.h"
#include "client/workflow/source.h"
#include "client/workflow/source_files.h"
#include "core/formats/krc.h"
#include "core/formats/selection.h"
#include "core/formats/table.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

class ConvertCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About(
        "convert", "Write a file or an ID in another format",
        {"keyreel convert take.bvh --unit 0.0254 -o take.glb", "keyreel convert fox.glb --clip Run -o run.keyreel"});
    DefineFlags(flags, "SOURCE", "A file or an ID");
  }

  absl::Status Run(Console& console) override {
    if (const absl::Status known = CheckWritable(output_); !known.ok()) return UsageError(known.message());
    KEYREEL_ASSIGN_OR_RETURN(Source source, LoadWantedClips(console, source_, reading_, platform_));
    if (absl::EqualsIgnoreCase(std::filesystem::path(output_).extension().string(), ".krc"))
      KEYREEL_RETURN_IF_ERROR(CookOnce(console, source));
    Warnings warnings;
    KEYREEL_RETURN_IF_ERROR(WriteDocument(output_, source.document, {.unit = reading_.unit()}, warnings));
    console.WarnAll(warnings);
    if (console.json()) {
      Json json = source.info ? ToJson(*source.info) : Json::object();
      json["file"] = output_;
      PrintJson(console, json);
    } else {
      console.PrintLine(absl::StrCat("Wrote ", output_, " from ", source.info ? source.info->id() : source_));
    }
    return absl::OkStatus();
  }

 protected:
  void DefineFlags(Flags& flags, const std::string& source_name, const std::string& source_help) {
    flags.Text(source_name, "", source_, source_help, Flags::kRequired);
    flags.Text("-o,--output", "FILE", output_, "The extension picks the format; .keyreel is lossless",
               Flags::kRequired);
    DefinePlatformFlag(flags, platform_);
    DefineImportFlags(flags, reading_);
  }

  std::string source_;
  std::string output_;
  std::string platform_;
  v1::ImportOptions reading_;

 private:
  // Leaves one clip, compressed once from source keys and by its project's presets.
  absl::Status CookOnce(Console& console, Source& source) const {
    Warnings warnings;
    if (source.document.composition) {
      if (!platform_.empty()) {
        KEYREEL_ASSIGN_OR_RETURN(source, LoadWantedClips(console, source.info ? source.info->id() : source_, reading_));
      }
      KEYREEL_RETURN_IF_ERROR(About(output_, BakeComposition(source.document, warnings)));
    }
    if (source.document.clips.size() == 1 && !source.document.clips.front().compressed) {
      KEYREEL_ASSIGN_OR_RETURN(const v1::ProjectSettings project, LoadProjectSettings(console, source.info));
      KEYREEL_ASSIGN_OR_RETURN(Bundle bundle, OnlyBundle(source));
      KEYREEL_RETURN_IF_ERROR(
          About(output_, CookForKrc(project, platform_.empty() ? "default" : platform_, bundle, warnings)));
      source.document = ToDocument(std::move(bundle));
    }
    console.WarnAll(warnings, output_);
    return absl::OkStatus();
  }
};

class GetCommand : public ConvertCommand {
 public:
  void Define(Flags& flags) override {
    flags.About("get", "Fetch an asset, with its character, into a file",
                {"keyreel get hero/walk -o walk.glb", "keyreel get keyreel://42@3 -o walk.bvh",
                 "keyreel get hero/walk --no-mesh -o walk.keyreel"});
    DefineFlags(flags, "ID", "Any ID or name");
    flags.Switch("--source", original_, "Fetch the original file that upload --keep-source stored");
  }

  absl::Status Run(Console& console) override {
    if (!original_) return ConvertCommand::Run(console);
    if (reading_.ByteSizeLong() > 0 || !platform_.empty())
      return UsageError("--source gives the file as it was, so it takes no import options or --platform.");
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const auto files, client.GetSources(source_, console.WithProgress(source_)));
    KEYREEL_RETURN_IF_ERROR(WriteSourceFiles(files, output_));
    using std::filesystem::path;
    if (!absl::EqualsIgnoreCase(path(output_).extension().string(), path(files.front().name).extension().string())) {
      console.Warn(absl::StrCat(output_, " holds the bytes of ", files.front().name, ", whatever its extension says."));
    }
    if (console.json()) {
      PrintJson(console, {{"file", output_}, {"source_name", files.front().name}, {"side_files", files.size() - 1}});
    } else {
      console.PrintLine(absl::StrCat("Wrote ", output_, ", which was uploaded as ", files.front().name));
    }
    return absl::OkStatus();
  }

 private:
  bool original_ = false;
};

}  // namespace

std::unique_ptr<Command> NewConvertCommand() { return std::make_unique<ConvertCommand>(); }
std::unique_ptr<Command> NewGetCommand() { return std::make_unique<GetCommand>(); }

}  // namespace keyreel
