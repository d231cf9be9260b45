// Biovision Hierarchy files, as docs/formats/bvh.md describes them.
#pragma once

#include "core/formats/document.h"

namespace keyreel {

// Gives one clip, or none if the file has no frames. Holds one block of the text at a time.
absl::StatusOr<Document> ReadBvh(const ByteSource& bytes, const std::filesystem::path& path, const ReadOptions& options,
                                 Warnings& warnings);

// Keeps each joint's world position and rotation at each frame of the clip, of which there may be one at most.
absl::Status WriteBvh(const Document& document, const WriteOptions& options, ByteSink& sink, Warnings& warnings);

}  // namespace keyreel
