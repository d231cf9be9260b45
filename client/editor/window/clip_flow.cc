#include <cmath>

#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/theme.h"
#include "client/editor/window/flows.h"
#include "core/formats/frame_rate.h"
#include "core/platform/status.h"
#include "keyreel/edit/layers.h"
#include "keyreel/edit/mirror.h"
#include "keyreel/edit/root.h"
#include "keyreel/edit/timeline.h"

namespace keyreel::editor {
namespace {

using Lines = std::vector<std::string>;
using ClipEdit = std::function<absl::StatusOr<Clip>(const Clip&, const Skeleton&, Lines* warnings)>;

void Edit(MainWindow& window, const QString& label, const ClipEdit& edit) {
  window.workspace().EditLater(label, [edit](Session& session, Bundle bundle) -> absl::StatusOr<Bundle> {
    if (!bundle.clip) return Invalid("The clip is no longer open.");
    Lines warnings;
    KEYREEL_ASSIGN_OR_RETURN(bundle.clip, edit(*bundle.clip, bundle.skeleton, &warnings));
    session.WarnAll(warnings);
    return bundle;
  });
}

void AskTrim(MainWindow& window) {
  const Stage& stage = window.workspace().stage;
  const auto first = static_cast<double>(stage.FrameAt(0));
  const auto last = static_cast<double>(stage.FrameAt(window.document().clip()->length));
  auto* form = new Form(&window, "Trim", "Keeps these frames, and those between them.");
  const QDoubleSpinBox* from = form->AddNumber("First frame", first, first - 1e6, last + 1e6);
  const QDoubleSpinBox* to = form->AddNumber("Last frame", last, first - 1e6, last + 1e6);
  form->AddAnswer("Trim", [&window, &stage, from, to] {
    Edit(window, "Trim",
         [start = stage.TimeOfFrame(std::llround(from->value())), end = stage.TimeOfFrame(std::llround(to->value()))](
             const Clip& clip, const Skeleton& skeleton, Lines* warnings) {
           return Trim(clip, skeleton, start, end, warnings);
         });
  });
  form->open();
}

void AskRetime(MainWindow& window) {
  const Clip& open = *window.document().clip();
  auto* form = new Form(&window, "Retime", "Stretches the whole clip to another length.");
  const QDoubleSpinBox* frames = form->AddNumber("Frames", open.length * open.frame_rate.PerSecond(), 1, 1e8);
  form->AddAnswer("Retime", [&window, frames] {
    Edit(window, "Retime", [count = std::llround(frames->value())](const Clip& clip, const Skeleton&, Lines* warnings) {
      return Retime(clip, clip.frame_rate.Seconds(count), warnings);
    });
  });
  form->open();
}

void AskResample(MainWindow& window) {
  auto* form = new Form(&window, "Resample", "Puts a key on every frame, at this rate.");
  const QDoubleSpinBox* rate =
      form->AddNumber("Frames a second", window.document().clip()->frame_rate.PerSecond(), 1, 1000, 3);
  form->AddAnswer("Resample", [&window, rate] {
    Edit(window, "Resample",
         [per_second = rate->value()](const Clip& clip, const Skeleton&, Lines* warnings) -> absl::StatusOr<Clip> {
           KEYREEL_ASSIGN_OR_RETURN(const FrameRate chosen, TypedFrameRate(per_second));
           return Resample(clip, chosen, warnings);
         });
  });
  form->open();
}

void AskCloseLoop(MainWindow& window) {
  const double length = window.document().clip()->length * window.document().clip()->frame_rate.PerSecond();
  auto* form = new Form(&window, "Close Loop", "Makes the clip end as it starts, and turns Loop on.");
  QDoubleSpinBox* frames = form->AddNumber("Over the last frames", 0, 0, std::floor(length));
  frames->setSpecialValueText("All");
  // In the order of LoopOptions::Keep.
  const QComboBox* keep =
      form->AddChoice("The root keeps", {"Nothing", "Its travel", "Its travel and turning"}, "Its travel");
  form->AddAnswer("Close Loop", [&window, frames, keep] {
    Edit(window, "Close Loop",
         [count = std::llround(frames->value()), kept = static_cast<LoopOptions::Keep>(keep->currentIndex())](
             const Clip& clip, const Skeleton& skeleton, Lines*) {
           return CloseLoop(clip, skeleton,
                            {count == 0 ? std::nullopt : std::optional(clip.frame_rate.Seconds(count)), kept});
         });
  });
  form->open();
}

void AskPlayInPlace(MainWindow& window) {
  auto* form = new Form(&window, "Play in Place", "Takes out the travel along the ground.");
  const QCheckBox* turning = form->Add("Turning", new QCheckBox("Take it out too"));
  const QCheckBox* sway = form->Add("Sway", new QCheckBox("Keep it, as a cycle needs"));
  form->AddAnswer("Play in Place", [&window, turning, sway] {
    Edit(window, "Play in Place",
         [options = InPlaceOptions{.turning = turning->isChecked(), .keep_sway = sway->isChecked()}](
             const Clip& clip, const Skeleton& skeleton, Lines*) { return PlayInPlace(clip, skeleton, options); });
  });
  form->open();
}

void AskAddRoot(MainWindow& window) {
  auto* form = new Form(&window, "Add Root",
                        "Gives the hips' travel to a joint that stays level on the ground, for root motion. The "
                        "character moves as before.");
  const QLineEdit* name = form->AddText("Name", Text(AddRootOptions().name));
  const QCheckBox* turning = form->Add("Turning", new QCheckBox("The root takes it too"));
  form->AddAnswer("Add Root", [&window, name, turning] {
    window.workspace().EditLater(
        "Add Root",
        [options = AddRootOptions{.name = name->text().trimmed().toStdString(), .turning = turning->isChecked()}](
            Session& /*session*/, const Bundle& bundle) -> absl::StatusOr<Bundle> {
          if (!bundle.clip) return Invalid("The clip is no longer open.");
          return AddRoot(bundle, options);
        });
  });
  form->open();
}

absl::StatusOr<Clip> MirrorAsUsual(const Clip& clip, const Skeleton& skeleton, Lines* warnings) {
  KEYREEL_ASSIGN_OR_RETURN(const v1::MirrorTable table, ChooseMirrorTable(skeleton, clip));
  return Mirror(clip, skeleton, table, warnings);
}

}  // namespace

void AddClipActions(MainWindow& window, QMenu& menu) {
  const auto add = [&](const QString& text, const QString& tip, const ClipEdit& edit) {
    menu.addAction(MakeAction(&window, {text, {}, {}, tip}, [&window, text, edit] { Edit(window, text, edit); }));
  };
  menu.addAction(MakeAction(&window, {"Trim…"}, [&window] { AskTrim(window); }));
  menu.addAction(MakeAction(&window, {"Retime…"}, [&window] { AskRetime(window); }));
  menu.addAction(MakeAction(&window, {"Resample…"}, [&window] { AskResample(window); }));
  menu.addSeparator();
  add("Reverse", "Play it from the end", Reverse);
  add("Mirror", "Swap left and right", MirrorAsUsual);
  const auto ask = [&](const QString& text, const QString& tip, void (*question)(MainWindow&)) {
    menu.addAction(MakeAction(&window, {text, {}, {}, tip}, [&window, question] { question(window); }));
  };
  ask("Close Loop…", "Make it end as it starts", AskCloseLoop);
  ask("Play in Place…", "Take out its travel", AskPlayInPlace);
  ask("Add Root…", "Give it a level root, for root motion", AskAddRoot);
  add("Start at Origin", "Move and turn it to start at the origin, facing forward",
      [](const Clip& clip, const Skeleton& skeleton, Lines*) { return StartAtOrigin(clip, skeleton); });
  menu.addSeparator();
  add("Bake Layers", "Put the additive layers into the clip's own keys",
      [](const Clip& clip, const Skeleton& skeleton, Lines*) { return BakeLayers(clip, skeleton); });
}

}  // namespace keyreel::editor
