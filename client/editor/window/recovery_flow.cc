#include <QListWidget>
#include <QLocale>

#include "client/editor/panels/form.h"
#include "client/editor/window/flows.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

void Recover(MainWindow& window, const QString& folder) {
  window.workspace().Run(
      "Recovering", [folder](Session& /*session*/) { return RecoverWork(folder); },
      [&window, folder](DocumentState state) {
        MainWindow& target = window.SpareWindow();
        if (!target.autosave().Adopt(folder)) {
          target.workspace().Report(Invalid("Another editor has recovered that work. Look for it there."));
          return;
        }
        target.document().Open(std::move(state));
        target.Say("Recovered your unpublished edits.");
      });
}

}  // namespace

bool OfferLeftWork(MainWindow& window) {
  const std::vector<LeftWork> left = FindLeftWork();
  if (left.empty()) return false;
  auto* form = new Form(&window, "Recover Work", "These edits were never published.");
  auto* list = form->Add({}, new QListWidget);
  for (const LeftWork& work : left) {
    auto* item = new QListWidgetItem(work.name + "   " + QLocale().toString(work.saved, QLocale::ShortFormat), list);
    item->setData(Qt::UserRole, work.folder);
  }
  list->setCurrentRow(0);
  const auto chosen = [list] { return list->currentItem()->data(Qt::UserRole).toString(); };
  form->AddAnswer("Recover", [&window, chosen] { Recover(window, chosen()); });
  form->AddAnswer("Discard", [&window, folder = chosen] {
    auto* sure = new Form(&window, "Discard Work", "Discard those edits for good?");
    sure->AddAnswer("Discard", [&window, path = folder()] {
      DiscardWork(path);
      OfferLeftWork(window);
    });
    sure->open();
  });
  form->cancel_button()->setText("Later");
  form->open();
  return true;
}

}  // namespace keyreel::editor
