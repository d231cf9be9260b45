// What several writers have no place for, in the words of their warnings.
#pragma once

#include <set>
#include <string>
#include <vector>

#include <google/protobuf/message.h>

#include "core/formats/document.h"

namespace keyreel {

// The names of the fields of `settings` that are not at their default.
std::set<std::string> ChangedSettings(const google::protobuf::Message& settings);

// A phrase, such as "2 events", for each kind of thing in `document` that a format of bare animation cannot hold:
// sockets, events, keyframe records, opaque data, settings and timecodes.
std::vector<std::string> BeyondAnimation(const Document& document);

}  // namespace keyreel
