#include "client/editor/panels/composed/parameter_list.h"

#include <QHeaderView>
#include <QLineEdit>
#include <QMouseEvent>
#include <QPainter>
#include <QSignalBlocker>
#include <QStyledItemDelegate>
#include <cmath>

#include "client/editor/document/composing.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/theme.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

enum Column { kName, kSlider, kValue };

const v1::BlendSpace& SpaceOf(const v1::Composition& asset) {
  return asset.has_aim_offset() ? asset.aim_offset() : asset.blend_space();
}

}  // namespace

// Painted, and not a widget each, as a pose asset may have thousands.
class ParameterList::Sliders : public QStyledItemDelegate {
 public:
  explicit Sliders(ParameterList& list) : QStyledItemDelegate(&list), list_(list) {
    list.viewport()->installEventFilter(this);
  }

  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    if (index.column() == kValue) option->text = QString::number(list_.ValueOf(index.row()), 'g', 3);
  }

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
    return {40, option.fontMetrics.height() + 10};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    if (index.column() != kSlider) return;
    const Dial& dial = list_.dials_[index.row()];
    const QRectF groove = Groove(option.rect);
    const double along =
        groove.width() * std::clamp((list_.ValueOf(index.row()) - dial.least) / (dial.most - dial.least), 0.0, 1.0);
    painter->save();
    painter->fillRect(groove, QColor(74, 79, 88));
    painter->fillRect(QRectF(groove.topLeft(), QSizeF(along, groove.height())), kAccentColour);
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(Qt::NoPen);
    painter->setBrush(kTextColour);
    painter->drawEllipse(QPointF(groove.left() + along, groove.center().y()), 5.5, 5.5);
    painter->restore();
  }

  void setEditorData(QWidget* editor, const QModelIndex& index) const override {
    static_cast<QLineEdit*>(editor)->setText(Number(list_.ValueOf(index.row())));
  }

  void setModelData(QWidget* editor, QAbstractItemModel* /*model*/, const QModelIndex& index) const override {
    bool read = false;
    const double value = static_cast<QLineEdit*>(editor)->text().toDouble(&read);
    if (list_.workspace_.Report(read ? absl::OkStatus() : Invalid("That is not a number. Give one such as 0.5."))) {
      list_.workspace_.stage.SetParameter(list_.dials_[index.row()].name, value);
    }
  }

  bool eventFilter(QObject* watched, QEvent* event) override {
    if (watched != list_.viewport()) return QStyledItemDelegate::eventFilter(watched, event);
    if (event->type() == QEvent::MouseButtonRelease) held_ = QModelIndex();
    if (event->type() != QEvent::MouseButtonPress && event->type() != QEvent::MouseMove) return false;
    const QPoint at = static_cast<QMouseEvent*>(event)->pos();
    if (event->type() == QEvent::MouseButtonPress)
      held_ = list_.indexAt(at).column() == kSlider ? list_.indexAt(at) : QModelIndex();
    if (!held_.isValid()) return false;
    const Dial& dial = list_.dials_[held_.row()];
    const QRectF groove = Groove(list_.visualRect(held_));
    const double along = std::round(100 * std::clamp((at.x() - groove.left()) / groove.width(), 0.0, 1.0)) / 100;
    const double value = std::lerp(dial.least, dial.most, along);
    // Rules often compare with whole numbers, which must be easy to hit.
    const bool whole = std::abs(value - std::round(value)) < 0.02 * (dial.most - dial.least);
    list_.workspace_.stage.SetParameter(dial.name, whole ? std::round(value) : value);
    return true;
  }

 private:
  static QRectF Groove(const QRect& cell) {
    return QRect(cell.left() + 8, cell.center().y() - 1, cell.width() - 16, 4);
  }

  ParameterList& list_;
  QPersistentModelIndex held_;
};

ParameterList::ParameterList(Workspace& workspace) : workspace_(workspace) {
  setColumnCount(3);
  setHeaderHidden(true);
  setRootIsDecorated(false);
  setUniformRowHeights(true);
  setAlternatingRowColors(true);
  setEditTriggers(NoEditTriggers);
  setItemDelegate(new Sliders(*this));
  header()->setStretchLastSection(false);
  header()->setSectionResizeMode(QHeaderView::Stretch);
  header()->setSectionResizeMode(kValue, QHeaderView::Fixed);
  setColumnWidth(kValue, 46);
  connect(this, &QTreeWidget::itemSelectionChanged, this, [this] {
    if (!selectedItems().isEmpty())
      workspace_.document.Select({.part = dials_[indexOfTopLevelItem(selectedItems().front())].path});
  });
  connect(this, &QTreeWidget::itemClicked, this, [this](QTreeWidgetItem* row, int column) {
    if (column == kValue) editItem(row, kValue);
  });
  connect(this, &QTreeWidget::itemDoubleClicked, this, [this](QTreeWidgetItem* row, int column) {
    if (column == kName) AskName(indexOfTopLevelItem(row));
  });
  connect(&workspace.document, &AssetDocument::Changed, this, &ParameterList::FollowDocument);
  connect(&workspace.document, &AssetDocument::SelectionChanged, this, &ParameterList::FollowDocument);
  connect(&workspace.stage, &Stage::ParameterChanged, viewport(), qOverload<>(&QWidget::update));
}

std::vector<ParameterList::Dial> ParameterList::DialsOf(const Bundle& bundle) {
  std::vector<Dial> dials;
  if (!bundle.composition) return dials;
  const v1::Composition& asset = *bundle.composition;
  for (const v1::AssetPose& pose : asset.pose_asset().poses())
    dials.push_back({pose.name(), absl::StrCat("pose_asset.poses.", dials.size())});
  for (const v1::BlendAxis& axis : SpaceOf(asset).axes()) {
    dials.push_back({axis.name(),
                     absl::StrCat(asset.has_aim_offset() ? "aim_offset" : "blend_space", ".axes.", dials.size()),
                     axis.min(), axis.max()});
  }
  // A parameter's slider covers every value that means something to what uses it.
  std::multimap<std::string, double> values;
  for (const v1::Node& node : asset.blueprint().nodes()) {
    for (const v1::Transition& way : node.state_machine().transitions()) {
      for (const v1::Condition& test : way.rule()) {
        values.emplace(test.parameter(), test.value() + (test.is() == v1::COMPARISON_GREATER                     ? 1
                                                         : test.is() == v1::COMPARISON_LESS && test.value() <= 0 ? -1
                                                                                                                 : 0));
      }
    }
    if (!node.has_player()) continue;
    values.emplace(node.player().rate().parameter(), 2);
    const CompositionPtr& played = bundle.dependencies.at(node.player().asset().digest())->composition;
    for (const v1::BlendAxis& axis : SpaceOf(played ? *played : v1::Composition::default_instance()).axes()) {
      const auto bound = std::ranges::find(node.player().inputs(), axis.name(), &v1::NamedText::name);
      for (const double end : {axis.min(), axis.max()})
        values.emplace(bound == node.player().inputs().end() ? axis.name() : bound->value(), end);
    }
  }
  for (const v1::NamedNumber& parameter : asset.blueprint().parameters()) {
    Dial dial{parameter.name(), absl::StrCat("blueprint.parameters.", dials.size())};
    values.emplace(parameter.name(), parameter.value());
    for (auto [it, end] = values.equal_range(parameter.name()); it != end; ++it) {
      dial.least = std::min(dial.least, it->second);
      dial.most = std::max(dial.most, it->second);
    }
    dials.push_back(dial);
  }
  return dials;
}

void ParameterList::FollowDocument() {
  const QSignalBlocker quiet(this);
  if (std::vector<Dial> dials = DialsOf(workspace_.document.bundle()); dials != dials_) {
    clear();
    dials_ = std::move(dials);
    for (const Dial& dial : dials_) {
      auto* row = new QTreeWidgetItem(this, {Text(dial.name), "", " "});
      row->setFlags(row->flags() | Qt::ItemIsEditable);
      row->setToolTip(kName, Escaped(Text(dial.name) + "\nDouble-click to rename it."));
    }
  }
  const auto selected = std::ranges::find(dials_, workspace_.document.selection().part, &Dial::path);
  selected == dials_.end() ? clearSelection()
                           : setCurrentItem(topLevelItem(static_cast<int>(selected - dials_.begin())));
  viewport()->update();
}

double ParameterList::ValueOf(int row) const {
  const Player& player = workspace_.stage.performer()->player();
  const std::vector<std::string>& names = player.parameter_names();
  const auto found = std::ranges::find(names, dials_[row].name);
  return found == names.end() ? 0 : player.parameter(found - names.begin());
}

void ParameterList::AskName(int row) {
  AskText(this, "Rename", "Name", Text(dials_[row].name), [this, path = dials_[row].path](const std::string& name) {
    return EditComposition(workspace_.document, "Rename",
                           [&](v1::Composition& composition, const Dependencies&) -> absl::StatusOr<PartPath> {
                             google::protobuf::Message* part = FindPart(composition, path);
                             if (part == nullptr) return Invalid("It is no longer there.");
                             part->GetReflection()->SetString(part, part->GetDescriptor()->FindFieldByName("name"),
                                                              name);
                             return path;
                           });
  });
}

}  // namespace keyreel::editor
