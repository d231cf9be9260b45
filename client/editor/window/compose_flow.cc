#include "client/editor/document/composing.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/library/asset_picker.h"
#include "client/editor/panels/theme.h"
#include "client/editor/window/flows.h"
#include "core/platform/status.h"
#include "keyreel/edit/bake.h"

namespace keyreel::editor {
namespace {

// The selected one, or else the first. Null unless a shot is open.
const v1::Character* ChosenCharacter(const AssetDocument& document) {
  if (document.composition() == nullptr || !document.composition()->has_shot()) return nullptr;
  return &document.composition()->shot().characters(Text(document.selection().part).section('.', 2, 2).toInt());
}

absl::StatusOr<DocumentState> BakeShown(Session& session, const DocumentState& state, const BakeOptions& options,
                                        const std::string& linked, bool as_its_version) {
  std::vector<std::string> warnings;
  KEYREEL_ASSIGN_OR_RETURN(Bundle baked, Bake(*state.bundle, options, &warnings));
  session.WarnAll(warnings);
  Origin origin{.label = (options.slot.empty() ? "baked" : options.slot + " baked")};
  origin.first_upload.set_skeleton(linked.empty() ? SkeletonIdOf(*state.origin) : linked);
  if (!linked.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
    KEYREEL_ASSIGN_OR_RETURN(Asset asset, client.Get(linked, {.call = session.WithProgress(linked)}));
    baked.skeleton = asset.bundle.skeleton;
    baked.mesh = asset.bundle.mesh;
    if (as_its_version) {
      if (!asset.bundle.clip) return Invalid(linked, " is not a clip on this server. Bake to a new clip.");
      baked.clip->name = asset.bundle.clip->name;
      baked.clip->name_is_provenance = asset.bundle.clip->name_is_provenance;
      baked.clip->attributes = asset.bundle.clip->attributes;
      KEYREEL_RETURN_IF_ERROR(Validate(baked));
      DocumentState edit = StateOf(OriginOf(std::move(asset)));
      edit.bundle = Share(std::move(baked));
      return edit;
    }
  }
  KEYREEL_RETURN_IF_ERROR(Validate(baked));
  origin.base = Share(std::move(baked));
  return StateOf(origin);
}

}  // namespace

void CreateFrom(MainWindow& window, v1::AssetType type, const QString& part) {
  window.workspace().Run(
      "Making " + TypeName(type),
      [type, id = part.toStdString()](Session& session) { return NewComposition(session, type, id); },
      [&window](const DocumentState& state) { Replace(window, state); });
}

void AddCreateActions(MainWindow& window, QMenu& menu, const QString& part) {
  for (int number = v1::ASSET_TYPE_POSE_ASSET; number <= v1::AssetType_MAX; ++number) {
    const auto type = static_cast<v1::AssetType>(number);
    menu.addAction(MakeAction(&menu, {TypeName(type) + (part.isEmpty() ? "…" : "")}, [&window, type, part] {
      if (!part.isEmpty()) return CreateFrom(window, type, part);
      const bool child = type == v1::ASSET_TYPE_CHILD_MONTAGE;
      PickAsset(&window, window.workspace().connection, child ? "Choose the Parent" : "Choose the First Clip",
                child ? v1::ASSET_TYPE_MONTAGE : v1::ASSET_TYPE_CLIP,
                [&window, type](const QString& id) { CreateFrom(window, type, id); });
    }));
    menu.actions().back()->setIcon(Icon("circle-fill", ColourOf(type)));
  }
}

void CreatePoseAsset(MainWindow& window) {
  const absl::StatusOr<DocumentState> state =
      NewPoseAsset(window.workspace().stage.figure(), SkeletonIdOf(window.document().origin()));
  if (!window.workspace().Report(state.status())) return;
  MainWindow& other = window.NewWindow();
  other.document().Open(*state);
  other.workspace().stage.SetParameter("pose", 1);
}

void EditInSequencer(MainWindow& window) {
  const AssetDocument& document = window.document();
  if (!document.origin().stored() || document.edited()) {
    window.workspace().Report(Invalid("A shot uses published clips. Publish this one first."));
    return;
  }
  CreateFrom(window, v1::ASSET_TYPE_SHOT, Text(document.origin().info->id()));
}

void BakeToClip(MainWindow& window, bool to_linked) {
  const Player& shown = window.workspace().stage.performer()->player();
  const v1::Character* character = ChosenCharacter(window.document());
  BakeOptions options{.slot = character != nullptr ? character->name() : window.workspace().stage.slot()};
  for (size_t index = 0;
       index < shown.parameter_names().size() && !window.workspace().stage.stand_ins().animation.bundle; ++index) {
    options.parameters[shown.parameter_names()[index]] = shown.parameter(index);
  }
  window.workspace().Run(
      "Baking",
      [state = window.workspace().Snapshot(), options, linked = character != nullptr ? character->linked().id() : "",
       to_linked](Session& session) { return BakeShown(session, state, options, linked, to_linked); },
      [&window](const DocumentState& baked) { ShowToPublish(window, baked); });
}

}  // namespace keyreel::editor
