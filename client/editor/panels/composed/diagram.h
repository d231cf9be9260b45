// A blueprint's nodes, or one machine's states, as boxes and wires.
#pragma once

#include <QColor>
#include <QRectF>
#include <QStringList>
#include <string>
#include <vector>

#include "core/edit/composition_edits.h"
#include "keyreel/playback/player.h"

namespace keyreel::editor {

struct Box {
  // Empty for the output, which is no part.
  PartPath path;
  std::string name;
  QString subtitle;
  QColor colour;
  QStringList plugs;
  QRectF place;
  // How much of the pose it makes now.
  double weight = 0;
  // Nothing that it gives reaches the output.
  bool idle = false;

  QPointF PlugAt(int plug) const;
  QPointF outlet() const;
};

struct Wire {
  int from = 0;
  int to = 0;
  // -1 for a transition, which is an arrow from box to box.
  int plug = -1;
  // A transition's.
  PartPath path;
  QString label;
};

struct Diagram {
  std::vector<Box> boxes;
  std::vector<Wire> wires;
};

// `live` gives the weights, and may be null. The boxes are in the order of the nodes, with the output last.
Diagram NodeDiagram(const Bundle& bundle, const Player* live);
// In the order of the states of the machine at `node`.
Diagram StateDiagram(const v1::Blueprint& blueprint, int node, const Player* live);

}  // namespace keyreel::editor
