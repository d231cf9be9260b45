#include "client/editor/panels/asset_editor.h"

#include <QActionGroup>
#include <QSplitter>

#include "client/editor/document/text.h"
#include "client/editor/panels/composed/pages.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/theme.h"
#include "client/editor/panels/timeline/lane_menu.h"
#include "client/editor/panels/timeline/transport.h"

namespace keyreel::editor {
namespace {

enum Tab { kKeys, kTracks, kBlend, kPoses, kGraph };
constexpr char kFirstLayer[] = "Additive";

}  // namespace

AssetEditor::AssetEditor(Workspace& workspace)
    : workspace_(workspace),
      tracks_(new TrackList(workspace)),
      dope_sheet_(new DopeSheet(workspace, *tracks_, zoomed_)),
      curve_editor_(new CurveEditor(workspace, *tracks_, zoomed_)) {
  QLineEdit* filter = SearchField("Filter tracks");
  filter->setFixedHeight(TimeView::kRulerHeight);
  auto* names = new QWidget;
  Stack(*names, {filter, tracks_});
  views_->addWidget(dope_sheet_);
  views_->addWidget(curve_editor_);
  auto* splitter = new QSplitter;
  splitter->setChildrenCollapsible(false);
  splitter->addWidget(names);
  splitter->addWidget(views_);
  splitter->setStretchFactor(1, 1);
  splitter->setSizes({190, 500});
  for (QWidget* page : {static_cast<QWidget*>(splitter), MakeTracksPage(workspace, zoomed_), MakeBlendPage(workspace),
                        MakePosePage(workspace), MakeBlueprintPage(workspace)}) {
    pages_->addWidget(page);
  }
  Stack(*this, {MakeControls(), MakePinNotice(workspace), pages_});

  tracks_->on_change = [this] { views_->currentWidget()->update(); };
  connect(filter, &QLineEdit::textChanged, tracks_, &TrackList::SetFilter);
  connect(tracks_, &QWidget::customContextMenuRequested, this, [this](QPoint at) {
    if (workspace_.document.clip() == nullptr) return;
    const Lane* lane = tracks_->LaneAt(at.y());
    LaneMenu(this, workspace_, lane != nullptr ? *lane : Lane(), workspace_.stage.time())
        ->popup(tracks_->mapToGlobal(at));
  });
  connect(&workspace.document, &AssetDocument::Opened, this, [this] {
    // A correction goes on a layer, which leaves the source's keys alone. A clip that has none is being authored.
    const Clip* clip = workspace_.document.clip();
    const bool corrects = clip != nullptr && !clip->tracks.empty();
    workspace_.key_layer = !corrects ? "" : clip->layers.empty() ? kFirstLayer : clip->layers.back().name;
  });
  connect(&workspace.document, &AssetDocument::Changed, this, &AssetEditor::FollowDocument);
  FollowDocument();
}

void AssetEditor::FollowDocument() {
  const v1::Composition* asset = workspace_.document.composition();
  const Tab page = asset == nullptr                                      ? kKeys
                   : asset->has_blueprint()                              ? kGraph
                   : asset->has_pose_asset()                             ? kPoses
                   : asset->has_blend_space() || asset->has_aim_offset() ? kBlend
                                                                         : kTracks;
  pages_->setCurrentIndex(page);
  for (QAction* action : key_actions_) action->setVisible(page == kKeys);
  for (QAction* action : zoom_actions_) action->setVisible(page == kKeys || page == kTracks);
  key_actions_.front()->setEnabled(workspace_.document.clip() != nullptr);
  ListLayers();
}

void AssetEditor::Zoom(const std::function<void(TimeView&)>& zoom) const {
  for (QWidget* widget : pages_->currentWidget()->findChildren<QWidget*>()) {
    if (auto* view = dynamic_cast<TimeView*>(widget); view != nullptr && view->isVisible()) zoom(*view);
  }
}

QToolBar* AssetEditor::MakeControls() {
  QToolBar* strip = MakeStrip();
  addActions(AddTransport(*strip, workspace_.stage));
  strip->addSeparator();
  QMenu* add = AddMenuButton(*strip, {"Add", "plus-lg", {}, "Add a notify, a marker, a curve or a layer"});
  AddCreationActions(*add, this, workspace_,
                     [this] { return workspace_.stage.NearestFrameTime(workspace_.stage.time()); });
  layers_->setObjectName("Key Into");
  layers_->setToolTip("Where Key puts its keys");
  layers_->setFocusPolicy(Qt::NoFocus);
  layers_->setMinimumContentsLength(13);
  layers_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  connect(layers_, &QComboBox::activated, this,
          [this] { workspace_.key_layer = layers_->currentData().toString().toStdString(); });
  key_actions_ = {add->menuAction(), strip->addWidget(layers_)};
  AddStretch(*strip);
  auto* kinds = new QActionGroup(this);
  kinds->addAction(MakeToggle(this, {"Dope Sheet", "list-ul", Qt::Key_1}, true,
                              [this](bool) { views_->setCurrentWidget(dope_sheet_); }));
  kinds->addAction(MakeToggle(this, {"Curve Editor", "bezier2", Qt::Key_2}, false,
                              [this](bool) { views_->setCurrentWidget(curve_editor_); }));
  zoom_actions_ = {MakeAction(this, {"Zoom Out", "zoom-out", Qt::Key_Minus},
                              [this] { Zoom([&](TimeView& view) { view.Zoom(0.5, workspace_.stage.time()); }); }),
                   MakeAction(this, {"Zoom In", "zoom-in", Qt::Key_Equal},
                              [this] { Zoom([&](TimeView& view) { view.Zoom(2, workspace_.stage.time()); }); }),
                   MakeAction(this, {"Zoom to Fit", "arrows-fullscreen", Qt::Key_0},
                              [this] { Zoom([&](TimeView& view) { view.ZoomToFit(); }); })};
  strip->addActions(kinds->actions());
  strip->addSeparator();
  strip->addActions(zoom_actions_);
  addActions(kinds->actions() + zoom_actions_);
  key_actions_ += kinds->actions();
  return strip;
}

void AssetEditor::ListLayers() {
  const Clip* clip = workspace_.document.clip();
  QStringList names{QString()};
  if (clip != nullptr) {
    for (const KeyLayer& layer : clip->layers) names << Text(layer.name);
  }
  // Key makes a layer that is not there yet.
  names << Text(workspace_.key_layer) << (names.size() == 1 ? kFirstLayer : "");
  names.removeDuplicates();
  layers_->clear();
  for (const QString& name : names)
    layers_->addItem(Icon("key"), name.isEmpty() ? "Own tracks" : "Layer: " + name, name);
  layers_->setCurrentIndex(static_cast<int>(names.indexOf(Text(workspace_.key_layer))));
  layers_->setEnabled(clip != nullptr);
}

}  // namespace keyreel::editor
