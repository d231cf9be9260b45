#pragma once

#include <QColor>
#include <QSize>
#include <vector>

#include "client/editor/document/look.h"
#include "client/editor/viewport/camera.h"

namespace keyreel::editor {

// A see-through figure in one colour.
struct Ghost {
  Figure figure;
  QColor colour;
};

// One picture.
struct Shot {
  // In pixels.
  QSize size;
  Camera camera;
  Figure figure;
  std::vector<Ghost> ghosts;
  Look look;
  bool grid = true;
  // Without it, or without a mesh, a figure is solid bones.
  bool mesh = true;
};

}  // namespace keyreel::editor
