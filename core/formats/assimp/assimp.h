// The formats that keyreel-convert reads. It runs as a child process, because bad files crash Assimp.
#pragma once

#include "core/formats/document.h"

namespace keyreel {

// Collada and the rarer formats; the extension of `path` says which. A crash, or reaching a cap, is an error.
// KEYREEL_CONVERT_SECONDS and KEYREEL_CONVERT_MEMORY set the caps, and KEYREEL_CONVERT names the program if it is not
// beside this one.
absl::StatusOr<Document> ReadWithAssimp(const ByteSource& bytes, const std::filesystem::path& path,
                                        const ReadOptions& options, Warnings& warnings);

}  // namespace keyreel
