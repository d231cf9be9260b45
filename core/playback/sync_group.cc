#include "core/playback/sync_group.h"

#include <utility>

namespace keyreel::playback {
namespace {

Beat Record(const Stride& stride, Cell& cell) {
  cell.motion = Then(cell.motion, stride.root_motion);
  cell.looped = stride.loops > 0;
  return stride.beat;
}

}  // namespace

void AdvancePlayer(Cell& cell, double seconds, const Cue& cue) {
  Record(cell.player->Advance(seconds, cue.Scaled(cell.weight)), cell);
}

SyncGroup::SyncGroup(const std::vector<Cell*>& cells) {
  MarkerNames names = cells.front()->synced->marker_names();
  for (Cell* cell : cells) {
    members_.push_back({cell});
    names = InCommon(names, cell->synced->marker_names());
  }
  marked_ = !names.empty();
  for (Cell* cell : cells) {
    if (marked_) cell->synced->KeepMarkers(names);
  }
}

Beat SyncGroup::Shared(Beat beat) const {
  beat.marked = beat.marked && marked_;
  return beat;
}

SyncGroup::Member* SyncGroup::Heaviest(bool in_step) {
  const auto rank = [](const Member& member) {
    return std::pair(member.cell->synced->length() > 0, member.cell->weight);
  };
  Member* best = nullptr;
  for (Member& member : members_) {
    if ((in_step ? member.in_step : member.cell->active) && (best == nullptr || rank(member) > rank(*best))) {
      best = &member;
    }
  }
  return best;
}

void SyncGroup::Align() {
  const Member* anchor = Heaviest(true);
  if (anchor == nullptr) anchor = Heaviest(false);
  for (Member& member : members_) {
    if (!member.cell->active || std::exchange(member.in_step, true) || &member == anchor) continue;
    member.cell->synced->Join(Shared(anchor->cell->synced->beat()));
  }
}

void SyncGroup::Advance(double seconds, const Cue& cue) {
  Align();
  for (Member& member : members_) member.in_step = member.cell->active;
  const Member* leader = Heaviest(false);
  if (leader == nullptr) return;
  const Beat beat = Record(leader->cell->synced->Advance(seconds, cue.Scaled(leader->cell->weight)), *leader->cell);
  for (const Member& member : members_) {
    if (!member.cell->active || &member == leader) continue;
    Cue own = cue.Scaled(member.cell->weight);
    own.follower = true;
    Record(member.cell->synced->Follow(Shared(beat), own), *member.cell);
  }
}

void SyncGroup::Forget(const Cell& cell) {
  for (Member& member : members_) member.in_step = member.in_step && member.cell != &cell;
}

}  // namespace keyreel::playback
