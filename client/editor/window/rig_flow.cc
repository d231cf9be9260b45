#include "client/editor/document/sheets.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/property_tree.h"
#include "client/editor/window/flows.h"
#include "core/platform/status.h"
#include "keyreel/edit/control_rig.h"

namespace keyreel::editor {
namespace {

constexpr char kControlLayer[] = "Controls";

void AddRig(MainWindow& window, const RigOptions& options) {
  const QString label = options.bake ? "Bake to Control Rig" : "Edit with Control Rig";
  const DocumentState state = window.document().state();
  window.workspace().Run(
      label,
      [bundle = state.bundle, options](Session& session) {
        std::vector<std::string> warnings;
        absl::StatusOr<Bundle> rigged = ToRig(*bundle, options, &warnings);
        session.WarnAll(warnings);
        return rigged;
      },
      [&window, state, label, options](Bundle rigged) {
        if (!window.workspace().StillAt(state, label)) return;
        // Keys of their own are there to be edited. Otherwise corrections go over the clip.
        window.workspace().key_layer = options.bake ? "" : kControlLayer;
        if (!window.workspace().Report(window.document().EditBundle(label, std::move(rigged)))) return;
        window.Say(
            "Squares move hands and feet, and triangles aim elbows and knees. Click one, press W and drag it, then S.");
      });
}

}  // namespace

void EditWithRig(MainWindow& window) { AddRig(window, {}); }

void AskBakeToRig(MainWindow& window) {
  auto* form =
      new Form(&window, "Bake to Control Rig", "Solves the clip onto the controls, with a key on every frame.");
  auto* reduce = form->Add("Reduce keys", new QCheckBox);
  QDoubleSpinBox* tolerance = form->AddNumber("Tolerance in cm", 0.2, 0.001, 100, 3);
  tolerance->setEnabled(false);
  QObject::connect(reduce, &QCheckBox::toggled, tolerance, &QWidget::setEnabled);
  form->AddAnswer("Bake", [&window, reduce, tolerance] {
    AddRig(window, {true, reduce->isChecked() ? tolerance->value() / 100 : 0});
  });
  form->open();
}

void BakeRig(MainWindow& window, const std::function<void()>& then) {
  const DocumentState state = window.document().state();
  window.workspace().Run(
      "Baking the rig", [bundle = state.bundle](Session& /*session*/) { return FromRig(*bundle); },
      [&window, state, then](Bundle plain) {
        if (!window.workspace().StillAt(state, "Baking")) return;
        if (window.workspace().Report(window.document().EditBundle("Bake Rig to Joints", std::move(plain)))) then();
      });
}

void AskPinLimb(MainWindow& window) {
  const Stage& stage = window.workspace().stage;
  QStringList limbs;
  QString chosen = "LeftLeg";
  for (const v1::Limb& limb : LimbsOf(window.document().skeleton())) {
    limbs << Text(limb.name());
    const std::string& joint = window.document().selection().joint;
    if (joint.starts_with(limb.name() + " ") || joint == limb.end()) chosen = limbs.back();
  }
  if (limbs.isEmpty()) {
    window.workspace().Report(Invalid("This skeleton has no limbs to pin. List them with Edit in Sequencer > Limbs."));
    return;
  }
  const auto first = static_cast<double>(stage.FrameAt(0));
  const auto last = static_cast<double>(stage.FrameAt(stage.length()));
  const auto now = static_cast<double>(stage.FrameAt(stage.time()));
  const double rate = stage.frame_rate().PerSecond();
  auto* form = new Form(&window, "Pin Limb", "Holds a foot or a hand where it is at the first frame.");
  const QComboBox* limb = form->AddChoice("Limb", limbs, chosen);
  const QDoubleSpinBox* from = form->AddNumber("First frame", now, first, last);
  const QDoubleSpinBox* to = form->AddNumber("Last frame", now + rate / 3, first, last);
  const QDoubleSpinBox* ease = form->AddNumber("Frames to ease", kUsualPinEase * rate, 0, last - first);
  form->AddAnswer("Pin", [&window, limb, from, to, ease, first, rate] {
    window.workspace().EditLater(
        "Pin " + limb->currentText(),
        [name = limb->currentText().toStdString(), start = (from->value() - first) / rate,
         end = (to->value() - first) / rate,
         seconds = ease->value() / rate](Session& session, const Bundle& bundle) -> absl::StatusOr<Bundle> {
          KEYREEL_ASSIGN_OR_RETURN(const Bundle rigged, IsRigged(bundle.skeleton) ? bundle : ToRig(bundle));
          std::vector<std::string> warnings;
          const double length = rigged.clip->length;
          absl::StatusOr<Bundle> pinned =
              PinLimb(rigged, name, std::min(start, length), std::min(end, length), seconds, &warnings);
          session.WarnAll(warnings);
          return pinned;
        });
  });
  form->open();
}

void AskLimbs(MainWindow& window) {
  auto* form =
      new Form(&window, "Limbs",
               "The chains that a control rig moves by inverse kinematics. They are published with the skeleton.");
  const auto limbs = std::make_shared<v1::SkeletonSettings>();
  for (const v1::Limb& limb : LimbsOf(window.document().skeleton())) *limbs->add_limbs() = limb;
  const auto tree = std::make_shared<PropertyTree*>();
  const auto commit =
      As<v1::SkeletonSettings>([limbs, tree](const QString& /*label*/, const v1::SkeletonSettings& changed) {
        *limbs = changed;
        (*tree)->Refresh();
        return absl::OkStatus();
      });
  *tree =
      form->Add({}, new PropertyTree(window.workspace(), [limbs, commit, hints = HintsFor(window.document().bundle())] {
                  const Property list = Reflect(*limbs, commit, hints).back();
                  Properties rows{{.label = "Add a limb", .button = Property::Button::kAdd, .press = list.press}};
                  for (const Property& limb : list.children ? list.children() : Properties()) {
                    Properties fields = limb.children();
                    for (Property& field : fields) field.press = nullptr;
                    fields.front().button = Property::Button::kRemove;
                    fields.front().press = limb.press;
                    rows.push_back(Group("Limb " + limb.label, fields));
                  }
                  return rows;
                }));
  form->AddButton("OK", [&window, limbs] {
    Bundle bundle = window.document().bundle();
    *bundle.skeleton.settings.mutable_limbs() = limbs->limbs();
    KEYREEL_RETURN_IF_ERROR(Validate(bundle));
    if (bundle.clip) KEYREEL_RETURN_IF_ERROR(ToRig(bundle).status());
    return window.document().EditBundle("Change Limbs", std::move(bundle));
  });
  form->resize(480, std::min(640, window.height() - 60));
  form->open();
}

}  // namespace keyreel::editor
