// Arithmetic on root motion.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "keyreel/playback/root_motion.h"

namespace keyreel::playback {

// The motion that takes a character from one place to the other.
RootMotion Between(const RootMotion& from, const RootMotion& to);

RootMotion Repeated(RootMotion motion, uint64_t times);

// A weighted mean of the steady screw motions that do what each does. That is exact for motions that are steady, and
// for others its error falls with the square of their duration. Whatever the weights leave of 1 stands still.
class MotionSum {
 public:
  void Add(const RootMotion& motion, double weight);
  RootMotion Total() const;

 private:
  // In the moving axes: metres, and an axis times radians.
  glm::dvec3 advance_{0.0};
  glm::dvec3 turn_{0.0};
  glm::dvec3 scale_{0.0};
  double weight_ = 0;
};

RootMotion Mixed(const RootMotion& from, const RootMotion& to, double weight);

// The most pieces that one step of a player is cut into, for any one reason.
inline constexpr int kMostPieces = 4096;

// Root motion is mixed over the cells of a fixed grid, each from its start, so that the sum does not depend on where
// steps happen to end. A cell lasts at most this many seconds.
inline constexpr double kMixingCell = 1.0 / 60;

// Cuts a move at the lines of that grid. `from` and `distance`, which may be negative, count cells, and the move takes
// up `share` of a player's step. `visit` gets each piece as fractions of the move, and whether it ends a cell. A move
// of too many cells for its share is cut into longer, equal ones.
void CutAtGrid(double from, double distance, double share, absl::FunctionRef<void(double, double, bool)> visit);

}  // namespace keyreel::playback
