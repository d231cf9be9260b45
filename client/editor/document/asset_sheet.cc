#include <nlohmann/json.hpp>

#include "client/editor/document/composing.h"
#include "client/editor/document/sheets.h"
#include "client/editor/document/text.h"
#include "core/formats/import_options.h"
#include "core/formats/json/properties.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/settings.h"

namespace keyreel::editor {
namespace {

// A group starts at the property with this label, and runs up to the next group.
struct Heading {
  const char* first;
  const char* title;
};

Properties InGroups(const Properties& properties, const std::vector<Heading>& headings, bool folded) {
  std::vector<std::pair<QString, Properties>> groups;
  for (const Property& property : properties) {
    for (const Heading& heading : headings) {
      if (property.label == heading.first) groups.push_back({heading.title, {}});
    }
    groups.back().second.push_back(property);
  }
  Properties grouped;
  for (auto& [title, members] : groups) grouped.push_back(Group(title, std::move(members), folded));
  return grouped;
}

void Append(Properties more, Properties& to) { std::move(more.begin(), more.end(), std::back_inserter(to)); }

Property Identity(const AssetDocument& document) {
  const Origin& origin = document.origin();
  const Bundle& bundle = document.bundle();
  Properties rows{{"Name", document.name()}, {"Type", TypeName(origin.info ? origin.info->type() : TypeOf(bundle))}};
  if (origin.info) rows.push_back({"ID", Text(origin.info->id())});
  const QString joints = QString("%1 joints").arg(bundle.skeleton.joints.size());
  if (origin.stored() && !origin.info->skeleton().empty()) {
    const QString id = Text(Unpinned(origin.info->skeleton()));
    rows.push_back({.label = "Skeleton", .value = joints + ", " + id, .help = "Double-click to open it.", .opens = id});
  } else {
    rows.push_back({"Skeleton", joints});
  }
  if (origin.stored() && !origin.info->mesh().empty()) {
    const QString id = Text(origin.info->mesh());
    rows.push_back({.label = "Mesh", .value = id, .help = "Double-click to open it.", .opens = id});
  }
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

Properties ClipSettings(Workspace& workspace) {
  const AssetDocument& document = workspace.document;
  const auto commit = As<v1::ClipSettings>([&workspace](const QString& label, const v1::ClipSettings& settings) {
    Bundle bundle = workspace.document.bundle();
    const bool new_source = settings.retarget_source_asset().id() != bundle.clip->settings.retarget_source_asset().id();
    bundle.clip->settings = settings;
    // Linking saves the new one's.
    if (new_source) bundle.clip->settings.clear_retarget_source_asset_reference_pose();
    return EditAndLink(workspace, label, std::move(bundle));
  });
  return InGroups(Reflect(document.clip()->settings, commit, HintsFor(document.bundle())),
                  {{"Loop", "Playback"},
                   {"Additive Anim Type", "Additive Settings"},
                   {"Enable Root Motion", "Root Motion"},
                   {"Retarget Source", "Retargeting"},
                   {"Preview Pose Asset", "Preview"},
                   {"Asset User Data", "User Data"},
                   {"Platform Target Frame Rate", "Compression"}},
                  false);
}

Property SkeletonSettings(AssetDocument& document, bool folded) {
  const auto commit = As<v1::SkeletonSettings>([&document](const QString& label, const v1::SkeletonSettings& settings) {
    Bundle bundle = document.bundle();
    bundle.skeleton.settings = settings;
    return document.EditBundle(label, std::move(bundle));
  });
  return Group("Skeleton Settings", Reflect(document.skeleton().settings, commit, HintsFor(document.bundle())), folded);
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
  Properties rows = ImportSheet(document.state().import, [&document](const v1::ImportOptions& options) {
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

Properties ImportSheet(const v1::ImportOptions& options, const std::function<void(const v1::ImportOptions&)>& set) {
  const auto commit = As<v1::ImportOptions>([set](const QString& /*label*/, const v1::ImportOptions& changed) {
    KEYREEL_RETURN_IF_ERROR(ValidateImportOptions(changed));
    set(changed);
    return absl::OkStatus();
  });
  Properties all = Reflect(options, commit);
  for (Property& property : all) {
    if (property.label == "Skeleton" || property.label == "Rig") property.kind = Property::Kind::kAsset;
  }
  return InGroups(all,
                  {{"Unit", "Source"},
                   {"Use Default Sample Rate", "Sampling"},
                   {"Custom Attributes", "Curves"},
                   {"Bone Tracks", "Joints"},
                   {"Import Translation", "Transform"},
                   {"Delete Existing Custom Attribute Curves", "Reimport"}},
                  false);
}

Properties AssetSheet(Workspace& workspace) {
  AssetDocument& document = workspace.document;
  if (!document.is_open()) return {};
  const Bundle& bundle = document.bundle();
  const v1::AssetType type = document.origin().info ? document.origin().info->type() : TypeOf(bundle);
  Properties sheet{Identity(document)};
  if (bundle.clip) {
    sheet.push_back(ClipData(document));
    Append(ClipSettings(workspace), sheet);
  }
  if (bundle.composition) Append(CompositionSheet(workspace), sheet);
  if (bundle.mesh) sheet.push_back(MeshData(document, type == v1::ASSET_TYPE_MESH));
  sheet.push_back(SkeletonSettings(document, type != v1::ASSET_TYPE_SKELETON));
  if (!bundle.composition) sheet.push_back(ImportSettings(document));
  return sheet;
}

}  // namespace keyreel::editor
