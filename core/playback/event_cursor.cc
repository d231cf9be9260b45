#include "core/playback/event_cursor.h"

#include <algorithm>
#include <utility>

#include "keyreel/playback/sampler.h"

namespace keyreel::playback {
namespace {

using Edge = EventList::Edge;

// Fractions of a step that differ only by rounding keep the order that they were added in.
constexpr double kSameFraction = 1e-12;

// A file that rounds its times may put an event just outside its clip.
double Snapped(double time, double length) {
  const double inside = std::clamp(time, 0.0, length);
  return std::abs(time - inside) <= kKeyTolerance ? inside : time;
}

int Rank(FiredEvent::Kind kind) { return kind == FiredEvent::kEnd ? 0 : kind == FiredEvent::kInstant ? 1 : 2; }

absl::Span<const Edge> EdgesWithin(const std::vector<Edge>& edges, double low, double high) {
  const auto first = std::partition_point(edges.begin(), edges.end(), [&](const Edge& it) { return it.time < low; });
  const auto last = std::partition_point(first, edges.end(), [&](const Edge& it) { return it.time <= high; });
  return absl::MakeConstSpan(edges).subspan(first - edges.begin(), last - first);
}

// Says whether there was room.
template <typename Entry>
bool InsertInOrder(const Entry& entry, size_t capacity, std::vector<Entry>& entries) {
  if (entries.size() == capacity) return false;
  auto place = entries.end();
  while (place != entries.begin() && place[-1].fraction > entry.fraction + kSameFraction) --place;
  entries.insert(place, entry);
  return true;
}

}  // namespace

void EventLog::Clear() {
  events_.clear();
  changes_.clear();
  lost_ = false;
}

void EventLog::Add(const FiredEvent& event) { lost_ |= !InsertInOrder(event, capacity_, events_); }

void EventLog::Add(const Change& change) {
  if (change_capacity_ > 0) lost_ |= !InsertInOrder(change, change_capacity_, changes_);
}

EventList::EventList(std::vector<Event> all, double length) : events(std::move(all)) {
  for (uint32_t index = 0; index < events.size(); ++index) {
    const Event& event = events[index];
    const double start = Snapped(event.time, length);
    if (event.duration <= 0) {
      edges.push_back({start, FiredEvent::kInstant, index});
      continue;
    }
    states.push_back(index);
    edges.push_back({start, FiredEvent::kBegin, index});
    edges.push_back({std::max(event.time + event.duration, std::nextafter(start, HUGE_VAL)), FiredEvent::kEnd, index});
  }
  std::stable_sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) {
    return std::pair(a.time, Rank(a.kind)) < std::pair(b.time, Rank(b.kind));
  });
}

EventCursor::EventCursor(std::shared_ptr<const EventList> list)
    : list_(std::move(list)), open_(list_->states.empty() ? 0 : list_->events.size()) {}

void EventCursor::Fire(uint32_t event, FiredEvent::Kind kind, double fraction, const Cue& cue) {
  const Event& it = list_->events[event];
  const bool silent = cue.muted || cue.weight < it.min_weight || (cue.follower && !it.fires_on_followers);
  if (silent && kind != FiredEvent::kEnd) return;
  if (kind != FiredEvent::kInstant) {
    if (open_[event] == (kind == FiredEvent::kBegin)) return;
    open_[event] = kind == FiredEvent::kBegin;
  }
  cue.log->Add({&it, kind, cue.At(fraction), cue.weight});
}

void EventCursor::Enter(bool forwards, const Cue& cue) {
  entered_ = true;
  for (const Edge& edge : EdgesWithin(list_->edges, at_, at_)) {
    if (edge.kind == FiredEvent::kInstant) Fire(edge.event, edge.kind, 0, cue);
  }
  for (const uint32_t state : list_->states) {
    const double start = list_->events[state].time;
    const double end = start + list_->events[state].duration;
    if (forwards ? start <= at_ && at_ < end : start < at_ && at_ <= end) Fire(state, FiredEvent::kBegin, 0, cue);
  }
}

void EventCursor::Play(double from, double to, const Cue& cue) {
  if (!entered_) {
    at_ = from;
    Enter(to >= from, cue);
  }
  // Going on from where it really stopped means that no rounding of `from` repeats or skips an event.
  from = std::exchange(at_, to);
  if (from == to) return;
  const bool forwards = to > from;
  const absl::Span<const Edge> edges = EdgesWithin(list_->edges, std::min(from, to), std::max(from, to));
  for (size_t count = 0; count < edges.size(); ++count) {
    const Edge& edge = edges[forwards ? count : edges.size() - 1 - count];
    const double fraction = (edge.time - from) / (to - from);
    if (edge.kind != FiredEvent::kInstant) {
      Fire(edge.event, (edge.kind == FiredEvent::kBegin) == forwards ? FiredEvent::kBegin : FiredEvent::kEnd, fraction,
           cue);
    } else if (edge.time != from) {
      Fire(edge.event, edge.kind, fraction, cue);
    }
  }
}

void EventCursor::Leave(const Cue& cue) {
  if (!std::exchange(entered_, false)) return;
  for (const uint32_t state : list_->states) Fire(state, FiredEvent::kEnd, 0, cue);
}

}  // namespace keyreel::playback
