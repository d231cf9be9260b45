#include <filesystem>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "client/cli/import_flags.h"
#include "client/cli/json.h"
#include "client/cli/play_flags.h"
#include "client/cli/table.h"
#include "client/workflow/source.h"
#include "core/formats/selection.h"
#include "core/formats/table.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/cook/cook.h"

namespace keyreel {
namespace {

Json WorstToJson(const WorstError& worst, const char* what) {
  return {{"worst_error", worst.error}, {what, worst.name}, {"time", worst.seconds}, {"frame", worst.frame}};
}

std::string Describe(const WorstError& worst, absl::string_view unit, absl::string_view where) {
  if (worst.error == 0) return "0";
  return absl::StrFormat("%.3g%s: %s, %s frame %d (%s)", worst.error, unit, worst.name, where, worst.frame,
                         FormatSeconds(worst.seconds));
}

class CompressCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("compress", "Make a small file that plays within a bound on the error",
                {"keyreel compress hero/walk -o walk.krc",
                 "keyreel compress take.bvh --max-error 0.0005 --layout packed -o take.krc"});
    flags.Text("SOURCE", "", source_, "A file or an ID", Flags::kRequired);
    flags.Text("-o,--output", "FILE.krc", output_, "It holds the skeleton too, and is itself a SOURCE",
               Flags::kRequired);
    DefineNumber(flags, "--max-error", "METRES",
                 "The most that a point on a joint's shell may move (default its preset's)", 0, max_error_);
    DefineNumber(flags, "--shell-distance", "METRES", "How far those points are from the joint", 0, shell_distance_);
    DefineNumber(flags, "--max-curve-error", "NUMBER", "The most that a curve may change", 0, max_curve_error_);
    flags.Callback("Options", "--layout", "runtime|packed", "Sampled in place, or the smallest",
                   [this](const std::string& text) {
                     const bool packed = absl::EqualsIgnoreCase(text, "packed");
                     layout_ = packed ? v1::LAYOUT_PACKED : v1::LAYOUT_RUNTIME;
                     if (packed || absl::EqualsIgnoreCase(text, "runtime")) return absl::OkStatus();
                     return Invalid(Quoted(text), " is not a layout. Give runtime or packed");
                   });
    DefinePlatformFlag(flags, platform_);
    DefineImportFlags(flags, reading_);
  }

  absl::Status Run(Console& console) override {
    if (!absl::EqualsIgnoreCase(std::filesystem::path(output_).extension().string(), ".krc")) {
      return UsageError(absl::StrCat(output_, ": compress writes a .krc file. Give a name that ends so."));
    }
    reading_.set_mesh(false);
    KEYREEL_ASSIGN_OR_RETURN(const LoadedBundle source, LoadBundle(console, source_, reading_));
    Bundle bundle = source.bundle;
    if (!bundle.clip)
      return Invalid(source_, ": it is not a clip, so it has no keys to compress. Bake it, or get it with --platform.");
    KEYREEL_ASSIGN_OR_RETURN(const CookPlan plan, About(source_, Plan(console, source)));
    layout_ = plan.compress.layout;
    KEYREEL_ASSIGN_OR_RETURN(Compressed result, About(source_, CookClip(bundle.skeleton, *bundle.clip, plan)));
    bundle.clip = std::move(result.clip);
    Warnings warnings;
    KEYREEL_RETURN_IF_ERROR(WriteDocument(output_, ToDocument(std::move(bundle)), {}, warnings));
    console.WarnAll(warnings);
    std::error_code error;
    const uint64_t file_bytes = std::filesystem::file_size(output_, error);
    if (!error) result.report.bytes = file_bytes;
    Report(console, result.report);
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<CookPlan> Plan(Console& console, const LoadedBundle& source) const {
    KEYREEL_ASSIGN_OR_RETURN(const v1::ProjectSettings project, LoadProjectSettings(console, source.info));
    Clip clip = *source.bundle.clip;
    // A preset that a flag replaces need not be known, as a project's own is not to a file.
    if (max_error_ && !PlanCook(clip, project, platform_).ok()) clip.settings.clear_bone_compression_settings();
    if (max_curve_error_) clip.settings.clear_curve_compression_settings();
    KEYREEL_ASSIGN_OR_RETURN(CookPlan plan, PlanCook(clip, project, platform_));
    CompressOptions& options = plan.compress;
    options.max_error = max_error_.value_or(options.max_error);
    options.shell_distance = shell_distance_.value_or(options.shell_distance);
    options.max_curve_error = max_curve_error_.value_or(options.max_curve_error);
    options.layout = layout_.value_or(options.layout);
    return plan;
  }

  void Report(Console& console, const CompressReport& report) const {
    if (console.json()) {
      return PrintJson(console, {{"file", output_},
                                 {"layout", layout_ == v1::LAYOUT_PACKED ? "packed" : "runtime"},
                                 {"bytes", report.bytes},
                                 {"raw_bytes", report.raw_bytes},
                                 {"ratio", report.ratio()},
                                 {"frames", report.frames},
                                 {"bound", report.bound},
                                 {"at_frames", WorstToJson(report.at_frames, "joint")},
                                 {"between_frames", WorstToJson(report.between_frames, "joint")},
                                 {"curves_at_frames", WorstToJson(report.curves_at_frames, "curve")},
                                 {"curves_between_frames", WorstToJson(report.curves_between_frames, "curve")}});
    }
    console.PrintLine(absl::StrCat("Wrote ", output_, " from ", source_));
    Table table;
    table.Add({"Size", absl::StrFormat("%d bytes, against %d as float32 (%.1f to 1)", report.bytes, report.raw_bytes,
                                       report.ratio())});
    table.Add({"Frames", absl::StrCat(report.frames)});
    table.Add({"Bound", absl::StrCat(report.bound, " m")});
    table.Add({"Worst error", Describe(report.at_frames, " m", "at")});
    table.Add({"Between frames", Describe(report.between_frames, " m", "after")});
    if (!report.curves_at_frames.name.empty()) {
      table.Add({"Worst curve", Describe(report.curves_at_frames, "", "at")});
      table.Add({"Between frames", Describe(report.curves_between_frames, "", "after")});
    }
    console.PrintRaw(table.Render());
  }

  std::string source_;
  std::string output_;
  std::string platform_ = "default";
  std::optional<double> max_error_;
  std::optional<double> shell_distance_;
  std::optional<double> max_curve_error_;
  std::optional<v1::Layout> layout_;
  v1::ImportOptions reading_;
};

}  // namespace

std::unique_ptr<Command> NewCompressCommand() { return std::make_unique<CompressCommand>(); }

}  // namespace keyreel
