// Firing each event once for each time that playback crosses it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "keyreel/playback/player.h"

namespace keyreel::playback {

// The events and changes of one step, in the order that they came. Adding does not allocate.
class EventLog {
 public:
  explicit EventLog(size_t capacity) : capacity_(capacity) { events_.reserve(capacity); }

  // Until then it passes over changes.
  void KeepChanges() { changes_.reserve(change_capacity_ = capacity_); }

  void Clear();
  void Add(const FiredEvent& event);
  void Add(const Change& change);

  absl::Span<const FiredEvent> events() const { return events_; }
  absl::Span<const Change> changes() const { return changes_; }
  size_t size() const { return events_.size() + changes_.size(); }
  bool lost() const { return lost_; }

 private:
  size_t capacity_;
  std::vector<FiredEvent> events_;
  size_t change_capacity_ = 0;
  std::vector<Change> changes_;
  bool lost_ = false;
};

// Where the events of some part of a step go, and what decides whether they fire.
struct Cue {
  EventLog* log = nullptr;
  // The part of the step, from 0 to 1.
  double start = 0;
  double end = 1;
  float weight = 1;
  // Nothing fires or begins, though what is open still ends.
  bool muted = false;
  // Its clip follows another in a sync group.
  bool follower = false;

  double share() const { return end - start; }
  double At(double fraction) const { return std::lerp(start, end, std::clamp(fraction, 0.0, 1.0)); }
  Cue Part(double from, double to) const { return {log, At(from), At(to), weight, muted, follower}; }
  Cue Piece(double index, double count) const { return Part(index / count, (index + 1) / count); }
  Cue End() const { return Part(1, 1); }
  Cue Scaled(float by) const { return {log, start, end, weight * by, muted, follower}; }
};

// Calls `pass` with equal parts of `cue`, `times` times or until one adds nothing, so that no step is too long to take.
template <typename Pass>
void FireRepeatedly(uint64_t times, const Cue& cue, const Pass& pass) {
  const auto whole = static_cast<double>(times);
  for (uint64_t done = 0; done < times; ++done) {
    const size_t before = cue.log->size();
    pass(cue.Piece(static_cast<double>(done), whole));
    if (cue.log->size() == before) return;
  }
}

// One asset's events, which every playing of it shares.
struct EventList {
  // An instant, or one end of a notify state.
  struct Edge {
    double time;
    // What it is when played forwards.
    FiredEvent::Kind kind;
    uint32_t event;
  };

  EventList(std::vector<Event> all, double length);

  std::vector<Event> events;
  // In time order, and at one time ends come first and beginnings last.
  std::vector<Edge> edges;
  // The notify states, as indices into `events`.
  std::vector<uint32_t> states;
};

class EventCursor {
 public:
  explicit EventCursor(std::shared_ptr<const EventList> list);

  // Goes to `to`, firing what it passes or arrives at. If it had left, it first enters at `from`, which fires what is
  // there and begins the notify states that it is in.
  void Play(double from, double to, const Cue& cue);
  // Ends the open notify states.
  void Leave(const Cue& cue);

  const std::vector<Event>& events() const { return list_->events; }

 private:
  void Enter(bool forwards, const Cue& cue);
  void Fire(uint32_t event, FiredEvent::Kind kind, double fraction, const Cue& cue);

  std::shared_ptr<const EventList> list_;
  std::vector<bool> open_;
  bool entered_ = false;
  double at_ = 0;
};

}  // namespace keyreel::playback
