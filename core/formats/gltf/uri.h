// Where a buffer or an image that a file refers to is.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace keyreel::gltf {

bool IsDataUri(absl::string_view uri);

// The bytes of a data URI of any media type.
absl::StatusOr<std::string> DecodeDataUri(absl::string_view uri);

// The file that `uri` names, with links resolved. It may not exist. Refuses whatever is not within `folder`.
absl::StatusOr<std::filesystem::path> ResolveUri(absl::string_view uri, const std::filesystem::path& folder);

}  // namespace keyreel::gltf
