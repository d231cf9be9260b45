// The one table of readers and writers. The extension picks the format, in any letter case, unless a file that is read
// starts with the signature of another.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "core/formats/document.h"

namespace keyreel {

// Whether its extension says that it is animation. A .json file is read too, but most are something else.
bool IsReadable(const std::filesystem::path& path);

// Such as ".glb": those that can be read or, with `written`, those that can be written.
std::vector<std::string> FormatExtensions(bool written);

// The extension, in lower case, of the format that ReadDocument would take the file for.
std::string ExtensionByContent(const std::filesystem::path& path);

// Makes a plain clip of a composed document, as WriteDocument does for a format that cannot hold it.
absl::Status BakeComposition(Document& document, Warnings& warnings);

// Gives the error that WriteDocument would for an unknown extension, so that it can be given before any work is done.
absl::Status CheckWritable(const std::filesystem::path& path);

// The result is valid. Errors and warnings name the file, and a missing one is NOT_FOUND.
absl::StatusOr<Document> ReadDocument(const std::filesystem::path& path, const ReadOptions& options,
                                      Warnings& warnings);

// The file appears whole or not at all. Errors and warnings name it.
absl::Status WriteDocument(const std::filesystem::path& path, const Document& document, const WriteOptions& options,
                           Warnings& warnings);

}  // namespace keyreel
