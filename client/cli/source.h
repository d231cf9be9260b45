// A SOURCE: a file or an ID, with the flags that say how to read it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "client/cli/command.h"
#include "core/formats/document.h"

namespace keyreel {

struct SourceFlags {
  std::string clip;
  std::optional<uint32_t> clip_index;
  std::optional<double> unit;
  std::string skeleton;
  bool no_mesh = false;

  void Define(Flags& flags);
  // Only for commands whose result a mesh is part of.
  void DefineNoMesh(Flags& flags);

  bool picks_clip() const { return !clip.empty() || clip_index; }
  v1::ImportOptions import_options() const;
};

struct Source {
  // As the user gave it.
  std::string label;
  // With only the clip that the flags picked, if they picked one.
  Document document;
  // The index in the file of the document's first clip.
  size_t first_index = 0;
  // Set if it came from the server.
  std::optional<v1::VersionInfo> info;
};

// Whether `text` is read from the disk rather than the server: an existing file wins over a name.
bool IsFile(const std::string& text);

// Reports warnings to the console.
absl::StatusOr<Source> LoadSource(Console& console, const std::string& text, const SourceFlags& flags);

// The same, without a file's empty clips unless the flags pick one.
absl::StatusOr<Source> LoadWantedClips(Console& console, const std::string& text, const SourceFlags& flags);

// The source's only wanted clip, or none, with its character.
absl::StatusOr<Bundle> OnlyBundle(const Source& source);

}  // namespace keyreel
