#pragma once

#include "core/formats/document.h"

namespace keyreel {

absl::StatusOr<Document> ReadBvh(const ByteSource& bytes, const std::filesystem::path& path, const ReadOptions& options,
                                 Warnings& warnings);
absl::Status WriteBvh(const Document& document, const WriteOptions& options, ByteSink& sink, Warnings& warnings);

}  // namespace keyreel
