#include "client/editor/panels/composed/diagram.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "client/editor/document/text.h"
#include "core/edit/graph_edits.h"
#include "core/model/blueprint_rules.h"
#include "core/model/reference_walk.h"

namespace keyreel::editor {
namespace {

constexpr double kWidth = 132;
constexpr double kHead = 42;
constexpr double kPlug = 18;
constexpr double kColumn = 180;

QString Subtitle(const v1::Node& node, const Dependencies& known) {
  if (node.has_player()) return Text(Describe(node.player().asset(), known)).section('/', -1);
  if (node.has_slot()) return "Slot " + Text(node.slot().slot());
  return Title(v1::Node::descriptor()->FindFieldByNumber(node.kind_case())->name());
}

QString RuleText(const v1::Transition& transition) {
  static constexpr const char* kSigns[] = {"?", ">", "≥", "<", "≤", "=", "≠"};
  QStringList parts;
  for (const v1::Condition& test : transition.rule())
    parts << Text(test.parameter()) + " " + kSigns[test.is()] + " " + Number(test.value());
  if (transition.automatic()) parts << "at its end";
  return parts.isEmpty() ? "at once" : parts.join(", ");
}

}  // namespace

QPointF Box::PlugAt(int plug) const { return place.topLeft() + QPointF(0, kHead + kPlug * (plug + 0.5) - 3); }
QPointF Box::outlet() const { return place.topRight() + QPointF(0, kHead / 2); }

Diagram NodeDiagram(const Bundle& bundle, const Player* live) {
  const v1::Blueprint& blueprint = bundle.composition->blueprint();
  Diagram diagram;
  std::map<std::string, int> by_name;
  for (const v1::Node& node : blueprint.nodes()) by_name.emplace(node.name(), by_name.size());
  for (const v1::Node& node : blueprint.nodes()) {
    const auto index = static_cast<int>(diagram.boxes.size());
    Box box{absl::StrCat("blueprint.nodes.", index), node.name(), Subtitle(node, bundle.dependencies),
            node.has_player()          ? QColor(62, 128, 78)
            : node.has_state_machine() ? QColor(150, 90, 50)
                                       : QColor(64, 96, 150)};
    for (const Plug& plug : PlugsOf(node)) {
      if (!plug.source.empty())
        diagram.wires.push_back({by_name.at(plug.source), index, static_cast<int>(box.plugs.size())});
      box.plugs << Text(plug.name);
    }
    box.weight = live != nullptr ? live->node_weight(node.name()) : 0;
    box.idle = true;
    diagram.boxes.push_back(box);
  }
  diagram.boxes.push_back({"", "Output", "The final pose", QColor(96, 100, 110), {"pose"}});
  diagram.wires.push_back({by_name.at(blueprint.output()), blueprint.nodes_size(), 0});

  // Each goes one column to the left of the leftmost that it feeds.
  std::vector<int> columns(diagram.boxes.size(), 1);
  diagram.boxes[by_name.at(blueprint.output())].idle = false;
  std::vector<int> order = *OrderNodes(blueprint);
  std::ranges::reverse(order);
  for (const int node : order) {
    for (const absl::string_view input : InputsOf(blueprint.nodes(node))) {
      const int source = by_name.at(std::string(input));
      columns[source] = std::max(columns[source], columns[node] + 1);
      diagram.boxes[source].idle = diagram.boxes[source].idle && diagram.boxes[node].idle;
    }
  }
  std::map<int, double> filled;
  double right = -kColumn;
  for (int index = 0; index <= blueprint.nodes_size(); ++index) {
    Box& box = diagram.boxes[index];
    box.place = {0, 0, kWidth, kHead + kPlug * static_cast<double>(box.plugs.size())};
    if (index == blueprint.nodes_size()) {
      box.place.moveTo(right + kColumn, diagram.boxes[by_name.at(blueprint.output())].place.top());
    } else if (const v1::Node& node = blueprint.nodes(index); node.has_place()) {
      box.place.moveTo(node.place().x(), node.place().y());
    } else {
      box.place.moveTo(-kColumn * columns[index], filled[columns[index]]);
      filled[columns[index]] += box.place.height() + 20;
    }
    right = std::max(right, box.place.left());
  }
  return diagram;
}

Diagram StateDiagram(const v1::Blueprint& blueprint, int node, const Player* live) {
  const v1::StateMachineNode& machine = blueprint.nodes(node).state_machine();
  const PartPath path = absl::StrCat("blueprint.nodes.", node, ".state_machine.");
  const std::vector<std::string> machines = live != nullptr ? live->machine_names() : std::vector<std::string>();
  const auto playing = std::ranges::find(machines, blueprint.nodes(node).name());
  const double radius = std::max(170.0, 50.0 * machine.states_size());
  Diagram diagram;
  std::map<std::string, int> by_name;
  for (const v1::State& state : machine.states()) {
    const auto index = static_cast<int>(diagram.boxes.size());
    by_name[state.name()] = index;
    const double angle = 2 * std::numbers::pi * index / machine.states_size();
    const QPointF corner =
        state.has_place() ? QPointF(state.place().x(), state.place().y())
                          : QPointF(std::round(-radius * std::cos(angle)), std::round(-radius * std::sin(angle) / 2));
    diagram.boxes.push_back({absl::StrCat(path, "states.", index),
                             state.name(),
                             state.node().empty() ? "Conduit" : (index == 0 ? "Start: " : "") + Text(state.node()),
                             state.node().empty() ? QColor(96, 100, 110) : QColor(150, 90, 50),
                             {},
                             {corner, QSizeF(kWidth, kHead)},
                             playing == machines.end() ? 0 : live->state_weight(playing - machines.begin(), index)});
  }
  for (const v1::Transition& way : machine.transitions()) {
    diagram.wires.push_back({by_name.at(way.from()), by_name.at(way.to()), -1,
                             absl::StrCat(path, "transitions.", diagram.wires.size()), RuleText(way)});
  }
  return diagram;
}

}  // namespace keyreel::editor
