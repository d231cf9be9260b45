// Settings and composed assets for tests, in protobuf's text format.
#pragma once

#include <map>
#include <stdexcept>
#include <string>

#include <google/protobuf/text_format.h>

#include "keyreel/model/bundle.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {

template <typename Message>
Message Parsed(const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message))
    throw std::runtime_error("not a message: " + text);
  return message;
}

using NamedParts = std::map<std::string, Bundle>;

// On ArmSkeleton: Hand's X goes from `from` to `to` in `length` seconds, at 10 frames a second.
Bundle Ramp(float from, float to, double length = 1, std::vector<Event> events = {});

// In these, $NAME stands for a reference with the ID t/NAME, which is pinned if `parts` has it. They do not validate.
Bundle With(Bundle bundle, const std::string& settings, const NamedParts& parts = {});
Bundle Composed(const std::string& composition, const NamedParts& parts = {});

}  // namespace keyreel
