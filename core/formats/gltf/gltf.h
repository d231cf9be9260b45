#pragma once

#include "core/formats/document.h"

namespace keyreel {

absl::StatusOr<Document> ReadGltf(const ByteSource& bytes, const std::filesystem::path& path,
                                  const ReadOptions& options, Warnings& warnings);
absl::Status WriteGltf(const Document& document, const WriteOptions& options, ByteSink& sink, Warnings& warnings);
absl::Status WriteGlb(const Document& document, const WriteOptions& options, ByteSink& sink, Warnings& warnings);

}  // namespace keyreel
