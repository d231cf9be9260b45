// glTF 2.0, as docs/formats/gltf.md describes it.
#pragma once

#include "core/formats/document.h"

namespace keyreel {

// Reads .gltf and .glb alike, and tells them apart by content.
absl::StatusOr<Document> ReadGltf(const ByteSource& bytes, const std::filesystem::path& path,
                                  const ReadOptions& options, Warnings& warnings);

// Both write one self-contained file, and stream its buffer.
absl::Status WriteGltf(const Document& document, const WriteOptions& options, ByteSink& sink, Warnings& warnings);
absl::Status WriteGlb(const Document& document, const WriteOptions& options, ByteSink& sink, Warnings& warnings);

}  // namespace keyreel
