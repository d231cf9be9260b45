#include <set>

#include "absl/algorithm/container.h"
#include "client/editor/document/commands.h"
#include "client/editor/document/sheets.h"
#include "client/editor/document/text.h"
#include "core/edit/skeleton_edits.h"
#include "core/model/messages.h"
#include "core/playback/rotation.h"

namespace keyreel::editor {
namespace {

using KeyChange = std::function<void(LooseKey&)>;

absl::Status ChangeOneKey(AssetDocument& document, const TrackId& id, size_t key, const KeyChange& change) {
  const absl::StatusOr<KeyEdit> edit =
      ChangeKeys(*document.clip(), document.skeleton(), {{id, {{key, key + 1}}}}, change);
  return edit.ok() ? document.EditClip("Change Key", edit->clip, document.selection()) : edit.status();
}

// The numbers of one key, or one of its tangents, component by component.
Property Numbers(AssetDocument& document, const QString& label, const TrackId& id, size_t key,
                 const std::vector<float>& all, KeyValue LooseKey::*member) {
  const int width = id.width();
  Properties parts;
  for (int part = 0; part < width; ++part) {
    const auto set = [&document, id, key, member, part](double number) {
      return ChangeOneKey(document, id, key, [&](LooseKey& it) { (it.*member)[part] = static_cast<float>(number); });
    };
    parts.push_back(NumberProperty(width == 1 ? label : QString("XYZW"[part]), all[key * width + part], set));
  }
  if (width == 1) return parts.front();
  QStringList values;
  for (const Property& part : parts) values << part.value;
  return {.label = label, .value = values.join(", "), .children = [parts] { return parts; }};
}

Property KeyValues(AssetDocument& document, const TrackId& id, size_t key) {
  const Track& track = *FindTrack(*document.clip(), id);
  Properties rows;
  if (id.target.channel == v1::CHANNEL_ROTATION) {
    rows.push_back(RotationProperty("Value", RotationOf(track.value(key)), [&document, id, key](glm::quat turn) {
      return ChangeOneKey(document, id, key, [&](LooseKey& it) {
        // A cubic span to the far side's quaternion would go the long way round.
        it.value =
            ChannelOf({.rotation = glm::dot(turn, RotationOf(it.value)) < 0 ? -turn : turn}, v1::CHANNEL_ROTATION);
      });
    }));
  } else {
    rows.push_back(Numbers(document, "Value", id, key, track.keys().values, &LooseKey::value));
  }
  if (key > 0 && track.easing(key - 1) == v1::EASING_CUBIC) {
    rows.push_back(Numbers(document, "In Tangent", id, key, track.keys().in_tangents, &LooseKey::in_tangent));
  }
  if (track.easing(key) == v1::EASING_CUBIC) {
    rows.push_back(Numbers(document, "Out Tangent", id, key, track.keys().out_tangents, &LooseKey::out_tangent));
  }
  const QString layer = id.layer.empty() ? "" : " in " + Text(id.layer);
  return Group(Text(id.target.joint) + (id.is_curve() ? "" : " " + Text(ChannelName(id.target.channel))) + layer, rows);
}

Properties KeySheet(Workspace& workspace) {
  AssetDocument& document = workspace.document;
  const KeySet& keys = document.selection().keys;
  double first = std::numeric_limits<double>::infinity();
  std::set<v1::Easing> easings;
  for (const auto& [id, runs] : keys) {
    const Track& track = *FindTrack(*document.clip(), id);
    first = std::min(first, track.times()[runs.front().first]);
    for (const KeyRun run : runs) {
      const size_t end = track.keys().easings.size() == 1 ? run.first + 1 : run.end;
      for (size_t key = run.first; key < end; ++key) easings.insert(track.easing(key));
    }
  }
  const auto move_to = [&document, first](double seconds) {
    return document.EditKeys(
        "Move Keys", ShiftKeys(*document.clip(), document.skeleton(), document.selection().keys, seconds - first));
  };
  const Stage& stage = workspace.stage;
  const auto move_to_frame = [&stage, move_to](double frame) {
    return move_to((frame - static_cast<double>(stage.FrameAt(0))) / stage.frame_rate().PerSecond());
  };
  Property easing = EnumProperty("Easing", *v1::Easing_descriptor(), *easings.begin(), [&document](int value) {
    return document.EditKeys("Set Easing", EaseKeys(*document.clip(), document.skeleton(), document.selection().keys,
                                                    static_cast<v1::Easing>(value)));
  });
  easing.help = "How the span after each key is played.";
  if (easings.size() > 1) easing.value = "(several)";
  const size_t count = CountKeys(keys);
  Properties sheet{Group(count == 1 ? "Key" : QString("%1 Keys").arg(count),
                         {NumberProperty("Frame", static_cast<double>(stage.FrameAt(first)), move_to_frame),
                          NumberProperty("Time", first, move_to), easing})};
  if (count != keys.size() || count > kChannels.size()) return sheet;
  for (const auto& [id, runs] : keys) sheet.push_back(KeyValues(document, id, runs.front().first));
  return sheet;
}

Properties EventSheet(AssetDocument& document, size_t index) {
  const Event& event = document.clip()->events[index];
  const auto commit = As<v1::Event>([&document, index](const QString& label, const v1::Event& changed) {
    google::protobuf::RepeatedPtrField<v1::Event> list;
    *list.Add() = changed;
    return PutEvent(document, label, *document.clip(), index, FromMessages(list).front());
  });
  const char* kind = event.sync_marker ? "Sync Marker" : event.duration > 0 ? "Notify State" : "Notify";
  return {Group(kind, Reflect(ToMessage(event), commit))};
}

Properties SocketSheet(AssetDocument& document, const Socket& socket) {
  v1::Socket message;
  message.set_name(socket.name);
  message.set_joint(socket.joint);
  const auto commit = As<v1::Socket>([&document, socket](const QString& /*label*/, const v1::Socket& changed) {
    return ChangeSocket(document, socket.name, {changed.name(), changed.joint(), socket.offset});
  });
  Properties rows = Reflect(message, commit, HintsFor(document.bundle()));
  std::erase_if(rows, [](const Property& it) { return it.label == "Offset"; });
  for (Property& row : rows) row.press = nullptr;
  const auto move = [&document, socket](const Transform& offset) {
    return ChangeSocket(document, socket.name, {socket.name, socket.joint, offset});
  };
  return {Group("Socket", rows), Group("Offset", TransformProperties(socket.offset, move))};
}

Properties JointSheet(Workspace& workspace, const Joint& joint) {
  AssetDocument& document = workspace.document;
  const Skeleton& skeleton = document.skeleton();
  const std::string name = joint.name;
  Property mode = EnumProperty("Retargeting", *v1::RetargetMode_descriptor(), RetargetModeOf(skeleton, name),
                               [&document, name](int value) {
                                 Bundle bundle = document.bundle();
                                 SetRetargetMode(name, static_cast<v1::RetargetMode>(value), bundle.skeleton);
                                 return document.EditBundle("Set Retargeting", std::move(bundle));
                               });
  mode.help = "What it does with a clip that was authored on other proportions.";
  Properties sheet{Group("Joint", {{"Name", Text(name)},
                                   {"Parent", joint.parent < 0 ? "(none)" : Text(skeleton.joints[joint.parent].name)},
                                   mode})};
  const Figure figure = workspace.stage.figure();
  if (const int index = figure.FindJoint(name); index >= 0 && !workspace.stage.comparison()) {
    const Transform played = figure.played[index];
    const auto pose = [&document, name, played](const Transform& local) {
      PoseOffsets offsets = document.state().pose;
      offsets[name] = OffsetBetween(played, local);
      document.Pose("Pose " + Text(name), std::move(offsets));
      return absl::OkStatus();
    };
    const WorldTransform& world = figure.world[index];
    sheet.push_back(Group("Local Pose", TransformProperties(figure.local[index], pose, played)));
    sheet.push_back(Group("World", {VectorProperty("Position", world.position, nullptr),
                                    RotationProperty("Rotation", glm::quat(world.rotation), nullptr)}));
  }
  sheet.push_back(Group("Rest Pose", TransformProperties(joint.rest, nullptr)));
  return sheet;
}

}  // namespace

Properties SelectionSheet(Workspace& workspace) {
  AssetDocument& document = workspace.document;
  if (!document.is_open()) return {};
  const Selection& selection = document.selection();
  if (!selection.keys.empty()) return KeySheet(workspace);
  if (selection.event) return EventSheet(document, *selection.event);
  for (const Socket& socket : document.skeleton().sockets) {
    if (socket.name == selection.socket) return SocketSheet(document, socket);
  }
  for (const Joint& joint : document.skeleton().joints) {
    if (joint.name == selection.joint) return JointSheet(workspace, joint);
  }
  return selection.part.empty() ? Properties() : PartSheet(workspace, selection.part);
}

}  // namespace keyreel::editor
