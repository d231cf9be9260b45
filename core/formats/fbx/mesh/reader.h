// A whole FBX file: its animation from Keyreel's own reader, and its meshes from Assimp.
#pragma once

#include "core/formats/document.h"

namespace keyreel {

// Runs keyreel-convert only if the mesh is wanted and the file has one. If that fails, there is a warning and no mesh.
absl::StatusOr<Document> ReadFbx(const ByteSource& bytes, const std::filesystem::path& path, const ReadOptions& options,
                                 Warnings& warnings);

}  // namespace keyreel
