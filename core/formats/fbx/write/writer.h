// Binary FBX 7.4, as docs/formats/fbx-export.md describes it.
#pragma once

#include "core/formats/document.h"

namespace keyreel {

// Writes the joints, any mesh, and a take for each clip. The same document gives the same bytes. Holds one track or one
// mesh object at a time.
absl::Status WriteFbx(const Document& document, const WriteOptions& options, ByteSink& sink, Warnings& warnings);

// The same for a document that has been turned to have Z up and its front at -Y, which the file then declares.
absl::Status WriteZUpFbx(const Document& document, ByteSink& sink, Warnings& warnings);

}  // namespace keyreel
