#include "client/editor/panels/property_tree.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QStyledItemDelegate>

#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/library/asset_picker.h"
#include "client/editor/panels/theme.h"

namespace keyreel::editor {
namespace {

using Kind = Property::Kind;

enum Column { kLabel, kValue, kButton };
constexpr int kButtonWidth = 24;

Properties Matching(const Properties& properties, const QString& text, QString Property::*where) {
  Properties kept;
  for (const Property& property : properties) {
    if (QString(property.*where).remove(' ').contains(text, Qt::CaseInsensitive)) {
      kept.push_back(property);
    } else if (property.kind == Kind::kGroup) {
      Properties members = Matching(property.children(), text, where);
      if (!members.empty()) kept.push_back(Group(property.label, std::move(members)));
    }
  }
  return kept;
}

// By their labels or, if none has the text, by their help.
Properties Matching(const Properties& properties, const QString& text) {
  const Properties by_label = Matching(properties, text, &Property::label);
  return by_label.empty() ? Matching(properties, text, &Property::help) : by_label;
}

}  // namespace

class PropertyTree::Row : public QTreeWidgetItem {
 public:
  Row() { setFlags(Qt::ItemIsEnabled | Qt::ItemIsSelectable | Qt::ItemIsEditable); }

  void Show(Property shown) {
    property = std::move(shown);
    setChildIndicatorPolicy(property.children ? ShowIndicator : DontShowIndicator);
    setFirstColumnSpanned(property.kind == Kind::kGroup);
    emitDataChanged();
  }

  QVariant data(int column, int role) const override {
    const bool group = property.kind == Kind::kGroup;
    switch (role) {
      case Qt::DisplayRole:
        return column == kLabel ? property.label : column == kValue ? Value() : QString();
      case Qt::DecorationRole:
        return column == kValue ? ValueIcon() : column == kButton ? ButtonIcon() : QVariant();
      case Qt::ToolTipRole:
        if (column == kButton) return property.press ? kButtonTips[static_cast<int>(property.button)] : "";
        return Escaped((column == kLabel ? property.label : Value()) + (property.help.isEmpty() ? "" : "\n") +
                       property.help);
      case Qt::BackgroundRole:
        return group ? QVariant(kHeadingColour) : QVariant();
      case Qt::ForegroundRole:
        return column == kValue && (!property.set || property.value.isEmpty()) ? kDimColour : kTextColour;
      case Qt::FontRole: {
        QFont font;
        font.setBold(group);
        return font;
      }
      default:
        return {};
    }
  }

  Property property;

 private:
  static constexpr const char* kButtonTips[] = {"Reset to default", "Add an entry", "Remove this entry"};
  static constexpr const char* kButtonIcons[] = {"arrow-counterclockwise", "plus-lg", "x-lg"};

  QString Value() const {
    if (property.kind == Kind::kSwitch) return {};
    return property.value.isEmpty() && property.set && !property.children ? "(none)" : property.value;
  }

  QVariant ValueIcon() const {
    if (property.kind == Kind::kSwitch) {
      return property.value == "true" ? Icon("check-square-fill", kAccentColour) : Icon("square", kDimColour);
    }
    if (!property.set || property.kind == Kind::kText) return {};
    return Icon(property.kind == Kind::kAsset ? "folder2-open" : "chevron-down", kDimColour);
  }

  QVariant ButtonIcon() const {
    return property.press ? Icon(kButtonIcons[static_cast<int>(property.button)], QColor(255, 196, 60)) : QVariant();
  }
};

class PropertyTree::Editors : public QStyledItemDelegate {
 public:
  explicit Editors(PropertyTree& owner) : QStyledItemDelegate(&owner), owner_(owner) {}

  QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem& /*option*/,
                        const QModelIndex& index) const override {
    return new QLineEdit(At(index).value, parent);
  }

  // A refresh must not replace what is being typed.
  void setEditorData(QWidget* /*editor*/, const QModelIndex& /*index*/) const override {}

  void setModelData(QWidget* editor, QAbstractItemModel* /*model*/, const QModelIndex& index) const override {
    auto& field = *static_cast<QLineEdit*>(editor);
    if (!field.isModified() || !At(index).set) return;
    field.setModified(false);
    owner_.report(At(index).set(field.text().trimmed()));
  }

  // A label that is too long for its column takes a second line.
  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const QTreeWidget& tree = *owner_.tree_;
    int room = tree.columnWidth(kLabel) - 6;
    for (QModelIndex level = index; level.isValid(); level = level.parent()) room -= tree.indentation();
    const Property& property = At(index);
    const bool wraps = property.kind != Kind::kGroup && option.fontMetrics.horizontalAdvance(property.label) > room;
    return {kButtonWidth, option.fontMetrics.height() * (wraps ? 2 : 1) + 7};
  }

 private:
  const Property& At(const QModelIndex& index) const {
    return static_cast<Row*>(owner_.tree_->itemFromIndex(index))->property;
  }

  PropertyTree& owner_;
};

PropertyTree::PropertyTree(Workspace& workspace, std::function<Properties()> source, const QString& empty_text)
    : report([&workspace](const absl::Status& status) { workspace.Report(status); }),
      workspace_(workspace),
      source_(std::move(source)),
      search_(SearchField("Search")) {
  QLabel* empty = PlainLabel(empty_text);
  empty->setAlignment(Qt::AlignHCenter);
  empty->setMargin(12);
  empty->setEnabled(false);
  empty_ = empty;
  Stack(*this, {search_, empty_, tree_});
  tree_->setColumnCount(3);
  tree_->setHeaderHidden(true);
  tree_->setWordWrap(true);
  tree_->setIndentation(10);
  tree_->setIconSize({14, 14});
  tree_->setAlternatingRowColors(true);
  tree_->setExpandsOnDoubleClick(false);
  tree_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  tree_->setEditTriggers(QAbstractItemView::NoEditTriggers);
  tree_->setItemDelegate(new Editors(*this));
  tree_->header()->setMinimumSectionSize(kButtonWidth);
  tree_->installEventFilter(this);
  tree_->viewport()->installEventFilter(this);
  timer_.setSingleShot(true);
  connect(&timer_, &QTimer::timeout, this, &PropertyTree::Reload);
  connect(search_, &QLineEdit::textChanged, this, &PropertyTree::Refresh);
  connect(tree_, &QTreeWidget::itemExpanded, this, [this](QTreeWidgetItem* item) {
    const Property& property = static_cast<Row*>(item)->property;
    if (property.children) Sync(*item, property.children());
    Refresh();
  });
  connect(tree_, &QTreeWidget::itemClicked, this,
          [this](QTreeWidgetItem* item, int column) { Click(*static_cast<Row*>(item), column); });
  connect(tree_, &QTreeWidget::itemDoubleClicked, this, [this](QTreeWidgetItem* item, int column) {
    const Property& property = static_cast<Row*>(item)->property;
    if (column != kButton && !property.opens.isEmpty()) Q_EMIT workspace_.OpenWanted(property.opens, true);
  });
}

void PropertyTree::Refresh() {
  if (isVisible() && !timer_.isActive()) timer_.start(0);
}

void PropertyTree::showEvent(QShowEvent* /*event*/) { Reload(); }

bool PropertyTree::eventFilter(QObject* watched, QEvent* event) {
  if (watched == tree_->viewport() && event->type() == QEvent::Resize) FitColumns();
  if (event->type() == QEvent::MouseButtonPress) pressed_at_ = static_cast<QMouseEvent*>(event)->pos();
  if (watched != tree_ || event->type() != QEvent::KeyPress || !tree_->hasFocus()) return false;
  const int key = static_cast<QKeyEvent*>(event)->key();
  if ((key != Qt::Key_Return && key != Qt::Key_F2) || tree_->currentItem() == nullptr) return false;
  Edit(*static_cast<Row*>(tree_->currentItem()));
  return true;
}

void PropertyTree::FitColumns() {
  int widest = 0;
  for (QTreeWidgetItemIterator it(tree_); *it != nullptr; ++it) {
    if ((*it)->parent() != nullptr) widest = std::max(widest, fontMetrics().horizontalAdvance((*it)->text(kLabel)));
  }
  const int room = tree_->viewport()->width() - kButtonWidth;
  tree_->setColumnWidth(kLabel, std::min(widest + 4 * tree_->indentation(), room * 55 / 100));
  tree_->setColumnWidth(kValue, room - tree_->columnWidth(kLabel));
  tree_->setColumnWidth(kButton, kButtonWidth);
  tree_->doItemsLayout();
}

void PropertyTree::Reload() {
  Properties all = source_();
  empty_->setVisible(all.empty());
  const QString text = search_->text().remove(' ').remove('_');
  Sync(*tree_->invisibleRootItem(), text.isEmpty() ? std::move(all) : Matching(all, text));
  FitColumns();
}

void PropertyTree::Sync(QTreeWidgetItem& parent, Properties properties) {
  int kept = 0;
  for (Property& property : properties) {
    // Rows are matched in order, so one that comes or goes replaces those after it.
    if (kept < parent.childCount() && parent.child(kept)->text(kLabel) != property.label) {
      while (parent.childCount() > kept) delete parent.child(parent.childCount() - 1);
    }
    const bool fresh = kept == parent.childCount();
    if (fresh) parent.addChild(new Row);
    Row& row = *static_cast<Row*>(parent.child(kept++));
    row.Show(std::move(property));
    const bool group = row.property.kind == Kind::kGroup;
    if (row.isExpanded()) {
      Sync(row, row.property.children ? row.property.children() : Properties());
    } else if (group && ((fresh && !row.property.folded) || !search_->text().isEmpty())) {
      row.setExpanded(true);
    }
  }
  while (parent.childCount() > kept) delete parent.child(parent.childCount() - 1);
}

void PropertyTree::Click(Row& row, int column) {
  const Property& property = row.property;
  if (column == kButton && property.press) {
    if (property.button == Property::Button::kAdd) row.setExpanded(true);
    return report(property.press());
  }
  if (column == kValue && property.set) {
    // The rest of a reference is left for the double click that opens it.
    const int x = pressed_at_.x() - tree_->columnViewportPosition(kValue);
    if (property.opens.isEmpty() || x < kButtonWidth) Edit(row);
  } else if (property.children) {
    row.setExpanded(!row.isExpanded());
  }
}

void PropertyTree::Edit(Row& row) {
  const Property property = row.property;
  if (!property.set) return;
  if (property.kind == Kind::kSwitch) return report(property.set(property.value == "true" ? "false" : "true"));
  if (property.kind == Kind::kText) return tree_->editItem(&row, kValue);
  // The document may change before the answer comes, and the row then has another setter, or is gone.
  const QPersistentModelIndex index = tree_->indexFromItem(&row, kValue);
  const auto set = [this, index](const QString& value) {
    const auto* now = static_cast<Row*>(tree_->itemFromIndex(index));
    if (now != nullptr && now->property.set) report(now->property.set(value));
  };
  if (property.kind == Kind::kAsset)
    return PickAsset(this, workspace_.connection, property.label, property.asset_type, set);
  QMenu* menu = PopupMenu(this);
  menu->setStyleSheet("QMenu { menu-scrollable: 1; }");
  for (const QString& choice : property.choices) {
    const QString text = QString(choice).replace('&', "&&");
    menu->addAction(MakeToggle(menu, {text}, choice == property.value, [set, choice](bool) { set(choice); }));
  }
  menu->setToolTipsVisible(false);
  menu->popup(tree_->viewport()->mapToGlobal(tree_->visualRect(index).bottomLeft()));
}

}  // namespace keyreel::editor
