#include "client/editor/panels/library/asset_view.h"

#include <QHeaderView>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include "client/editor/panels/theme.h"

namespace keyreel::editor {
namespace {

// The end of a name says the most.
class NameCell : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    option->textElideMode = Qt::ElideLeft;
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
  for (const int column : {AssetList::kType, AssetList::kVersion, AssetList::kLength}) {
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
  connect(list_, &AssetList::Loaded, viewport(), qOverload<>(&QWidget::update));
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
  FitName();
}

void AssetView::FitName() {
  const int others = header()->length() - columnWidth(AssetList::kName);
  setColumnWidth(AssetList::kName, std::max(viewport()->width() - others, isColumnHidden(AssetList::kId) ? 110 : 190));
}

void AssetView::resizeEvent(QResizeEvent* event) {
  QTreeView::resizeEvent(event);
  FitName();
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
