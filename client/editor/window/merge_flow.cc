#include <QButtonGroup>
#include <QHeaderView>
#include <QRadioButton>
#include <QTreeWidget>
#include <map>

#include "client/editor/document/publishing.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/window/flows.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/edit/diff.h"

namespace keyreel::editor {
namespace {

enum Column { kWhat, kWhen, kMine, kTheirs };

void Merge(MainWindow& window, const Asset& newer, const MergeChoices& choices, const std::function<void()>& merged);

void AskAboutConflicts(MainWindow& window, const Asset& newer, const std::vector<v1::Conflict>& conflicts,
                       const std::function<void()>& merged) {
  const QString author = Text(newer.info.provenance().author());
  auto* form = new Form(&window, "Conflicts",
                        "You and " + author + " both changed these. Choose whose to keep in each. The rest is merged.");
  auto* table = form->Add({}, new QTreeWidget);
  table->setHeaderLabels({"What", "When", "Mine", "Theirs"});
  table->setRootIsDecorated(false);
  table->setAlternatingRowColors(true);
  // One name settles every conflict that has it.
  std::map<std::string, QButtonGroup*> answers;
  std::map<std::string, QTreeWidgetItem*> rows;
  for (const v1::Conflict& conflict : conflicts) {
    const QString what = Title(EnumWord(conflict.kind())) + " " +
                         Text(conflict.name() + (conflict.layer().empty() ? "" : " in " + conflict.layer()));
    const QString when = conflict.retimed() ? "The length changed" : Text(FormatRanges(conflict.ranges()));
    QTreeWidgetItem*& row = rows[conflict.name()];
    if (row != nullptr) {
      row->setText(kWhat, row->text(kWhat) + "; " + what);
      row->setText(kWhen, row->text(kWhen) + "; " + when);
      continue;
    }
    row = new QTreeWidgetItem(table, {what, when});
    QButtonGroup* group = answers[conflict.name()] = new QButtonGroup(form);
    for (const Column side : {kMine, kTheirs}) {
      auto* button = new QRadioButton;
      group->addButton(button, side);
      table->setItemWidget(row, side, button);
    }
  }
  table->header()->setStretchLastSection(false);
  table->header()->setDefaultSectionSize(64);
  table->header()->setSectionResizeMode(kWhat, QHeaderView::Stretch);
  table->header()->setSectionResizeMode(kWhen, QHeaderView::Stretch);
  form->AddButton("Merge", [&window, newer, merged, answers] {
    MergeChoices choices;
    for (const auto& [name, group] : answers) {
      if (group->checkedId() < 0) return Invalid("Choose a side for ", name, ".");
      (group->checkedId() == kMine ? choices.ours : choices.theirs).push_back(name);
    }
    Merge(window, newer, choices, merged);
    return absl::OkStatus();
  });
  form->AddAnswer("Keep All Mine", [&window, newer, merged] { Merge(window, newer, {.ours = {"all"}}, merged); });
  form->AddAnswer("Keep All Theirs", [&window, newer, merged] { Merge(window, newer, {.theirs = {"all"}}, merged); });
  form->resize(640, 360);
  form->open();
}

void Merge(MainWindow& window, const Asset& newer, const MergeChoices& choices, const std::function<void()>& merged) {
  const DocumentState state = window.workspace().Snapshot();
  window.workspace().Run(
      "Merging",
      [state, theirs = newer.bundle, choices](Session& session) { return Rebase(session, state, theirs, choices); },
      [&window, state, newer, merged](Rebased result) {
        if (!window.workspace().StillAt(state, "The merge")) return;
        if (!result.conflicts.empty()) return AskAboutConflicts(window, newer, result.conflicts, merged);
        DocumentState next = StateOf(OriginOf(newer));
        next.bundle = Share(std::move(result.bundle));
        next.pose = window.document().state().pose;
        window.document().Commit("Merge", std::move(next));
        window.Say("Merged your edits with " + VersionName(newer.info) + ".");
        merged();
      });
}

}  // namespace

void MergeWith(MainWindow& window, const Asset& newer, const std::function<void()>& merged) {
  Merge(window, newer, {}, merged);
}

}  // namespace keyreel::editor
