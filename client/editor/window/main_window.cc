#include "client/editor/window/main_window.h"

#include <QCloseEvent>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStatusBar>

#include "client/editor/document/sheets.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/asset_editor.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/library/asset_browser.h"
#include "client/editor/panels/library/history_panel.h"
#include "client/editor/panels/property_tree.h"
#include "client/editor/panels/skeleton_tree.h"
#include "client/editor/panels/viewport_panel.h"
#include "client/editor/window/docks.h"
#include "client/editor/window/flows.h"
#include "client/editor/window/menus.h"

namespace keyreel::editor {
namespace {

constexpr char kGeometry[] = "window/geometry";
constexpr char kLayout[] = "window/layout";
constexpr int kNoteMilliseconds = 15000;

QStringList DroppedFiles(const QMimeData& data) {
  QStringList files;
  for (const QUrl& url : data.urls()) {
    if (url.isLocalFile()) files << url.toLocalFile();
  }
  return files;
}

}  // namespace

MainWindow::MainWindow(Connection& connection, Renderer& renderer)
    : workspace_(connection), renderer_(renderer), notices_(new Notices(*this)) {
  setAttribute(Qt::WA_DeleteOnClose);
  setAcceptDrops(true);
  setDockOptions(AnimatedDocks | AllowNestedDocks | AllowTabbedDocks);
  setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
  MakePanels();
  AddMenus(*this);
  AddStatusBar(*this);
  connect(&workspace_, &Workspace::Told, this, [this](Severity severity, const QString& text) {
    notices_->Tell(severity, WithoutFlags(text));
    if (severity == Severity::kNote) statusBar()->showMessage(text.simplified(), kNoteMilliseconds);
  });
  connect(&workspace_, &Workspace::Started, notices_, &Notices::Dismiss);
  connect(&workspace_, &Workspace::OpenWanted, this,
          [this](const QString& source, bool in_new_window) { Open(in_new_window ? SpareWindow() : *this, source); });
  connect(&workspace_, &Workspace::RetargetOffered, this,
          [this](const RetargetOffer& offer) { OfferRetarget(*this, offer); });
  connect(&autosave_, &Autosave::Failed, this, [this](const QString& why) { notices_->Tell(Severity::kError, why); });
  connect(&document(), &AssetDocument::Changed, this, &MainWindow::ShowTitle);
  ShowTitle();
  if (!restoreGeometry(QSettings().value(kGeometry).toByteArray())) {
    resize(screen()->availableSize().boundedTo({1760, 1000}));
  }
}

// The panels use the workspace, which as a member would go before them.
MainWindow::~MainWindow() {
  workspace_.jobs.Cancel();
  qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
  qDeleteAll(findChildren<QDockWidget*>());
}

void MainWindow::MakePanels() {
  Workspace& shared = workspace_;
  auto* context = new LibraryContext(shared.connection, shared.document);
  auto* asset = new PropertyTree(
      shared, [&shared, context] { return AssetSheet(shared, *context); }, "Nothing is open.");
  context->setParent(asset);
  context->on_ready = [asset] { asset->Refresh(); };
  auto* details = new PropertyTree(
      shared, [&shared] { return SelectionSheet(shared); },
      "Select something in the viewport, the skeleton tree or the asset editor.");
  auto* scene = new PropertyTree(shared, [&shared] { return SceneSheet(shared); });
  for (PropertyTree* tree : {asset, details, scene})
    connect(&document(), &AssetDocument::Changed, tree, &PropertyTree::Refresh);
  connect(&document(), &AssetDocument::SelectionChanged, details, &PropertyTree::Refresh);
  connect(&shared.stage, &Stage::TimeChanged, details, [this, details] {
    // Only a joint's values depend on the time.
    if (document().selection().keys.empty() && !document().selection().joint.empty()) details->Refresh();
  });
  connect(&shared.stage, &Stage::SceneChanged, scene, &PropertyTree::Refresh);
  auto* browser = new AssetBrowser(shared, renderer_);
  browser->on_save = [this] { AskPublish(*this); };
  browser->add_create_actions = [this](QMenu& menu, const QString& id) { AddCreateActions(*this, menu, id); };
  browser->on_save_copy = [this](const v1::VersionInfo& info) { ExportVersion(*this, info); };
  const std::pair<const char*, QWidget*> panels[] = {{"Asset Details", asset},
                                                     {"Skeleton Tree", new SkeletonTree(shared)},
                                                     {"Viewport", new ViewportPanel(shared, renderer_)},
                                                     {"Details", details},
                                                     {"Preview Scene Settings", scene},
                                                     {"Asset Editor", new AssetEditor(shared)},
                                                     {"Asset Browser", browser},
                                                     {"History", new HistoryPanel(shared)}};
  for (const auto& [title, panel] : panels) {
    auto* dock = new QDockWidget(title, this);
    dock->setObjectName(title);
    dock->setWidget(panel);
    addDockWidget(Qt::LeftDockWidgetArea, dock);
  }
  ArrangeDocks(*this);
  HideRepeatedTitles(*this);
}

void MainWindow::showEvent(QShowEvent* event) {
  QMainWindow::showEvent(event);
  if (std::exchange(laid_out_, true)) return;
  if (!restoreState(QSettings().value(kLayout).toByteArray())) ArrangeDocks(*this);
}

MainWindow& MainWindow::NewWindow() {
  auto* window = new MainWindow(workspace_.connection, renderer_);
  window->resize(size());
  window->show();
  return *window;
}

bool MainWindow::has_work() const {
  const AssetDocument& open = workspace_.document;
  return open.edited() || (open.clip() != nullptr && !open.state().pose.empty());
}

void MainWindow::ShowTitle() {
  const AssetDocument& open = workspace_.document;
  QString title;
  if (open.is_open())
    title =
        (open.origin().stored() ? VersionName(*open.origin().info) : open.name()) + (open.edited() ? "* – " : " – ");
  // Qt takes [*] for a mark of its own, unless it is doubled.
  setWindowTitle(title.replace("[*]", "[*][*]") + "Keyreel");
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (may_close_ || (!has_work() && !workspace_.jobs.busy())) {
    QSettings settings;
    settings.setValue(kGeometry, saveGeometry());
    settings.setValue(kLayout, saveState());
    return;
  }
  event->ignore();
  const auto leave = [this] {
    may_close_ = true;
    QMetaObject::invokeMethod(this, &QWidget::close, Qt::QueuedConnection);
  };
  if (!has_work()) {
    auto* busy = new Form(this, "Still Working", workspace_.activity() + " has not finished. Closing stops it.");
    busy->AddAnswer("Close Anyway", leave);
    return busy->open();
  }
  auto* form = new Form(this, "Unpublished Edits", document().name() + " has edits that are not published.");
  form->AddButton("Keep for Later",
                  [this, leave] {
                    absl::Status status = autosave_.Keep();
                    if (status.ok()) leave();
                    return status;
                  })
      ->setToolTip("They are offered at the next start, and by File > Recover Work");
  form->AddAnswer("Discard", leave);
  form->open();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (DroppedFiles(*event->mimeData()).isEmpty()) return;
  event->setDropAction(Qt::CopyAction);
  event->accept();
}

void MainWindow::dropEvent(QDropEvent* event) {
  event->setDropAction(Qt::CopyAction);
  event->accept();
  AskImportOptions(*this, DroppedFiles(*event->mimeData()));
}

}  // namespace keyreel::editor
