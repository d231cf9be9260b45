// Telling which events two lists share.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "keyreel/model/clip.h"

namespace keyreel {

// Each list stays in time order.
std::map<std::string, std::vector<Event>> EventsByName(const std::vector<Event>& events);

struct EventEdits {
  // Places in the first list.
  std::vector<size_t> removed;
  std::vector<Event> added;
};

// What is left of two lists in time order, once each event has been paired with one that is the SameEvent.
EventEdits CompareEvents(const std::vector<Event>& before, const std::vector<Event>& after);

}  // namespace keyreel
