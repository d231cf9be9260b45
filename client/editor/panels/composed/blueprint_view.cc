#include "client/editor/panels/composed/blueprint_view.h"

#include "client/editor/document/commands.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/composed/asset_drop.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/library/asset_picker.h"
#include "client/editor/panels/theme.h"
#include "core/edit/graph_edits.h"
#include "core/model/dependency_rules.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

void SetPlace(QPointF corner, v1::Place& place) {
  place.set_x(std::round(corner.x()));
  place.set_y(std::round(corner.y()));
}

PartPath PathOfLastNode(const v1::Blueprint& blueprint) {
  return absl::StrCat("blueprint.nodes.", blueprint.nodes_size() - 1);
}

// The last player that is additive, or nothing.
std::string FindAdditive(const Bundle& bundle) {
  Survey survey(bundle.dependencies);
  std::string found;
  for (const v1::Node& node : bundle.composition->blueprint().nodes()) {
    if (node.has_player() && survey.Of(node.player().asset())->additive != v1::ADDITIVE_TYPE_NONE) found = node.name();
  }
  return found;
}

}  // namespace

BlueprintView::BlueprintView(Workspace& workspace) : DiagramView(workspace) {
  connect(&workspace.document, &AssetDocument::Opened, this, [this] { ShowMachine(-1); });
  connect(&workspace.document, &AssetDocument::Changed, this, [this] {
    const bool there = blueprint() != nullptr && machine_ < blueprint()->nodes_size();
    if (machine_ >= 0 && (!there || !blueprint()->nodes(machine_).has_state_machine())) ShowMachine(-1);
  });
  AcceptAssets(
      *this, [this](const QString& id, QPointF at) { AddPlayer(id, Mapping().inverted().map(at) - QPointF(66, 20)); });
}

const v1::Blueprint* BlueprintView::blueprint() const {
  const v1::Composition* asset = workspace().document.composition();
  return asset != nullptr && asset->has_blueprint() ? &asset->blueprint() : nullptr;
}

Diagram BlueprintView::CurrentDiagram() const {
  if (blueprint() == nullptr) return {};
  const Stage& stage = workspace().stage;
  Player* live = stage.stand_ins().animation.bundle ? nullptr : stage.live();
  // That works the weights out.
  if (live != nullptr) live->Evaluate();
  return machine_ < 0 ? NodeDiagram(workspace().document.bundle(), live) : StateDiagram(*blueprint(), machine_, live);
}

void BlueprintView::ShowMachine(int node) {
  machine_ = node;
  Fit();
  if (on_turn) on_turn();
}

void BlueprintView::FixPlaces(v1::Blueprint& edited) const {
  int index = 0;
  for (const Box& box : CurrentDiagram().boxes) {
    if (box.path.empty()) continue;
    SetPlace(box.place.topLeft(),
             machine_ < 0
                 ? *edited.mutable_nodes(index)->mutable_place()
                 : *edited.mutable_nodes(machine_)->mutable_state_machine()->mutable_states(index)->mutable_place());
    ++index;
  }
}

void BlueprintView::Edit(const QString& label, const GraphEdit& edit) {
  if (blueprint() == nullptr) return;
  workspace().Report(
      EditComposition(workspace().document, label, [&](v1::Composition& composition, const Dependencies&) {
        FixPlaces(*composition.mutable_blueprint());
        return edit(*composition.mutable_blueprint());
      }));
}

void BlueprintView::MoveBox(int box, QPointF corner) {
  Edit("Move", [&](v1::Blueprint& edited) {
    SetPlace(corner,
             machine_ < 0
                 ? *edited.mutable_nodes(box)->mutable_place()
                 : *edited.mutable_nodes(machine_)->mutable_state_machine()->mutable_states(box)->mutable_place());
    return PartPath();
  });
}

void BlueprintView::Join(int from, int to, int plug) {
  if (machine_ < 0) {
    return Edit("Connect", [&](v1::Blueprint& edited) -> absl::StatusOr<PartPath> {
      const std::string source = edited.nodes(from).name();
      if (to < edited.nodes_size() && edited.nodes(to).has_player())
        return Invalid("A player has no inputs. Connect to another node.");
      to == edited.nodes_size() ? edited.set_output(source) : Connect(source, plug, *edited.mutable_nodes(to));
      return PartPath();
    });
  }
  Edit("Add Transition", [&](v1::Blueprint& edited) {
    // With no rule it would be taken at once.
    if (edited.parameters().empty()) AddParameter("go", 0, edited);
    v1::StateMachineNode& states = *edited.mutable_nodes(machine_)->mutable_state_machine();
    v1::Transition& way = *states.add_transitions();
    way.set_from(states.states(from).name());
    way.set_to(states.states(to).name());
    v1::Condition& test = *way.add_rule();
    test.set_parameter(edited.parameters(0).name());
    if (to < from) test.set_is(v1::COMPARISON_EQUAL);
    return absl::StrCat("blueprint.nodes.", machine_, ".state_machine.transitions.", states.transitions_size() - 1);
  });
}

void BlueprintView::OpenBox(int box) {
  if (machine_ >= 0 || box == blueprint()->nodes_size()) return;
  const v1::Node& node = blueprint()->nodes(box);
  if (node.has_state_machine()) ShowMachine(box);
  if (node.has_player()) Q_EMIT workspace().OpenWanted(Text(node.player().asset().id()), true);
}

PartPath BlueprintView::AddState(const std::string& node, QPointF at, v1::Blueprint& edited) const {
  v1::StateMachineNode& states = *edited.mutable_nodes(machine_)->mutable_state_machine();
  const std::string name = FreeName(states.states(), node.empty() ? "conduit" : node);
  v1::State& state = *states.add_states();
  state.set_name(name);
  if (!node.empty()) state.set_node(node);
  SetPlace(at, *state.mutable_place());
  return absl::StrCat("blueprint.nodes.", machine_, ".state_machine.states.", states.states_size() - 1);
}

void BlueprintView::AddPlayer(const QString& id, QPointF at) {
  if (blueprint() == nullptr) return;
  UseAsset(workspace(), "Add Player", id,
           [this, at](v1::Composition& composition, const Dependencies& known, const UsedAsset& asset) {
             v1::Blueprint& edited = *composition.mutable_blueprint();
             FixPlaces(edited);
             if (const auto part = known.find(asset.reference.digest());
                 part != known.end() && part->second->composition) {
               AddParametersFor(*part->second->composition, edited);
             }
             v1::Node& node =
                 AddNode(v1::Node::kPlayer, asset.short_name(), {}, {}, workspace().document.skeleton(), edited);
             *node.mutable_player()->mutable_asset() = asset.reference;
             if (machine_ < 0) {
               SetPlace(at, *node.mutable_place());
               return PathOfLastNode(edited);
             }
             // In the graph, it goes under the others.
             QRectF all;
             for (const Box& box : NodeDiagram(workspace().document.bundle(), nullptr).boxes) all |= box.place;
             SetPlace(all.bottomLeft() + QPointF(0, 20), *node.mutable_place());
             return AddState(node.name(), at, edited);
           });
}

void BlueprintView::AddMixer(v1::Node::KindCase kind, QPointF at) {
  const AssetDocument& document = workspace().document;
  const std::string name = v1::Node::descriptor()->FindFieldByNumber(kind)->name();
  Edit("Add " + Title(name), [&](v1::Blueprint& edited) -> absl::StatusOr<PartPath> {
    const std::string additive = FindAdditive(document.bundle());
    if (kind == v1::Node::kAdditive && additive.empty())
      return Invalid("There is nothing to add. Drop an additive clip on the graph first.");
    // It takes the selected node, or else whatever the output's node does.
    const PartPath& selected = document.selection().part;
    const bool on_node = OwnerOfPart(selected) == "blueprint" && selected.starts_with("blueprint.nodes.");
    std::string source = on_node ? edited.nodes(IndexOfPart(selected)).name() : edited.output();
    const v1::Node& last = *std::ranges::find(edited.nodes(), edited.output(), &v1::Node::name);
    if (!on_node && last.has_slot()) source = last.slot().input();
    if (source == additive) source = edited.output();
    SetPlace(at, *AddNode(kind, kind == v1::Node::kStateMachine ? "states" : name, source, additive,
                          document.skeleton(), edited)
                      .mutable_place());
    return PathOfLastNode(edited);
  });
}

void BlueprintView::AddCreationActions(QMenu& menu, std::optional<QPointF> at) {
  if (blueprint() == nullptr) return;
  QRectF all;
  for (const Box& box : CurrentDiagram().boxes) all |= box.place;
  const QPointF corner = at.value_or(QPointF(all.center().x() - 66, all.bottom() + 28));
  const auto add = [&menu](QMenu& to, const QString& text, const std::function<void()>& run) {
    to.addAction(MakeAction(&menu, {text}, run));
  };
  add(menu, machine_ < 0 ? "Add Player…" : "Add State from Asset…", [this, corner] {
    PickAsset(this, workspace().connection, "Add Player", v1::ASSET_TYPE_UNSPECIFIED,
              [this, corner](const QString& id) { AddPlayer(id, corner); });
  });
  if (machine_ < 0) {
    for (const auto kind :
         {v1::Node::kBlend, v1::Node::kLayer, v1::Node::kAdditive, v1::Node::kSlot, v1::Node::kStateMachine}) {
      add(menu, "Add " + Title(v1::Node::descriptor()->FindFieldByNumber(kind)->name()),
          [this, kind, corner] { AddMixer(kind, corner); });
    }
  } else {
    const auto add_state = [this, corner](const std::string& node) {
      if (machine_ >= 0) Edit("Add State", [&](v1::Blueprint& edited) { return AddState(node, corner, edited); });
    };
    QMenu* nodes = menu.addMenu("Add State from Node");
    for (const v1::Node& node : blueprint()->nodes()) {
      add(*nodes, Text(node.name()).replace('&', "&&"), [add_state, name = node.name()] { add_state(name); });
    }
    nodes->setToolTipsVisible(false);
    add(menu, "Add Conduit", [add_state] { add_state({}); });
  }
  add(menu, "Add Parameter…", [this] {
    AskText(this, "Add Parameter", "Name", {}, [this](const std::string& name) {
      if (blueprint() == nullptr) return Invalid("The blueprint is no longer open.");
      return EditComposition(
          workspace().document, "Add Parameter", [&](v1::Composition& composition, const Dependencies&) {
            composition.mutable_blueprint()->add_parameters()->set_name(name);
            return absl::StrCat("blueprint.parameters.", composition.blueprint().parameters_size() - 1);
          });
    });
  });
}

void BlueprintView::ShowMenu(QPointF at, QPoint global) {
  if (blueprint() == nullptr) return;
  QMenu* menu = PopupMenu(this);
  connect(&workspace().document, &AssetDocument::Changed, menu, &QWidget::close);
  const PartPath selected = workspace().document.selection().part;
  if (selected.empty()) {
    AddCreationActions(*menu, at);
  } else {
    if (selected.find(".states.") != std::string::npos) {
      menu->addAction(MakeAction(menu, {"Start Here"}, [this, selected] {
        Edit("Start Here", [&](v1::Blueprint& edited) {
          edited.mutable_nodes(machine_)->mutable_state_machine()->mutable_states()->SwapElements(
              0, IndexOfPart(selected));
          return OwnerOfPart(selected) + ".states.0";
        });
      }));
    }
    menu->addAction(
        MakeAction(menu, {"Delete", "trash"}, [this] { workspace().Report(DeleteSelection(workspace().document)); }));
  }
  menu->popup(global);
}

}  // namespace keyreel::editor
