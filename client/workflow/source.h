// A SOURCE: a file or an ID, read with the import options.
#pragma once

#include <optional>
#include <string>

#include "client/workflow/session.h"
#include "core/formats/importing.h"
#include "keyreel/v1/project.pb.h"

namespace keyreel {

struct Source : Imported {
  // As the user gave it.
  std::string label;
  // When a file was last saved before it was read.
  std::filesystem::file_time_type saved;
  // Set if it came from the server.
  std::optional<v1::VersionInfo> info;
  // Set if it was bound to a skeleton from the server.
  std::optional<v1::VersionInfo> skeleton_info;
  // ClientOptions::source_root, when it was read.
  std::filesystem::path source_root;
};

// Whether `text` is read from the disk rather than the server: an existing file wins over a name.
bool IsFile(const std::string& text);

// Whether it is a Roblox model or place.
bool IsRobloxFile(const std::string& text);

// Reports warnings to the session.
absl::StatusOr<Source> LoadSource(Session& session, const std::string& text, const v1::ImportOptions& options);

// The same, without the clips that nobody wants unless the options pick them.
// With a `platform`, it is cooked for that: by the server for an ID, and with the built-in presets for a file.
absl::StatusOr<Source> LoadWantedClips(Session& session, const std::string& text, const v1::ImportOptions& options,
                                       const std::string& platform = "");

// The source's only clip, or none, with its character.
absl::StatusOr<Bundle> OnlyBundle(const Source& source);

// One asset, with all that it needs.
struct LoadedBundle {
  // As the user gave it.
  std::string label;
  Bundle bundle;
  // The version that it is, if it came from the server.
  std::optional<v1::VersionInfo> info;
  // What it was read with.
  v1::ImportOptions options;
};

// Loads a clip, skeleton, mesh or composition. A file of several clips is a usage error unless the options pick one.
// What a file refers to but does not hold is fetched.
absl::StatusOr<LoadedBundle> LoadBundle(Session& session, const std::string& text,
                                        const v1::ImportOptions& options = {}, const std::string& platform = "");

// The presets and platforms of the project that a version is in. A file or a temporary ID has none of its own.
absl::StatusOr<v1::ProjectSettings> LoadProjectSettings(Session& session, const std::optional<v1::VersionInfo>& info);

// Client::Link, which needs a server only if some reference is not yet pinned.
absl::Status Link(Session& session, Bundle& bundle);

}  // namespace keyreel
