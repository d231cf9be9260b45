#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/cook/cook_bundle.h"
#include "core/model/name_list.h"
#include "core/model/settings_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/cook/cook.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

using google::protobuf::RepeatedPtrField;

constexpr size_t kMaxProjectEntries = 1024;
// A clip with fewer frames than this has too few to spare any.
constexpr double kFewestToStrip = 10;

template <typename Entry>
const Entry* Named(const RepeatedPtrField<Entry>& entries, absl::string_view name) {
  const auto found = std::find_if(entries.begin(), entries.end(), [&](const Entry& it) { return it.name() == name; });
  return found == entries.end() ? nullptr : &*found;
}

template <typename Entry, typename Fill>
void AddUnlessThere(RepeatedPtrField<Entry>& entries, const char* name, const Fill& fill) {
  if (Named(entries, name) != nullptr) return;
  Entry& entry = *entries.Add();
  entry.set_name(name);
  fill(entry);
}

template <typename Entry>
absl::StatusOr<Entry> Require(const RepeatedPtrField<Entry>& entries, absl::string_view thing, absl::string_view name) {
  if (const Entry* found = Named(entries, name)) return *found;
  std::set<std::string> names;
  for (const Entry& entry : entries) names.insert(entry.name());
  return absl::NotFoundError(absl::StrCat("there is no ", thing, " named ", Quoted(name), ". Use one of ",
                                          ListNames(names), ", or add it with keyreel project."));
}

std::optional<double> ForPlatform(const RepeatedPtrField<v1::NamedNumber>& values, absl::string_view platform) {
  const v1::NamedNumber* found = Named(values, platform);
  if (found == nullptr) found = Named(values, "default");
  return found == nullptr ? std::nullopt : std::optional(found->value());
}

FrameRate RateOf(double per_second) {
  const auto thousandths = static_cast<uint32_t>(std::llround(per_second * 1000));
  const uint32_t common = std::gcd(thousandths, 1000U);
  return {thousandths / common, 1000 / common};
}

// Resampling, then stripping, then variable stripping.
void PlanFrames(const Clip& clip, const v1::Platform& platform, CompressOptions& options) {
  const v1::ClipSettings& settings = clip.settings;
  if (const auto target = ForPlatform(settings.platform_target_frame_rate(), platform.name())) {
    if (RateOf(*target) != clip.frame_rate) options.frame_rate = RateOf(*target);
  }
  const FrameRate rate = options.frame_rate.value_or(clip.frame_rate);
  double frames = std::ceil((clip.length - 2.5 * kKeyTolerance) * rate.PerSecond());
  const auto spread = [&](double by) {
    frames = std::max(std::ceil(frames / by), 1.0);
    options.frame_rate.reset();
    options.frame_count = static_cast<uint32_t>(std::min<double>(frames, kMaxKeysPerTrack)) + 1;
  };
  if (platform.frame_stripping() && settings.allow_frame_stripping() && frames >= kFewestToStrip) {
    if (std::fmod(frames, 2) == 0 && rate.denominator <= UINT32_MAX / 2) {
      options.frame_rate = {rate.numerator, 2 * rate.denominator};
      frames /= 2;
    } else if (platform.strip_odd_frame_counts()) {
      spread(2);
    }
  }
  const double merged = ForPlatform(settings.variable_frame_stripping_settings(), platform.name()).value_or(1);
  if (merged >= 2 && frames > 1) spread(merged);
}

}  // namespace

absl::Status Validate(const v1::ProjectSettings& project) {
  KEYREEL_RETURN_IF_ERROR(
      CheckCount(std::max({project.bone_presets_size(), project.curve_presets_size(), project.platforms_size()}),
                 kMaxProjectEntries, "presets or platforms"));
  KEYREEL_RETURN_IF_ERROR(ValidateChoices(project));
  for (const v1::BonePreset& preset : project.bone_presets()) {
    absl::Status status = CheckRange("max_error", preset.value().max_error(), 1e-9, 1e3);
    status.Update(CheckRange("shell_distance", preset.value().shell_distance(), 1e-6, 1e3));
    KEYREEL_RETURN_IF_ERROR(About("bone preset " + Quoted(preset.name()), status));
  }
  for (const v1::CurvePreset& preset : project.curve_presets()) {
    KEYREEL_RETURN_IF_ERROR(
        About("curve preset " + Quoted(preset.name()), CheckRange("max_error", preset.value().max_error(), 1e-9, 1e9)));
  }
  return absl::OkStatus();
}

v1::ProjectSettings WithBuiltIns(v1::ProjectSettings project) {
  const auto plain = [](auto& /*entry*/) {};
  const auto within = [](double error) { return [error](auto& it) { it.mutable_value()->set_max_error(error); }; };
  auto& bones = *project.mutable_bone_presets();
  AddUnlessThere(bones, "default", within(v1::BoneCompression().max_error()));
  AddUnlessThere(bones, "precise", within(0.00002));
  AddUnlessThere(bones, "small", within(0.001));
  AddUnlessThere(bones, "packed", [](v1::BonePreset& it) { it.mutable_value()->set_layout(v1::LAYOUT_PACKED); });
  auto& curves = *project.mutable_curve_presets();
  AddUnlessThere(curves, "default", within(v1::CurveCompression().max_error()));
  AddUnlessThere(curves, "precise", within(0.0001));
  AddUnlessThere(curves, "small", within(0.01));
  auto& platforms = *project.mutable_platforms();
  for (const char* name : {"default", "desktop", "console"}) AddUnlessThere(platforms, name, plain);
  AddUnlessThere(platforms, "mobile", [](v1::Platform& it) { it.set_frame_stripping(true); });
  AddUnlessThere(platforms, "server", [](v1::Platform& it) { it.set_dedicated_server(true); });
  return project;
}

absl::StatusOr<v1::Platform> FindPlatform(const v1::ProjectSettings& project, absl::string_view name) {
  return Require(WithBuiltIns(project).platforms(), "platform", name);
}

absl::StatusOr<CookPlan> PlanCook(const Clip& clip, const v1::ProjectSettings& project, absl::string_view platform) {
  const v1::ProjectSettings all = WithBuiltIns(project);
  const v1::ClipSettings& settings = clip.settings;
  KEYREEL_ASSIGN_OR_RETURN(const v1::Platform target, Require(all.platforms(), "platform", platform));
  KEYREEL_ASSIGN_OR_RETURN(const v1::BonePreset bones,
                           Require(all.bone_presets(), "bone preset", settings.bone_compression_settings()));
  KEYREEL_ASSIGN_OR_RETURN(const v1::CurvePreset curves,
                           Require(all.curve_presets(), "curve preset", settings.curve_compression_settings()));
  CookPlan plan{.compress = {.max_error = bones.value().max_error(),
                             .shell_distance = bones.value().shell_distance(),
                             .layout = bones.value().layout(),
                             .max_curve_error = curves.value().max_error()}};
  PlanFrames(clip, target, plan.compress);
  const v1::ServerStripping stripping = settings.strip_anim_data_on_dedicated_server();
  plan.strip_tracks =
      target.dedicated_server() && !settings.enable_root_motion() &&
      (stripping == v1::SERVER_STRIPPING_USE_PROJECT_SETTING ? project.strip_anim_data_on_dedicated_server()
                                                             : stripping == v1::SERVER_STRIPPING_STRIP);
  return plan;
}

}  // namespace keyreel
