// What keyreel-convert does with each kind of file. Every result is valid.
#pragma once

#include "absl/strings/string_view.h"
#include "core/convert/job.h"

namespace keyreel::convert {

absl::StatusOr<Document> ImportCollada(absl::string_view bytes, Job& job);

// Gives only a mesh, as AttachFbxMeshes takes it, with a flat skeleton of the IDs that it names.
absl::StatusOr<Document> ImportFbxMeshes(absl::string_view bytes, Job& job);

// Takes the nodes, skins and clips as Assimp gives them.
absl::StatusOr<Document> ImportOtherFormat(absl::string_view bytes, Job& job);

}  // namespace keyreel::convert
