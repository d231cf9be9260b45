#include <QProgressDialog>

#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/viewport/stills.h"
#include "client/editor/window/flows.h"
#include "core/formats/selection.h"
#include "core/formats/table.h"
#include "core/platform/status.h"
#include "keyreel/edit/static_mesh.h"

namespace keyreel::editor {
namespace {

const QStringList kPictures{".png", ".jpg"};

// `bundle`'s motion on the mesh of `character`.
absl::StatusOr<Bundle> OnCharacter(Session& session, const Bundle& bundle, const Bundle& character) {
  Document document = ToDocument(bundle);
  document.mesh = nullptr;
  Warnings warnings;
  if (document.composition) KEYREEL_RETURN_IF_ERROR(BakeComposition(document, warnings));
  KEYREEL_RETURN_IF_ERROR(BindDocument(document, character, warnings));
  session.WarnAll(warnings);
  return OnlyBundle(document);
}

void WriteFrames(MainWindow& window, FrameWriter writer) {
  auto* progress = new QProgressDialog("Drawing frames…", "Stop", 0, static_cast<int>(writer.count()), &window);
  progress->setAttribute(Qt::WA_DeleteOnClose);
  progress->setWindowTitle("Export Frames");
  auto* timer = new QTimer(progress);
  QObject::connect(timer, &QTimer::timeout, progress, [&window, progress, timer, writer, frame = 0]() mutable {
    const bool wrote = !progress->wasCanceled() && window.workspace().Report(writer.Write(window.renderer(), frame));
    if (wrote) ++frame;
    if (wrote && frame < writer.count()) return progress->setValue(frame);
    window.Say(QString("Wrote %1 of %2 frames.").arg(frame).arg(writer.count()));
    timer->stop();
    progress->deleteLater();
  });
  timer->start(0);
  progress->show();
}

}  // namespace

void SaveAs(MainWindow& window, const QString& title, const QString& name, const QStringList& extensions,
            const std::function<absl::StatusOr<Bundle>(Session&)>& make) {
  const double unit = window.document().is_open() ? window.document().state().import.unit() : WriteOptions().unit;
  AskFileToWrite(&window, title, name, extensions, [&window, make, unit](const QString& file) {
    window.workspace().Run(
        "Writing " + file,
        [make, unit, file](Session& session) -> absl::StatusOr<QString> {
          KEYREEL_RETURN_IF_ERROR(CheckWritable(file.toStdString()));
          KEYREEL_ASSIGN_OR_RETURN(Bundle bundle, make(session));
          Warnings warnings;
          KEYREEL_RETURN_IF_ERROR(WriteDocument(file.toStdString(), ToDocument(std::move(bundle)), {unit}, warnings));
          session.WarnAll(warnings);
          return file;
        },
        [&window](const QString& written) { window.Say("Wrote " + written + "."); });
  });
}

void ExportDocument(MainWindow& window, bool with_mesh) {
  const BundlePtr bundle = window.document().state().bundle;
  const BundlePtr stand_in = window.workspace().stage.stand_ins().mesh.bundle;
  if (with_mesh && !bundle->mesh && !stand_in) {
    window.workspace().Report(Invalid("There is no preview mesh. Choose one in Preview Scene Settings."));
    return;
  }
  SaveAs(window, with_mesh ? "Export Preview Mesh" : "Export Animation Data", window.document().stem(), {},
         [bundle, stand_in, with_mesh](Session& session) -> absl::StatusOr<Bundle> {
           KEYREEL_ASSIGN_OR_RETURN(Bundle motion, FromRig(*bundle));
           if (with_mesh) return stand_in ? OnCharacter(session, motion, *stand_in) : motion;
           motion.mesh = nullptr;
           return motion;
         });
}

void ExportVersion(MainWindow& window, const v1::VersionInfo& info) {
  SaveAs(window, "Save to File", Text(info.name()), {}, [id = info.id()](Session& session) -> absl::StatusOr<Bundle> {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
    KEYREEL_ASSIGN_OR_RETURN(Asset asset, client.Get(id, {.call = session.WithProgress(id)}));
    return std::move(asset.bundle);
  });
}

void ExportContactSheet(MainWindow& window) {
  AskFileToWrite(&window, "Export Contact Sheet", window.document().stem(), kPictures, [&window](const QString& file) {
    const absl::StatusOr<QImage> sheet =
        DrawContactSheet(window.renderer(), window.document().state().bundle, window.document().name(), kSheetSize,
                         window.workspace().stage.look(), window.workspace().stage.wardrobe());
    if (window.workspace().Report(sheet.ok() ? SavePicture(*sheet, file) : sheet.status()))
      window.Say("Wrote " + file + ".");
  });
}

void ExportFrames(MainWindow& window) {
  AskFileToWrite(&window, "Export Frames", window.document().stem(), kPictures, [&window](const QString& pattern) {
    absl::StatusOr<FrameWriter> writer =
        FrameWriter::Create(window.document().state().bundle, pattern, kFrameSize, window.workspace().stage.look(),
                            window.workspace().stage.wardrobe());
    if (window.workspace().Report(writer.status())) WriteFrames(window, *std::move(writer));
  });
}

void MakeStaticMesh(MainWindow& window) {
  window.workspace().Run(
      "Making a static mesh",
      [figure = window.workspace().stage.figure()](Session& /*session*/) {
        return keyreel::MakeStaticMesh(*figure.character, figure.solved, figure.curves);
      },
      [&window, name = window.document().stem().toStdString() + "_static"](Bundle mesh) {
        ShowToPublish(window, StateOf({name, Share(std::move(mesh))}));
      });
}

}  // namespace keyreel::editor
