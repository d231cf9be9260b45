#include "client/editor/panels/library/asset_browser.h"

#include <QActionGroup>
#include <QClipboard>
#include <QDesktopServices>
#include <QFileInfo>
#include <QGuiApplication>
#include <QSettings>
#include <QUrl>

#include "client/editor/document/composing.h"
#include "client/editor/document/opening.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/theme.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

constexpr char kThumbnailSize[] = "browser/thumbnails";
constexpr char kAdvanced[] = "browser/advanced";

}  // namespace

AssetBrowser::AssetBrowser(Workspace& workspace, Renderer& renderer)
    : workspace_(workspace),
      thumbnails_(workspace.connection, renderer),
      search_(SearchField("Search")),
      view_(new AssetView(workspace.connection)) {
  QToolBar* strip = MakeStrip();
  back_ = MakeAction(this, {"Back", "arrow-left", QKeySequence::Back, "The asset that was open before"},
                     [this] { Go(-1); });
  forward_ = MakeAction(this, {"Forward", "arrow-right", QKeySequence::Forward}, [this] { Go(1); });
  strip->addActions({back_, forward_});
  strip->addWidget(search_);
  AddFilters(*strip);
  AddViewOptions(*strip);
  Stack(*this, {strip, view_});
  thumbnails_.on_ready = [this] { view_->viewport()->update(); };
  view_->setDragDropMode(QAbstractItemView::DragOnly);
  view_->setContextMenuPolicy(Qt::CustomContextMenu);
  connect(view_, &QWidget::customContextMenuRequested, this, &AssetBrowser::ShowMenu);
  connect(view_, &QTreeView::activated, this, [this](const QModelIndex& index) {
    Q_EMIT workspace_.OpenWanted(Text(Unpinned(view_->list().info(index.row()).id())), false);
  });
  connect(search_, &QLineEdit::textChanged, this, &AssetBrowser::Search);
  connect(&workspace.document, &AssetDocument::Changed, this, &AssetBrowser::FollowDocument);
  connect(&workspace.connection, &Connection::StateChanged, this, [this] {
    // On another server, those IDs are other assets.
    if (workspace_.connection.state() != Connection::State::kConnecting) return;
    visited_.clear();
    place_ = -1;
    for (QAction* action : {back_, forward_}) action->setEnabled(false);
  });
  FollowDocument();
}

void AssetBrowser::AddFilters(QToolBar& strip) {
  same_skeleton_ = MakeToggle(this, {"This Skeleton", "diagram-3", {}, "Only assets on the open asset's skeleton"},
                              true, [this](bool) { Search(); });
  strip.addAction(same_skeleton_);
  strip.addAction(MakeToggle(this, {"Other Developers", "people", {}, "Also what is in other developers' folders"},
                             false, [this](bool on) {
                               filters_.set_developers(on);
                               Search();
                             }));
  QMenu* menu = AddMenuButton(strip, {"Filters", "funnel"});
  const auto apply = [this, menu] {
    const bool any = filters_.type() != v1::ASSET_TYPE_UNSPECIFIED || !filters_.tags().empty() ||
                     !(filters_.folder() + filters_.author() + filters_.label()).empty();
    menu->setIcon(any ? Icon("funnel-fill", kAccentColour) : Icon("funnel"));
    Search();
  };
  auto* types = new QActionGroup(this);
  for (int number = v1::AssetType_MIN; number <= v1::AssetType_MAX; ++number) {
    const auto type = static_cast<v1::AssetType>(number);
    types->addAction(
        MakeToggle(this, {number == 0 ? "Any Type" : TypeName(type)}, number == 0, [this, type, apply](bool) {
          filters_.set_type(type);
          apply();
        }));
    if (number != 0) types->actions().back()->setIcon(Icon("circle-fill", ColourOf(type)));
  }
  menu->addActions(types->actions());
  menu->addSeparator();
  menu->addAction(MakeAction(this, {"More Filters…"}, [this, apply] {
    auto* form = new Form(this, "Filters");
    const QLineEdit* folder = form->AddText("Folder", Text(filters_.folder()), "Such as hero/moves");
    const QLineEdit* author = form->AddText("Author", Text(filters_.author()), "Who changed it last");
    const QLineEdit* label = form->AddText("Label", Text(filters_.label()), "Such as approved");
    const QLineEdit* tag = form->AddText("Tag", filters_.tags().empty() ? "" : Text(filters_.tags(0)));
    form->AddAnswer("Apply", [=, this] {
      filters_.set_folder(folder->text().trimmed().toStdString());
      filters_.set_author(author->text().trimmed().toStdString());
      filters_.set_label(label->text().trimmed().toStdString());
      filters_.clear_tags();
      if (!tag->text().trimmed().isEmpty()) filters_.add_tags(tag->text().trimmed().toStdString());
      apply();
    });
    form->open();
  }));
}

void AssetBrowser::AddViewOptions(QToolBar& strip) {
  QMenu* menu = AddMenuButton(strip, {"View Options", "gear"});
  const QSettings settings;
  const int size = settings.value(kThumbnailSize, 36).toInt();
  auto* sizes = new QActionGroup(this);
  for (const auto& [text, pixels] :
       {std::pair{"No Thumbnails", 0}, {"Small Thumbnails", 36}, {"Large Thumbnails", 72}}) {
    sizes->addAction(MakeToggle(this, {text}, pixels == size, [this, chosen = pixels](bool) {
      QSettings().setValue(kThumbnailSize, chosen);
      SetThumbnailSize(chosen);
    }));
  }
  menu->addActions(sizes->actions());
  menu->addSeparator();
  menu->addAction(MakeToggle(this, {"Advanced Columns"}, settings.value(kAdvanced).toBool(), [this](bool on) {
    QSettings().setValue(kAdvanced, on);
    view_->ShowAdvancedColumns(on);
  }));
  SetThumbnailSize(size);
  view_->ShowAdvancedColumns(settings.value(kAdvanced).toBool());
}

void AssetBrowser::SetThumbnailSize(int size) {
  view_->list().thumbnail = nullptr;
  if (size > 0) view_->list().thumbnail = [this](const v1::VersionInfo& info) { return thumbnails_.Of(info); };
  view_->setIconSize(size > 0 ? QSize(size, size) : QSize(12, 12));
}

void AssetBrowser::Search() {
  v1::SearchQuery query = filters_;
  query.set_text(search_->text().toStdString());
  if (same_skeleton_->isChecked() && same_skeleton_->isEnabled())
    query.set_skeleton(Unpinned(SkeletonIdOf(workspace_.document.origin())));
  view_->list().SetQuery(query);
}

void AssetBrowser::FollowDocument() {
  const AssetDocument& document = workspace_.document;
  // A shot takes characters on any skeleton.
  const bool shot = document.composition() != nullptr && document.composition()->has_shot();
  same_skeleton_->setEnabled(document.is_open() && !shot && !SkeletonIdOf(document.origin()).empty());
  Search();
  if (document.is_open() && document.origin().stored()) {
    const QString id = Text(Unpinned(document.origin().info->id()));
    if (id != visited_.value(place_)) {
      if (id != visited_.value(going_to_)) visited_ = visited_.mid(0, place_ + 1) << id;
      place_ = id == visited_.value(going_to_) ? going_to_ : visited_.size() - 1;
      going_to_ = -1;
      view_->Choose(id.toStdString());
    }
  }
  back_->setEnabled(place_ > 0);
  forward_->setEnabled(place_ + 1 < visited_.size());
}

void AssetBrowser::Go(int steps) {
  going_to_ = place_ + steps;
  Q_EMIT workspace_.OpenWanted(visited_[going_to_], false);
}

void AssetBrowser::ShowMenu(QPoint at) {
  const QModelIndex index = view_->indexAt(at);
  if (!index.isValid()) return;
  const v1::VersionInfo info = view_->list().info(index.row());
  const QString id = Text(Unpinned(info.id()));
  const AssetDocument& document = workspace_.document;
  QMenu* menu = PopupMenu(this);
  const auto add = [menu](const ActionLook& look, const std::function<void()>& run) {
    menu->addAction(MakeAction(menu, look, run));
    return menu->actions().back();
  };
  add({"Open", "folder2-open"}, [this, id] { Q_EMIT workspace_.OpenWanted(id, false); });
  add({"Open in New Window"}, [this, id] { Q_EMIT workspace_.OpenWanted(id, true); });
  if (info.type() != v1::ASSET_TYPE_MESH && info.type() != v1::ASSET_TYPE_SKELETON)
    add_create_actions(*menu->addMenu("Create"), id);
  menu->addSeparator();
  add({"Save", "cloud-arrow-up", {}, "Publish this window's edits of it"}, on_save)
      ->setEnabled(document.edited() && document.origin().stored() &&
                   Text(Unpinned(document.origin().info->id())) == id);
  add({"Save to File…", "box-arrow-up"}, [this, info] { on_save_copy(info); });
  add({"Browse to File", {}, {}, "Open the folder of the file that it was imported from"},
      [this, info] { BrowseToFile(info); });
  add({"Copy ID"}, [id] { QGuiApplication::clipboard()->setText(id); });
  menu->popup(view_->viewport()->mapToGlobal(at));
}

void AssetBrowser::BrowseToFile(const v1::VersionInfo& info) {
  const v1::Provenance& provenance = info.provenance();
  const QFileInfo file(Text(SourceFileOf(workspace_.connection, provenance)));
  if (provenance.source_digest().empty()) {
    workspace_.Report(Invalid(info.name(), " was not imported from a file. Use Save to File to make one."));
  } else if (!file.isFile()) {
    workspace_.Report(Invalid(info.name(), " came from ", provenance.source_path(),
                              ", which is not on this machine. Use Save to File to make a copy."));
    // Somebody else chose this path, so only its folder is ever opened.
  } else if (!QDesktopServices::openUrl(QUrl::fromLocalFile(file.absolutePath()))) {
    workspace_.Report(Invalid("There is no file manager to show ", provenance.source_path(), "."));
  }
}

}  // namespace keyreel::editor
