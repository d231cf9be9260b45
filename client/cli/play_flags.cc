#include "client/cli/play_flags.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "client/cli/import_flags.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

bool ReadFinite(absl::string_view text, double& number) {
  return absl::SimpleAtod(text, &number) && std::isfinite(number);
}

// For a second source, which shares only the unit.
v1::ImportOptions Plain(const v1::ImportOptions& reading) {
  v1::ImportOptions plain;
  plain.set_mesh(false);
  if (reading.has_unit()) plain.set_unit(reading.unit());
  return plain;
}

}  // namespace

void DefinePlatformFlag(Flags& flags, std::string& platform) {
  flags.Text("--platform", "NAME", platform,
             "As cooked for default, desktop, console, mobile, server or the project's own");
}

void DefineNumber(Flags& flags, const std::string& name, const std::string& kind, const std::string& help, double low,
                  std::optional<double>& value) {
  flags.Callback("Options", name, kind, help, [&value, low](const std::string& text) {
    if (!ReadFinite(text, value.emplace())) return Invalid(Quoted(text), " is not a number");
    return *value >= low ? absl::OkStatus() : Invalid(Quoted(text), " is below ", low);
  });
}

absl::StatusOr<std::vector<ParameterChange>> ParseParameters(const std::vector<std::string>& texts, bool timed) {
  std::vector<ParameterChange> changes;
  for (const absl::string_view text : texts) {
    const size_t equals = text.rfind('=');
    const std::vector<absl::string_view> numbers = absl::StrSplit(text.substr(equals + 1), '@');
    ParameterChange& change = changes.emplace_back(ParameterChange{std::string(text.substr(0, equals))});
    const bool flag = numbers[0] == "true" || numbers[0] == "false";
    change.value = numbers[0] == "true" ? 1 : 0;
    if (equals == absl::string_view::npos || numbers.size() > (timed ? 2U : 1U) ||
        !(flag || ReadFinite(numbers[0], change.value)) ||
        (numbers.size() == 2 && !ReadFinite(numbers[1], change.seconds))) {
      return UsageError(absl::StrCat("--param: ", Quoted(text), " is not NAME=NUMBER. Give one such as x=0.5."));
    }
  }
  std::stable_sort(changes.begin(), changes.end(), [](const auto& a, const auto& b) { return a.seconds < b.seconds; });
  return changes;
}

void PlayFlags::Define(Flags& flags, const std::string& parameter_help) {
  flags.Text("SOURCE", "", source, "A file or an ID", Flags::kRequired);
  flags.Texts("--param", "NAME=VALUE", parameters, parameter_help);
  flags.Text("--slot", "NAME", slot, "The slot of a montage or the character of a shot (default its first)");
  flags.Text("--on", "SOURCE", character, "Play on this character's skeleton, by its retargeting modes");
  DefinePlatformFlag(flags, platform);
  DefineImportFlags(flags, reading);
}

absl::StatusOr<std::optional<Skeleton>> PlayFlags::LoadCharacter(Console& console) const {
  if (character.empty()) return std::nullopt;
  KEYREEL_ASSIGN_OR_RETURN(Source loaded, LoadSource(console, character, Plain(reading)));
  return std::move(loaded.document.skeleton);
}

absl::StatusOr<Player> PlayFlags::Load(Console& console, const Skeleton* skeleton) const {
  v1::ImportOptions options = reading;
  options.set_mesh(false);
  KEYREEL_ASSIGN_OR_RETURN(const LoadedBundle loaded, LoadBundle(console, source, options, platform));
  return About(source, Player::Create(loaded.bundle, {skeleton, preview, slot, kMaxEvents}));
}

absl::StatusOr<Player> PlayFlags::LoadSecond(Console& console, const std::string& text,
                                             const Skeleton* skeleton) const {
  return PlayFlags{.source = text, .platform = platform, .preview = preview, .reading = Plain(reading)}.Load(console,
                                                                                                             skeleton);
}

}  // namespace keyreel
