#include "client/editor/window/menus.h"

#include <QApplication>
#include <QMenuBar>

#include "client/editor/document/commands.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/library/asset_picker.h"
#include "client/editor/panels/theme.h"
#include "client/editor/window/docks.h"
#include "client/editor/window/flows.h"

namespace keyreel::editor {
namespace {

// What an action needs before it can be used.
enum class Need { kNothing, kOpen, kIdle, kStored, kNoRig, kClip, kPlainClip, kRig, kComposed, kShot, kSource };

constexpr char kControls[] =
    "Viewport\n"
    "    Drag to orbit. Shift-drag or middle-drag to pan. Scroll or right-drag to zoom.\n"
    "    Click a joint, drag its gizmo, and press S to key it. Escape cancels a drag.\n\n"
    "Timeline\n"
    "    Drag the ruler to scrub. Ctrl-scroll to zoom. Shift-scroll or middle-drag to pan.\n"
    "    Drag a box to select keys, with Shift to add more. Double-click to add a key or a notify.\n"
    "    Among curves, Shift keeps a drag to one axis, and Ctrl breaks a tangent.\n\n"
    "Segments\n"
    "    Drag an end to trim. At the right end, Shift retimes and Ctrl loops. In a shot, overlap two to crossfade.\n"
    "    Click a section while a montage plays to jump to it.\n\n"
    "Blend spaces and graphs\n"
    "    Drag the background to move the preview point, or to pan. Drag from a node's or a state's dot to connect "
    "it.\n\n"
    "The icons are Bootstrap Icons, under the MIT licence.";

class Menus : public QObject {
 public:
  explicit Menus(MainWindow& window) : QObject(&window), window_(window), bar_(*window.addToolBar("Toolbar")) {
    bar_.setObjectName("Toolbar");
    bar_.setIconSize({20, 20});
    bar_.setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    bar_.setStyleSheet("QToolButton { padding: 5px 6px; }");
    AddToolbar();
    AddFile(Menu("&File"));
    AddEdit(Menu("&Edit"));
    QMenu& clip = Menu("&Clip");
    clip.addActions({Find("Key"), Find("Apply Compression"), Find("Make Static Mesh")});
    clip.addSeparator();
    AddClipActions(window, clip);
    for (QAction* action : clip.actions().mid(4)) needs_[action] = Need::kClip;
    clip.addAction(Make({"Retarget…", {}, {}, "Move it to another skeleton"}, Need::kPlainClip,
                        [&window] { AskRetarget(window); }));
    AddView(Menu("&View"));
    AddWindow(Menu("&Window"));
    Menu("&Help").addAction(
        Make({"Controls", "info-circle-fill", QKeySequence::HelpContents}, Need::kNothing, [&window] {
          auto* form = new Form(&window, "Keyreel " + QApplication::applicationVersion(), kControls);
          form->cancel_button()->setText("Close");
          form->setMinimumWidth(680);
          form->show();
        }));
    connect(&window.document(), &AssetDocument::Changed, this, &Menus::Enable);
    connect(&window.workspace().jobs, &Jobs::BusyChanged, this, &Menus::Enable);
    Enable();
  }

 private:
  QMenu& Menu(const QString& title) {
    QMenu* menu = window_.menuBar()->addMenu(title);
    menu->setToolTipsVisible(true);
    return *menu;
  }

  QAction* Make(const ActionLook& look, Need need, const std::function<void()>& run) {
    QAction* action = MakeAction(this, look, run);
    needs_[action] = need;
    return action;
  }

  // For an edit that a drag must not be interrupted by.
  QAction* MakeEdit(const ActionLook& look, Need need, const std::function<absl::Status()>& run) {
    return Make(look, need, [this, run] {
      if (!window_.document().in_gesture()) window_.workspace().Report(run());
    });
  }

  QAction* Find(const QString& name) const { return findChild<QAction*>(name); }

  void AddToolbar() {
    MainWindow& window = window_;
    bar_.addAction(Make({"Publish…", "cloud-arrow-up", QKeySequence::Save, "Store this as a new version"}, Need::kIdle,
                        [&window] { AskPublish(window); }));
    preview_ = AddMenuButton(bar_, {"Preview", "eye", {}, "Copy an ID that plays this, without publishing it"});
    AddPreviewActions(window, *preview_);
    bar_.addSeparator();
    bar_.addAction(Make({"Import…", "box-arrow-in-down", QKeySequence("Ctrl+I"), "Open a file, with options"},
                        Need::kNothing, [&window] {
                          AskFileToRead(&window, "Import",
                                        [&window](const QString& file) { AskImportOptions(window, {file}); });
                        }));
    bar_.addAction(
        Make({"Reimport", "arrow-repeat", QKeySequence("Ctrl+R"), "Read the source file again, keeping your edits"},
             Need::kSource, [&window] { Reimport(window); }));
    bar_.addAction(Make({"Apply Compression", "file-zip", {}, "See the size and the error of the compressed clip"},
                        Need::kPlainClip, [&window] { ApplyCompression(window); }));
    export_ = AddMenuButton(bar_, {"Export", "box-arrow-up", {}, "Write a file"});
    export_->addActions({Make({"Animation Data…", {}, QKeySequence("Ctrl+E"), "The skeleton and its motion"},
                              Need::kOpen, [&window] { ExportDocument(window, false); }),
                         Make({"Preview Mesh…", {}, {}, "The same, with the skinned mesh"}, Need::kOpen,
                              [&window] { ExportDocument(window, true); }),
                         Make({"Character…", {}, {}, "Every clip of a folder, on one skeleton and mesh"},
                              Need::kNothing, [&window] { AskExportCharacter(window); }),
                         Make({"Contact Sheet…", {}, {}, "Twelve moments in one picture"}, Need::kOpen,
                              [&window] { ExportContactSheet(window); }),
                         Make({"Frames…", {}, {}, "A numbered picture of each frame"}, Need::kOpen,
                              [&window] { ExportFrames(window); })});
    for (QAction* action : preview_->actions() + QList{preview_->menuAction()}) needs_[action] = Need::kOpen;
    bar_.addSeparator();
    bar_.addAction(MakeEdit({"Key", "key", Qt::Key_S, "Key the posed joints, or else the selected one"}, Need::kClip,
                            [&window] { return KeyCurrentPose(window.workspace()); }));
    bar_.addAction(Make({"Make Static Mesh", "box", {}, "Make a mesh asset of the pose that is shown"}, Need::kOpen,
                        [&window] { MakeStaticMesh(window); }));
    AddSequencer(*AddMenuButton(bar_, {"Edit in Sequencer", "film", {}, "Shots and control rigs"}));
    bar_.addSeparator();
    undo_ = MakeAction(this, {"Undo", "arrow-counterclockwise", QKeySequence::Undo},
                       [&window] { window.document().Undo(); });
    redo_ = MakeAction(this, {"Redo", "arrow-clockwise", QKeySequence("Ctrl+Shift+Z")},
                       [&window] { window.document().Redo(); });
    redo_->setShortcuts({redo_->shortcut(), QKeySequence("Ctrl+Y")});
    bar_.addActions({undo_, redo_});
    for (QAction* action : bar_.actions())
      action->setIconText(action->objectName() + (action->menu() != nullptr ? " ▾" : ""));
  }

  void AddSequencer(QMenu& menu) {
    MainWindow& window = window_;
    needs_[menu.menuAction()] = Need::kOpen;
    menu.addActions({Make({"New Shot with This Clip"}, Need::kPlainClip, [&window] { EditInSequencer(window); }),
                     Make({"Bake to New Clip", {}, {}, "This asset as it is shown, or a shot's selected character"},
                          Need::kComposed, [&window] { BakeToClip(window, false); }),
                     Make({"Bake to Linked Clip",
                           {},
                           {},
                           "The selected character, as the next version of the clip that it came from"},
                          Need::kShot, [&window] { BakeToClip(window, true); })});
    menu.addSeparator();
    menu.addActions({Make({"Edit with Control Rig", {}, {}, "Key controls over the clip"}, Need::kPlainClip,
                          [&window] { EditWithRig(window); }),
                     Make({"Bake to Control Rig…", {}, {}, "Solve the clip onto the controls"}, Need::kPlainClip,
                          [&window] { AskBakeToRig(window); }),
                     Make({"Pin Limb…", {}, {}, "Stop a foot or a hand from sliding"}, Need::kClip,
                          [&window] { AskPinLimb(window); }),
                     Make({"Bake Rig to Joints", {}, {}, "Publishing does this too"}, Need::kRig,
                          [&window] { BakeRig(window, [] {}); }),
                     Make({"Limbs…"}, Need::kNoRig, [&window] { AskLimbs(window); })});
  }

  void AddFile(QMenu& menu) {
    MainWindow& window = window_;
    const auto open = [&window](const QString& source) { Open(window, source); };
    QMenu* create = menu.addMenu("New Asset");
    AddCreateActions(window, *create);
    create->addSeparator();
    create->addAction(Make({"Pose Asset from This Pose"}, Need::kNoRig, [&window] { CreatePoseAsset(window); }));
    menu.addActions(
        {Make({"New Clip…", "file-earmark-plus", QKeySequence::New}, Need::kNothing, [&window] { AskNewClip(window); }),
         Make({"Open File…", "folder2-open", QKeySequence::Open}, Need::kNothing,
              [&window, open] { AskFileToRead(&window, "Open", open); }),
         Make({"Open Asset…", "hdd-network", QKeySequence("Ctrl+Shift+O")}, Need::kNothing,
              [&window, open] {
                PickAsset(&window, window.workspace().connection, "Open Asset", v1::ASSET_TYPE_UNSPECIFIED, open);
              }),
         Find("Import"), Find("Reimport"), export_->menuAction()});
    menu.addSeparator();
    menu.addActions(
        {Find("Publish"), preview_->menuAction(),
         Make({"Load Newest Version", {}, QKeySequence::Refresh}, Need::kStored, [&window] { LoadNewest(window); }),
         Make({"Lock", "lock-fill", {}, "Stop others from changing it, for a day"}, Need::kStored,
              [&window] { SetLocked(window, true); }),
         Make({"Unlock"}, Need::kStored, [&window] { SetLocked(window, false); })});
    menu.addSeparator();
    menu.addActions({Make({"Recover Work…"}, Need::kNothing,
                          [&window] {
                            if (!OfferLeftWork(window)) window.Say("There is no unpublished work to recover.");
                          }),
                     Make({"Server…", "pc-display"}, Need::kNothing, [&window] { AskServer(window); })});
    menu.addSeparator();
    menu.addActions({Make({"Close Window", {}, QKeySequence::Close}, Need::kNothing, [&window] { window.close(); }),
                     Make({"Quit", {}, QKeySequence("Ctrl+Q")}, Need::kNothing, [] {
                       for (QWidget* each : QApplication::topLevelWidgets()) {
                         if (dynamic_cast<MainWindow*>(each) != nullptr) each->close();
                       }
                     })});
  }

  void AddEdit(QMenu& menu) {
    Workspace& workspace = window_.workspace();
    AssetDocument& document = workspace.document;
    menu.addActions({undo_, redo_});
    menu.addSeparator();
    menu.addActions(
        {MakeEdit({"Cut", {}, QKeySequence::Cut}, Need::kClip,
                  [&document] {
                    const absl::Status copied = CopySelection(document);
                    return copied.ok() ? DeleteSelection(document) : copied;
                  }),
         MakeEdit({"Copy", {}, QKeySequence::Copy}, Need::kClip, [&document] { return CopySelection(document); }),
         MakeEdit({"Paste", {}, QKeySequence::Paste, "At the playhead"}, Need::kClip,
                  [&workspace] { return Paste(workspace); }),
         MakeEdit({"Delete", "trash", Qt::Key_Delete}, Need::kOpen, [&document] { return DeleteSelection(document); }),
         MakeEdit({"Select All Keys", {}, QKeySequence::SelectAll}, Need::kClip, [&document] {
           SelectAllKeys(document);
           return absl::OkStatus();
         })});
    menu.addSeparator();
    menu.addAction(MakeEdit({"Reset Pose", {}, QKeySequence("Alt+R"), "Take back what is posed but not keyed"},
                            Need::kOpen, [&document] {
                              document.Pose("Reset Pose", {});
                              return absl::OkStatus();
                            }));
  }

  void AddView(QMenu& menu) {
    for (const char* title : {"Viewport", "Asset Editor"}) {
      menu.addActions(window_.findChild<QDockWidget*>(title)->widget()->actions());
      menu.addSeparator();
    }
    menu.addAction(Make({"Messages…"}, Need::kNothing, [this] { window_.notices().ShowLog(); }));
  }

  void AddWindow(QMenu& menu) {
    menu.addAction(
        Make({"New Window", {}, QKeySequence("Ctrl+Shift+N")}, Need::kNothing, [this] { window_.NewWindow(); }));
    menu.addSeparator();
    menu.addAction(bar_.toggleViewAction());
    for (const QDockWidget* dock : window_.findChildren<QDockWidget*>()) menu.addAction(dock->toggleViewAction());
    menu.addSeparator();
    menu.addAction(Make({"Reset Layout"}, Need::kNothing, [this] {
      window_.addToolBar(&bar_);
      bar_.show();
      ArrangeDocks(window_);
    }));
  }

  bool Has(Need need) const {
    const AssetDocument& document = window_.document();
    if (need == Need::kNothing || !document.is_open()) return need == Need::kNothing;
    const bool idle = !window_.workspace().jobs.busy();
    const v1::Composition* composed = document.composition();
    switch (need) {
      case Need::kIdle:
        return idle;
      case Need::kStored:
        return document.origin().stored();
      case Need::kNoRig:
        return !document.rigged() && (composed == nullptr || !composed->has_shot());
      case Need::kClip:
        return document.clip() != nullptr;
      case Need::kPlainClip:
        return document.clip() != nullptr && !document.rigged();
      case Need::kRig:
        return document.rigged();
      case Need::kComposed:
        return composed != nullptr;
      case Need::kShot:
        return composed != nullptr && composed->has_shot();
      case Need::kSource:
        return idle && composed == nullptr && !document.rigged();
      default:
        return true;
    }
  }

  void Enable() {
    for (const auto& [action, need] : needs_) action->setEnabled(Has(need));
    const AssetDocument& document = window_.document();
    for (const auto& [action, label] : {std::pair{undo_, document.undo_label()}, {redo_, document.redo_label()}}) {
      action->setEnabled(!label.isEmpty());
      action->setText((action->objectName() + " " + QString(label).replace('&', "&&")).trimmed());
    }
  }

  MainWindow& window_;
  QToolBar& bar_;
  QMenu* preview_ = nullptr;
  QMenu* export_ = nullptr;
  QAction* undo_ = nullptr;
  QAction* redo_ = nullptr;
  std::map<QAction*, Need> needs_;
};

}  // namespace

void AddMenus(MainWindow& window) { new Menus(window); }

}  // namespace keyreel::editor
