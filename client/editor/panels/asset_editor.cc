#include "client/editor/panels/asset_editor.h"

#include <QActionGroup>
#include <QSplitter>

#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/theme.h"
#include "client/editor/panels/timeline/lane_menu.h"
#include "client/editor/panels/timeline/transport.h"

namespace keyreel::editor {
namespace {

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
  Stack(*this, {MakeControls(), splitter});

  tracks_->on_change = [this] { view().update(); };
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
  connect(&workspace.document, &AssetDocument::Changed, this, &AssetEditor::ListLayers);
  ListLayers();
}

QToolBar* AssetEditor::MakeControls() {
  QToolBar* strip = MakeStrip();
  addActions(AddTransport(*strip, workspace_.stage));
  strip->addSeparator();
  QMenu* add = AddMenuButton(*strip, {"Add", "plus-lg", {}, "Add a notify, a marker, a curve or a layer"});
  AddCreationActions(*add, this, workspace_,
                     [this] { return workspace_.stage.NearestFrameTime(workspace_.stage.time()); });
  add->setEnabled(false);
  connect(&workspace_.document, &AssetDocument::Changed, this,
          [this, add] { add->setEnabled(workspace_.document.clip() != nullptr); });
  layers_->setObjectName("Key Into");
  layers_->setToolTip("Where Key puts its keys");
  layers_->setFocusPolicy(Qt::NoFocus);
  layers_->setMinimumContentsLength(13);
  layers_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  connect(layers_, &QComboBox::activated, this,
          [this] { workspace_.key_layer = layers_->currentData().toString().toStdString(); });
  strip->addWidget(layers_);
  AddStretch(*strip);
  auto* kinds = new QActionGroup(this);
  kinds->addAction(MakeToggle(this, {"Dope Sheet", "list-ul", Qt::Key_1}, true,
                              [this](bool) { views_->setCurrentWidget(dope_sheet_); }));
  kinds->addAction(MakeToggle(this, {"Curve Editor", "bezier2", Qt::Key_2}, false,
                              [this](bool) { views_->setCurrentWidget(curve_editor_); }));
  const QList<QAction*> zooms{
      MakeAction(this, {"Zoom Out", "zoom-out", Qt::Key_Minus}, [this] { view().Zoom(0.5, workspace_.stage.time()); }),
      MakeAction(this, {"Zoom In", "zoom-in", Qt::Key_Equal}, [this] { view().Zoom(2, workspace_.stage.time()); }),
      MakeAction(this, {"Zoom to Fit", "arrows-fullscreen", Qt::Key_0}, [this] { view().ZoomToFit(); })};
  strip->addActions(kinds->actions());
  strip->addSeparator();
  strip->addActions(zooms);
  addActions(kinds->actions() + zooms);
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
