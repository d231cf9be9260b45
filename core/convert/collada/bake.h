// Turning curves on a node's steps, or on a morph's weight, into keys.
#pragma once

#include <cstdint>
#include <vector>

#include "core/convert/collada/curve.h"
#include "core/convert/collada/nodes.h"

namespace keyreel::convert::collada {

// A curve that replaces some of the numbers of one step.
struct Driver {
  const Curve* curve;
  size_t step;
  size_t first_number;
};

struct Baked {
  std::vector<double> times;
  std::vector<Transform> poses;
  // Each is linear or a step.
  std::vector<v1::Easing> easings;
  bool sheared = false;
};

// Keys from 0 to `length`: at the curves' own times, and between those wherever straight keys would stray from the
// curves by more than 0.02 mm or 0.003 degrees. `unit` is the metres in one unit of a translation.
// Each pose that is tried takes about one from `work_left` for each step and driver, and it is an error if that runs
// out.
absl::StatusOr<Baked> Bake(std::vector<Step> steps, absl::Span<const Driver> drivers, double length, double unit,
                           int64_t& work_left);

}  // namespace keyreel::convert::collada
