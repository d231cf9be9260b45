#include "client/editor/panels/library/asset_view.h"

#include <QHeaderView>
#include <QPainter>
#include <QScrollBar>
#include <QSet>
#include <QStyledItemDelegate>

#include "client/editor/panels/theme.h"

namespace keyreel::editor {
namespace {

// The end of a name says the most. Beside a thumbnail there is room for its folder on a second line.
class NameCell : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyleOptionViewItem cell = option;
    initStyleOption(&cell, index);
    cell.textElideMode = Qt::ElideLeft;
    const int line = cell.fontMetrics.height();
    const QString name = cell.rect.height() >= 2 * line ? std::exchange(cell.text, {}) : QString();
    cell.widget->style()->drawControl(QStyle::CE_ItemViewItem, &cell, painter, cell.widget);
    QRect place(cell.rect.left() + cell.decorationSize.width() + 10, cell.rect.center().y() - line + 1, 0, line);
    place.setRight(cell.rect.right() - 2);
    const bool selected = cell.state.testFlag(QStyle::State_Selected);
    for (const auto& [text, colour] : {std::pair{name.section('/', -1), kTextColour},
                                       {name.section('/', 0, -2), selected ? kTextColour : kDimColour}}) {
      painter->setPen(colour);
      painter->drawText(place, Qt::TextSingleLine, cell.fontMetrics.elidedText(text, Qt::ElideMiddle, place.width()));
      place.translate(0, line);
    }
  }
};

}  // namespace

AssetView::AssetView(const Connection& connection) : list_(new AssetList(connection, this)) {
  setModel(list_);
  setRootIsDecorated(false);
  setUniformRowHeights(true);
  setAlternatingRowColors(true);
  setIconSize({12, 12});
  setItemDelegateForColumn(AssetList::kName, new NameCell(this));
  header()->setStretchLastSection(false);
  header()->setDefaultSectionSize(fontMetrics().horizontalAdvance("10 minutes ago") + 10);
  setColumnWidth(AssetList::kStatus, fontMetrics().horizontalAdvance("approved") + 22);
  for (const int column : {AssetList::kVersion, AssetList::kLength}) {
    setColumnWidth(column, fontMetrics().horizontalAdvance("Skeleton") + 14);
  }
  ShowAdvancedColumns(false);
  connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
    if (chosen() != nullptr) chosen_ = chosen()->id();
  });
  connect(list_, &AssetList::modelAboutToBeReset, this, [this] { scrolled_ = verticalScrollBar()->value(); });
  connect(list_, &AssetList::modelReset, this, [this] {
    Choose(chosen_);
    doItemsLayout();
    verticalScrollBar()->setValue(scrolled_);
  });
  connect(list_, &AssetList::Loaded, this, &AssetView::FitColumns);
  connect(list_, &AssetList::rowsInserted, this, &AssetView::FitColumns);
}

const v1::VersionInfo* AssetView::chosen() const {
  const QModelIndexList cells = selectedIndexes();
  return cells.isEmpty() ? nullptr : &list_->info(cells.front().row());
}

void AssetView::Choose(const std::string& id) {
  chosen_ = id;
  const int row = list_->RowOf(chosen_);
  row < 0 ? clearSelection() : setCurrentIndex(list_->index(row, AssetList::kName));
}

void AssetView::ShowAdvancedColumns(bool shown) {
  for (int column = AssetList::kVersion; column < AssetList::kColumns; ++column) setColumnHidden(column, !shown);
  FitColumns();
}

void AssetView::FitColumns() {
  bool any_status = false;
  QSet<QString> types{"Skeleton"};
  for (int row = 0; row < list_->rowCount(); ++row) {
    any_status = any_status || !list_->index(row, AssetList::kStatus).data().toString().isEmpty();
    types << list_->index(row, AssetList::kType).data().toString();
  }
  int widest = 0;
  for (const QString& type : types) widest = std::max(widest, fontMetrics().horizontalAdvance(type));
  setColumnWidth(AssetList::kType, std::min(widest + 14, viewport()->width() * 2 / 5));
  setColumnHidden(AssetList::kStatus, !any_status);
  viewport()->update();
  const int others = header()->length() - columnWidth(AssetList::kName);
  setColumnWidth(AssetList::kName, std::max(viewport()->width() - others, isColumnHidden(AssetList::kId) ? 110 : 190));
}

void AssetView::resizeEvent(QResizeEvent* event) {
  QTreeView::resizeEvent(event);
  FitColumns();
}

void AssetView::paintEvent(QPaintEvent* event) {
  QTreeView::paintEvent(event);
  // The last rows are in view, or nearly.
  if (verticalScrollBar()->value() + verticalScrollBar()->pageStep() >= verticalScrollBar()->maximum())
    list_->LoadMore();
  if (list_->rowCount() > 0) return;
  QPainter painter(viewport());
  painter.setPen(kDimColour);
  painter.drawText(viewport()->rect().adjusted(12, 8, -12, -8), Qt::AlignCenter | Qt::TextWordWrap,
                   list_->explanation());
}

}  // namespace keyreel::editor
