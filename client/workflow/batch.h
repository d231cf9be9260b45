// Many pieces of work at once, told of as if they were done one after another.
#pragma once

#include <cstddef>
#include <functional>

#include "client/workflow/session.h"

namespace keyreel {

// For the part of a piece of work whose result depends on the pieces before it.
class WorkTurn {
 public:
  virtual ~WorkTurn() = default;

  // Returns once every earlier piece has passed its turn.
  virtual void Wait() = 0;
  // The end of the work does this too.
  virtual void Pass() = 0;
};

struct Batch {
  size_t count = 0;
  // The most pieces at once. 0 keeps every core busy.
  size_t jobs = 0;
  // Asked before each piece, from any thread. May be empty.
  std::function<bool()> interrupted;
};

// Calls `work` for each index, from several threads, and then `done` on this one, in order and after the session has
// had that piece's notes and warnings. After an interruption, or an error that the next piece would meet too, it starts
// no more. Gives how many were not started.
size_t RunBatch(Session& session, const Batch& batch,
                const std::function<absl::Status(size_t, Session&, WorkTurn&)>& work,
                const std::function<void(size_t, const absl::Status&)>& done);

}  // namespace keyreel
