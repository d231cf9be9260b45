#include "client/editor/panels/skeleton_tree.h"

#include <QHeaderView>
#include <QSignalBlocker>
#include <algorithm>

#include "client/editor/document/commands.h"
#include "client/editor/document/reflection.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/theme.h"
#include "client/editor/viewport/overlay.h"
#include "core/edit/skeleton_edits.h"

namespace keyreel::editor {
namespace {

enum RowType { kJoint = QTreeWidgetItem::UserType, kSocket };

bool SameHierarchy(const Skeleton& a, const Skeleton& b) {
  return std::ranges::equal(a.joints, b.joints,
                            [](const Joint& x, const Joint& y) { return x.name == y.name && x.parent == y.parent; });
}

}  // namespace

SkeletonTree::SkeletonTree(Workspace& workspace) : workspace_(workspace), search_(SearchField("Filter joints")) {
  AssetDocument& document = workspace.document;
  QToolBar* strip = MakeStrip();
  strip->addWidget(search_);
  QAction* add = MakeAction(this, {"Add Socket", "plug", {}, "Add a socket to the selected joint"},
                            [this] { workspace_.Report(AddSocket(workspace_.document)); });
  strip->addAction(add);
  strip->addAction(MakeToggle(this, {"Show Retargeting", "people", {}, "Show each joint's retargeting mode"}, false,
                              [this](bool on) { tree_->setColumnHidden(1, !on); }));
  Stack(*this, {strip, tree_});
  tree_->setHeaderLabels({"Name", "Retargeting"});
  tree_->setHeaderHidden(true);
  tree_->setUniformRowHeights(true);
  tree_->setIndentation(10);
  tree_->setIconSize({12, 12});
  tree_->header()->setStretchLastSection(false);
  tree_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  tree_->setColumnHidden(1, true);
  tree_->setContextMenuPolicy(Qt::CustomContextMenu);
  connect(tree_, &QWidget::customContextMenuRequested, this, &SkeletonTree::ShowMenu);
  connect(search_, &QLineEdit::textChanged, this, &SkeletonTree::Filter);
  connect(tree_, &QTreeWidget::itemSelectionChanged, this, [this] {
    const QTreeWidgetItem* item = tree_->selectedItems().value(0);
    if (item == nullptr) return;
    const std::string name = item->text(0).toStdString();
    workspace_.document.Select(item->type() == kSocket ? Selection{.socket = name} : Selection{.joint = name});
  });
  connect(tree_, &QTreeWidget::itemClicked, this, [this](QTreeWidgetItem* item, int column) {
    if (column == 1) ShowMenu(tree_->visualItemRect(item).center());
  });
  connect(&document, &AssetDocument::Changed, this, &SkeletonTree::FollowDocument);
  connect(&document, &AssetDocument::SelectionChanged, this, [this, add] {
    add->setEnabled(!workspace_.document.selection().joint.empty());
    ShowSelection();
  });
  add->setEnabled(false);
}

void SkeletonTree::FollowDocument() {
  const BundlePtr before = std::exchange(shown_, workspace_.document.state().bundle);
  if (before == shown_) return;
  const Skeleton& skeleton = shown_->skeleton;
  const bool same_joints = before && SameHierarchy(before->skeleton, skeleton);
  if (same_joints && SameSocketsAndSettings(before->skeleton, skeleton)) return;
  const QSignalBlocker quiet(tree_);
  qDeleteAll(std::exchange(sockets_, {}));
  if (!same_joints) Rebuild();
  const JointIndex index = IndexJoints(skeleton);
  for (const Socket& socket : skeleton.sockets) {
    auto* item = new QTreeWidgetItem({Text(socket.name)}, kSocket);
    item->setIcon(0, Icon("plug", kSocketColour));
    item->setForeground(0, kSocketColour);
    joints_[index.at(socket.joint)]->insertChild(0, item);
    item->parent()->setExpanded(true);
    sockets_.push_back(item);
  }
  for (size_t joint = 0; joint < joints_.size(); ++joint) {
    joints_[joint]->setText(
        1, EnumChoice(*v1::RetargetMode_descriptor(), RetargetModeOf(skeleton, skeleton.joints[joint].name)));
  }
  Filter();
  ShowSelection();
}

void SkeletonTree::Rebuild() {
  tree_->clear();
  joints_.clear();
  for (const Joint& joint : shown_->skeleton.joints) {
    QTreeWidgetItem* parent = joint.parent < 0 ? tree_->invisibleRootItem() : joints_[joint.parent];
    joints_.push_back(new QTreeWidgetItem(parent, {Text(joint.name)}, kJoint));
    joints_.back()->setSizeHint(0, {0, fontMetrics().height() + 5});
    joints_.back()->setToolTip(0, Escaped(Text(joint.name)));
  }
  tree_->expandAll();
}

void SkeletonTree::Filter() {
  const QString text = search_->text().trimmed();
  const auto filter = [&](QTreeWidgetItem& item) {
    const bool matches = item.text(0).contains(text, Qt::CaseInsensitive);
    bool needed = matches;
    for (int child = 0; child < item.childCount() && !needed; ++child) needed = !item.child(child)->isHidden();
    if (item.isHidden() == needed) item.setHidden(!needed);
    if (item.type() == kJoint) item.setForeground(0, matches ? kTextColour : kDimColour.darker(130));
  };
  for (QTreeWidgetItem* socket : sockets_) filter(*socket);
  // Children come after their parents.
  for (size_t joint = joints_.size(); joint-- > 0;) filter(*joints_[joint]);
  if (!text.isEmpty()) tree_->expandAll();
}

void SkeletonTree::ShowSelection() {
  const Selection& selection = workspace_.document.selection();
  const bool socket = !selection.socket.empty();
  const QString name = Text(socket ? selection.socket : selection.joint);
  const std::vector<QTreeWidgetItem*>& items = socket ? sockets_ : joints_;
  const auto found = std::ranges::find_if(items, [&](const QTreeWidgetItem* it) { return it->text(0) == name; });
  const QSignalBlocker quiet(tree_);
  found == items.end() ? tree_->clearSelection() : tree_->setCurrentItem(*found);
}

void SkeletonTree::ShowMenu(QPoint at) {
  const QTreeWidgetItem* item = tree_->itemAt(at);
  if (item == nullptr) return;
  AssetDocument& document = workspace_.document;
  const std::string name = item->text(0).toStdString();
  QMenu* menu = PopupMenu(this);
  if (item->type() == kSocket) {
    document.Select({.socket = name});
    menu->addAction(
        MakeAction(menu, {"Delete Socket", "trash"}, [&] { workspace_.Report(DeleteSelection(document)); }));
  } else {
    document.Select({.joint = name});
    menu->addAction(findChild<QAction*>("Add Socket"));
    const google::protobuf::EnumDescriptor& modes = *v1::RetargetMode_descriptor();
    for (const bool all : {false, true}) {
      QMenu* choices = menu->addMenu(all ? "Retargeting, with Descendants" : "Retargeting");
      for (int index = 0; index < modes.value_count(); ++index) {
        const auto mode = static_cast<v1::RetargetMode>(modes.value(index)->number());
        if (mode == v1::RETARGET_MODE_UNSPECIFIED) continue;
        choices->addAction(MakeToggle(menu, {EnumChoice(modes, mode)},
                                      mode == RetargetModeOf(document.skeleton(), name),
                                      [this, mode, all](bool) { SetMode(mode, all); }));
      }
    }
  }
  menu->popup(tree_->viewport()->mapToGlobal(at));
}

void SkeletonTree::SetMode(v1::RetargetMode mode, bool with_descendants) {
  AssetDocument& document = workspace_.document;
  Bundle bundle = document.bundle();
  std::vector<bool> chosen;
  for (const Joint& joint : document.skeleton().joints) {
    chosen.push_back(joint.name == document.selection().joint ||
                     (with_descendants && joint.parent >= 0 && chosen[joint.parent]));
    if (chosen.back()) SetRetargetMode(joint.name, mode, bundle.skeleton);
  }
  workspace_.Report(document.EditBundle("Set Retargeting", std::move(bundle)));
}

}  // namespace keyreel::editor
