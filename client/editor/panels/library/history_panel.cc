#include "client/editor/panels/library/history_panel.h"

#include <QHeaderView>
#include <QScrollBar>
#include <QSplitter>
#include <QToolButton>
#include <map>
#include <numeric>

#include "client/editor/document/opening.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/theme.h"
#include "client/editor/viewport/overlay.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/edit/diff.h"

namespace keyreel::editor {
namespace {

enum Role { kId = Qt::UserRole, kSeconds, kJoint, kOlder };
constexpr uint32_t kPage = 200;
constexpr uint32_t kMostComments = 5000;

QTreeWidgetItem* AddRow(QTreeWidgetItem* parent, const QStringList& cells) {
  auto* item = new QTreeWidgetItem(parent, cells);
  for (int column = 0; column < cells.size(); ++column) item->setToolTip(column, Escaped(cells.join('\n')));
  return item;
}

QString Amounts(const v1::JointChange& change) {
  QStringList amounts;
  if (change.centimetres() > kSameCentimetres) amounts << QString::number(change.centimetres(), 'f', 2) + " cm";
  if (change.degrees() > kSameDegrees) amounts << QString::number(change.degrees(), 'f', 1) + u'°';
  if (change.scale() > kSameFraction) amounts << QString::number(100 * change.scale(), 'f', 1) + "% scale";
  return amounts.isEmpty() ? Text(EnumWord(change.kind())) : amounts.join(", ");
}

// With no `newer`, it is the document that is compared.
absl::StatusOr<Comparison> LoadComparison(Session& session, const std::string& older, const std::string& newer,
                                          const BundlePtr& document) {
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  KEYREEL_ASSIGN_OR_RETURN(Asset first, client.Get(older, {.call = session.WithProgress(older)}));
  KEYREEL_ASSIGN_OR_RETURN(Bundle edited, FromRig(*document));
  Comparison comparison{VersionName(first.info), "This window", Share(std::move(first.bundle)),
                        Share(std::move(edited))};
  if (!newer.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(Asset second, client.Get(newer, {.call = session.WithProgress(newer)}));
    comparison.second_name = VersionName(second.info);
    comparison.second = Share(std::move(second.bundle));
  }
  KEYREEL_ASSIGN_OR_RETURN(comparison.difference, Diff(*comparison.first, *comparison.second));
  return comparison;
}

}  // namespace

HistoryPanel::HistoryPanel(Workspace& workspace) : workspace_(workspace), jobs_(workspace.connection) {
  QToolBar* strip = MakeStrip();
  const QList<QAction*> actions{
      MakeAction(this, {"Compare", "layout-split", {}, "Compare two selected versions, or one with this window"},
                 [this] { Compare(); }),
      MakeAction(this, {"Open Version", "folder2-open", {}, "Open the selected version in a new window"},
                 [this] { Q_EMIT workspace_.OpenWanted(Text(ChosenVersions().front()), true); }),
      MakeAction(this, {"Add Label…", "tag", {}, "Put a label, such as approved, on the selected version"},
                 [this] { AddLabel(); }),
      MakeAction(this, {"Add Comment…", "chat-left-text", {}, "Comment on the selected version"},
                 [this] { AddComment(); })};
  strip->addActions(actions);
  static_cast<QToolButton*>(strip->widgetForAction(actions[0]))->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  auto* splitter = new QSplitter(Qt::Vertical);
  versions_->setObjectName("Versions");
  versions_->setHeaderLabels({"Version", "Change"});
  versions_->setSelectionMode(QAbstractItemView::ExtendedSelection);
  versions_->setAlternatingRowColors(true);
  changes_->setObjectName("Changes");
  changes_->setHeaderLabels({"Changed", "By", "When"});
  changes_->setRootIsDecorated(false);
  changes_->hide();
  for (QTreeWidget* tree : {versions_, changes_}) {
    tree->setIndentation(12);
    tree->setIconSize({12, 12});
    splitter->addWidget(tree);
    connect(tree, &QTreeWidget::itemClicked, this, [this](QTreeWidgetItem* item) { Visit(*item); });
  }
  changes_->setUniformRowHeights(true);
  changes_->header()->setStretchLastSection(false);
  changes_->header()->setDefaultSectionSize(76);
  changes_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  Stack(*this, {strip, splitter});

  const auto enable = [this, actions] {
    const size_t count = ChosenVersions().size();
    for (QAction* action : actions) action->setEnabled(count == 1 || (count == 2 && action == actions[0]));
  };
  connect(versions_, &QTreeWidget::itemSelectionChanged, this, enable);
  enable();
  refresh_.setSingleShot(true);
  refresh_.setInterval(300);
  connect(&refresh_, &QTimer::timeout, this, [this] { jobs_.busy() ? refresh_.start() : Load(); });
  connect(&workspace.connection, &Connection::LibraryChanged, this, [this] {
    if (!refresh_.isActive()) refresh_.start();
  });
  connect(&workspace.document, &AssetDocument::Changed, this, [this] {
    const Origin& origin = workspace_.document.origin();
    const std::string before = std::exchange(open_id_, origin.stored() ? origin.info->id() : "");
    if (Unpinned(before) != Unpinned(open_id_)) {
      versions_->clear();
      limit_ = kPage;
    }
    if (before != open_id_) Load();
  });
  connect(&workspace.connection, &Connection::StateChanged, this, [this] {
    if (workspace_.connection.state() == Connection::State::kConnecting) versions_->clear();
  });
  connect(&workspace.stage, &Stage::SceneChanged, this, &HistoryPanel::ShowChanges);
}

void HistoryPanel::showEvent(QShowEvent* /*event*/) { Load(); }

void HistoryPanel::Load() {
  jobs_.Cancel();
  if (!isVisible()) return;
  const auto explain = [this](const QString& why) {
    versions_->clear();
    QTreeWidgetItem* row = AddRow(versions_->invisibleRootItem(), {why});
    row->setFirstColumnSpanned(true);
    row->setDisabled(true);
  };
  if (open_id_.empty()) return explain("An asset has versions once it is published.");
  jobs_.Run(
      [id = Unpinned(open_id_), limit = limit_,
       opened = *workspace_.document.origin().info](Session& session) -> absl::StatusOr<History> {
        KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
        const CallOptions call = session.WithProgress(id);
        KEYREEL_RETURN_IF_ERROR(DescribeNewest(session, opened).status());
        History history;
        KEYREEL_ASSIGN_OR_RETURN(history.versions, client.ListVersions(id, {.limit = limit, .call = call}));
        KEYREEL_ASSIGN_OR_RETURN(history.labels, client.ListLabels(id, call));
        KEYREEL_ASSIGN_OR_RETURN(Page<v1::Comment> comments,
                                 client.ListComments(id, {.limit = kMostComments, .call = call}));
        history.comments = std::move(comments.items);
        return history;
      },
      [this, explain](const absl::StatusOr<History>& history) {
        history.ok() ? Show(*history) : explain(Text(history.status().message()));
      });
}

void HistoryPanel::Show(const History& history) {
  const std::vector<std::string> chosen = ChosenVersions();
  const int scrolled = versions_->verticalScrollBar()->value();
  versions_->clear();
  std::map<std::string, QStringList> labels;
  for (const v1::Label& label : history.labels) labels[label.id()] << Text(label.name());
  std::map<std::string, QTreeWidgetItem*> rows;
  for (const v1::VersionInfo& info : history.versions.items) {
    QTreeWidgetItem* row = AddRow(versions_->invisibleRootItem(),
                                  {(QString::number(info.version()) + "  " + labels[info.id()].join(", ")).trimmed(),
                                   (Text(info.provenance().message()).simplified() + "\n" +
                                    Text(info.provenance().author()) + ", " + Ago(info.create_time()))
                                       .trimmed()});
    row->setData(0, kId, Text(info.id()));
    if (!labels[info.id()].isEmpty()) row->setForeground(0, kSocketColour);
    if (info.id() == open_id_) row->setIcon(0, Icon("circle-fill", kAccentColour));
    row->setSelected(std::ranges::count(chosen, info.id()) > 0);
    rows[info.id()] = row;
  }
  for (const v1::Comment& comment : history.comments) {
    if (!rows.contains(comment.id())) continue;
    const QString about =
        (Text(comment.joint()) + (comment.has_time() ? " at " + Number(comment.time()) + " s" : "")).trimmed();
    QTreeWidgetItem* row =
        AddRow(rows[comment.id()], {Text(comment.author()) + (about.isEmpty() ? "" : " (" + about + ")") + ": " +
                                    Text(comment.text()).simplified()});
    row->setIcon(0, Icon("chat-left-text", kDimColour));
    row->setFirstColumnSpanned(true);
    row->setFlags(Qt::ItemIsEnabled);
    if (comment.has_time()) row->setData(0, kSeconds, comment.time());
    row->setData(0, kJoint, Text(comment.joint()));
  }
  if (!history.versions.next_page_token.empty()) {
    QTreeWidgetItem* more = AddRow(versions_->invisibleRootItem(), {"Show older versions"});
    more->setFirstColumnSpanned(true);
    more->setData(0, kOlder, true);
    more->setForeground(0, kAccentColour);
  }
  versions_->expandAll();
  versions_->verticalScrollBar()->setValue(scrolled);
}

std::vector<std::string> HistoryPanel::ChosenVersions() const {
  std::vector<std::string> ids;
  for (int index = 0; index < versions_->topLevelItemCount(); ++index) {
    const QTreeWidgetItem& row = *versions_->topLevelItem(index);
    if (row.isSelected() && row.data(0, kId).isValid()) ids.push_back(row.data(0, kId).toString().toStdString());
  }
  return ids;
}

void HistoryPanel::Compare() {
  const std::vector<std::string> ids = ChosenVersions();
  const DocumentState state = workspace_.document.state();
  workspace_.Run(
      "Comparing",
      [ids, bundle = state.bundle](Session& session) {
        return LoadComparison(session, ids.back(), ids.size() > 1 ? ids.front() : "", bundle);
      },
      [this, state](const Comparison& comparison) {
        if (workspace_.StillAt(state, "Compare")) workspace_.Report(workspace_.stage.Compare(comparison));
      });
}

void HistoryPanel::AddLabel() {
  AskText(this, "Add Label", "Label", "approved", [this, id = ChosenVersions().front()](const std::string& label) {
    workspace_.Run(
        "Labelling",
        [id, label](Session& session) -> absl::StatusOr<v1::Label> {
          KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
          return client.SetLabel(id, label, {}, session.WithProgress(id));
        },
        [this](const v1::Label& /*label*/) { Load(); });
    return absl::OkStatus();
  });
}

void HistoryPanel::AddComment() {
  CommentOptions about{.joint = workspace_.document.selection().joint};
  if (workspace_.stage.length() > 0) about.time = workspace_.stage.time();
  auto* form = new Form(this, "Add Comment");
  const QLineEdit* text = form->AddText("Comment");
  const QString place = (Text(about.joint) + (about.time ? " at " + Number(*about.time) + " s" : "")).trimmed();
  const QComboBox* pinned = form->AddChoice(
      "About", place.isEmpty() ? QStringList("The whole version") : QStringList{"The whole version", place});
  form->AddButton("Comment", [this, text, pinned, about, id = ChosenVersions().front()] {
    if (text->text().trimmed().isEmpty()) return Invalid("Write a comment first.");
    workspace_.Run(
        "Commenting",
        [id, said = text->text().toStdString(), options = pinned->currentIndex() > 0 ? about : CommentOptions()](
            Session& session) -> absl::StatusOr<v1::Comment> {
          KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
          return client.AddComment(id, said, {options.time, options.joint, session.WithProgress(id)});
        },
        [this](const v1::Comment& /*comment*/) { Load(); });
    return absl::OkStatus();
  });
  form->open();
}

void HistoryPanel::ShowChanges() {
  const std::optional<Comparison>& comparison = workspace_.stage.comparison();
  changes_->clear();
  changes_->setVisible(comparison && comparison->difference);
  if (!comparison || !comparison->difference) return;
  QTreeWidgetItem* root = changes_->invisibleRootItem();
  const auto add_motion = [root](const auto& change, const QString& name, const QString& amount) {
    QTreeWidgetItem* row = AddRow(root, {name, amount, Text(FormatRanges(change.ranges()))});
    row->setForeground(0, kChangedColour);
    if (!change.ranges().empty())
      row->setData(0, kSeconds, std::midpoint(change.ranges(0).start(), change.ranges(0).end()));
    return row;
  };
  const v1::Difference& difference = *comparison->difference;
  for (const v1::JointChange& change : difference.joints()) {
    add_motion(change, Text(change.name() + (change.layer().empty() ? "" : " in " + change.layer())), Amounts(change))
        ->setData(0, kJoint, Text(change.name()));
  }
  for (const v1::CurveChange& change : difference.curves()) {
    add_motion(change, Text(change.name()),
               change.ranges().empty() ? Text(EnumWord(change.kind())) : Number(change.amount()));
  }
  for (const v1::EventChange& change : difference.events()) {
    const double seconds = (change.has_after() ? change.after() : change.before()).time();
    AddRow(root, {Text(change.name()), Text(EnumWord(change.kind())), Number(seconds) + " s"})
        ->setData(0, kSeconds, seconds);
  }
  for (const auto* fields : {&difference.settings(), &difference.properties()}) {
    for (const v1::FieldChange& change : *fields) {
      const bool changed = change.kind() == v1::CHANGE_KIND_CHANGED;
      AddRow(root, {Text(change.name()),
                    changed ? Text(change.before()) + " → " + Text(change.after()) : Text(EnumWord(change.kind()))});
    }
  }
  if (root->childCount() == 0) AddRow(root, {"They play the same."})->setFirstColumnSpanned(true);
}

void HistoryPanel::Visit(const QTreeWidgetItem& item) {
  if (item.data(0, kOlder).isValid()) {
    limit_ *= 2;
    return Load();
  }
  const std::string joint = item.data(0, kJoint).toString().toStdString();
  if (!joint.empty() && IndexJoints(workspace_.document.skeleton()).contains(joint))
    workspace_.document.Select({.joint = joint});
  if (!item.data(0, kSeconds).isValid()) return;
  workspace_.stage.SetPlaying(false);
  workspace_.stage.Seek(workspace_.stage.NearestFrameTime(item.data(0, kSeconds).toDouble()));
}

}  // namespace keyreel::editor
