#pragma once

namespace keyreel::editor {

// The preview scene's lighting and post-processing.
struct Look {
  enum ToneMapping { kNone, kReinhard, kFilmic };

  double light = 2.4;
  // Degrees about the vertical from the front, and above the floor.
  double light_direction = -20;
  double light_height = 50;
  double ambient = 0.45;
  bool shadow = true;
  // In stops.
  double exposure = 0;
  ToneMapping tone_mapping = kFilmic;
  double bloom = 0.1;
};

}  // namespace keyreel::editor
