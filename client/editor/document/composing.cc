#include "client/editor/document/composing.h"

#include <algorithm>

#include "client/editor/document/text.h"
#include "client/workflow/source.h"
#include "core/edit/graph_edits.h"
#include "core/model/dependency_rules.h"
#include "core/model/id.h"
#include "core/model/messages.h"
#include "core/model/reference_walk.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/edit/compose.h"
#include "keyreel/model/references.h"

namespace keyreel::editor {
namespace {

absl::Status CheckCycles(const Origin& origin, const Bundle& bundle) {
  return origin.stored() ? CheckStorable(bundle, Unpinned(origin.info->id())) : absl::OkStatus();
}

// Gives where the event at `path`, if it is one, has gone.
PartPath SortEvents(v1::Composition& composition, const PartPath& path) {
  const google::protobuf::Message* followed = FindPart(composition, path);
  auto& events = *composition.mutable_events();
  std::stable_sort(events.pointer_begin(), events.pointer_end(),
                   [](const v1::Event* a, const v1::Event* b) { return a->time() < b->time(); });
  for (int index = 0; index < events.size(); ++index) {
    if (&events[index] == followed) return absl::StrCat("events.", index);
  }
  return path;
}

struct Fetched {
  UsedAsset asset;
  Dependencies dependencies;
};

absl::StatusOr<Fetched> Fetch(Session& session, const std::string& id) {
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  const CallOptions call = session.WithProgress(id);
  Fetched fetched;
  KEYREEL_ASSIGN_OR_RETURN(fetched.asset.info, client.Describe(id, call));
  const v1::VersionInfo& info = fetched.asset.info;
  fetched.asset.reference.set_id(info.id());
  fetched.asset.reference.set_digest(info.digest());
  KEYREEL_RETURN_IF_ERROR(CheckLasting(fetched.asset.reference));
  if (info.type() == v1::ASSET_TYPE_MESH || info.type() == v1::ASSET_TYPE_SKELETON) return fetched;
  KEYREEL_RETURN_IF_ERROR(client.Include(info.id(), fetched.dependencies, call).status());
  return fetched;
}

// Nothing, if its joints fit or there are none for it to fit.
std::optional<RetargetOffer> Misfit(const Workspace& workspace, const Bundle& bundle, const Dependency& part,
                                    int track) {
  RetargetOffer offer{Text(part.id), Share({bundle.skeleton, bundle.mesh}), SkeletonIdOf(workspace.document.origin())};
  if (bundle.composition->has_shot()) {
    if (track < 0) return std::nullopt;
    const v1::Reference& linked = bundle.composition->shot().characters(track).linked();
    const auto dressed = workspace.stage.wardrobe().find(linked.id());
    offer.character = Share({*bundle.dependencies.at(linked.digest())->skeleton,
                             dressed == workspace.stage.wardrobe().end() ? nullptr : dressed->second->mesh});
    offer.skeleton_id = linked.id();
  }
  return part.clip && !CheckFit(*part.skeleton, offer.character->skeleton).ok() ? std::optional(offer) : std::nullopt;
}

void UseFetched(Workspace& workspace, const QString& label, const Fetched& fetched, const AssetEdit& edit, int track) {
  Bundle bundle = workspace.document.bundle();
  bundle.dependencies.insert(fetched.dependencies.begin(), fetched.dependencies.end());
  std::optional<RetargetOffer> offer;
  if (const auto part = fetched.dependencies.find(fetched.asset.info.digest()); part != fetched.dependencies.end()) {
    const Skeleton& theirs = *part->second->skeleton;
    const bool has_more =
        theirs.joints.size() > bundle.skeleton.joints.size() && CheckFit(bundle.skeleton, theirs).ok();
    if (has_more && !bundle.composition->has_shot()) bundle.skeleton.joints = theirs.joints;
    offer = Misfit(workspace, bundle, *part->second, track);
  }
  const absl::Status status =
      EditComposition(workspace.document, label, bundle,
                      [&](v1::Composition& composition, const Dependencies& known) -> absl::StatusOr<PartPath> {
                        KEYREEL_ASSIGN_OR_RETURN(PartPath path, edit(composition, known, fetched.asset));
                        for (const auto& [reference, use] : FindReferences(composition)) {
                          if (use == Use::kRecord || known.contains(reference->digest())) continue;
                          return Invalid(fetched.asset.info.name(), " cannot be played. Use a clip.");
                        }
                        return path;
                      });
  if (status.ok() || !offer) {
    workspace.Report(status);
    return;
  }
  offer->reason = Text(status.message());
  Q_EMIT workspace.RetargetOffered(*offer);
}

}  // namespace

std::string UsedAsset::short_name() const { return std::string(LastSegmentOf(info.name())); }

std::string SkeletonIdOf(const Origin& origin) {
  return origin.stored() ? origin.info->id() : origin.first_upload.skeleton();
}

absl::Status EditComposition(AssetDocument& document, const QString& label, const CompositionEdit& edit) {
  return EditComposition(document, label, document.bundle(), edit);
}

absl::Status EditComposition(AssetDocument& document, const QString& label, Bundle from, const CompositionEdit& edit) {
  if (!from.composition) return Invalid("That asset is no longer open.");
  const auto composition = std::make_shared<v1::Composition>(*from.composition);
  KEYREEL_ASSIGN_OR_RETURN(const PartPath chosen, edit(*composition, from.dependencies));
  if (TypeOf(*composition) != TypeOf(*from.composition)) {
    return Invalid("That would make it ", TypeWords(TypeOf(*composition)), ". Create one with File > New Asset.");
  }
  FollowRenames(*from.composition, *composition);
  if (composition->has_blueprint())
    KeepImplicitInputs(from.composition->blueprint(), from.dependencies, *composition->mutable_blueprint());
  Selection selection = chosen.empty() ? document.selection() : Selection{.part = chosen};
  selection.part = SortEvents(*composition, selection.part);
  if (FindPart(*composition, selection.part) == nullptr) selection.part.clear();
  from.composition = composition;
  DropUnusedDependencies(from);
  KEYREEL_RETURN_IF_ERROR(CheckCycles(document.origin(), from));
  return document.EditBundle(label, std::move(from), selection);
}

absl::Status EditAndLink(Workspace& workspace, const QString& label, Bundle bundle) {
  AssetDocument& document = workspace.document;
  if (std::ranges::none_of(FindReferences(bundle), [](const auto& it) { return it.reference->digest().empty(); })) {
    if (bundle.composition) {
      return EditComposition(document, label, [&](v1::Composition& composition, const Dependencies&) {
        composition = *bundle.composition;
        return PartPath();
      });
    }
    DropUnusedDependencies(bundle);
    return document.EditBundle(label, std::move(bundle));
  }
  workspace.EditLater(
      label,
      [bundle, origin = document.origin()](Session& session, const Bundle& /*before*/) -> absl::StatusOr<Bundle> {
        Bundle linked = bundle;
        KEYREEL_RETURN_IF_ERROR(Link(session, linked));
        KEYREEL_RETURN_IF_ERROR(CheckCycles(origin, linked));
        return linked;
      });
  return absl::OkStatus();
}

void UseAsset(Workspace& workspace, const QString& label, const QString& id, const AssetEdit& edit, int track) {
  workspace.Run(
      "Fetching " + id, [text = id.toStdString()](Session& session) { return Fetch(session, text); },
      [&workspace, state = workspace.document.state(), label, edit, track](const Fetched& fetched) {
        if (workspace.StillAt(state, label)) UseFetched(workspace, label, fetched, edit, track);
      });
}

absl::StatusOr<DocumentState> NewComposition(Session& session, v1::AssetType type, const std::string& part) {
  KEYREEL_ASSIGN_OR_RETURN(const Fetched fetched, Fetch(session, part));
  const v1::VersionInfo& info = fetched.asset.info;
  if (fetched.dependencies.empty()) return Invalid(info.name(), " cannot be played. Start from a clip.");
  KEYREEL_ASSIGN_OR_RETURN(Bundle bundle, Compose(type, {fetched.asset.reference}, fetched.dependencies));
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  KEYREEL_ASSIGN_OR_RETURN(const Asset dressed, client.Get(info.id(), {.call = session.WithProgress(part)}));
  bundle.mesh = dressed.bundle.mesh;
  Origin origin{.label = fetched.asset.short_name() + " " + TypeName(type).toLower().toStdString(),
                .base = Share(std::move(bundle))};
  origin.first_upload.set_skeleton(info.id());
  return StateOf(origin);
}

absl::StatusOr<DocumentState> NewPoseAsset(const Figure& figure, const std::string& skeleton_id) {
  const auto composition = std::make_shared<v1::Composition>();
  v1::AssetPose& pose = *composition->mutable_pose_asset()->add_poses();
  pose.set_name("pose");
  RecordPose(figure.skeleton(), figure.solved, figure.curves, pose);
  Origin origin{.label = "poses", .base = Share({figure.skeleton(), figure.character->mesh, {}, composition})};
  KEYREEL_RETURN_IF_ERROR(Validate(*origin.base));
  origin.first_upload.set_skeleton(skeleton_id);
  return StateOf(origin);
}

absl::Status RecordShownPose(Workspace& workspace, std::optional<int> index) {
  AssetDocument& document = workspace.document;
  const Figure figure = workspace.stage.figure();
  const QString label = index ? "Update Pose" : "Add Pose";
  std::string name;
  document.BeginGesture();
  absl::Status status = EditComposition(document, label, [&](v1::Composition& composition, const Dependencies&) {
    auto& poses = *composition.mutable_pose_asset()->mutable_poses();
    name = index ? poses[*index].name() : FreeName(poses, "pose");
    v1::AssetPose& pose = index ? poses[*index] : *poses.Add();
    pose.set_name(name);
    RecordPose(figure.skeleton(), figure.solved, figure.curves, pose);
    // A joint that is left out would take the base's place, and not its rest.
    for (size_t joint = 0; joint < figure.solved.size() && !composition.pose_asset().base_pose().empty(); ++joint) {
      const std::string& resting = figure.skeleton().joints[joint].name;
      if (std::ranges::count(pose.joints(), resting, &v1::JointTransform::joint) > 0) continue;
      v1::JointTransform& entry = *pose.add_joints();
      entry.set_joint(resting);
      *entry.mutable_transform() = ToMessage(figure.solved[joint]);
    }
    return absl::StrCat("pose_asset.poses.", index.value_or(poses.size() - 1));
  });
  if (status.ok()) document.Pose(label, {});
  document.EndGesture();
  if (!status.ok()) return status;
  // That pose alone now shows what the mix did.
  for (const v1::AssetPose& pose : document.composition()->pose_asset().poses()) {
    workspace.stage.SetParameter(pose.name(), pose.name() == name ? 1 : 0);
  }
  return status;
}

}  // namespace keyreel::editor
