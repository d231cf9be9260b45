#include "core/edit/merge_motion.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "core/edit/splice.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

using Channels = std::vector<Sides<Motion>>;

bool SameKeys(const Channels& channels, Side a, Side b) {
  return std::all_of(channels.begin(), channels.end(),
                     [&](const Sides<Motion>& it) { return SameBits(it[a].track, it[b].track); });
}

Stretches Differences(const Channels& channels, Side a, Side b) {
  Stretches all;
  for (const Sides<Motion>& channel : channels) all = Unite(all, MeasureGap(channel[a], channel[b]).stretches);
  return all;
}

// Between two sides that play alike: one that changed its keys, or else the one that is further from the base, so that
// an edit within the tolerance is not lost to rounding. It does not depend on which is ours.
Side Either(const Sides<Motion>& motion) {
  if (SameBits(motion.ours.track, motion.base.track)) return Side::kTheirs;
  if (SameBits(motion.theirs.track, motion.base.track) || SameBits(motion.ours.track, motion.theirs.track)) {
    return Side::kOurs;
  }
  const auto rank = [&](const Motion& side) {
    return std::pair(MeasureGap(motion.base, side).largest, side.track ? side.track->digest() : std::string());
  };
  return rank(motion.ours) > rank(motion.theirs) ? Side::kOurs : Side::kTheirs;
}

// Which side each changed stretch is taken from. kBase stands for either, where both made the same change.
std::vector<Piece> Plan(const Subject& subject, const Stretches& ours, const Stretches& theirs, const Stretches& apart,
                        Referee& referee) {
  std::vector<Piece> edits;
  for (const Stretch& stretch : ours) edits.push_back({stretch, Side::kOurs});
  for (const Stretch& stretch : theirs) edits.push_back({stretch, Side::kTheirs});
  std::sort(edits.begin(), edits.end(), [](const Piece& a, const Piece& b) {
    return std::pair(a.stretch.start, a.stretch.end) < std::pair(b.stretch.start, b.stretch.end);
  });
  std::vector<Piece> plan;
  for (auto next = edits.begin(); next != edits.end();) {
    // A run of edits that overlap, each taken from where the one before it ends.
    std::vector<Piece> run = {*next++};
    Stretch whole = run.front().stretch;
    Stretches disputed;
    for (; next != edits.end() && Overlap(whole, next->stretch); ++next) {
      const Stretch shared{next->stretch.start, std::min(whole.end, next->stretch.end)};
      if (Overlap(apart, shared)) disputed.push_back(shared);
      if (next->stretch.start == whole.start && next->stretch.end == whole.end) run.back().side = Side::kBase;
      if (next->stretch.end <= whole.end) continue;
      run.push_back({{whole.end, next->stretch.end}, next->side});
      whole.end = next->stretch.end;
    }
    // A run is settled whole, as the motion would jump where an edit was cut short.
    if (!disputed.empty()) run = {{whole, referee.Settle(subject, disputed)}};
    plan.insert(plan.end(), run.begin(), run.end());
  }
  return plan;
}

// `apart` is where the two sides differ in this channel.
absl::StatusOr<TrackPtr> Follow(std::vector<Piece> plan, const Sides<Motion>& motion, const Stretches& apart,
                                bool starts_late, FrameRate rate) {
  const auto needs = [&](Side side) {
    return std::any_of(plan.begin(), plan.end(),
                       [&](const Piece& it) { return it.side == side && Overlap(apart, it.stretch); });
  };
  const bool ours = needs(Side::kOurs);
  const bool theirs = needs(Side::kTheirs);
  if (ours != theirs) return Transplant(ours ? motion.ours : motion.theirs, starts_late, rate);
  const Side either = Either(motion);
  if (!ours) return Transplant(motion[either], starts_late, rate);
  for (Piece& piece : plan) {
    if (piece.side == Side::kBase) piece.side = either;
  }
  return Splice(motion, plan, starts_late, rate);
}

}  // namespace

absl::StatusOr<std::vector<TrackPtr>> MergeMotion(const Subject& subject, const Channels& channels, bool starts_late,
                                                  FrameRate rate, Referee& referee) {
  const bool agree = SameKeys(channels, Side::kOurs, Side::kTheirs);
  const auto edits = [&](Side side) { return Differences(channels, Side::kBase, side); };
  std::optional<Side> whole;
  if (referee.retimed()) {
    whole = referee.PickRetimed(subject, agree, edits);
  } else if (SameKeys(channels, Side::kBase, Side::kOurs)) {
    whole = Side::kTheirs;
  } else if (agree || SameKeys(channels, Side::kBase, Side::kTheirs)) {
    whole = Side::kOurs;
  }
  std::vector<TrackPtr> tracks(channels.size());
  if (whole) {
    for (size_t index = 0; index < channels.size(); ++index) {
      const Sides<Motion>& motion = channels[index];
      // Keys that both have were meant as they are by the side that decided how they start.
      if (SameBits(motion.ours.track, motion.theirs.track)) {
        tracks[index] = motion.ours.track;
      } else {
        KEYREEL_ASSIGN_OR_RETURN(tracks[index], Transplant(motion[*whole], starts_late, rate));
      }
    }
    return tracks;
  }
  std::vector<Stretches> apart;
  Stretches apart_anywhere;
  for (const Sides<Motion>& motion : channels) {
    apart.push_back(MeasureGap(motion.ours, motion.theirs).stretches);
    apart_anywhere = Unite(apart_anywhere, apart.back());
  }
  const std::vector<Piece> plan = Plan(subject, edits(Side::kOurs), edits(Side::kTheirs), apart_anywhere, referee);
  for (size_t index = 0; index < channels.size(); ++index) {
    KEYREEL_ASSIGN_OR_RETURN(tracks[index], Follow(plan, channels[index], apart[index], starts_late, rate));
  }
  return tracks;
}

}  // namespace keyreel
