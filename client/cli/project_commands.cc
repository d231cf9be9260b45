// The commands for a whole project's cooking: project and recompress.
#include <algorithm>
#include <atomic>
#include <thread>

#include "absl/strings/str_format.h"
#include "client/cli/command.h"
#include "client/cli/json.h"
#include "client/cli/result.h"
#include "client/cli/table.h"
#include "client/workflow/storing.h"
#include "core/formats/json/field_path.h"
#include "core/model/id.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/cook/cook.h"

namespace keyreel {
namespace {

std::string Render(const v1::ProjectSettings& settings) {
  const auto word = [](bool value) { return value ? "yes" : "no"; };
  Table bones({"BONE PRESET", "MAX ERROR (m)", "SHELL (m)", "LAYOUT"});
  for (const v1::BonePreset& it : settings.bone_presets()) {
    bones.Add({it.name(), absl::StrCat(it.value().max_error()), absl::StrCat(it.value().shell_distance()),
               EnumWord(it.value().layout())});
  }
  Table curves({"CURVE PRESET", "MAX ERROR"});
  for (const v1::CurvePreset& it : settings.curve_presets())
    curves.Add({it.name(), absl::StrCat(it.value().max_error())});
  Table platforms({"PLATFORM", "FRAME STRIPPING", "OF ODD COUNTS", "DEDICATED SERVER"});
  for (const v1::Platform& it : settings.platforms()) {
    platforms.Add(
        {it.name(), word(it.frame_stripping()), word(it.strip_odd_frame_counts()), word(it.dedicated_server())});
  }
  return absl::StrCat(bones.Render(), "\n", curves.Render(), "\n", platforms.Render(),
                      "\nstrip_anim_data_on_dedicated_server: ", word(settings.strip_anim_data_on_dedicated_server()),
                      "\n");
}

class ProjectCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About(
        "project", "Show or change a project's compression presets and platforms",
        {"keyreel project hero", "keyreel project hero bone_presets.crowd.max_error=0.002",
         "keyreel project hero platforms.handheld.frame_stripping=true strip_anim_data_on_dedicated_server=true"});
    flags.Text("PROJECT", "", name_, "The first part of its assets' names", Flags::kRequired);
    flags.Texts("SETTINGS", "NAME=VALUE", assignments_, "An empty value removes an entry, or restores a built-in one");
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(v1::Project project, client.GetProject(name_));
    if (!assignments_.empty()) {
      // A change to a built-in entry starts from what that is.
      v1::ProjectSettings settings = WithBuiltIns(project.settings());
      std::vector<std::string> notes;
      for (const std::string& assignment : assignments_) {
        const auto parts = SplitAssignment(assignment);
        const absl::Status status =
            parts.ok() ? SetByPath(parts->first, parts->second, settings, &notes) : parts.status();
        if (!status.ok()) return UsageError(status.message());
      }
      for (const std::string& note : notes) console.Note(note);
      *project.mutable_settings() = std::move(settings);
      KEYREEL_ASSIGN_OR_RETURN(project, client.UpdateProject(project));
    }
    *project.mutable_settings() = WithBuiltIns(project.settings());
    if (console.json()) {
      PrintJson(console, SettingsToJson(project));
    } else {
      console.PrintRaw(Render(project.settings()));
    }
    return absl::OkStatus();
  }

 private:
  std::string name_;
  std::vector<std::string> assignments_;
};

struct Recompressed {
  v1::VersionInfo info;
  std::string outcome = "skipped";
  CompressReport report;
  absl::Status status;
};

class RecompressCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About(
        "recompress", "Give every clip in a project or folder a compression preset",
        {"keyreel recompress hero --preset small", "keyreel recompress hero/faces --curve-preset precise --dry-run"});
    flags.Text("FOLDER", "", folder_, "A project, or a folder in one", Flags::kRequired);
    flags.Text("--preset", "NAME", bones_, "The bone_compression_settings to give; keyreel project lists them");
    flags.Text("--curve-preset", "NAME", curves_, "The curve_compression_settings to give");
    flags.Text("--platform", "NAME", platform_, "What to try each clip for, and report its size on");
    flags.Count("-j,--jobs", jobs_, "How many clips at once (default one for each core)");
    flags.Switch("--dry-run", dry_run_, "Report the sizes, and store nothing");
  }

  absl::Status Run(Console& console) override {
    if (bones_.empty() && curves_.empty()) return UsageError("say what to apply, with --preset or --curve-preset.");
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const std::string folder, NormalizeFolder(folder_));
    KEYREEL_ASSIGN_OR_RETURN(project_, client.GetProject(ProjectOf(folder)));
    Clip any;
    ApplyPresets(any);
    KEYREEL_RETURN_IF_ERROR(PlanCook(any, project_.settings(), platform_).status());
    KEYREEL_ASSIGN_OR_RETURN(const Page<v1::VersionInfo> clips,
                             client.ListAssets(folder, {.type = v1::ASSET_TYPE_CLIP}));
    if (clips.items.empty())
      return absl::NotFoundError(absl::StrCat(Quoted(folder), " has no clips. keyreel ls lists what there is."));
    std::vector<Recompressed> results;
    results.reserve(clips.items.size());
    for (const v1::VersionInfo& info : clips.items) results.push_back({info});
    RunAll(client, results);
    return Report(console, results);
  }

 private:
  void ApplyPresets(Clip& clip) const {
    if (!bones_.empty()) clip.settings.set_bone_compression_settings(bones_);
    if (!curves_.empty()) clip.settings.set_curve_compression_settings(curves_);
  }

  void RunAll(const Client& client, std::vector<Recompressed>& results) const {
    std::atomic<size_t> next = 0;
    std::atomic<bool> unreachable = false;
    const size_t threads = std::clamp<size_t>(jobs_.value_or(std::thread::hardware_concurrency()), 1,
                                              std::min<size_t>(results.size(), 256));
    std::vector<std::jthread> workers;
    while (workers.size() < threads) {
      workers.emplace_back([&] {
        for (size_t index = next++; index < results.size(); index = next++) {
          Recompressed& result = results[index];
          result.status = unreachable ? absl::UnavailableError("it was not tried, as the server is out of reach.")
                                      : Apply(client, result);
          if (absl::IsUnavailable(result.status)) unreachable = true;
        }
      });
    }
  }

  // A clip gets the preset only once it is known to keep its bound.
  absl::Status Apply(const Client& client, Recompressed& result) const {
    KEYREEL_ASSIGN_OR_RETURN(Asset asset, client.Get(result.info.id(), {.mesh = false}));
    Clip& clip = *asset.bundle.clip;
    if (clip.settings.do_not_override_compression()) return absl::OkStatus();
    ApplyPresets(clip);
    KEYREEL_ASSIGN_OR_RETURN(const CookPlan plan, PlanCook(clip, project_.settings(), platform_));
    KEYREEL_ASSIGN_OR_RETURN(const Compressed cooked, CookClip(asset.bundle.skeleton, clip, plan));
    result.report = cooked.report;
    UploadOptions upload = AsEditOf(asset.info);
    upload.dry_run = dry_run_;
    upload.provenance.set_message(absl::StrCat("Recompress with ", clip.settings.bone_compression_settings(), " and ",
                                               clip.settings.curve_compression_settings()));
    KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(asset.info.id()));
    KEYREEL_ASSIGN_OR_RETURN(const v1::Receipt receipt, client.Upload(asset.bundle, VersionId(id.number, 0), upload));
    if (!dry_run_) result.info = receipt.info();
    result.outcome = EnumWord(receipt.outcome());
    return absl::OkStatus();
  }

  absl::Status Report(Console& console, const std::vector<Recompressed>& results) const {
    Json assets = Json::array();
    Table table({"NAME", "STATUS", "ID", "SIZE", "RATIO", "WORST ERROR (m)"});
    size_t failures = 0;
    for (const auto& [info, outcome, report, status] : results) {
      if (!status.ok()) console.Error(About(info.name(), status));
      failures += status.ok() ? 0 : 1;
      const bool made = status.ok() && report.bytes > 0;
      assets.push_back(ToJson(info));
      assets.back().update({{"outcome", status.ok() ? outcome : "failed"},
                            {"error", std::string(status.message())},
                            {"bytes", report.bytes},
                            {"raw_bytes", report.raw_bytes},
                            {"worst_error", report.at_frames.error}});
      table.Add({info.name(), status.ok() ? outcome : "failed", info.id(), made ? FormatBytes(report.bytes) : "",
                 made ? absl::StrFormat("%.1f", report.ratio()) : "",
                 made ? absl::StrFormat("%.3g", report.at_frames.error) : ""});
    }
    if (console.json()) {
      PrintJson(console, {{"assets", std::move(assets)}, {"dry_run", dry_run_}});
    } else {
      console.PrintRaw(table.Render());
      if (dry_run_) console.Note("This was a dry run: nothing was stored.");
    }
    if (failures == 0) return absl::OkStatus();
    return absl::UnknownError(
        absl::StrCat(failures, " of ", results.size(), " failed, and keep the presets that they had."));
  }

  std::string folder_;
  std::string bones_;
  std::string curves_;
  std::string platform_ = "default";
  std::optional<uint32_t> jobs_;
  bool dry_run_ = false;
  v1::Project project_;
};

}  // namespace

std::unique_ptr<Command> NewProjectCommand() { return std::make_unique<ProjectCommand>(); }
std::unique_ptr<Command> NewRecompressCommand() { return std::make_unique<RecompressCommand>(); }

}  // namespace keyreel
