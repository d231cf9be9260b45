#include "core/model/blueprint_rules.h"

#include <algorithm>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "core/model/settings_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

using Names = absl::flat_hash_set<absl::string_view>;

constexpr uint32_t kMostTransitionsInAStep = 64;

absl::Status RequireParameter(const std::string& name, const Names& parameters) {
  if (parameters.contains(name)) return absl::OkStatus();
  return Invalid("it uses the parameter ", Quoted(name), ", which the blueprint lacks. Add it to the parameters.");
}

absl::Status ValidateInput(const v1::Input& input, const Names& parameters) {
  if (input.parameter().empty()) return CheckRange("its constant", input.constant(), -kMaxRate, kMaxRate);
  return RequireParameter(input.parameter(), parameters);
}

absl::Status ValidatePlayer(const v1::PlayerNode& player, const Names& parameters) {
  if (!player.has_asset()) return Invalid("it has no asset. Give an ID or a name.");
  for (const v1::NamedText& input : player.inputs())
    KEYREEL_RETURN_IF_ERROR(RequireParameter(input.value(), parameters));
  return ValidateInput(player.rate(), parameters);
}

absl::Status ValidateLayer(const v1::LayerNode& layer, const Names& parameters, const JointIndex& joints) {
  if (layer.joints().empty()) return Invalid("it lists no joints. Name at least the one where the layer begins.");
  for (const v1::NamedNumber& joint : layer.joints()) {
    KEYREEL_RETURN_IF_ERROR(RequireJoint("it", joint.name(), joints));
    KEYREEL_RETURN_IF_ERROR(CheckRange("the weight of " + Quoted(joint.name()), joint.value(), 0, 1));
  }
  return ValidateInput(layer.weight(), parameters);
}

absl::Status ValidateTransition(const v1::Transition& transition, const Names& states, const Names& parameters) {
  for (const std::string* state : {&transition.from(), &transition.to()}) {
    if (!states.contains(*state)) return Invalid(Quoted(*state), " is none of its states.");
  }
  for (const v1::Condition& it : transition.rule())
    KEYREEL_RETURN_IF_ERROR(RequireParameter(it.parameter(), parameters));
  return CheckRange("duration", transition.duration(), 0, kMaxSeconds);
}

absl::Status ValidateMachine(const v1::StateMachineNode& machine, const Names& parameters) {
  if (machine.states().empty() || machine.states(0).node().empty()) {
    return Invalid("its first state, where it starts, is missing or plays no node.");
  }
  KEYREEL_RETURN_IF_ERROR(CheckCount(machine.states_size(), kMaxCompositionItems, "states"));
  KEYREEL_RETURN_IF_ERROR(CheckCount(machine.transitions_size(), kMaxCompositionItems, "transitions"));
  KEYREEL_RETURN_IF_ERROR(CheckRange("max_transitions", machine.max_transitions(), 1, kMostTransitionsInAStep));
  Names states;
  for (const v1::State& state : machine.states()) states.insert(state.name());
  for (const v1::Transition& it : machine.transitions()) {
    KEYREEL_RETURN_IF_ERROR(About(absl::StrCat("the transition from ", Quoted(it.from()), " to ", Quoted(it.to())),
                                  ValidateTransition(it, states, parameters)));
  }
  return absl::OkStatus();
}

absl::Status ValidateNode(const v1::Node& node, const Names& parameters, const JointIndex& joints) {
  if (node.has_player()) return ValidatePlayer(node.player(), parameters);
  if (node.has_blend()) return ValidateInput(node.blend().weight(), parameters);
  if (node.has_layer()) return ValidateLayer(node.layer(), parameters, joints);
  if (node.has_additive()) return ValidateInput(node.additive().weight(), parameters);
  if (node.has_slot()) return ValidateLabel("slot", node.slot().slot());
  if (node.has_state_machine()) return ValidateMachine(node.state_machine(), parameters);
  return Invalid("it is of no kind. Give one of player, blend, layer, additive, slot or state_machine.");
}

}  // namespace

std::vector<absl::string_view> InputsOf(const v1::Node& node) {
  if (node.has_blend()) return {node.blend().from(), node.blend().to()};
  if (node.has_layer()) return {node.layer().base(), node.layer().layer()};
  if (node.has_additive()) return {node.additive().base(), node.additive().additive()};
  if (node.has_slot()) return {node.slot().input()};
  std::vector<absl::string_view> inputs;
  for (const v1::State& state : node.state_machine().states()) {
    if (!state.node().empty()) inputs.emplace_back(state.node());
  }
  return inputs;
}

absl::StatusOr<std::vector<int>> OrderNodes(const v1::Blueprint& blueprint) {
  const int count = blueprint.nodes_size();
  absl::flat_hash_map<absl::string_view, int> by_name;
  for (int node = 0; node < count; ++node) by_name.emplace(blueprint.nodes(node).name(), node);
  std::vector<std::vector<int>> feeds(count);
  std::vector<size_t> waiting(count);
  std::vector<int> order;
  for (int node = 0; node < count; ++node) {
    for (const absl::string_view name : InputsOf(blueprint.nodes(node))) {
      const auto input = by_name.find(name);
      if (input == by_name.end()) {
        return Invalid("node ", Quoted(blueprint.nodes(node).name()), ": its input ", Quoted(name),
                       " is no node. Connect it to one.");
      }
      feeds[input->second].push_back(node);
      ++waiting[node];
    }
    if (waiting[node] == 0) order.push_back(node);
  }
  for (size_t next = 0; next < order.size(); ++next) {
    for (const int fed : feeds[order[next]]) {
      if (--waiting[fed] == 0) order.push_back(fed);
    }
  }
  if (order.size() == waiting.size()) return order;
  // Going back through inputs that are still waiting ends up on the cycle itself.
  auto node = static_cast<int>(std::max_element(waiting.begin(), waiting.end()) - waiting.begin());
  for (std::vector<bool> seen(count); !seen[node];) {
    seen[node] = true;
    const std::vector<absl::string_view> inputs = InputsOf(blueprint.nodes(node));
    node = by_name[*std::find_if(inputs.begin(), inputs.end(), [&](auto name) { return waiting[by_name[name]] > 0; })];
  }
  return Invalid("node ", Quoted(blueprint.nodes(node).name()), ": it feeds itself through a cycle. Break the cycle.");
}

absl::Status ValidateBlueprint(const v1::Blueprint& blueprint, const JointIndex& joints) {
  KEYREEL_RETURN_IF_ERROR(CheckCount(blueprint.nodes_size(), kMaxCompositionItems, "nodes"));
  KEYREEL_RETURN_IF_ERROR(CheckCount(blueprint.parameters_size(), kMaxCompositionItems, "parameters"));
  Names parameters;
  for (const v1::NamedNumber& parameter : blueprint.parameters()) parameters.insert(parameter.name());
  bool has_output = false;
  for (const v1::Node& node : blueprint.nodes()) {
    KEYREEL_RETURN_IF_ERROR(About("node " + Quoted(node.name()), ValidateNode(node, parameters, joints)));
    has_output |= node.name() == blueprint.output();
  }
  if (!has_output) return Invalid("the output is ", Quoted(blueprint.output()), ", which is no node. Name one.");
  return OrderNodes(blueprint).status();
}

}  // namespace keyreel
