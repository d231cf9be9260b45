// The flags of the commands that play an asset.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/command.h"
#include "client/workflow/source.h"
#include "keyreel/playback/player.h"

namespace keyreel {

void DefinePlatformFlag(Flags& flags, std::string& platform);

// A flag that takes a finite number from `low` up.
void DefineNumber(Flags& flags, const std::string& name, const std::string& kind, const std::string& help, double low,
                  std::optional<double>& value);

struct ParameterChange {
  std::string name;
  double value = 0;
  double seconds = 0;
};

// Reads each NAME=VALUE, or if `timed` NAME=VALUE@SECONDS too, and gives them in time order.
absl::StatusOr<std::vector<ParameterChange>> ParseParameters(const std::vector<std::string>& texts, bool timed);

// SOURCE, --param, --slot, --on, --platform and the import options.
struct PlayFlags {
  std::string source;
  std::vector<std::string> parameters;
  std::string slot;
  std::string character;
  std::string platform;
  bool preview = false;
  v1::ImportOptions reading;

  void Define(Flags& flags, const std::string& parameter_help);

  // The skeleton of --on, if that was given.
  absl::StatusOr<std::optional<Skeleton>> LoadCharacter(Console& console) const;
  // These play on `skeleton`, unless that is null. A second source shares only the unit and the platform.
  absl::StatusOr<Player> Load(Console& console, const Skeleton* skeleton) const;
  absl::StatusOr<Player> LoadSecond(Console& console, const std::string& text, const Skeleton* skeleton) const;
};

}  // namespace keyreel
