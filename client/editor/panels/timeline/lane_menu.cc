#include "client/editor/panels/timeline/lane_menu.h"

#include "client/editor/document/commands.h"
#include "client/editor/document/reflection.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/theme.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/layers.h"

namespace keyreel::editor {
namespace {

// The document may have become something else by the time that a question is answered.
absl::Status WithClip(AssetDocument& document, absl::FunctionRef<absl::Status(const Clip&)> edit) {
  return document.clip() != nullptr ? edit(Clip(*document.clip())) : Invalid("The clip is no longer open.");
}

void AddEdit(QMenu& menu, Workspace& workspace, const ActionLook& look, std::function<absl::Status(const Clip&)> edit) {
  menu.addAction(MakeAction(
      &menu, look, [&workspace, edit = std::move(edit)] { workspace.Report(WithClip(workspace.document, edit)); }));
}

void AskName(QWidget* parent, AssetDocument& document, const QString& title, const QString& value,
             std::function<absl::Status(const Clip&, const std::string&)> edit) {
  AskText(parent, title, "Name", value, [&document, edit = std::move(edit)](const std::string& name) {
    return WithClip(document, [&](const Clip& clip) { return edit(clip, name); });
  });
}

void AddEasings(QMenu& menu, Workspace& workspace) {
  AssetDocument& document = workspace.document;
  QMenu* easings = menu.addMenu("Easing");
  auto* roblox = new QMenu("Roblox", easings);
  const google::protobuf::EnumDescriptor& type = *v1::Easing_descriptor();
  for (int index = 1; index < type.value_count(); ++index) {
    const auto easing = static_cast<v1::Easing>(type.value(index)->number());
    AddEdit(easing > v1::EASING_CUBIC ? *roblox : *easings, workspace, {EnumChoice(type, easing).remove("Roblox ")},
            [&document, easing](const Clip& clip) {
              return document.EditKeys("Set Easing",
                                       EaseKeys(clip, document.skeleton(), document.selection().keys, easing));
            });
  }
  easings->addMenu(roblox);
}

void AddRemovals(QMenu& menu, QWidget* parent, Workspace& workspace, const Lane& lane) {
  AssetDocument& document = workspace.document;
  if (lane.kind == Lane::Kind::kLayer) {
    AddEdit(menu, workspace, {"Remove Layer", "trash"}, [&document, name = lane.layer](const Clip& clip) {
      return document.EditClip("Remove Layer", RemoveLayer(clip, name));
    });
    return;
  }
  if (lane.tracks.empty()) return;
  if (const TrackId& id = lane.tracks.front(); id.is_curve() && lane.tracks.size() == 1) {
    menu.addAction(MakeAction(&menu, {"Rename Curve…"}, [parent, &document, id] {
      AskName(parent, document, "Rename Curve", Text(id.target.joint),
              [&document, id](const Clip& clip, const std::string& name) {
                return document.EditClip("Rename Curve", MoveTracks(clip, document.skeleton(), id.choice(), name));
              });
    }));
    QMenu* kinds = menu.addMenu("Curve Kind");
    const google::protobuf::EnumDescriptor& type = *v1::CurveKind_descriptor();
    for (int index = 0; index < type.value_count(); ++index) {
      const auto kind = static_cast<v1::CurveKind>(type.value(index)->number());
      AddEdit(*kinds, workspace, {EnumChoice(type, kind)}, [&document, id, kind](const Clip& clip) {
        return document.EditClip("Set Curve Kind", SetCurveKind(clip, id.target.joint, kind));
      });
      kinds->actions().back()->setCheckable(true);
      kinds->actions().back()->setChecked(kind == KindOfCurve(*document.clip(), id.target.joint));
    }
  }
  AddEdit(menu, workspace, {"Remove Track", "trash"}, [&document, ids = lane.tracks](Clip clip) {
    for (const TrackId& id : ids) {
      KEYREEL_ASSIGN_OR_RETURN(clip, RemoveTracks(clip, document.skeleton(), id.choice()));
    }
    return document.EditClip("Remove Track", std::move(clip));
  });
}

}  // namespace

void AskNewEvent(QWidget* parent, Workspace& workspace, const Event& event) {
  AssetDocument& document = workspace.document;
  const QString title = event.sync_marker ? "Add Sync Marker" : event.duration > 0 ? "Add Notify State" : "Add Notify";
  AskName(parent, document, title, {}, [&document, title, event](const Clip& clip, const std::string& name) {
    Event named = event;
    named.name = name;
    return PutEvent(document, title, clip, std::nullopt, named);
  });
}

void AskEventName(QWidget* parent, Workspace& workspace) {
  AssetDocument& document = workspace.document;
  AskName(parent, document, "Rename Event", Text(document.clip()->events[*document.selection().event].name),
          [&document](const Clip& clip, const std::string& name) {
            const std::optional<size_t> index = document.selection().event;
            if (!index) return Invalid("The event is no longer selected.");
            Event named = clip.events[*index];
            named.name = name;
            return PutEvent(document, "Rename Event", clip, index, named);
          });
}

void AddCreationActions(QMenu& menu, QWidget* parent, Workspace& workspace, const std::function<double()>& seconds) {
  AssetDocument& document = workspace.document;
  const auto add = [&](const ActionLook& look, const std::function<void()>& ask) {
    menu.addAction(MakeAction(&menu, look, ask));
  };
  add({"Add Notify…", "flag"}, [=, &workspace] { AskNewEvent(parent, workspace, {.time = seconds()}); });
  add({"Add Notify State…", "flag"}, [=, &workspace] {
    const double duration = workspace.stage.length() / 5;
    AskNewEvent(parent, workspace,
                {.time = std::min(seconds(), workspace.stage.length() - duration), .duration = duration});
  });
  add({"Add Sync Marker…", "tag"},
      [=, &workspace] { AskNewEvent(parent, workspace, {.time = seconds(), .sync_marker = true}); });
  add({"Add Curve…", "bezier2"}, [=, &document] {
    AskName(parent, document, "Add Curve", {},
            [&document, time = seconds()](const Clip& clip, const std::string& name) {
              KEYREEL_RETURN_IF_ERROR(ValidateLabel("curve", name));
              if (clip.curves.contains(name))
                return Invalid("There is a curve called ", Quoted(name), ". Choose another name.");
              return KeyTracks(document, {{{name}}}, time);
            });
  });
  add({"Add Layer…", "layers"}, [=, &workspace, &document] {
    AskName(parent, document, "Add Layer", {}, [&workspace](const Clip& clip, const std::string& name) {
      KEYREEL_ASSIGN_OR_RETURN(Clip layered, AddLayer(clip, name));
      workspace.key_layer = name;
      return workspace.document.EditClip("Add Layer", std::move(layered));
    });
  });
}

QMenu* LaneMenu(QWidget* parent, Workspace& workspace, const Lane& lane, double seconds) {
  AssetDocument& document = workspace.document;
  QMenu* menu = PopupMenu(parent);
  if (!lane.tracks.empty()) {
    AddEdit(*menu, workspace, {"Add Key", "key"},
            [&document, ids = lane.tracks, seconds](const Clip&) { return KeyTracks(document, ids, seconds); });
  }
  const Selection& selection = document.selection();
  if (!selection.keys.empty()) AddEasings(*menu, workspace);
  if (!selection.keys.empty() || selection.event) {
    AddEdit(*menu, workspace, {"Copy"}, [&document](const Clip&) { return CopySelection(document); });
    AddEdit(*menu, workspace, {"Delete", "trash"}, [&document](const Clip&) { return DeleteSelection(document); });
  }
  AddEdit(*menu, workspace, {"Paste Here"}, [&workspace, seconds](const Clip&) {
    workspace.stage.SetPlaying(false);
    workspace.stage.Seek(seconds);
    return Paste(workspace);
  });
  menu->addSeparator();
  AddCreationActions(*menu, parent, workspace, [seconds] { return seconds; });
  menu->addSeparator();
  AddRemovals(*menu, parent, workspace, lane);
  return menu;
}

}  // namespace keyreel::editor
