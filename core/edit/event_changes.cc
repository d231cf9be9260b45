#include "core/edit/event_changes.h"

#include <algorithm>
#include <list>

#include "core/edit/motion_gap.h"

namespace keyreel {

std::map<std::string, std::vector<Event>> EventsByName(const std::vector<Event>& events) {
  std::map<std::string, std::vector<Event>> named;
  for (const Event& event : events) named[event.name].push_back(event);
  return named;
}

EventEdits CompareEvents(const std::vector<Event>& before, const std::vector<Event>& after) {
  // Thousands of one name at one moment would otherwise each be tried against all the others.
  constexpr int kMostTries = 64;
  EventEdits edits;
  std::list<Event> unpaired(after.begin(), after.end());
  auto first = unpaired.begin();
  for (size_t index = 0; index < before.size(); ++index) {
    const Event& event = before[index];
    while (first != unpaired.end() && first->time < event.time && !SameTime(first->time, event.time)) ++first;
    auto other = first;
    for (int tries = 0; tries < kMostTries && other != unpaired.end(); ++tries, ++other) {
      if (!SameTime(other->time, event.time) || SameEvent(*other, event)) break;
    }
    if (other == unpaired.end() || !SameEvent(*other, event)) {
      edits.removed.push_back(index);
      continue;
    }
    if (other == first) ++first;
    unpaired.erase(other);
  }
  edits.added.assign(unpaired.begin(), unpaired.end());
  return edits;
}

}  // namespace keyreel
