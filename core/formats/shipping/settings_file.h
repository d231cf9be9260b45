// The JSON file that gives an engine what glTF and FBX do not. docs/reference/shipping.md has its form.
#pragma once

#include <string>

#include "core/formats/json/message_json.h"
#include "core/formats/shipping/character.h"

namespace keyreel {

// A montage's, in time order. Anything else has none.
absl::StatusOr<Json> SectionsToJson(const Bundle& bundle);

// `clip` is plain, and has the name that it has in the file.
Json ClipToJson(const NamedBundle& clip, const Json& sections);

// The space of the character's file.
struct FileSpace {
  bool centimetres = false;
  bool z_up = false;
};

// `skeleton` is in the file's axes.
std::string SettingsText(const std::string& engine, const FileSpace& space, const Skeleton& skeleton,
                         const Json& clips);

}  // namespace keyreel
