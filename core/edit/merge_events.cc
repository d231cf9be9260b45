#include <algorithm>
#include <iterator>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "core/edit/event_changes.h"
#include "core/edit/keys_of.h"
#include "core/edit/merge_parts.h"

namespace keyreel {
namespace {

using Events = std::vector<Event>;

// An order in which the side that an event came from plays no part.
bool Precedes(const Event& a, const Event& b) {
  const auto rank = [](const Event& it) {
    return std::tie(it.time, it.name, it.value, it.duration, it.names_keyframe, it.sync_marker, it.min_weight,
                    it.fires_on_followers);
  };
  return rank(a) < rank(b);
}

// Of two lists that are the same but for rounding.
const Events& Either(const Events* a, const Events* b) {
  return std::lexicographical_compare(b->begin(), b->end(), a->begin(), a->end(), Precedes) ? *b : *a;
}

Stretches Moments(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  times.erase(std::unique(times.begin(), times.end(), SameTime), times.end());
  Stretches moments;
  moments.reserve(times.size());
  for (const double time : times) moments.push_back({time, time});
  return moments;
}

Stretches EditedMoments(const Events& base, const Events& side) {
  const EventEdits edits = CompareEvents(base, side);
  std::vector<double> times;
  times.reserve(edits.removed.size() + edits.added.size());
  for (const size_t index : edits.removed) times.push_back(base[index].time);
  for (const Event& event : edits.added) times.push_back(event.time);
  return Moments(std::move(times));
}

// The events of one name.
Events MergeNamed(const Subject& subject, const Sides<Events>& events, Referee& referee) {
  if (referee.retimed()) {
    return events[referee.PickRetimed(subject, SameEvents(events.ours, events.theirs),
                                      [&](Side side) { return EditedMoments(events.base, events[side]); })];
  }
  if (events.ours == events.base) return events.theirs;
  if (events.theirs == events.base) return events.ours;
  if (SameEvents(events.ours, events.theirs)) return Either(&events.ours, &events.theirs);

  const EventEdits ours = CompareEvents(events.base, events.ours);
  const EventEdits theirs = CompareEvents(events.base, events.theirs);
  const Events& first = Either(&ours.added, &theirs.added);
  const EventEdits apart = CompareEvents(first, &first == &ours.added ? theirs.added : ours.added);
  std::vector<double> disputed;
  // An event that is gone from both may have been moved by either, so what they added has to agree too.
  std::vector<size_t> gone;
  std::set_intersection(ours.removed.begin(), ours.removed.end(), theirs.removed.begin(), theirs.removed.end(),
                        std::back_inserter(gone));
  if (!apart.removed.empty() || !apart.added.empty()) {
    for (const size_t index : gone) disputed.push_back(events.base[index].time);
  }
  for (const size_t index : apart.removed) {
    const double time = first[index].time;
    const auto next = std::partition_point(apart.added.begin(), apart.added.end(),
                                           [&](const Event& it) { return it.time < time && !SameTime(it.time, time); });
    if (next != apart.added.end() && SameTime(next->time, time)) disputed.push_back(time);
  }
  if (!disputed.empty()) return events[referee.Settle(subject, Moments(std::move(disputed)))];

  Events merged;
  for (size_t index = 0; index < events.base.size(); ++index) {
    if (std::binary_search(ours.removed.begin(), ours.removed.end(), index)) continue;
    if (!std::binary_search(theirs.removed.begin(), theirs.removed.end(), index)) merged.push_back(events.base[index]);
  }
  merged.insert(merged.end(), first.begin(), first.end());
  merged.insert(merged.end(), apart.added.begin(), apart.added.end());
  return merged;
}

// Puts them in time order. At one time, those that the base has there keep its order, and come first.
void Order(const Events& base, Events& events) {
  std::map<std::pair<double, std::string>, size_t> places;
  for (size_t index = 0; index < base.size(); ++index)
    places.emplace(std::pair(base[index].time, base[index].name), index);
  const auto place = [&](const Event& event) {
    const auto found = places.find({event.time, event.name});
    return found == places.end() ? base.size() : found->second;
  };
  std::stable_sort(events.begin(), events.end(), [&](const Event& a, const Event& b) {
    return a.time != b.time ? a.time < b.time : place(a) < place(b);
  });
}

}  // namespace

void MergeEvents(const Clips& clips, Referee& referee, Clip& result) {
  const auto named = clips.Map([](const Clip* clip) { return EventsByName(clip->events); });
  for (const std::string& name : KeysOf(named.base, named.ours, named.theirs)) {
    const Events merged = MergeNamed({v1::CONFLICT_KIND_EVENT, name},
                                     named.Map([&](const auto& side) { return ValueOrEmpty(side, name); }), referee);
    result.events.insert(result.events.end(), merged.begin(), merged.end());
  }
  Order(clips.base->events, result.events);
  // Where they are just one side's, they keep that side's order.
  const auto merged = EventsByName(result.events);
  const bool ours = merged == named.ours && (merged != named.theirs || clips.theirs->events == clips.base->events);
  const bool theirs = merged == named.theirs && (merged != named.ours || clips.ours->events == clips.base->events);
  if (ours || theirs) result.events = (ours ? clips.ours : clips.theirs)->events;
  if (!ours && !theirs && merged == named.ours) result.events = Either(&clips.ours->events, &clips.theirs->events);
}

}  // namespace keyreel
