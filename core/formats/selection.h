// Choosing among a document's clips, and changing its skeleton.
#pragma once

#include <cstddef>

#include "absl/strings/string_view.h"
#include "core/formats/document.h"

namespace keyreel {

Document ToDocument(Bundle bundle);

// A name that matches exactly wins over one that matches ignoring case. Errors list the clips that there are.
absl::StatusOr<size_t> FindClip(const Document& document, absl::string_view name);
absl::Status CheckClipIndex(const Document& document, size_t index);

// Removes the clips that nobody wants unless they ask for them: the empty ones. Gives a sentence about each.
std::vector<std::string> DropIdleClips(Document& document);

// The document with its only clip, or none. More than one is an error that lists them.
absl::StatusOr<Bundle> OnlyBundle(const Document& document);

// Puts the clips on the skeleton of `character`, keeping their motion. Without a mesh of its own, the document takes
// the character's.
absl::Status BindDocument(Document& document, const Bundle& character);

}  // namespace keyreel
