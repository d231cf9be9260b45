#include <QFileInfo>
#include <algorithm>

#include "client/editor/document/sheets.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/property_tree.h"
#include "client/editor/window/flows.h"

namespace keyreel::editor {
namespace {

constexpr int kMostWindows = 8;

}  // namespace

void AskImportOptions(MainWindow& window, const QStringList& files) {
  const bool few = files.size() <= kMostWindows;
  auto* form = new Form(&window, "Import", few ? files.join('\n') : QString("%1 files").arg(files.size()));
  const auto options = std::make_shared<v1::ImportOptions>();
  const auto tree = std::make_shared<PropertyTree*>();
  const auto set = [options, tree](const v1::ImportOptions& changed) {
    *options = changed;
    (*tree)->Refresh();
  };
  *tree = form->Add(
      {}, new PropertyTree(window.workspace(), [options, set] { return ImportSheet(*options, nullptr, set); }));
  (*tree)->report = [form](const absl::Status& status) { form->Complain(Text(status.message())); };
  if (few && std::ranges::none_of(files, [](const QString& it) { return QFileInfo(it).isDir(); })) {
    form->AddAnswer("Import",
                    [&window, files, options] {
                      for (qsizetype index = 0; index < files.size(); ++index)
                        Open(index == 0 ? window : window.NewWindow(), files[index], *options);
                    })
        ->setToolTip("Open it, to look at it before it is published");
  }
  form->AddAnswer("Publish All…", [&window, files, options] { AskPublishFiles(window, files, *options); })
      ->setToolTip("Store every clip in the library, without opening any");
  form->resize(560, std::min(680, window.height() - 60));
  form->open();
}

}  // namespace keyreel::editor
