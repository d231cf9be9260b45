// The one table of readers and writers. The extension picks the format, in any letter case.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "core/formats/document.h"

namespace keyreel {

// Whether a reader has this file's extension.
bool IsReadable(const std::filesystem::path& path);

// Gives the error that WriteDocument would for an unknown extension, so that it can be given before any work is done.
absl::Status CheckWritable(const std::filesystem::path& path);

// The result is valid. Errors and warnings name the file, and a missing one is NOT_FOUND.
absl::StatusOr<Document> ReadDocument(const std::filesystem::path& path, const ReadOptions& options,
                                      Warnings& warnings);

// The file appears whole or not at all. Errors and warnings name it.
absl::Status WriteDocument(const std::filesystem::path& path, const Document& document, const WriteOptions& options,
                           Warnings& warnings);

}  // namespace keyreel
