// The import options that mean the same whatever the format. docs/reference/import.md says what each does.
#pragma once

#include "core/formats/document.h"

namespace keyreel {

// Refuses a length of a BVH unit that is not usable.
absl::Status CheckUnit(double metres);

// Refuses a value that is malformed, naming its option.
absl::Status ValidateImportOptions(const v1::ImportOptions& options);

// Applies valid options to a valid document, except `clip`, `clip_index`, `skeleton` and those that readers honour.
absl::Status ApplyImportOptions(const v1::ImportOptions& options, Document& document, Warnings& warnings);

}  // namespace keyreel
