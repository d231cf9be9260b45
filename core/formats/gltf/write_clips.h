// Clips as glTF animations.
#pragma once

#include "absl/types/span.h"
#include "core/formats/document.h"
#include "core/formats/gltf/output.h"
#include "core/formats/gltf/write_mesh.h"

namespace keyreel::gltf {

// Writes an animation for each clip, and the file's fingerprint. The output's first nodes are the joints of `plain`,
// which is the PlainSkeleton of the document's.
absl::Status WriteClips(const Document& document, const Skeleton& plain, absl::Span<const MorphedNode> morphed,
                        Output& output);

}  // namespace keyreel::gltf
