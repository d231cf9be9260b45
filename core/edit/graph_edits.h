// Edits of a blueprint's graph. The caller validates the result.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "keyreel/model/bundle.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {

// A place where a node takes another's result.
struct Plug {
  // Such as "from", or a state's name.
  std::string name;
  // The node that feeds it. Empty for a conduit.
  std::string source;
};

std::vector<Plug> PlugsOf(const v1::Node& node);
void Connect(const std::string& source, int plug, v1::Node& node);

// Makes all that `from` feeds, and the output if it is that, take `to` instead.
void Rewire(const std::string& from, const std::string& to, v1::Blueprint& blueprint);
void RenameParameterUses(const std::string& from, const std::string& to, v1::Blueprint& blueprint);

// A player's axis or pose takes the parameter of its own name. Where `after` has renamed that parameter, this binds the
// two by name, so that they stay connected.
void KeepImplicitInputs(const v1::Blueprint& before, const Dependencies& dependencies, v1::Blueprint& after);

// Adds a node with a free name and every input on `source`. A blend, layer or additive gets a parameter for its weight.
// An additive adds `additive`, and a player has no asset yet.
v1::Node& AddNode(v1::Node::KindCase kind, const std::string& name, const std::string& source,
                  const std::string& additive, const Skeleton& skeleton, v1::Blueprint& blueprint);

// Adds a parameter for each axis or pose of `asset` that has none.
void AddParametersFor(const v1::Composition& asset, v1::Blueprint& blueprint);
// Unless there is one of that name.
void AddParameter(const std::string& name, double value, v1::Blueprint& blueprint);

// What it fed takes its first input instead. A player must feed nothing.
absl::Status RemoveNode(int index, v1::Blueprint& blueprint);
// With its transitions.
void RemoveState(int index, v1::StateMachineNode& machine);

}  // namespace keyreel
