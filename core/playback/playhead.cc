#include "core/playback/playhead.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/playback/numbers.h"
#include "core/playback/travel.h"
#include "keyreel/playback/sampler.h"

namespace keyreel::playback {
namespace {

int SignOf(double number) { return number > 0 ? 1 : number < 0 ? -1 : 0; }

}  // namespace

bool Playhead::still() const { return length() <= kKeyTolerance; }

Beat Playhead::BeatOf(double from, double to) const {
  if (still()) return {};
  Beat beat{.phase = to / length(), .cycles = (to - from) / length(), .marked = markers_.size() > 0};
  if (!beat.marked) return beat;
  const double spans = markers_.SpansAt(to, loop_);
  const auto span = static_cast<int64_t>(std::floor(spans));
  beat.from = markers_.At(span, loop_).name;
  beat.to = markers_.At(span + 1, loop_).name;
  beat.fraction = spans - std::floor(spans);
  beat.spans = spans - markers_.SpansAt(from, loop_);
  return beat;
}

void Playhead::Seek(double seconds) {
  time_ = std::clamp(seconds, 0.0, length());
  jumped_ = true;
  parked_ = false;
}

std::optional<double> Playhead::Match(const Beat& leader, double guess, int direction, double now) const {
  const int64_t nearest = std::llround(Sane(guess - leader.fraction, kMostRepeats));
  // Markers in another order than the leader's can only be matched by the one before.
  for (const bool both : {true, false}) {
    for (int64_t tried = 0; tried <= 2 * markers_.size() + 2; ++tried) {
      const int64_t away = (tried + 1) / 2 * (direction < 0 ? -1 : 1);
      const int64_t span = nearest + (tried % 2 == 1 ? -away : away);
      if (!loop_ && (span < -1 || span >= markers_.size())) continue;
      const SyncMarker from = markers_.At(span, loop_);
      const SyncMarker to = markers_.At(span + 1, loop_);
      if (from.name != leader.from || (both && to.name != leader.to)) continue;
      const double time = std::lerp(from.time, to.time, leader.fraction);
      if ((time - now) * direction >= -kKeyTolerance) return time;
    }
  }
  return std::nullopt;
}

double Playhead::TimeJoined(const Beat& leader) const {
  double time = leader.phase * length();
  if (Marked(leader)) time = Match(leader, markers_.SpansAt(time, loop_), 0, 0).value_or(time);
  return loop_ && (time < 0 || time > length()) ? time - std::floor(time / length()) * length() : time;
}

double Playhead::TimeFollowed(const Beat& leader, double from) const {
  if (!Marked(leader)) return leader.phase * length();
  return std::max(Match(leader, markers_.SpansAt(from, loop_) + leader.spans, 1, from).value_or(from), from);
}

RootMotion Playhead::Travel(double from, double to) const {
  if (!loop_ || still()) return sequence_->Travel(from, to);
  const double passed = std::floor(from / length()) * length();
  from = std::clamp(from - passed, 0.0, length());
  to = std::max(to - passed, from);
  if (to <= length()) return sequence_->Travel(from, to);
  const double laps = std::floor(to / length());
  const RootMotion whole = Repeated(sequence_->Travel(0, length()), static_cast<uint64_t>(laps) - 1);
  return Then(Then(sequence_->Travel(from, length()), whole),
              sequence_->Travel(0, std::max(to - laps * length(), 0.0)));
}

void Playhead::Join(const Beat& leader) { Seek(TimeJoined(leader)); }

Stride Playhead::Follow(const Beat& leader, const Cue& cue) {
  const int direction = SignOf(leader.cycles);
  if (direction == 0 || still()) return Move(0, cue);
  double seconds = leader.phase * length() - time_;
  if (Marked(leader)) {
    seconds = Match(leader, markers_.SpansAt(time_, loop_) + leader.spans, direction, time_).value_or(time_) - time_;
  } else if (loop_) {
    seconds += std::round(leader.cycles - seconds / length()) * length();
  } else if (seconds * direction < -kKeyTolerance) {
    // The leader has looped.
    Join(leader);
  }
  return Move(seconds * direction > 0 ? seconds : 0, cue);
}

void Playhead::Play(double to, const Cue& cue, Stride& stride) {
  sequence_->Fire(time_, to, cue);
  stride.root_motion = Then(stride.root_motion, sequence_->Travel(time_, to));
  time_ = to;
}

void Playhead::PlayRoundLoop(double seconds, const Cue& cue, Stride& stride) {
  const double start = seconds > 0 ? 0 : length();
  const double end = length() - start;
  const double total = std::abs(seconds);
  const double first = std::abs(end - time_);
  const double loops = std::min(std::floor(std::max(total - first + kRounding, 0.0) / length()), kMostRepeats);
  const double last = std::clamp(total - first - loops * length(), 0.0, length());
  const Cue opening = cue.Part(0, first / total);
  if (first > 0 || !parked_) Play(end, opening, stride);
  sequence_->Leave(opening.End());
  const auto whole = static_cast<uint64_t>(loops);
  const double resumes = std::max(first, total - last) / total;
  FireRepeatedly(whole, cue.Part(first / total, resumes), [&](const Cue& pass) {
    sequence_->Fire(start, end, pass);
    sequence_->Leave(pass.End());
  });
  if (whole > 0) stride.root_motion = Then(stride.root_motion, Repeated(sequence_->Travel(start, end), whole));
  stride.loops = whole + 1;
  time_ = start;
  // Going backwards, the end is entered only by moving off it, which says which notify states it is in.
  if (seconds > 0 || last > 0) Play(seconds > 0 ? last : start - last, cue.Part(resumes, 1), stride);
}

Stride Playhead::Move(double seconds, const Cue& cue) {
  if (std::exchange(jumped_, false)) sequence_->Leave(cue);
  const double before = time_;
  const double end = seconds > 0 ? length() : 0;
  const bool arrives = seconds != 0 && std::abs(seconds) >= std::abs(end - time_) - kRounding;
  const bool wraps = arrives && loop_ && !still();
  Stride stride;
  if (wraps) {
    PlayRoundLoop(seconds, cue, stride);
    parked_ = false;
  } else if (const double to = arrives ? end : time_ + seconds; to != time_ || !parked_) {
    const Cue part = arrives ? cue.Part(0, (end - time_) / seconds) : cue;
    Play(to, part, stride);
    parked_ = arrives && !loop_;
    if (parked_) {
      sequence_->Leave(part.End());
      stride.finished_at = part.end;
    }
  }
  stride.beat = beat();
  if (still()) return stride;
  stride.beat.cycles = (wraps ? seconds : time_ - before) / length();
  if (stride.beat.marked) {
    const double laps = static_cast<double>(stride.loops) * static_cast<double>(markers_.size()) * SignOf(seconds);
    stride.beat.spans = markers_.SpansAt(time_, loop_) - markers_.SpansAt(before, loop_) + laps;
  }
  return stride;
}

void Playhead::Leave(const Cue& cue) { sequence_->Leave(cue); }

}  // namespace keyreel::playback
