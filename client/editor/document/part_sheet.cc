#include <algorithm>

#include "client/editor/document/composing.h"
#include "client/editor/document/sheets.h"
#include "client/editor/document/text.h"
#include "core/model/composition_rules.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

using google::protobuf::Message;

std::shared_ptr<const ReflectionHints> HintsForPart(const Bundle& bundle, const PartPath& path) {
  const v1::Composition& composition = *bundle.composition;
  ReflectionHints hints = *HintsFor(bundle);
  const auto offer = [&](const QStringList& names, std::initializer_list<const char*> fields) {
    for (const char* field : fields) hints.choices[std::string("keyreel.v1.") + field] = names;
  };
  offer(NamesOf(composition.montage().sections()), {"Section.next"});
  offer(NamesOf(composition.pose_asset().poses()), {"PoseAsset.base_pose"});
  offer(NamesOf(composition.blueprint().parameters()), {"Input.parameter", "Condition.parameter"});
  offer(NamesOf(composition.blueprint().nodes()),
        {"BlendNode.from", "BlendNode.to", "LayerNode.base", "LayerNode.layer", "AdditiveNode.base",
         "AdditiveNode.additive", "SlotNode.input", "State.node", "Blueprint.output"});
  const QStringList steps = Text(path).split('.');
  if (path.starts_with("blueprint.nodes.")) {
    const v1::Node& node = composition.blueprint().nodes(steps[2].toInt());
    offer(NamesOf(node.state_machine().states()), {"Transition.from", "Transition.to"});
    if (node.has_layer()) offer(hints.choices["keyreel.v1.Socket.joint"], {"NamedNumber.name"});
    if (node.has_player()) offer(NamesOf(composition.blueprint().parameters()), {"NamedText.value"});
  }
  if (path.starts_with("shot.characters.")) {
    const Skeleton& skeleton =
        *bundle.dependencies.at(composition.shot().characters(steps[2].toInt()).linked().digest())->skeleton;
    QStringList holds;
    for (const Socket& socket : skeleton.sockets) holds << Text(socket.name);
    for (const Joint& joint : skeleton.joints) holds << Text(joint.name);
    offer(holds, {"Prop.socket"});
  }
  return std::make_shared<ReflectionHints>(std::move(hints));
}

// The timeline or the graph is the place for some fields, and others mean nothing in this type of asset.
bool IsListed(const v1::Composition& composition, const QString& label) {
  if (label == "Crossfade") return composition.has_shot();
  if (label == "Gap") return !composition.has_composite();
  if (label == "Y") return std::max(composition.blend_space().axes_size(), composition.aim_offset().axes_size()) > 1;
  return label != "Place";
}

// An entry of these needs a clip or a place, and other parts count on it. So only the asset editor adds or removes one.
void LeaveListsAlone(Property& row) {
  static const QStringList kPlaced{"Segments",           "Slots", "Sections", "Samples", "Axes",
                                   "Characters",         "Props", "Nodes",    "States",  "Transitions",
                                   "Asset Mapping Table"};
  const bool placed = kPlaced.contains(row.label);
  if (placed) row.press = nullptr;
  if (!row.children) return;
  row.children = [children = row.children, placed] {
    Properties entries = children();
    for (Property& entry : entries) {
      if (placed) entry.press = nullptr;
      LeaveListsAlone(entry);
    }
    return entries;
  };
}

Properties PartProperties(Workspace& workspace, const PartPath& path) {
  const Bundle& bundle = workspace.document.bundle();
  const auto commit = [&workspace, path](const QString& label, const Message& changed) {
    Bundle next = workspace.document.bundle();
    const auto composition = std::make_shared<v1::Composition>(*next.composition);
    FindPart(*composition, path)->CopyFrom(changed);
    next.composition = composition;
    return EditAndLink(workspace, label, std::move(next));
  };
  Properties rows = Reflect(*FindPart(*bundle.composition, path), commit, HintsForPart(bundle, path));
  std::erase_if(rows, [&](const Property& it) { return !IsListed(*bundle.composition, it.label); });
  for (Property& row : rows) {
    // An entry has no use for an empty name, and the server keeps a child's parent.
    if (row.label == "Name" || row.kind == Property::Kind::kAsset) row.press = nullptr;
    LeaveListsAlone(row);
    if (row.label == "Parent Asset") row.set = nullptr;
  }
  return rows;
}

}  // namespace

Properties PartSheet(Workspace& workspace, const PartPath& path) {
  const Message& part = *FindPart(*workspace.document.composition(), path);
  Properties rows = PartProperties(workspace, path);
  Properties sheet;
  if (part.GetDescriptor() == v1::Node::descriptor()) {
    sheet.push_back(Group(rows.back().label, rows.back().children()));
    rows.pop_back();
  }
  if (part.GetDescriptor() == v1::Transition::descriptor()) {
    for (int test = 0; test < static_cast<const v1::Transition&>(part).rule_size(); ++test) {
      sheet.push_back(
          Group(QString("Rule %1").arg(test), PartProperties(workspace, absl::StrCat(path, ".rule.", test))));
    }
  }
  const QString list = Text(path).section('.', -2, -2);
  sheet.insert(sheet.begin(), Group(list == "axes" ? "Axis" : Title(list.chopped(1).toStdString()), std::move(rows)));
  return sheet;
}

Properties CompositionSheet(Workspace& workspace) {
  const Bundle& bundle = workspace.document.bundle();
  const v1::Composition& composition = *bundle.composition;
  const PartPath kind = v1::Composition::descriptor()->FindFieldByNumber(composition.kind_case())->name();
  Properties sheet{Group(TypeName(TypeOf(composition)), PartProperties(workspace, kind))};
  const auto commit = As<v1::ClipSettings>([&workspace](const QString& label, const v1::ClipSettings& settings) {
    Bundle next = workspace.document.bundle();
    const auto changed = std::make_shared<v1::Composition>(*next.composition);
    *changed->mutable_settings() = settings;
    next.composition = changed;
    return EditAndLink(workspace, label, std::move(next));
  });
  Properties settings = Reflect(composition.settings(), commit, HintsFor(bundle));
  std::erase_if(settings, [&](const Property& it) {
    const std::string name = it.label.toLower().replace(' ', '_').toStdString();
    return !SettingApplies(*v1::ClipSettings::descriptor()->FindFieldByName(name), composition);
  });
  if (!settings.empty()) sheet.push_back(Group("Settings", std::move(settings)));
  return sheet;
}

}  // namespace keyreel::editor
