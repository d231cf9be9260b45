// A SOURCE: a file or an ID, read with the import options.
#pragma once

#include <optional>
#include <string>

#include "client/cli/console.h"
#include "core/formats/document.h"

namespace keyreel {

struct Source {
  // As the user gave it.
  std::string label;
  // With only the clip that the options picked, if they picked one.
  Document document;
  // Each of the document's clips' place in the file.
  std::vector<size_t> indices;
  // Whether each one's name is its own, and finds it among the file's clips.
  std::vector<bool> found_by_name;
  // When a file was last saved before it was read.
  std::filesystem::file_time_type saved;
  // Set if it came from the server.
  std::optional<v1::VersionInfo> info;
  // Set if it was bound to a skeleton from the server.
  std::optional<v1::VersionInfo> skeleton_info;
  // The document's mesh is that skeleton's.
  bool mesh_is_borrowed = false;
};

// Whether `text` is read from the disk rather than the server: an existing file wins over a name.
bool IsFile(const std::string& text);

// Whether the value of --rig is a file or an ID, rather than a built-in rig or none.
bool NamesSource(const std::string& rig);

// Whether it is a Roblox model or place.
bool IsRobloxFile(const std::string& text);

// Reports warnings to the console.
absl::StatusOr<Source> LoadSource(Console& console, const std::string& text, const v1::ImportOptions& options);

// The same, without the clips that nobody wants unless the options pick them.
absl::StatusOr<Source> LoadWantedClips(Console& console, const std::string& text, const v1::ImportOptions& options);

// The source's only clip, or none, with its character.
absl::StatusOr<Bundle> OnlyBundle(const Source& source);

}  // namespace keyreel
