// Players of a blueprint that keep step with the heaviest of them.
#pragma once

#include <vector>

#include "core/playback/graph_cell.h"

namespace keyreel::playback {

class SyncGroup {
 public:
  // `cells` are players that have `synced`, and outlive it.
  explicit SyncGroup(const std::vector<Cell*>& cells);

  // Brings members that have just become active into step.
  void Align();
  // Moves the active members, and records what each did in its cell.
  void Advance(double seconds, const Cue& cue);
  // The cell has started again, so it is in step only if no other is.
  void Forget(const Cell& cell);

 private:
  struct Member {
    Cell* cell;
    bool in_step = false;
  };

  Beat Shared(Beat beat) const;
  Member* Heaviest(bool in_step);

  std::vector<Member> members_;
  bool marked_;
};

// Moves a player on its own.
void AdvancePlayer(Cell& cell, double seconds, const Cue& cue);

}  // namespace keyreel::playback
