// Clips for the tests of compression. The same recipe always gives the same one.
#pragma once

#include <cstdint>
#include <vector>

#include "keyreel/model/bundle.h"

namespace keyreel {

struct Recipe {
  uint32_t seed = 1;
  int joints = 12;
  // Of each track, at 30 a second.
  int keys = 40;
  // Every joint turns, and the first one travels. With these, the others slide and stretch too.
  bool translation = false;
  bool scale = false;
  // Each key takes one of these.
  std::vector<v1::Easing> easings = {v1::EASING_LINEAR};
  // Each track has times of its own, between the frames.
  bool uneven = false;
  int curves = 0;
  int layers = 0;
};

// Limbs of a few decimetres that sway with some noise. Some joints are hinges, and some have no track.
Bundle RandomClip(const Recipe& recipe);

}  // namespace keyreel
