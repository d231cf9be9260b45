#pragma once

#include <QWidget>
#include <array>
#include <optional>

#include "client/editor/document/workspace.h"
#include "client/editor/viewport/gizmo.h"
#include "client/editor/viewport/renderer.h"

namespace keyreel::editor {

// The stage, seen through a camera that the mouse moves. A joint or a socket is picked and posed here.
class Viewport : public QWidget {
 public:
  struct Options {
    bool mesh = true;
    bool bones = true;
    bool names = false;
    bool sockets = true;
    bool grid = true;
    bool root_path = true;
    bool onion_skins = false;
    // The camera goes along with the root.
    bool follow = true;
    bool own_axes = true;
    Gizmo::Mode mode = Gizmo::Mode::kRotate;
  };

  Viewport(Workspace& workspace, Renderer& renderer);

  const Options& options() const { return options_; }
  void SetOptions(const Options& options);

  // Brings the selected joint or socket, or else the whole figure, into view.
  void FrameSelection();

  // Where a joint is in the widget now, if it is in front of the camera.
  std::optional<QPointF> PlaceOfJoint(const std::string& name) const;
  // That of the selected joint or socket.
  std::optional<Gizmo> CurrentGizmo() const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  struct Grip {
    Gizmo gizmo;
    int handle;
    // The joint's transform without its pose.
    Transform played;
  };

  void FollowScene();
  void FrameAll();
  bool side_by_side() const;
  // Half 1 is the second of a comparison that is side by side.
  Projector ProjectorFor(const Figure& figure, int half = 0) const;
  glm::dvec3 Followed(const Figure& figure, int half) const;
  std::vector<Ghost> Ghosts() const;
  void PaintHalf(QPainter& painter, const Figure& figure, int half);
  void PaintCaptions(QPainter& painter) const;
  const Socket* SelectedSocket() const;
  void Pick(QPointF point);
  void Drag(QPointF to);

  Workspace& workspace_;
  Renderer& renderer_;
  Options options_;
  // Its target is measured from what it follows.
  Camera camera_;
  // Until the user moves it, the camera fits the figure to whatever size the panel has.
  std::optional<Bounds> fitted_;
  // The size of the character that was last shown.
  double extent_ = 0;
  // Of the two of a comparison, from what the camera follows. They are the same unless the characters differ.
  std::array<Bounds, 2> compared_;
  QPointF pressed_at_;
  QPointF last_at_;
  bool moved_ = false;
  std::optional<Grip> grip_;
  std::optional<int> hovered_;
};

}  // namespace keyreel::editor
