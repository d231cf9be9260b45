// One file for a character: one skeleton, one mesh, and every clip of a folder.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "core/formats/document.h"
#include "core/model/shipped.h"

namespace keyreel {

struct NamedBundle {
  // The rest of the asset's path under the folder, such as combat/jab.
  std::string name;
  Bundle bundle;
  // The ID of the stored skeleton that it pins, or empty.
  std::string skeleton;
};

// Gives the error that WriteCharacter would for the extension, the engine and a file in its way, before any work is
// done.
absl::Status CheckCharacterFile(const std::filesystem::path& path, const std::string& engine);

// Where an engine's events and settings go: hero.glb has hero.json.
std::filesystem::path SettingsPathFor(const std::filesystem::path& path);

// Writes the clips in name order, with composed assets baked. `engine` is godot, unity, unreal or empty; with one, the
// file follows its conventions and SettingsPathFor(path) is written too. If any clip cannot go in, the error has a line
// for each such clip, and nothing is written.
absl::Status WriteCharacter(const std::filesystem::path& path, std::vector<NamedBundle> clips,
                            const std::string& engine, Warnings& warnings);

}  // namespace keyreel
