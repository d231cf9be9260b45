// Importing a file again, over what an earlier import made.
#pragma once

#include "core/formats/document.h"

namespace keyreel {

// The recorded options with whatever `changes` sets, which also displaces an option that it excludes. A list of
// one empty text clears the recorded ones.
v1::ImportOptions ChangeImportOptions(v1::ImportOptions recorded, const v1::ImportOptions& changes);

// Leaves in `document` what replaces `newest`: no clip if that has none, and otherwise one. That clip gets the settings
// of `newest`, and its events except those of a name that the file has too. With `range_changed`, those stay on their
// frames.
absl::Status PrepareReimport(const Bundle& newest, bool range_changed, Document& document, Warnings& warnings);

}  // namespace keyreel
