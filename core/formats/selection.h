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

// For each clip, why nobody wants it unless they ask for it ("empty", or a "still" take beside a moving one), or
// nothing.
std::vector<std::string> FindIdleClips(const Document& document);

// The document with its only clip, or none. More than one is an error that lists them.
absl::StatusOr<Bundle> OnlyBundle(const Document& document);

// Gives the document's joints the names that they have in `skeleton`, as core/edit/joint_match.h pairs them.
absl::Status AdoptJointNames(const Skeleton& skeleton, const v1::ImportOptions& options, Document& document,
                             Warnings& warnings);

// Puts the clips on the skeleton of `character` by joint name, keeping their motion, and warns of the joints that only
// one of the two has. Without a mesh of its own that fits, the document takes the character's.
absl::Status BindDocument(Document& document, const Bundle& character, Warnings& warnings);

}  // namespace keyreel
