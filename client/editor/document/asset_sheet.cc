#include <nlohmann/json.hpp>

#include "client/editor/document/composing.h"
#include "client/editor/document/sheets.h"
#include "client/editor/document/text.h"
#include "client/workflow/editing.h"
#include "core/formats/json/properties.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/cook/cook.h"
#include "keyreel/edit/mirror.h"
#include "keyreel/model/settings.h"

namespace keyreel::editor {
namespace {

void Append(Properties more, Properties& to) { std::move(more.begin(), more.end(), std::back_inserter(to)); }

Property Identity(const AssetDocument& document, const LibraryContext& context) {
  const Origin& origin = document.origin();
  const Bundle& bundle = document.bundle();
  Properties rows{{"Name", document.name()}, {"Type", TypeName(origin.info ? origin.info->type() : TypeOf(bundle))}};
  if (origin.info) rows.push_back({"ID", Text(origin.info->id())});
  const auto link = [&](const QString& label, const std::string& id) {
    rows.push_back({.label = label,
                    .value = context.NameOf(id),
                    .help = Text(id) + "\nDouble-click to open it.",
                    .opens = Text(id)});
  };
  if (origin.stored() && !origin.info->skeleton().empty()) link("Skeleton", Unpinned(origin.info->skeleton()));
  rows.push_back({"Joints", QString::number(bundle.skeleton.joints.size())});
  if (origin.stored() && !origin.info->mesh().empty()) link("Mesh", origin.info->mesh());
  return Group("Asset", std::move(rows));
}

Property TrackListing(const QString& label, const std::map<TrackTarget, TrackPtr>& tracks, const QString& help = {}) {
  const auto rows = std::make_shared<std::vector<std::pair<TrackTarget, TrackPtr>>>(tracks.begin(), tracks.end());
  return Listing(
      label, rows->size(),
      [rows](size_t index) {
        const auto& [target, track] = (*rows)[index];
        return Property{Text(target.joint) + " " + Text(ChannelName(target.channel)),
                        QString("%1 keys").arg(track->size())};
      },
      help);
}

Property ClipData(const AssetDocument& document) {
  const BundlePtr bundle = document.state().bundle;
  const Clip& clip = *bundle->clip;
  const auto names = std::make_shared<std::vector<std::string>>(TrackNames(clip, bundle->skeleton));
  const auto curves =
      std::make_shared<std::vector<std::pair<std::string, TrackPtr>>>(clip.curves.begin(), clip.curves.end());
  Property model{"Data Model", Text(FormatBytes(DecodedBytes(clip))) + " of keys", "All that the clip stores."};
  model.children = [bundle, curves] {
    const auto curve = [curves](size_t at) {
      return Property{Text((*curves)[at].first), QString("%1 keys").arg((*curves)[at].second->size())};
    };
    Properties parts{TrackListing("Bone Tracks", bundle->clip->tracks),
                     Listing("Curves", curves->size(), curve),
                     {"Events", QString::number(bundle->clip->events.size())},
                     {"First Frame", QString::number(bundle->clip->first_frame)},
                     {"Timecode", Text(bundle->clip->timecode)}};
    for (const KeyLayer& layer : bundle->clip->layers) {
      parts.push_back(TrackListing("Layer " + Text(layer.name), layer.tracks));
    }
    return parts;
  };
  const auto attribute = [bundle](size_t at) {
    const v1::JointAttribute& it = bundle->clip->attributes[at];
    return Property{Text(it.joint() + "." + it.name()), Text(ValueOf(it).dump())};
  };
  const QString last_edit = document.undo_label();
  return Group("Animation",
               {{"Sequence Length", Number(clip.length) + " s", "Clip > Trim and Clip > Retime change it."},
                {"Target Frame Rate", Number(clip.frame_rate.PerSecond()) + " fps", "Clip > Resample changes it."},
                {"Number of Sampled Frames", QString::number(SampledFrames(clip))},
                {"Number of Sampled Keys", QString::number(SampledFrames(clip) + 1)},
                Listing(
                    "Animation Track Names", names->size(),
                    [names](size_t at) {
                      return Property{QString::number(at), Text((*names)[at])};
                    },
                    "The joints that have tracks."),
                Listing("Per Bone Custom Attribute Data", clip.attributes.size(), attribute),
                std::move(model),
                {"Controller", last_edit.isEmpty() ? "No edits" : "Last edit: " + last_edit,
                 "Every change to the data model goes through the undo history."}});
}

absl::Status ChangeSettings(Workspace& workspace, const QString& label, const v1::ClipSettings& settings) {
  const BundlePtr before = workspace.document.state().bundle;
  Bundle bundle = *before;
  bundle.clip->settings = settings;
  const v1::ClipSettings& old = before->clip->settings;
  // Linking saves the new one's.
  if (settings.retarget_source_asset().id() != old.retarget_source_asset().id())
    bundle.clip->settings.clear_retarget_source_asset_reference_pose();
  KEYREEL_RETURN_IF_ERROR(EditAndLink(workspace, label, std::move(bundle)));
  if (settings.enable_root_motion() == old.enable_root_motion() && settings.root_joint() == old.root_joint())
    return absl::OkStatus();
  workspace.jobs.Run(
      [before, after = workspace.document.state().bundle,
       name = workspace.document.name().toStdString()](Session& session) {
        WarnOfTiltingRoot(session, name, *before, *after, "Clip > Add Root");
        return absl::OkStatus();
      },
      [](const absl::Status& /*always OK*/) {});
  return absl::OkStatus();
}

// An empty root_joint is not none, but whichever joint the clip's keys suggest.
void ShowAutomaticRoot(const Bundle& bundle, Property& row) {
  const bool automatic = bundle.clip->settings.root_joint().empty();
  const QString choice = ((automatic ? Text(RootJoint(*bundle.clip, bundle.skeleton)) : "") + " (automatic)").trimmed();
  row.set = [set = row.set, choice](const QString& text) { return set(text == choice ? QString() : text); };
  row.choices.front() = choice;
  if (automatic) row.value = choice;
}

Properties ClipSettings(Workspace& workspace, const LibraryContext& context) {
  using Settings = v1::ClipSettings;
  const Bundle& bundle = workspace.document.bundle();
  const auto commit = As<Settings>([&workspace](const QString& label, const Settings& settings) {
    return ChangeSettings(workspace, label, settings);
  });
  Properties rows = Reflect(bundle.clip->settings, commit, HintsFor(bundle));
  const auto row = [&rows](int number) -> Property& { return *RowOf(rows, *Settings::descriptor(), number); };
  ShowAutomaticRoot(bundle, row(Settings::kRootJointFieldNumber));
  Properties fixed = Reflect(bundle.clip->settings, nullptr);
  constexpr int kSavedPose = Settings::kRetargetSourceAssetReferencePoseFieldNumber;
  row(kSavedPose) = *RowOf(fixed, *Settings::descriptor(), kSavedPose);
  const v1::ProjectSettings project = WithBuiltIns(context.project());
  for (const auto& [number, presets] :
       {std::pair{Settings::kBoneCompressionSettingsFieldNumber, NamesOf(project.bone_presets())},
        {Settings::kCurveCompressionSettingsFieldNumber, NamesOf(project.curve_presets())}}) {
    row(number).kind = Property::Kind::kChoice;
    row(number).choices = presets;
  }
  return InGroups(rows, *Settings::descriptor(),
                  {{Settings::kLoopFieldNumber, "Playback"},
                   {Settings::kAdditiveAnimTypeFieldNumber, "Additive Settings"},
                   {Settings::kEnableRootMotionFieldNumber, "Root Motion"},
                   {Settings::kRetargetSourceFieldNumber, "Retargeting"},
                   {Settings::kPreviewPoseAssetFieldNumber, "Preview"},
                   {Settings::kAssetUserDataFieldNumber, "User Data"},
                   {Settings::kPlatformTargetFrameRateFieldNumber, "Compression"}});
}

absl::StatusOr<Bundle> WithRetargetPose(Session& session, Bundle bundle, const std::string& source) {
  KEYREEL_ASSIGN_OR_RETURN(const LoadedBundle other, LoadBundle(session, source));
  QString name = (other.info ? Text(other.info->name()) : Text(source)).section('/', -1);
  // These would be taken for parts of the assignment.
  name.replace('.', '_').replace('=', '_');
  const std::string path = "retarget_poses." + FreeName(bundle.skeleton.settings.retarget_poses(),
                                                        name.isEmpty() ? "pose" : name.toStdString());
  Bundle bare{bundle.skeleton};
  KEYREEL_RETURN_IF_ERROR(SetProperties(
      {path + "=" + source}, [&](const std::string&) { return other.bundle.skeleton; }, bare));
  bundle.skeleton = std::move(bare.skeleton);
  return bundle;
}

Property SkeletonSettings(Workspace& workspace, bool folded) {
  AssetDocument& document = workspace.document;
  const auto commit = As<v1::SkeletonSettings>([&document](const QString& label, const v1::SkeletonSettings& settings) {
    Bundle bundle = document.bundle();
    bundle.skeleton.settings = settings;
    return document.EditBundle(label, std::move(bundle));
  });
  Properties rows = Reflect(document.skeleton().settings, commit, HintsFor(document.bundle()));
  const auto row = [&rows](int number) { return RowOf(rows, *v1::SkeletonSettings::descriptor(), number); };
  row(v1::SkeletonSettings::kMirrorTablesFieldNumber)->press = [&document, commit] {
    v1::SkeletonSettings settings = document.skeleton().settings;
    v1::MirrorTable table = GuessMirrorTable(document.skeleton(), document.clip());
    table.set_name(FreeName(settings.mirror_tables(), table.name()));
    *settings.add_mirror_tables() = std::move(table);
    return commit("Add to Mirror Tables", settings);
  };
  const auto add_pose = [&workspace](const QString& source) {
    workspace.EditLater("Add Retarget Pose", [id = source.toStdString()](Session& session, const Bundle& bundle) {
      return WithRetargetPose(session, bundle, id);
    });
    return absl::OkStatus();
  };
  rows.insert(row(v1::SkeletonSettings::kRetargetPosesFieldNumber) + 1,
              {"Add Retarget Pose", "Choose…", "The rest pose of another asset or a file, for Retarget Source to name.",
               Property::Kind::kAsset, add_pose});
  return Group("Skeleton Settings", std::move(rows), folded);
}

Property MeshData(AssetDocument& document, bool editable) {
  const MeshPtr mesh = document.bundle().mesh;
  const auto part = [mesh](size_t at) {
    const v1::MeshPart& it = mesh->data().parts(static_cast<int>(at));
    return Property{QString("%1 %2").arg(at).arg(Text(it.name())),
                    QString("%1 vertices, %2 morphs").arg(it.geometry().positions_size() / 3).arg(it.morphs_size())};
  };
  const auto material = [mesh, editable, &document](size_t at) {
    const int index = static_cast<int>(at);
    const auto commit = As<v1::Material>([index, &document](const QString& label, const v1::Material& changed) {
      Bundle bundle = document.bundle();
      v1::Mesh data = bundle.mesh->data();
      *data.mutable_materials(index) = changed;
      KEYREEL_ASSIGN_OR_RETURN(bundle.mesh, Mesh::Create(std::move(data)));
      return document.EditBundle(label, std::move(bundle));
    });
    return Property{.label = QString::number(index),
                    .value = Text(mesh->data().materials(index).name()),
                    .children = [=] { return Reflect(mesh->data().materials(index), editable ? commit : nullptr); }};
  };
  return Group("Mesh",
               {Listing("Parts", mesh->data().parts_size(), part),
                Listing("Materials", mesh->data().materials_size(), material),
                {"Images", QString::number(mesh->data().images_size())},
                {"Copyright", Text(mesh->data().copyright())}},
               !editable);
}

Property ImportSettings(AssetDocument& document) {
  Properties rows =
      ImportSheet(document.state().import, document.clip(), [&document](const v1::ImportOptions& options) {
        DocumentState next = document.state();
        next.import = options;
        document.Commit("Change Import Settings", std::move(next));
      });
  rows.insert(rows.begin(), {"Source File", Text(document.origin().provenance().source_path()),
                             "Reimport reads this file with the settings below."});
  return Group("Import Settings", std::move(rows), true);
}

}  // namespace

std::shared_ptr<const ReflectionHints> HintsFor(const Bundle& bundle) {
  QStringList joints;
  for (const Joint& joint : bundle.skeleton.joints) joints << Text(joint.name);
  QStringList poses;
  for (const v1::RetargetPose& pose : bundle.skeleton.settings.retarget_poses()) poses << Text(pose.name());
  return std::make_shared<ReflectionHints>(ReflectionHints{{{"keyreel.v1.ClipSettings.root_joint", joints},
                                                            {"keyreel.v1.ClipSettings.retarget_source", poses},
                                                            {"keyreel.v1.JointRetargeting.name", joints},
                                                            {"keyreel.v1.JointTransform.joint", joints},
                                                            {"keyreel.v1.Limb.upper", joints},
                                                            {"keyreel.v1.Limb.lower", joints},
                                                            {"keyreel.v1.Limb.end", joints},
                                                            {"keyreel.v1.Socket.joint", joints}},
                                                           bundle.dependencies});
}

Properties AssetSheet(Workspace& workspace, const LibraryContext& context) {
  AssetDocument& document = workspace.document;
  if (!document.is_open()) return {};
  const Bundle& bundle = document.bundle();
  const v1::AssetType type = document.origin().info ? document.origin().info->type() : TypeOf(bundle);
  Properties sheet{Identity(document, context)};
  if (bundle.clip) {
    sheet.push_back(ClipData(document));
    Append(ClipSettings(workspace, context), sheet);
  }
  if (bundle.composition) Append(CompositionSheet(workspace), sheet);
  if (bundle.mesh) sheet.push_back(MeshData(document, type == v1::ASSET_TYPE_MESH));
  sheet.push_back(SkeletonSettings(workspace, type != v1::ASSET_TYPE_SKELETON));
  if (!bundle.composition) sheet.push_back(ImportSettings(document));
  return sheet;
}

}  // namespace keyreel::editor
