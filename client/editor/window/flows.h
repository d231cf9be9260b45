// What the toolbar and the menus do. Each asks what it needs and returns at once; the work goes on in the window's
// jobs.
#pragma once

#include <QStringList>

#include "client/editor/window/main_window.h"

namespace keyreel::editor {

// open_flow.cc. They ask before they replace unpublished edits.
void Replace(MainWindow& window, const DocumentState& state);
void Open(MainWindow& window, const QString& source, const v1::ImportOptions& options = {});
void AskNewClip(MainWindow& window);
void Reimport(MainWindow& window);
void LoadNewest(MainWindow& window);

// import_flow.cc
void AskImportOptions(MainWindow& window, const QStringList& files);

// recovery_flow.cc. Gives false, and shows nothing, if no work was left.
bool OfferLeftWork(MainWindow& window);

// publish_flow.cc
void AskPublish(MainWindow& window);
void AskPublishFiles(MainWindow& window, const QStringList& files, const v1::ImportOptions& options);
// Opens something that was just made in a new window, and offers to publish it if there is a server.
void ShowToPublish(MainWindow& window, const DocumentState& state);
void SetLocked(MainWindow& window, bool locked);

// merge_flow.cc. Makes the document's edits into edits of `newer`, asking about conflicts, and then calls `merged`.
void MergeWith(MainWindow& window, const Asset& newer, const std::function<void()>& merged);

// preview_flow.cc. Adds the actions that give the document a temporary or a live ID.
void AddPreviewActions(MainWindow& window, QMenu& menu);

// compression_flow.cc
void ApplyCompression(MainWindow& window);

// export_flow.cc
void ExportDocument(MainWindow& window, bool with_mesh);
void ExportVersion(MainWindow& window, const v1::VersionInfo& info);
void ExportContactSheet(MainWindow& window);
void ExportFrames(MainWindow& window);
void MakeStaticMesh(MainWindow& window);
// Asks where, and writes what `make` gives in a job. `extensions` are as for AskFileToWrite.
void SaveAs(MainWindow& window, const QString& title, const QString& name, const QStringList& extensions,
            const std::function<absl::StatusOr<Bundle>(Session&)>& make);

// character_flow.cc. A folder of the server as one file.
void AskExportCharacter(MainWindow& window);

// clip_flow.cc. Adds the edits of a whole clip.
void AddClipActions(MainWindow& window, QMenu& menu);

// compose_flow.cc. With no `part`, each action asks for one.
void CreateFrom(MainWindow& window, v1::AssetType type, const QString& part);
void AddCreateActions(MainWindow& window, QMenu& menu, const QString& part = {});
void CreatePoseAsset(MainWindow& window);
void EditInSequencer(MainWindow& window);
// The composed asset with the parameters that are shown, or a shot's selected character.
void BakeToClip(MainWindow& window, bool to_linked);

// rig_flow.cc
void EditWithRig(MainWindow& window);
void AskBakeToRig(MainWindow& window);
void BakeRig(MainWindow& window, const std::function<void()>& then);
void AskPinLimb(MainWindow& window);
void AskLimbs(MainWindow& window);

// retarget_flow.cc
void AskRetarget(MainWindow& window);
void OfferRetarget(MainWindow& window, const RetargetOffer& offer);

// server_flow.cc
void AskServer(MainWindow& window);
// Goes to the server that the environment names, or else the one chosen last. False if there has been no choice.
bool ConnectAsBefore(Connection& connection);

}  // namespace keyreel::editor
