#include "client/editor/panels/composed/pages.h"

#include <QSplitter>
#include <QTabBar>

#include "client/editor/document/commands.h"
#include "client/editor/document/sheets.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/composed/asset_drop.h"
#include "client/editor/panels/composed/blend_grid.h"
#include "client/editor/panels/composed/blueprint_view.h"
#include "client/editor/panels/composed/mapping_table.h"
#include "client/editor/panels/composed/parameter_list.h"
#include "client/editor/panels/composed/segment_view.h"
#include "client/editor/panels/library/asset_picker.h"
#include "client/editor/panels/theme.h"

namespace keyreel::editor {
namespace {

QToolBar* LabelledStrip() {
  QToolBar* strip = MakeStrip();
  strip->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  return strip;
}

QWidget* Stacked(const QList<QWidget*>& widgets) {
  auto* page = new QWidget;
  Stack(*page, widgets);
  return page;
}

// The second takes the spare room.
QWidget* Beside(QWidget* first, QWidget* second, int width) {
  auto* splitter = new QSplitter;
  splitter->setChildrenCollapsible(false);
  splitter->addWidget(first);
  splitter->addWidget(second);
  splitter->setStretchFactor(1, 1);
  splitter->setSizes({width, 500});
  return splitter;
}

// Calls `follow` with the document's composition, or an empty one, after each change.
void Follow(Workspace& workspace, QObject* context, const std::function<void(const v1::Composition&)>& follow) {
  const auto call = [&workspace, follow] {
    const v1::Composition* asset = workspace.document.composition();
    follow(asset != nullptr ? *asset : v1::Composition::default_instance());
  };
  QObject::connect(&workspace.document, &AssetDocument::Changed, context, call);
  QObject::connect(&workspace.document, &AssetDocument::SelectionChanged, context, call);
}

}  // namespace

QWidget* MakeTracksPage(Workspace& workspace, std::optional<TimeAxis>& zoomed) {
  auto* table = new MappingTable(workspace);
  auto* page = new QSplitter(Qt::Vertical);
  page->addWidget(new SegmentView(workspace, zoomed));
  page->addWidget(table);
  page->setChildrenCollapsible(false);
  page->setSizes({115, 105});
  Follow(workspace, table, [table](const v1::Composition& asset) { table->setVisible(asset.has_child_montage()); });
  return page;
}

QWidget* MakeBlendPage(Workspace& workspace) {
  QToolBar* strip = LabelledStrip();
  strip->addAction(
      MakeAction(strip, {"Choose Base…", "layers", {}, "The clip that it is previewed over"}, [&workspace, strip] {
        PickAsset(strip, workspace.connection, "Choose Base", v1::ASSET_TYPE_UNSPECIFIED,
                  [&workspace](const QString& id) {
                    workspace.Report(ChooseStandIn(workspace, &StandIns::base, v1::ASSET_TYPE_UNSPECIFIED, id));
                  });
      }));
  Follow(workspace, strip, [strip](const v1::Composition& asset) { strip->setVisible(asset.has_aim_offset()); });
  return Beside(Stacked({strip, new ParameterList(workspace)}), new BlendGrid(workspace), 190);
}

QWidget* MakePosePage(Workspace& workspace) {
  AssetDocument& document = workspace.document;
  QToolBar* strip = LabelledStrip();
  QAction* update =
      MakeAction(strip, {"Update Pose", "arrow-repeat", {}, "Make the selected pose what the viewport shows"},
                 [&] { workspace.Report(RecordShownPose(workspace, IndexOfPart(document.selection().part))); });
  QAction* remove = MakeAction(strip, {"Delete Pose", "trash"}, [&] { workspace.Report(DeleteSelection(document)); });
  QAction* additive = MakeToggle(
      strip, {"Additive", "layers", {}, "Sum the poses' differences from the base, and do not mix them"}, false,
      [&](bool on) {
        workspace.Report(EditComposition(document, "Set Additive", [on](v1::Composition& asset, const Dependencies&) {
          on ? asset.mutable_pose_asset()->set_additive(true) : asset.mutable_pose_asset()->clear_additive();
          return PartPath();
        }));
      });
  strip->addActions({MakeAction(strip, {"Add Pose", "plus-lg", {}, "Add what the viewport shows"},
                                [&] { workspace.Report(RecordShownPose(workspace, std::nullopt)); }),
                     update, remove, additive, MakeAction(strip, {"Clear Weights", "arrow-counterclockwise"}, [&] {
                       for (const v1::AssetPose& pose : document.composition()->pose_asset().poses())
                         workspace.stage.SetParameter(pose.name(), 0);
                     })});
  Follow(workspace, strip, [&document, update, remove, additive](const v1::Composition& asset) {
    for (QAction* action : {update, remove})
      action->setEnabled(document.selection().part.starts_with("pose_asset.poses."));
    additive->setChecked(asset.pose_asset().additive());
  });
  auto* poses = new ParameterList(workspace);
  AcceptAssets(*poses->viewport(), [&workspace](const QString& id, QPointF /*at*/) {
    UseAsset(workspace, "Add Pose", id, [](v1::Composition& asset, const Dependencies&, const UsedAsset& clip) {
      const std::string name = FreeName(asset.pose_asset().poses(), clip.short_name());
      v1::AssetPose& pose = *asset.mutable_pose_asset()->add_poses();
      pose.set_name(name);
      *pose.mutable_clip() = clip.reference;
      return absl::StrCat("pose_asset.poses.", asset.pose_asset().poses_size() - 1);
    });
  });
  return Stacked({strip, poses});
}

QWidget* MakeBlueprintPage(Workspace& workspace) {
  auto* view = new BlueprintView(workspace);
  QToolBar* strip = LabelledStrip();
  QMenu* add = AddMenuButton(*strip, {"Add", "plus-lg", {}, "Add a node, a state or a parameter"});
  QObject::connect(add, &QMenu::aboutToShow, view, [add, view] {
    add->clear();
    view->AddCreationActions(*add, std::nullopt);
  });
  auto* tabs = new QTabBar;
  tabs->setObjectName("Graphs");
  tabs->setExpanding(false);
  tabs->setDrawBase(false);
  tabs->setFocusPolicy(Qt::NoFocus);
  QObject::connect(tabs, &QTabBar::tabBarClicked, view, [tabs, view](int tab) {
    if (tab >= 0) view->ShowMachine(tabs->tabData(tab).toInt());
  });
  view->on_turn = [tabs, view] {
    for (int tab = 0; tab < tabs->count(); ++tab) {
      if (tabs->tabData(tab).toInt() == view->machine()) tabs->setCurrentIndex(tab);
    }
  };
  Follow(workspace, view, [tabs, view](const v1::Composition& asset) {
    while (tabs->count() > 0) tabs->removeTab(0);
    tabs->setTabData(tabs->addTab("Graph"), -1);
    for (int node = 0; node < asset.blueprint().nodes_size(); ++node) {
      const v1::Node& it = asset.blueprint().nodes(node);
      if (it.has_state_machine()) tabs->setTabData(tabs->addTab(Text(it.name()).replace('&', "&&")), node);
    }
    view->on_turn();
  });
  return Beside(Stacked({strip, new ParameterList(workspace)}), Stacked({tabs, view}), 180);
}

}  // namespace keyreel::editor
