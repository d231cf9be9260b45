// The .krc file, as a row of the table.
#pragma once

#include "core/formats/document.h"
#include "keyreel/v1/project.pb.h"

namespace keyreel {

// Leaves the clip compressed.
absl::StatusOr<Document> ReadKrc(const ByteSource& bytes, const std::filesystem::path& path, const ReadOptions& options,
                                 Warnings& warnings);
// A clip that is not yet compressed is cooked by the built-in presets, for the default platform.
absl::Status WriteKrc(const Document& document, const WriteOptions& options, ByteSink& sink, Warnings& warnings);

// Cooks the bundle's clip, and says within what bound. A preset that the project lacks gives way to the default.
absl::Status CookForKrc(const v1::ProjectSettings& project, absl::string_view platform, Bundle& bundle,
                        Warnings& warnings);

// Gives each compressed clip plain tracks and curves.
absl::Status DecompressClips(Document& document);

}  // namespace keyreel
