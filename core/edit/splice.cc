#include "core/edit/splice.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/edit/cut.h"
#include "core/edit/loose_keys.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

bool WaitsForFirstKey(const Motion& motion) { return motion.track && motion.track->times().front() > kKeyTolerance; }

// A track that plays as `motion` from time 0, whether or not tracks start late.
absl::StatusOr<TrackPtr> FromTimeZero(const Motion& motion, FrameRate rate) {
  if (motion.track && !WaitsForFirstKey(motion)) return motion.track;
  LooseKeys keys = motion.track ? Loosen(*motion.track) : LooseKeys();
  keys.insert(keys.begin(), {.value = motion.At(0), .easing = motion.Drives(0) ? v1::EASING_LINEAR : v1::EASING_STEP});
  return Tighten(motion.width(), keys, rate, nullptr);
}

// The pieces with the base between them, from the beginning of time to its end.
std::vector<Piece> FillGaps(const std::vector<Piece>& pieces) {
  std::vector<Piece> whole;
  double reached = -HUGE_VAL;
  const auto add = [&](double end, Side side) {
    if (whole.empty() || whole.back().side != side) whole.push_back({{reached, end}, side});
    reached = whole.back().stretch.end = end;
  };
  for (const Piece& piece : pieces) {
    if (piece.stretch.start > reached && !SameTime(piece.stretch.start, reached)) add(piece.stretch.start, Side::kBase);
    add(piece.stretch.end, piece.side);
  }
  if (reached != HUGE_VAL) add(HUGE_VAL, Side::kBase);
  return whole;
}

// The last key at `seconds`, or before it. Keys that only rounding sets apart are at one time.
size_t KeyAt(const LooseKeys& keys, double seconds) {
  const auto next = std::partition_point(keys.begin(), keys.end(), [&](const LooseKey& key) {
    return key.time <= seconds || SameTime(key.time, seconds);
  });
  return std::max<size_t>(next - keys.begin(), 1) - 1;
}

// Whether the span after `last` still has its shape if it ends at `next` instead of at `own`.
bool Joins(const Motion& motion, const LooseKey& last, const LooseKey& own, const LooseKey& next) {
  if (motion.holds || last.easing == v1::EASING_STEP) return true;
  if (!SameValue(motion, own.value, next.value)) return false;
  if (last.easing != v1::EASING_CUBIC || motion.channel != v1::CHANNEL_ROTATION) return true;
  // A cubic runs through the numbers themselves, so another sign or length for one rotation would bend it.
  return std::equal(own.value.begin(), own.value.end(), next.value.begin(),
                    [](float a, float b) { return std::abs(a - b) < 1e-4F; });
}

}  // namespace

absl::StatusOr<TrackPtr> Splice(const Sides<Motion>& motions, const std::vector<Piece>& pieces, bool starts_late,
                                FrameRate rate) {
  std::vector<Piece> whole = FillGaps(pieces);
  // What nothing drives yet is left to other clips.
  const auto idle = [&](const Piece& piece) {
    return starts_late && !motions[piece.side].Drives(piece.stretch.end - kJump);
  };
  whole.erase(whole.begin(), std::find_if_not(whole.begin(), whole.end(), idle));
  if (whole.empty()) return TrackPtr();
  if (const Motion& first = motions[whole.front().side]; starts_late && !first.Drives(0)) {
    whole.front().stretch.start = std::max(whole.front().stretch.start, first.track->times().front());
  }

  std::map<Side, std::vector<double>> cuts;
  for (const Piece& piece : whole) {
    std::vector<double>& times = cuts[piece.side];
    for (const double time : {piece.stretch.start, piece.stretch.end}) {
      if (std::isfinite(time)) times.push_back(time);
    }
  }
  std::map<Side, LooseKeys> divided;
  for (auto& [side, times] : cuts) {
    KEYREEL_ASSIGN_OR_RETURN(const TrackPtr track, FromTimeZero(motions[side], rate));
    const LooseKeys own = Loosen(*track);
    std::erase_if(times, [&](double time) { return SameTime(own[KeyAt(own, time)].time, time); });
    KEYREEL_ASSIGN_OR_RETURN(divided[side], DivideAt(*track, times, motions[side].holds, rate));
  }

  LooseKeys keys;
  for (const Piece& piece : whole) {
    const LooseKeys& own = divided[piece.side];
    size_t next = std::isinf(piece.stretch.start) ? 0 : KeyAt(own, piece.stretch.start);
    // `keys` ends with the key that the piece before would have ended on.
    if (!keys.empty()) {
      LooseKey ending = keys.back();
      keys.pop_back();
      LooseKey joint = own[next++];
      joint.in_tangent = ending.in_tangent;
      if (!keys.empty() && !Joins(motions[piece.side], keys.back(), ending, joint)) {
        ending.time = std::min(ending.time, joint.time - kJump);
        ending.easing = v1::EASING_STEP;
        if (ending.time > keys.back().time) keys.push_back(ending);
      }
      while (!keys.empty() && keys.back().time >= joint.time) keys.pop_back();
      keys.push_back(joint);
    }
    const size_t end = std::isinf(piece.stretch.end) ? own.size() : KeyAt(own, piece.stretch.end) + 1;
    for (; next < end; ++next) keys.push_back(own[next]);
  }
  return Tighten(motions.base.width(), keys, rate, nullptr);
}

absl::StatusOr<TrackPtr> Transplant(const Motion& motion, bool starts_late, FrameRate rate) {
  return motion.starts_late != starts_late && WaitsForFirstKey(motion) ? FromTimeZero(motion, rate) : motion.track;
}

}  // namespace keyreel
