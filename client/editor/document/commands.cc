#include "client/editor/document/commands.h"

#include <algorithm>
#include <cmath>

#include "absl/algorithm/container.h"
#include "client/editor/document/composing.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

struct Clipboard {
  CopiedKeys keys;
  std::optional<Event> event;
};

Clipboard clipboard;

}  // namespace

absl::Status KeyCurrentPose(Workspace& workspace) {
  AssetDocument& document = workspace.document;
  const StandIns& shown = workspace.stage.stand_ins();
  if (shown.animation.bundle || shown.base.bundle || workspace.stage.comparison()) {
    return Invalid(
        "The viewport is not showing this clip by itself. End the comparison, or reset the preview's animation and "
        "base.");
  }
  PoseOffsets pose = document.state().pose;
  if (pose.empty() && !document.selection().joint.empty()) pose[document.selection().joint] = {};
  if (pose.empty()) return Invalid("There is nothing to key. Select a joint, and pose it in the viewport.");
  workspace.stage.SetPlaying(false);
  Bundle bundle = document.bundle();
  KEYREEL_ASSIGN_OR_RETURN(
      bundle.clip, KeyPose(*document.clip(), document.skeleton(), pose, workspace.key_layer, workspace.stage.time()));
  DocumentState next = document.state();
  next.bundle = Share(std::move(bundle));
  next.pose.clear();
  document.Commit("Key", std::move(next));
  return absl::OkStatus();
}

absl::Status KeyTracks(AssetDocument& document, const std::vector<TrackId>& tracks, double seconds) {
  KeyEdit edit{*document.clip()};
  for (const TrackId& id : tracks) {
    KEYREEL_ASSIGN_OR_RETURN(edit.clip, SetKey(edit.clip, document.skeleton(), id.choice(), {.time = seconds}));
    AddKeys(id, KeysBetween(*FindTrack(edit.clip, id), seconds, seconds), edit.keys);
  }
  return document.EditKeys("Add Key", std::move(edit));
}

absl::Status PutEvent(AssetDocument& document, const QString& label, const Clip& clip, std::optional<size_t> replaced,
                      const Event& event) {
  KEYREEL_ASSIGN_OR_RETURN(const Clip without, replaced ? RemoveEvents(clip, {*replaced}) : clip);
  KEYREEL_ASSIGN_OR_RETURN(Clip with, AddEvent(without, event));
  const auto place = std::mismatch(without.events.begin(), without.events.end(), with.events.begin()).first;
  return document.EditClip(label, std::move(with), Selection{.event = place - without.events.begin()});
}

absl::Status AddSocket(AssetDocument& document) {
  const std::string joint = document.selection().joint;
  if (joint.empty()) return Invalid("A socket follows a joint. Select one first.");
  Bundle bundle = document.bundle();
  std::vector<Socket>& sockets = bundle.skeleton.sockets;
  std::string name = joint + "Socket";
  for (int number = 2; absl::c_any_of(sockets, [&](const Socket& it) { return it.name == name; }); ++number) {
    name = absl::StrCat(joint, "Socket", number);
  }
  sockets.push_back({name, joint});
  return document.EditBundle("Add Socket", std::move(bundle), Selection{.socket = name});
}

absl::Status ChangeSocket(AssetDocument& document, const std::string& name, const Socket& socket) {
  Bundle bundle = document.bundle();
  absl::c_replace_if(
      bundle.skeleton.sockets, [&](const Socket& it) { return it.name == name; }, socket);
  return document.EditBundle("Change Socket", std::move(bundle), Selection{.socket = socket.name});
}

absl::Status DeleteSelection(AssetDocument& document) {
  const Selection selection = document.selection();
  if (!selection.keys.empty()) {
    return document.EditKeys("Delete Keys", DeleteKeys(*document.clip(), document.skeleton(), selection.keys));
  }
  if (selection.event) return document.EditClip("Delete Event", RemoveEvents(*document.clip(), {*selection.event}));
  if (!selection.part.empty()) {
    absl::Status status = EditComposition(
        document, "Delete", [&](v1::Composition& composition, const Dependencies& known) -> absl::StatusOr<PartPath> {
          KEYREEL_RETURN_IF_ERROR(RemovePart(selection.part, known, composition));
          return PartPath();
        });
    if (status.ok()) document.Select({});
    return status;
  }
  if (selection.socket.empty()) return Invalid("There is nothing to delete. Select it first.");
  Bundle bundle = document.bundle();
  std::erase_if(bundle.skeleton.sockets, [&](const Socket& it) { return it.name == selection.socket; });
  return document.EditBundle("Delete Socket", std::move(bundle));
}

void SelectAllKeys(AssetDocument& document) {
  const Clip& clip = *document.clip();
  KeySet keys;
  for (const auto& [target, track] : clip.tracks) AddKeys({target}, {0, track->size()}, keys);
  for (const auto& [name, curve] : clip.curves) AddKeys({{name}}, {0, curve->size()}, keys);
  for (const KeyLayer& layer : clip.layers) {
    for (const auto& [target, track] : layer.tracks) AddKeys({target, layer.name}, {0, track->size()}, keys);
  }
  document.Select({.joint = document.selection().joint, .keys = std::move(keys)});
}

absl::Status CopySelection(const AssetDocument& document) {
  const Selection& selection = document.selection();
  if (selection.keys.empty() && !selection.event) return Invalid("There is nothing to copy. Select keys or an event.");
  KEYREEL_ASSIGN_OR_RETURN(CopiedKeys keys, CopyKeys(*document.clip(), selection.keys));
  clipboard = {std::move(keys)};
  if (selection.keys.empty()) clipboard.event = document.clip()->events[*selection.event];
  return absl::OkStatus();
}

absl::Status Paste(Workspace& workspace) {
  AssetDocument& document = workspace.document;
  workspace.stage.SetPlaying(false);
  if (std::optional<Event> event = clipboard.event) {
    event->time = workspace.stage.time();
    return PutEvent(document, "Paste Event", *document.clip(), std::nullopt, *event);
  }
  if (clipboard.keys.empty()) return Invalid("There is nothing to paste. Copy keys or an event first.");
  return document.EditKeys("Paste Keys",
                           PasteKeys(*document.clip(), document.skeleton(), clipboard.keys, workspace.stage.time()));
}

}  // namespace keyreel::editor
