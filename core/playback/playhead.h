// A place in a sequence, which loops, leads other playheads and follows them.
#pragma once

#include <memory>
#include <optional>

#include "core/playback/marker_line.h"
#include "core/playback/sequence.h"

namespace keyreel::playback {

// Where a leader is and how far it has just moved, in terms that a follower of another length can match.
struct Beat {
  // In lengths.
  double phase = 0;
  double cycles = 0;
  // Whether the rest has any meaning.
  bool marked = false;
  // The markers on either side, and how far it is between them.
  absl::string_view from;
  absl::string_view to;
  double fraction = 0;
  double spans = 0;
};

// What one move did.
struct Stride {
  RootMotion root_motion;
  uint64_t loops = 0;
  Beat beat;
  // As in Step.
  double finished_at = 1;
};

class Playhead {
 public:
  explicit Playhead(std::unique_ptr<Sequence> sequence) : sequence_(std::move(sequence)) {}

  Sequence& sequence() const { return *sequence_; }
  double length() const { return sequence_->length(); }
  // It is too short to move in.
  bool still() const;
  double time() const { return time_; }
  void set_loop(bool loop) { loop_ = loop; }
  // It has none until it is given them.
  MarkerLine& markers() { return markers_; }

  // Where it is, as if it had not moved.
  Beat beat() const { return BeatOf(time_, time_); }

  // These work out a move without making it. In a loop, a time may be past the end.
  // What it would lead with on moving from one time to another.
  Beat BeatOf(double from, double to) const;
  // Where Join would take it.
  double TimeJoined(const Beat& leader) const;
  // Where it would be after following a leader forwards from `from`, within the leader's first pass.
  double TimeFollowed(const Beat& leader, double from) const;
  RootMotion Travel(double from, double to) const;

  // These two jump, firing nothing on the way.
  void Seek(double seconds);
  void Join(const Beat& leader);

  Stride Move(double seconds, const Cue& cue);
  // Moves as far as it must to keep step with a leader that it had joined.
  Stride Follow(const Beat& leader, const Cue& cue);
  void Leave(const Cue& cue);

 private:
  bool Marked(const Beat& leader) const { return leader.marked && markers_.size() > 0 && !still(); }
  // The time that matches `leader`, near span `guess`, and not behind `now` if `direction` is not 0.
  std::optional<double> Match(const Beat& leader, double guess, int direction, double now) const;
  void Play(double to, const Cue& cue, Stride& stride);
  void PlayRoundLoop(double seconds, const Cue& cue, Stride& stride);

  std::unique_ptr<Sequence> sequence_;
  MarkerLine markers_;
  double time_ = 0;
  bool loop_ = false;
  // It has yet to leave the place that it jumped from.
  bool jumped_ = false;
  // It has played up to an end, and left.
  bool parked_ = false;
};

}  // namespace keyreel::playback
