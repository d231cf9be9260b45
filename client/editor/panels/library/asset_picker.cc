#include "client/editor/panels/library/asset_picker.h"

#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/library/asset_view.h"
#include "client/editor/panels/theme.h"
#include "core/platform/status.h"

namespace keyreel::editor {

void PickAsset(QWidget* parent, const Connection& connection, const QString& title, v1::AssetType type,
               const std::function<void(const QString&)>& done) {
  auto* form = new Form(parent, title);
  QLineEdit* search = SearchField("Search");
  auto* view = new AssetView(connection);
  Stack(*form->Add({}, new QWidget), {search, view});
  QLineEdit* source = form->AddText("Asset", {}, "A name or an ID");
  const auto find = [view, search, type] {
    v1::SearchQuery query;
    query.set_text(search->text().toStdString());
    query.set_type(type);
    view->list().SetQuery(query);
  };
  QObject::connect(search, &QLineEdit::textChanged, form, find);
  QObject::connect(view->selectionModel(), &QItemSelectionModel::selectionChanged, form, [view, source] {
    if (view->chosen() != nullptr) source->setText(Text(Unpinned(view->chosen()->id())));
  });
  QPushButton* choose = form->AddButton("Choose", [form, source, done] {
    if (source->text().trimmed().isEmpty()) return Invalid("Select an asset, or type its name or ID.");
    form->hide();
    done(source->text().trimmed());
    return absl::OkStatus();
  });
  QObject::connect(view, &QTreeView::doubleClicked, choose, &QPushButton::click);
  find();
  form->resize(560, 440);
  form->open();
  search->setFocus();
}

}  // namespace keyreel::editor
