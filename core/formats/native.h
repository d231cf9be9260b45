// The .keyreel file, as a row of the table.
#pragma once

#include "core/formats/document.h"

namespace keyreel {

absl::StatusOr<Document> ReadNative(const ByteSource& bytes, const std::filesystem::path& path,
                                    const ReadOptions& options, Warnings& warnings);
absl::Status WriteNative(const Document& document, const WriteOptions& options, ByteSink& sink, Warnings& warnings);

}  // namespace keyreel
