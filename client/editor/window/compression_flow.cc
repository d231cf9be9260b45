#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/window/flows.h"
#include "client/editor/window/trial_form.h"
#include "client/workflow/source.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/cook/cook.h"

namespace keyreel::editor {
namespace {

QString Describe(const WorstError& worst, double scale, const QString& unit) {
  if (worst.error == 0) return "0";
  return QString::number(worst.error * scale, 'g', 3) + unit + ": " + Text(worst.name) + " at " +
         QString::number(worst.seconds, 'f', 2) + " s";
}

class CompressionForm : public TrialForm {
 public:
  CompressionForm(MainWindow& window, const v1::ProjectSettings& project)
      : TrialForm(window, "Apply Compression", "The result is overlaid in orange. Your source keys stay as they are."),
        project_(project) {
    const v1::ProjectSettings all = WithBuiltIns(project);
    const v1::ClipSettings& settings = source_->clip->settings;
    bones_ = AddChoice("Bone preset", NamesOf(all.bone_presets()), Text(settings.bone_compression_settings()));
    curves_ = AddChoice("Curve preset", NamesOf(all.curve_presets()), Text(settings.curve_compression_settings()));
    platform_ = AddChoice("Platform", NamesOf(all.platforms()), "default");
    for (const char* label : {"Size", "Bound", "Worst error", "Between frames", "Worst curve"}) {
      figures_ << Add(label, PlainLabel());
      figures_.back()->setWordWrap(false);
    }
    AddButton("Apply", [this] {
      return Apply();
    })->setToolTip("Make these the clip's presets, which the server cooks it with");
    save_ = AddAnswer("Save as .krc…", [this] {
      SaveAs(window_, "Save Compressed", window_.document().stem(), {".krc"}, [result = result_](Session& /*session*/) {
        return Bundle{result->skeleton, nullptr, result->clip, nullptr, result->dependencies};
      });
    });
    cancel_button()->setText("Close");
    for (QComboBox* choice : {bones_, curves_, platform_})
      connect(choice, &QComboBox::activated, this, &CompressionForm::Compress);
    Compress();
  }

 private:
  Clip WithPresets() const {
    Clip clip = *source_->clip;
    const std::string bones = bones_->currentText().toStdString();
    const std::string curves = curves_->currentText().toStdString();
    if (bones != clip.settings.bone_compression_settings()) clip.settings.set_bone_compression_settings(bones);
    if (curves != clip.settings.curve_compression_settings()) clip.settings.set_curve_compression_settings(curves);
    return clip;
  }

  absl::Status Apply() {
    Clip clip = WithPresets();
    if (clip.settings.SerializeAsString() == source_->clip->settings.SerializeAsString()) return absl::OkStatus();
    return window_.document().EditClip("Apply Compression", std::move(clip));
  }

  void Compress() {
    jobs_.Cancel();
    save_->setEnabled(false);
    for (QLabel* figure : figures_) figure->setText(figure == figures_.front() ? "Compressing…" : "");
    jobs_.Run(
        [source = source_, clip = WithPresets(), project = project_,
         platform = platform_->currentText().toStdString()](Session& /*session*/) -> absl::StatusOr<Compressed> {
          KEYREEL_ASSIGN_OR_RETURN(const CookPlan plan, PlanCook(clip, project, platform));
          return CookClip(source->skeleton, clip, plan);
        },
        [this](absl::StatusOr<Compressed> result) {
          figures_.front()->clear();
          Complain(Text((result.ok() ? Show(*std::move(result)) : result.status()).message()));
        });
  }

  absl::Status Show(Compressed compressed) {
    const CompressReport& report = compressed.report;
    const QStringList texts{Text(FormatBytes(report.bytes)) + ", against " + Text(FormatBytes(report.raw_bytes)) +
                                " (" + QString::number(report.ratio(), 'f', 1) + " to 1)",
                            Number(report.bound * 100) + " cm", Describe(report.at_frames, 100, " cm"),
                            Describe(report.between_frames, 100, " cm"), Describe(report.curves_at_frames, 1, "")};
    for (qsizetype index = 0; index < texts.size(); ++index) figures_[index]->setText(texts[index]);
    Bundle bundle = *source_;
    bundle.clip = std::move(compressed.clip);
    result_ = Share(std::move(bundle));
    save_->setEnabled(true);
    return window_.workspace().stage.Compare(
        Comparison{"Source", "Compressed: " + texts.front(), source_, result_, {}, true});
  }

  v1::ProjectSettings project_;
  QComboBox* bones_;
  QComboBox* curves_;
  QComboBox* platform_;
  QList<QLabel*> figures_;
  QPushButton* save_;
};

}  // namespace

void ApplyCompression(MainWindow& window) {
  window.workspace().Run(
      "Reading the presets",
      [info = window.document().origin().info](Session& session) -> absl::StatusOr<v1::ProjectSettings> {
        absl::StatusOr<v1::ProjectSettings> project = LoadProjectSettings(session, info);
        if (!absl::IsUnavailable(project.status())) return project;
        session.Warn("The server is away, so these are the built-in presets, and not the project's.");
        return v1::ProjectSettings();
      },
      [&window, state = window.document().state()](const v1::ProjectSettings& project) {
        if (!window.workspace().StillAt(state, "Compression")) return;
        auto* form = new CompressionForm(window, project);
        form->show();
        // Clear of the viewport.
        form->move(window.geometry().bottomRight() - QPoint(form->width() + 20, form->height() + 60));
      });
}

}  // namespace keyreel::editor
