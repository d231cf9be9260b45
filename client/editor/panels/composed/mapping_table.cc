#include "client/editor/panels/composed/mapping_table.h"

#include <QHeaderView>
#include <set>

#include "client/editor/document/composing.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/composed/asset_drop.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/library/asset_picker.h"
#include "client/editor/panels/theme.h"
#include "core/model/reference_walk.h"

namespace keyreel::editor {
namespace {

// Takes out the row for `source`, and gives the table.
auto& Without(const v1::Reference& source, v1::Composition& composition) {
  auto& rows = *composition.mutable_child_montage()->mutable_asset_mapping_table();
  rows.erase(
      std::remove_if(rows.begin(), rows.end(), [&](const auto& it) { return it.source().digest() == source.digest(); }),
      rows.end());
  return rows;
}

}  // namespace

MappingTable::MappingTable(Workspace& workspace) : workspace_(workspace) {
  setObjectName("Mapping");
  setHeaderLabels({"The parent plays", "This plays"});
  setRootIsDecorated(false);
  setAlternatingRowColors(true);
  header()->setSectionResizeMode(QHeaderView::Stretch);
  setContextMenuPolicy(Qt::CustomContextMenu);
  connect(this, &QWidget::customContextMenuRequested, this, &MappingTable::ShowMenu);
  connect(this, &QTreeWidget::itemDoubleClicked, this, [this](QTreeWidgetItem* row, int column) {
    const QString id = row->data(column, Qt::UserRole).toString();
    id.isEmpty() ? ShowMenu(visualItemRect(row).center()) : Q_EMIT workspace_.OpenWanted(id, true);
  });
  connect(&workspace.document, &AssetDocument::Changed, this, &MappingTable::FollowDocument);
  AcceptAssets(*viewport(), [this](const QString& id, QPointF at) {
    if (const QModelIndex row = indexAt(at.toPoint()); row.isValid()) Map(sources_[row.row()], id);
  });
}

void MappingTable::FollowDocument() {
  clear();
  sources_.clear();
  const Bundle& bundle = workspace_.document.bundle();
  if (!bundle.composition || !bundle.composition->has_child_montage()) return;
  const v1::ChildMontage& child = bundle.composition->child_montage();
  std::set<std::string> seen;
  for (const auto& [source, use] :
       FindReferences(bundle.dependencies.at(child.parent_asset().digest())->composition->montage())) {
    if (!seen.insert(source->digest()).second) continue;
    sources_.push_back(*source);
    auto* row = new QTreeWidgetItem(this, {"", "The same. Drop a clip here."});
    row->setSizeHint(0, {0, fontMetrics().height() + 10});
    row->setForeground(1, kDimColour);
    const auto show = [&](int column, const v1::Reference& reference) {
      row->setText(column, Text(Describe(reference, bundle.dependencies)));
      row->setData(column, Qt::UserRole, Text(reference.id()));
      row->setForeground(column, kTextColour);
      row->setToolTip(column, "Double-click to open it");
    };
    show(0, *source);
    for (const v1::AssetMapping& mapping : child.asset_mapping_table()) {
      if (mapping.source().digest() == sources_.back().digest()) show(1, mapping.target());
    }
  }
}

void MappingTable::Map(const v1::Reference& source, const QString& id) {
  const v1::Composition* open = workspace_.document.composition();
  if (open == nullptr || !open->has_child_montage()) return;
  if (id.isEmpty()) {
    workspace_.Report(EditComposition(workspace_.document, "Remove Mapping",
                                      [source](v1::Composition& composition, const Dependencies&) {
                                        Without(source, composition);
                                        return PartPath();
                                      }));
    return;
  }
  UseAsset(workspace_, "Map Clip", id,
           [source](v1::Composition& composition, const Dependencies&, const UsedAsset& asset) {
             v1::AssetMapping& row = *Without(source, composition).Add();
             *row.mutable_source() = source;
             *row.mutable_target() = asset.reference;
             return PartPath();
           });
}

void MappingTable::ShowMenu(QPoint at) {
  if (!indexAt(at).isValid()) return;
  const v1::Reference source = sources_[indexAt(at).row()];
  QMenu* menu = PopupMenu(this);
  menu->addAction(MakeAction(menu, {"Replace With…", "folder2-open"}, [this, source] {
    PickAsset(this, workspace_.connection, "Replace With", v1::ASSET_TYPE_UNSPECIFIED,
              [this, source](const QString& id) { Map(source, id); });
  }));
  menu->addAction(
      MakeAction(menu, {"Use the Parent's", "arrow-counterclockwise"}, [this, source] { Map(source, {}); }));
  menu->popup(viewport()->mapToGlobal(at));
}

}  // namespace keyreel::editor
