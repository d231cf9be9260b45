#include "client/editor/panels/viewport_panel.h"

#include <QActionGroup>
#include <QMenu>
#include <QSettings>
#include <QToolButton>

#include "client/editor/panels/theme.h"

namespace keyreel::editor {

ViewportPanel::ViewportPanel(Workspace& workspace, Renderer& renderer) : viewport_(new Viewport(workspace, renderer)) {
  using Options = Viewport::Options;
  QToolBar* strip = MakeStrip();
  auto* modes = new QActionGroup(this);
  const auto add_mode = [&](const ActionLook& look, Gizmo::Mode mode) {
    addAction(modes->addAction(MakeToggle(this, look, mode == viewport_->options().mode, [this, mode](bool) {
      Options options = viewport_->options();
      options.mode = mode;
      viewport_->SetOptions(options);
    })));
  };
  add_mode({"Move", "arrows-move", Qt::Key_W}, Gizmo::Mode::kMove);
  add_mode({"Rotate", "arrow-repeat", Qt::Key_E}, Gizmo::Mode::kRotate);
  add_mode({"Scale", "arrows-angle-expand", Qt::Key_R}, Gizmo::Mode::kScale);
  addAction(MakeAction(this, {"Frame Selection", "bounding-box", Qt::Key_F, "Frame the selection, or everything"},
                       [this] { viewport_->FrameSelection(); }));
  strip->addActions(modes->actions());
  strip->addAction(Switch("Own Axes", "box", "Use the joint's own axes, and not the world's", &Options::own_axes));
  strip->addSeparator();
  strip->addAction(actions().back());
  strip->addAction(Switch("Follow", "camera-video", "The camera follows the root", &Options::follow));
  QMenu* show = AddMenuButton(*strip, {"Show", "eye", {}, "Choose what is drawn"});
  static_cast<QToolButton*>(strip->widgetForAction(show->menuAction()))
      ->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  show->addActions(
      {Switch("Mesh", {}, {}, &Options::mesh), Switch("Bones", {}, {}, &Options::bones),
       Switch("Joint Names", {}, {}, &Options::names), Switch("Sockets", {}, {}, &Options::sockets),
       Switch("Floor Grid", {}, {}, &Options::grid), Switch("Root Path", {}, {}, &Options::root_path),
       Switch("Onion Skins", {}, "Poses just before, in red, and after, in green", &Options::onion_skins)});
  AddStretch(*strip);

  Stage& stage = workspace.stage;
  QAction* overlay = MakeToggle(this, {"Overlay", "layers", {}, "Overlaid, or side by side"}, false, [&](bool on) {
    Comparison comparison = *stage.comparison();
    comparison.overlaid = on;
    workspace.Report(stage.Compare(comparison));
  });
  QAction* end = MakeAction(this, {"End Comparison", "x-lg"}, [&] { workspace.Report(stage.Compare(std::nullopt)); });
  const auto follow = [&stage, overlay, end] {
    overlay->setVisible(stage.comparison().has_value());
    overlay->setChecked(stage.comparison() && stage.comparison()->overlaid);
    end->setVisible(stage.comparison().has_value());
  };
  for (QAction* action : {overlay, end}) {
    strip->addAction(action);
    static_cast<QToolButton*>(strip->widgetForAction(action))->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  }
  connect(&stage, &Stage::SceneChanged, this, follow);
  follow();
  Stack(*this, {strip, viewport_});
}

QAction* ViewportPanel::Switch(const QString& text, const QString& icon, const QString& tip,
                               bool Viewport::Options::*which) {
  const auto set = [this, which](bool on) {
    Viewport::Options options = viewport_->options();
    options.*which = on;
    viewport_->SetOptions(options);
  };
  const QString key = "viewport/" + text;
  set(QSettings().value(key, viewport_->options().*which).toBool());
  return MakeToggle(this, {text, icon, {}, tip}, viewport_->options().*which, [set, key](bool on) {
    QSettings().setValue(key, on);
    set(on);
  });
}

}  // namespace keyreel::editor
