// What passes between a reader and keyreel-convert. The two are built together, so none of it is a lasting format.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "core/formats/document.h"

namespace keyreel::assimp {

// keyreel-convert import INPUT ORIGIN RESULT [FLAG...], where INPUT is a copy of the file at ORIGIN.
inline constexpr absl::string_view kImportCommand = "import";
inline constexpr absl::string_view kNoMeshFlag = "--no-mesh";
inline constexpr absl::string_view kKeepAxesFlag = "--keep-axes";
inline constexpr absl::string_view kKeepUnitFlag = "--keep-unit";

// Its exit status when an allocation fails. It exits with 0 whenever it wrote a result, even one that is an error.
inline constexpr int kOutOfMemoryStatus = 12;

// A document must be valid. An error keeps its line.
absl::Status WriteResult(const absl::StatusOr<Document>& document, const Warnings& warnings, ByteSink& sink);

// Gives the document, or the error that was written. Trusts nothing: Assimp may have been corrupted by its input.
absl::StatusOr<Document> ReadResult(absl::string_view bytes, Warnings& warnings);

}  // namespace keyreel::assimp
