#include "client/editor/document/sheets.h"
#include "client/editor/document/text.h"
#include "client/workflow/source.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

absl::Status CheckType(const std::string& id, const Bundle& bundle, v1::AssetType wanted) {
  if (wanted == v1::ASSET_TYPE_MESH)
    return bundle.mesh ? absl::OkStatus() : Invalid(id, " has no mesh. Choose another.");
  if (wanted == v1::ASSET_TYPE_POSE_ASSET) {
    return TypeOf(bundle) == wanted ? absl::OkStatus() : Invalid(id, " is not a pose asset. Choose one that is.");
  }
  return bundle.clip || bundle.composition ? absl::OkStatus() : Invalid(id, " has no motion. Choose a clip.");
}

Property StandInProperty(Workspace& workspace, const QString& label, const QString& help, StandIn StandIns::*which,
                         v1::AssetType type) {
  const auto set = [&workspace, which, type](const QString& text) {
    return ChooseStandIn(workspace, which, type, text);
  };
  const StandIn& now = workspace.stage.stand_ins().*which;
  Property property{label, now.name, help, Property::Kind::kAsset, set, {}, type};
  if (now.bundle) property.press = [set] { return set({}); };
  return property;
}

template <typename Value>
absl::Status Adjust(Stage& stage, Value Look::*which, Value value) {
  Look look = stage.look();
  look.*which = value;
  stage.SetLook(look);
  return absl::OkStatus();
}

Property Dial(Stage& stage, const QString& label, const QString& help, double Look::*which, double least, double most) {
  const auto set = [&stage, label, which, least, most](double value) {
    if (value < least || value > most) return Invalid(label.toStdString(), " runs from ", least, " to ", most, ".");
    return Adjust(stage, which, value);
  };
  Property property = NumberProperty(label, stage.look().*which, set, Look().*which);
  property.help = help;
  return property;
}

}  // namespace

absl::Status ChooseStandIn(Workspace& workspace, StandIn StandIns::*which, v1::AssetType type, const QString& source) {
  const auto use = [&workspace, which](StandIn stand_in) {
    StandIns all = workspace.stage.stand_ins();
    all.*which = std::move(stand_in);
    return workspace.stage.SetStandIns(all);
  };
  if (source.isEmpty()) return use({});
  workspace.Run(
      "Fetching " + source,
      [id = source.toStdString(), type](Session& session) -> absl::StatusOr<StandIn> {
        KEYREEL_ASSIGN_OR_RETURN(LoadedBundle loaded, LoadBundle(session, id));
        KEYREEL_RETURN_IF_ERROR(CheckType(id, loaded.bundle, type));
        return StandIn{loaded.info ? VersionName(*loaded.info) : Text(id), Share(std::move(loaded.bundle))};
      },
      [&workspace, use](const StandIn& found) { workspace.Report(About(found.name.toStdString(), use(found))); });
  return absl::OkStatus();
}

Properties SceneSheet(Workspace& workspace) {
  Stage& stage = workspace.stage;
  const Look& look = stage.look();
  const QStringList mappings{"None", "Reinhard", "Filmic"};
  Property mapping{"Tone Mapping",
                   mappings[look.tone_mapping],
                   "How light that is too bright for the screen is brought within it.",
                   Property::Kind::kChoice,
                   [&stage, mappings](const QString& text) {
                     return Adjust(stage, &Look::tone_mapping, static_cast<Look::ToneMapping>(mappings.indexOf(text)));
                   },
                   mappings};
  if (look.tone_mapping != Look().tone_mapping) {
    mapping.press = [&stage] { return Adjust(stage, &Look::tone_mapping, Look().tone_mapping); };
  }
  const Property shadow{"Floor Shadow", look.shadow ? "true" : "false", "Whether the light casts one.",
                        Property::Kind::kSwitch,
                        [&stage](const QString& text) { return Adjust(stage, &Look::shadow, text == "true"); }};
  Properties sheet{
      Group("Lighting", {Dial(stage, "Light", "The brightness of the main light.", &Look::light, 0, 100),
                         Dial(stage, "Direction", "Degrees about the vertical.", &Look::light_direction, -360, 360),
                         Dial(stage, "Height", "Degrees above the floor.", &Look::light_height, 5, 90),
                         Dial(stage, "Ambient", "The brightness of the sky.", &Look::ambient, 0, 100), shadow}),
      Group("Post Processing", {Dial(stage, "Exposure", "In stops.", &Look::exposure, -10, 10), mapping,
                                Dial(stage, "Bloom", "How much bright parts glow.", &Look::bloom, 0, 10)})};
  if (!workspace.document.is_open()) return sheet;
  sheet.insert(sheet.begin(),
               Group("Preview", {StandInProperty(workspace, "Animation", "Plays in place of the asset's own motion.",
                                                 &StandIns::animation, v1::ASSET_TYPE_UNSPECIFIED),
                                 StandInProperty(workspace, "Mesh", "Is shown in place of the asset's own.",
                                                 &StandIns::mesh, v1::ASSET_TYPE_MESH),
                                 StandInProperty(workspace, "Pose Asset",
                                                 "Its poses are driven by the clip's curves of the same names.",
                                                 &StandIns::pose_asset, v1::ASSET_TYPE_POSE_ASSET),
                                 StandInProperty(workspace, "Base", "What an additive or an aim offset is played over.",
                                                 &StandIns::base, v1::ASSET_TYPE_UNSPECIFIED)}));
  return sheet;
}

}  // namespace keyreel::editor
