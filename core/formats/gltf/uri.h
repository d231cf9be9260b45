// Where a buffer or an image that a file refers to is.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace keyreel::gltf {

bool IsDataUri(absl::string_view uri);

// The data URIs of one file, of any media type.
class DataUris {
 public:
  // Decodes the large ones and gives `json` with short URIs in their place, as a JSON parser holds a string three
  // times.
  std::string LiftLargeOnes(absl::string_view json);

  // A lifted URI gives its bytes once.
  absl::StatusOr<std::string> Decode(absl::string_view uri);

 private:
  std::map<std::string, std::string> lifted_;
};

// The file that `uri` names, with links resolved. It may not exist. Refuses whatever is not within `folder`.
absl::StatusOr<std::filesystem::path> ResolveUri(absl::string_view uri, const std::filesystem::path& folder);

}  // namespace keyreel::gltf
