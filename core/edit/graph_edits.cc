#include "core/edit/graph_edits.h"

#include <algorithm>

#include "core/edit/body.h"
#include "core/edit/composition_edits.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {

std::vector<Plug> PlugsOf(const v1::Node& node) {
  if (node.has_blend()) return {{"from", node.blend().from()}, {"to", node.blend().to()}};
  if (node.has_layer()) return {{"base", node.layer().base()}, {"layer", node.layer().layer()}};
  if (node.has_additive()) return {{"base", node.additive().base()}, {"additive", node.additive().additive()}};
  if (node.has_slot()) return {{"input", node.slot().input()}};
  std::vector<Plug> plugs;
  for (const v1::State& state : node.state_machine().states()) plugs.push_back({state.name(), state.node()});
  return plugs;
}

void Connect(const std::string& source, int plug, v1::Node& node) {
  if (node.has_blend()) plug == 0 ? node.mutable_blend()->set_from(source) : node.mutable_blend()->set_to(source);
  if (node.has_layer()) plug == 0 ? node.mutable_layer()->set_base(source) : node.mutable_layer()->set_layer(source);
  if (node.has_additive())
    plug == 0 ? node.mutable_additive()->set_base(source) : node.mutable_additive()->set_additive(source);
  if (node.has_slot()) node.mutable_slot()->set_input(source);
  if (node.has_state_machine()) node.mutable_state_machine()->mutable_states(plug)->set_node(source);
}

void Rewire(const std::string& from, const std::string& to, v1::Blueprint& blueprint) {
  if (blueprint.output() == from) blueprint.set_output(to);
  for (v1::Node& node : *blueprint.mutable_nodes()) {
    int index = 0;
    for (const Plug& plug : PlugsOf(node)) {
      if (plug.source == from) Connect(to, index, node);
      ++index;
    }
  }
}

void RenameParameterUses(const std::string& from, const std::string& to, v1::Blueprint& blueprint) {
  for (v1::Node& node : *blueprint.mutable_nodes()) {
    if (node.player().rate().parameter() == from) node.mutable_player()->mutable_rate()->set_parameter(to);
    if (node.blend().weight().parameter() == from) node.mutable_blend()->mutable_weight()->set_parameter(to);
    if (node.layer().weight().parameter() == from) node.mutable_layer()->mutable_weight()->set_parameter(to);
    if (node.additive().weight().parameter() == from) node.mutable_additive()->mutable_weight()->set_parameter(to);
    for (int index = 0; index < node.player().inputs_size(); ++index) {
      if (node.player().inputs(index).value() == from) node.mutable_player()->mutable_inputs(index)->set_value(to);
    }
    for (int index = 0; index < node.state_machine().transitions_size(); ++index) {
      for (v1::Condition& test : *node.mutable_state_machine()->mutable_transitions(index)->mutable_rule()) {
        if (test.parameter() == from) test.set_parameter(to);
      }
    }
  }
}

void KeepImplicitInputs(const v1::Blueprint& before, const Dependencies& dependencies, v1::Blueprint& after) {
  if (before.parameters_size() != after.parameters_size()) return;
  for (v1::Node& node : *after.mutable_nodes()) {
    const auto played = dependencies.find(node.player().asset().digest());
    if (played == dependencies.end() || !played->second->composition) continue;
    v1::Blueprint implicit;
    AddParametersFor(*played->second->composition, implicit);
    for (int index = 0; index < before.parameters_size(); ++index) {
      const std::string& old = before.parameters(index).name();
      const auto has = [&](const auto& list) { return FreeName(list, old) != old; };
      if (has(after.parameters()) || !has(implicit.parameters()) || has(node.player().inputs())) continue;
      v1::NamedText& input = *node.mutable_player()->add_inputs();
      input.set_name(old);
      input.set_value(after.parameters(index).name());
    }
  }
}

void AddParameter(const std::string& name, double value, v1::Blueprint& blueprint) {
  if (FreeName(blueprint.parameters(), name) != name) return;
  v1::NamedNumber& parameter = *blueprint.add_parameters();
  parameter.set_name(name);
  parameter.set_value(value);
}

void AddParametersFor(const v1::Composition& asset, v1::Blueprint& blueprint) {
  for (const v1::BlendAxis& axis : (asset.has_aim_offset() ? asset.aim_offset() : asset.blend_space()).axes()) {
    AddParameter(axis.name(), std::clamp(0.0, axis.min(), axis.max()), blueprint);
  }
  for (const v1::AssetPose& pose : asset.pose_asset().poses()) AddParameter(pose.name(), 0, blueprint);
}

v1::Node& AddNode(v1::Node::KindCase kind, const std::string& name, const std::string& source,
                  const std::string& additive, const Skeleton& skeleton, v1::Blueprint& blueprint) {
  v1::Node node;
  node.set_name(FreeName(blueprint.nodes(), name));
  const auto weigh = [&](v1::Input& weight, double value) {
    weight.set_parameter(FreeName(blueprint.parameters(), node.name()));
    AddParameter(weight.parameter(), value, blueprint);
  };
  if (kind == v1::Node::kPlayer) node.mutable_player()->set_loop(true);
  if (kind == v1::Node::kBlend) weigh(*node.mutable_blend()->mutable_weight(), 0);
  if (kind == v1::Node::kAdditive) weigh(*node.mutable_additive()->mutable_weight(), 1);
  if (kind == v1::Node::kSlot) node.mutable_slot();
  if (kind == v1::Node::kStateMachine) node.mutable_state_machine()->add_states()->set_name(source);
  if (kind == v1::Node::kLayer) {
    weigh(*node.mutable_layer()->mutable_weight(), 1);
    // Most layers are for the upper body.
    v1::NamedNumber& first = *node.mutable_layer()->add_joints();
    first.set_name(skeleton.joints[std::max(humanoid::GuessBody(skeleton).joints[humanoid::kSpine], 0)].name);
    first.set_value(1);
  }
  for (int plug = static_cast<int>(PlugsOf(node).size()); plug-- > 0;) {
    Connect(kind == v1::Node::kAdditive && plug == 1 ? additive : source, plug, node);
  }
  return *blueprint.add_nodes() = std::move(node);
}

absl::Status RemoveNode(int index, v1::Blueprint& blueprint) {
  const v1::Node gone = blueprint.nodes(index);
  if (const std::vector<Plug> plugs = PlugsOf(gone); !plugs.empty())
    Rewire(gone.name(), plugs.front().source, blueprint);
  const auto refuse = [&](const std::string& fed) {
    return Invalid("node ", Quoted(gone.name()), ": it feeds ", fed, ". Connect another node there first.");
  };
  if (blueprint.output() == gone.name()) return refuse("the output");
  for (const v1::Node& node : blueprint.nodes()) {
    if (std::ranges::count(PlugsOf(node), gone.name(), &Plug::source) > 0) return refuse(Quoted(node.name()));
  }
  blueprint.mutable_nodes()->DeleteSubrange(index, 1);
  return absl::OkStatus();
}

void RemoveState(int index, v1::StateMachineNode& machine) {
  const std::string name = machine.states(index).name();
  machine.mutable_states()->DeleteSubrange(index, 1);
  auto& ways = *machine.mutable_transitions();
  ways.erase(
      std::remove_if(ways.begin(), ways.end(), [&](const auto& it) { return it.from() == name || it.to() == name; }),
      ways.end());
}

}  // namespace keyreel
