#include "client/editor/viewport/viewport.h"

#include <QMouseEvent>
#include <limits>

#include "client/editor/document/commands.h"
#include "client/editor/document/text.h"
#include "client/editor/viewport/overlay.h"
#include "core/edit/build.h"

namespace keyreel::editor {
namespace {

constexpr double kPickPixels = 14;
const QColor kRivalColour(255, 160, 60);
const QColor kCaptionColour(200, 205, 214);

}  // namespace

Viewport::Viewport(Workspace& workspace, Renderer& renderer) : workspace_(workspace), renderer_(renderer) {
  setMinimumSize(200, 120);
  setMouseTracking(true);
  setFocusPolicy(Qt::ClickFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  const auto repaint = qOverload<>(&QWidget::update);
  connect(&workspace.document, &AssetDocument::Opened, this, &Viewport::FrameAll);
  connect(&workspace.document, &AssetDocument::Changed, this, repaint);
  connect(&workspace.document, &AssetDocument::SelectionChanged, this, repaint);
  connect(&workspace.stage, &Stage::TimeChanged, this, repaint);
  connect(&workspace.stage, &Stage::SceneChanged, this, &Viewport::FollowScene);
}

void Viewport::FollowScene() {
  const Stage& stage = workspace_.stage;
  update();
  if (stage.performer() == nullptr) return;
  const std::optional<Comparison>& comparison = stage.comparison();
  const bool unlike = comparison && comparison->first->skeleton.joints != comparison->second->skeleton.joints;
  compared_ = {};
  for (int half = 0; half < 2 && unlike; ++half) {
    const Figure figure = (half == 0 ? stage.performer() : stage.rival())->At(0);
    compared_[half] = BoundsOf(figure);
    compared_[half].centre -= Followed(figure, half);
  }
  const double extent = RestExtent(stage.figure().skeleton());
  if (const double was = std::exchange(extent_, extent); extent > 2 * was || was > 2 * extent) FrameAll();
  // Whoever joins a shot must be in view.
  const v1::Composition* composition = workspace_.document.composition();
  if (fitted_ && composition != nullptr && composition->has_shot() && !workspace_.document.in_gesture()) FrameAll();
}

void Viewport::SetOptions(const Options& options) {
  if (workspace_.stage.performer() == nullptr) {
    options_ = options;
    return;
  }
  // The picture stays as it is when following starts or stops.
  const Figure figure = workspace_.stage.figure();
  const glm::dvec3 before = Followed(figure, 0);
  options_ = options;
  camera_.target += before - Followed(figure, 0);
  if (fitted_) fitted_->centre += before - Followed(figure, 0);
  update();
}

bool Viewport::side_by_side() const {
  return workspace_.stage.comparison() && !workspace_.stage.comparison()->overlaid;
}

glm::dvec3 Viewport::Followed(const Figure& figure, int half) const {
  if (!options_.follow || !figure.company.empty()) return glm::dvec3(0);
  // As it is played, or the camera would run away from a root that is being dragged.
  const int root = (half == 0 ? workspace_.stage.performer() : workspace_.stage.rival())->root();
  const WorldTransform world = Attach(figure.ParentOf(root), figure.played[root]);
  return world.position * glm::dvec3(1, 0, 1);
}

Projector Viewport::ProjectorFor(const Figure& figure, int half) const {
  const int across = side_by_side() ? width() / 2 : width();
  const QRectF place(half * (width() - across), 0, across, height());
  Camera camera = camera_;
  if (fitted_) camera.Frame(*fitted_, place.width() / place.height());
  if (half == 1) {
    const double scale = compared_[1].radius / compared_[0].radius;
    camera.target = compared_[1].centre + (camera.target - compared_[0].centre) * scale;
    camera.distance *= scale;
  }
  camera.target += Followed(figure, half);
  return {camera, place};
}

void Viewport::FrameAll() {
  const Figure figure = workspace_.stage.figure();
  fitted_ = BoundsOf(figure);
  fitted_->centre -= Followed(figure, 0);
  update();
}

void Viewport::FrameSelection() {
  if (workspace_.stage.performer() == nullptr) return;
  const std::optional<Bounds> before = fitted_;
  FrameAll();
  const Figure figure = workspace_.stage.figure();
  const Socket* socket = SelectedSocket();
  const int joint = figure.FindJoint(socket != nullptr ? socket->joint : workspace_.document.selection().joint);
  // A second press goes back to the whole.
  if (joint == Joint::kNoParent || (before && before->radius < fitted_->radius / 2)) return;
  fitted_ = Bounds{figure.world[joint].position - Followed(figure, 0), fitted_->radius / 3};
}

std::optional<QPointF> Viewport::PlaceOfJoint(const std::string& name) const {
  const Figure figure = workspace_.stage.figure();
  const int joint = figure.FindJoint(name);
  return joint == Joint::kNoParent ? std::nullopt : ProjectorFor(figure)(figure.world[joint].position);
}

const Socket* Viewport::SelectedSocket() const {
  for (const Socket& socket : workspace_.document.skeleton().sockets) {
    if (socket.name == workspace_.document.selection().socket) return &socket;
  }
  return nullptr;
}

std::optional<Gizmo> Viewport::CurrentGizmo() const {
  if (workspace_.stage.performer() == nullptr || workspace_.stage.comparison()) return std::nullopt;
  const Socket* socket = SelectedSocket();
  const std::string& name = socket != nullptr ? socket->joint : workspace_.document.selection().joint;
  if (name.empty()) return std::nullopt;
  const Figure figure = workspace_.stage.figure();
  const int joint = figure.FindJoint(name);
  if (joint == Joint::kNoParent) return std::nullopt;
  const WorldTransform& world = figure.world[joint];
  if (socket != nullptr) {
    return Gizmo(ProjectorFor(figure), options_.mode, options_.own_axes, world, socket->offset,
                 Attach(world, socket->offset));
  }
  return Gizmo(ProjectorFor(figure), options_.mode, options_.own_axes, figure.ParentOf(joint), figure.local[joint],
               world);
}

std::vector<Ghost> Viewport::Ghosts() const {
  const Stage& stage = workspace_.stage;
  if (stage.comparison()) {
    if (side_by_side()) return {};
    return {{stage.rival()->At(stage.time()), kRivalColour}};
  }
  std::vector<Ghost> ghosts;
  if (!options_.onion_skins) return ghosts;
  // A tenth of a second apart, in whole frames.
  const int64_t gap = std::max<int64_t>(1, std::llround(stage.frame_rate().PerSecond() / 10));
  for (const int step : {-2, 2, -1, 1}) {
    const double seconds = stage.time() + stage.frame_rate().Seconds(step * gap);
    if (seconds < 0 || seconds > stage.length()) continue;
    QColor colour = step < 0 ? QColor(255, 110, 110) : QColor(110, 230, 150);
    colour.setAlphaF(0.5F / static_cast<float>(std::abs(step)));
    ghosts.push_back({stage.performer()->At(seconds), colour});
  }
  return ghosts;
}

void Viewport::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), QColor(38, 41, 46));
  const Stage& stage = workspace_.stage;
  if (stage.performer() == nullptr) {
    painter.setPen(kCaptionColour);
    painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap,
                     "Drop an animation file here,\nor double-click an asset in the browser.");
    return;
  }
  painter.setRenderHint(QPainter::Antialiasing);
  PaintHalf(painter, stage.figure(), 0);
  if (side_by_side()) PaintHalf(painter, stage.rival()->At(stage.time()), 1);
  painter.setClipping(false);
  if (const std::optional<Gizmo> gizmo = CurrentGizmo()) gizmo->Paint(painter, grip_ ? grip_->handle : hovered_);
  PaintCaptions(painter);
}

void Viewport::PaintHalf(QPainter& painter, const Figure& figure, int half) {
  const Stage& stage = workspace_.stage;
  const Projector projector = ProjectorFor(figure, half);
  const Shot shot{(projector.rect().size() * devicePixelRatioF()).toSize(),
                  projector.camera(),
                  figure,
                  Ghosts(),
                  stage.look(),
                  options_.grid,
                  options_.mesh};
  painter.setClipRect(projector.rect());
  const absl::StatusOr<QImage> picture = renderer_.Draw(shot);
  if (picture.ok()) {
    painter.drawImage(projector.rect(), *picture);
  } else {
    painter.setPen(kSelectedColour);
    painter.drawText(projector.rect().adjusted(70, 0, -12, -10), Qt::AlignBottom | Qt::AlignRight | Qt::TextWordWrap,
                     Text(picture.status().message()));
  }
  if (options_.root_path) PaintPath(painter, projector, (half == 0 ? stage.performer() : stage.rival())->RootPath());
  const Selection& selection = workspace_.document.selection();
  const bool solid_bones = picture.ok() && (!options_.mesh || !figure.character->mesh);
  JointMarks marks{
      .bones = !picture.ok() || (options_.bones && !solid_bones), .names = options_.names, .selected = selection.joint};
  if (const std::optional<Comparison>& comparison = stage.comparison()) {
    if (comparison->difference) {
      for (const v1::JointChange& change : comparison->difference->joints()) marks.changed.insert(change.name());
    }
    for (const Ghost& ghost : shot.ghosts) PaintJoints(painter, projector, ghost.figure, {.colour = kRivalColour});
  }
  PaintJoints(painter, projector, figure, marks);
  PaintControls(painter, projector, figure, selection.joint);
  const Skeleton& skeleton = stage.comparison() ? figure.skeleton() : workspace_.document.skeleton();
  if (options_.sockets) PaintSockets(painter, projector, figure, skeleton.sockets, selection.socket);
  PaintAxes(painter, projector);
}

void Viewport::PaintCaptions(QPainter& painter) const {
  const Stage& stage = workspace_.stage;
  const int line = painter.fontMetrics().height() + 2;
  QPointF at(10, line);
  const auto say = [&](const QString& text, const QColor& colour) {
    PaintLabel(painter, at, text, colour);
    at.ry() += line;
  };
  if (const std::optional<Comparison>& comparison = stage.comparison()) {
    say(comparison->first_name, kCaptionColour);
    if (side_by_side()) {
      at = {width() / 2.0 + 10, static_cast<double>(line)};
      painter.fillRect(width() / 2 - 1, 0, 2, height(), Qt::black);
    }
    return say(comparison->second_name, kRivalColour);
  }
  const Figure figure = stage.figure();
  say(QString("%1 joints").arg(figure.own_joints) +
          (stage.length() > 0
               ? QString(", %1 s at %2 fps").arg(stage.length(), 0, 'f', 2).arg(Number(stage.frame_rate().PerSecond()))
               : ""),
      kCaptionColour);
  for (const StandIn* it : {&stage.stand_ins().animation, &stage.stand_ins().mesh, &stage.stand_ins().pose_asset,
                            &stage.stand_ins().base}) {
    if (it->bundle) say("Previewing " + it->name, kCaptionColour);
  }
  if (!workspace_.document.state().pose.empty()) {
    const v1::Composition* composition = workspace_.document.composition();
    say(workspace_.document.clip() != nullptr                     ? "Posed, but not keyed. Press S to key."
        : composition != nullptr && composition->has_pose_asset() ? "Posed. Add or update a pose to keep it."
                                                                  : "Posed for preview only.",
        kSelectedColour);
  }
}

void Viewport::mousePressEvent(QMouseEvent* event) {
  if (grip_) return;
  pressed_at_ = last_at_ = event->position();
  moved_ = false;
  const std::optional<Gizmo> gizmo = CurrentGizmo();
  const std::optional<int> handle = gizmo ? gizmo->HandleAt(pressed_at_) : std::nullopt;
  if (!handle || event->button() != Qt::LeftButton || event->modifiers() != Qt::NoModifier) return;
  workspace_.stage.SetPlaying(false);
  const Figure figure = workspace_.stage.figure();
  const int joint = figure.FindJoint(workspace_.document.selection().joint);
  grip_.emplace(Grip{*CurrentGizmo(), *handle, joint == Joint::kNoParent ? Transform() : figure.played[joint]});
  workspace_.document.BeginGesture();
}

void Viewport::mouseMoveEvent(QMouseEvent* event) {
  if (workspace_.stage.performer() == nullptr) return;
  const QPointF at = event->position();
  if (event->buttons() == Qt::NoButton) {
    const std::optional<Gizmo> gizmo = CurrentGizmo();
    if (std::exchange(hovered_, gizmo ? gizmo->HandleAt(at) : std::nullopt) != hovered_) update();
    return;
  }
  moved_ = moved_ || (at - pressed_at_).manhattanLength() > 3;
  if (!moved_) return;
  if (grip_) return Drag(at);
  const QPointF step = at - std::exchange(last_at_, at);
  const Projector projector = ProjectorFor(workspace_.stage.figure());
  const bool pans = event->buttons().testFlag(Qt::MiddleButton) || event->modifiers().testFlag(Qt::ShiftModifier);
  if (!pans && event->buttons().testFlag(Qt::LeftButton)) {
    camera_.Orbit(step);
  } else {
    if (fitted_) camera_.Frame(*fitted_, projector.rect().width() / projector.rect().height());
    fitted_.reset();
    if (pans) camera_.target -= projector.Across(projector.camera().target, step);
    if (!pans) camera_.Zoom((step.x() - step.y()) / 25);
  }
  update();
}

void Viewport::mouseReleaseEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || workspace_.stage.performer() == nullptr) return;
  if (grip_) workspace_.document.EndGesture();
  grip_.reset();
  if (!moved_) Pick(event->position());
  update();
}

void Viewport::wheelEvent(QWheelEvent* event) {
  if (grip_) return;
  if (fitted_) camera_.Frame(*fitted_, (side_by_side() ? 0.5 : 1.0) * width() / height());
  fitted_.reset();
  camera_.Zoom(event->angleDelta().y() / 120.0);
  update();
}

void Viewport::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Escape) return QWidget::keyPressEvent(event);
  grip_ ? workspace_.document.CancelGesture() : workspace_.document.Select({});
}

void Viewport::Pick(QPointF point) {
  const int half = side_by_side() && point.x() > width() / 2.0 ? 1 : 0;
  const Figure figure = half == 0 ? workspace_.stage.figure() : workspace_.stage.rival()->At(workspace_.stage.time());
  const Projector projector = ProjectorFor(figure, half);
  Selection picked;
  double nearest = kPickPixels;
  const auto offer = [&](const glm::dvec3& place, double handicap, Selection selection) {
    const std::optional<QPointF> at = projector(place);
    if (!at || QLineF(*at, point).length() + handicap > nearest) return;
    nearest = QLineF(*at, point).length() + handicap;
    picked = std::move(selection);
  };
  const std::vector<Joint>& joints = figure.skeleton().joints;
  // A limb's target comes before the joint that it is on.
  for (size_t control = figure.own_joints + 1; control < joints.size(); ++control) {
    offer(figure.world[control].position, -6, {.joint = joints[control].name});
  }
  for (size_t joint = 0; joint < figure.own_joints; ++joint) {
    offer(figure.world[joint].position, 0, {.joint = joints[joint].name});
    const int parent = joints[joint].parent;
    if (parent == Joint::kNoParent) continue;
    // A click on a bone picks the joint that turns it.
    for (const double along : {0.2, 0.35, 0.5, 0.65, 0.8}) {
      offer(glm::mix(figure.world[parent].position, figure.world[joint].position, along), 4,
            {.joint = joints[parent].name});
    }
  }
  for (const Socket& socket : workspace_.document.skeleton().sockets) {
    const std::optional<WorldTransform> world = PlaceSocket(figure, socket);
    if (world && options_.sockets) offer(world->position, 1, {.socket = socket.name});
  }
  workspace_.document.Select(std::move(picked));
}

void Viewport::Drag(QPointF to) {
  AssetDocument& document = workspace_.document;
  if (!document.in_gesture()) return;
  const Transform local = grip_->gizmo.Dragged(grip_->handle, pressed_at_, to);
  if (const Socket* socket = SelectedSocket()) {
    workspace_.Report(ChangeSocket(document, std::string(socket->name), {socket->name, socket->joint, local}));
    return;
  }
  PoseOffsets pose = document.state().pose;
  pose[document.selection().joint] = OffsetBetween(grip_->played, local);
  document.Pose("Pose " + Text(document.selection().joint), std::move(pose));
}

}  // namespace keyreel::editor
