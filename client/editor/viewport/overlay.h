// What is drawn over a viewport's picture, and so is never hidden by the mesh.
#pragma once

#include <QPainter>
#include <set>
#include <string>
#include <vector>

#include "client/editor/viewport/camera.h"

namespace keyreel::editor {

inline const QColor kSelectedColour(255, 196, 60);
inline const QColor kChangedColour(255, 110, 90);
inline const QColor kSocketColour(110, 220, 170);

struct JointMarks {
  // Without it, only the joints that are marked are drawn.
  bool bones = true;
  bool names = false;
  QColor colour{215, 225, 240, 150};
  std::string selected;
  std::set<std::string> changed;
};

void PaintJoints(QPainter& painter, const Projector& projector, const Figure& figure, const JointMarks& marks);

// A rig's: a ring on each joint, a square for each limb's target and a triangle for its pole.
void PaintControls(QPainter& painter, const Projector& projector, const Figure& figure, const std::string& selected);

// Where it is, or nothing if the figure lacks its joint.
std::optional<WorldTransform> PlaceSocket(const Figure& figure, const Socket& socket);
void PaintSockets(QPainter& painter, const Projector& projector, const Figure& figure,
                  const std::vector<Socket>& sockets, const std::string& selected);

// The path, and its track on the floor.
void PaintPath(QPainter& painter, const Projector& projector, const std::vector<glm::dvec3>& path);

// Which way X, Y and Z point, in a corner.
void PaintAxes(QPainter& painter, const Projector& projector);

// With an outline, so that it can be read over anything.
void PaintLabel(QPainter& painter, QPointF baseline, const QString& text, const QColor& colour);

}  // namespace keyreel::editor
