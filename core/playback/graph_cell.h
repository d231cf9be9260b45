// One node of a blueprint as it plays, and how it mixes the frames of those that feed it.
#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/playback/blend_node.h"
#include "core/playback/montage_node.h"
#include "core/playback/stage.h"
#include "core/playback/state_machine.h"

namespace keyreel::playback {

// A constant, or a parameter of the blueprint.
struct GraphNumber {
  int parameter = -1;
  double constant = 1;

  double In(absl::Span<const double> parameters) const { return parameter < 0 ? constant : parameters[parameter]; }
};

struct SlottedMontage {
  std::unique_ptr<MontageNode> node;
  // What its last move did to the root, and its weight half-way through that.
  RootMotion motion;
  float weight = 0;
};

struct SlotUse {
  MontageNode* montage;
  size_t slot;
  const SlottedMontage* moved;
  bool drives_root = false;
};

struct Cell {
  const v1::Node* spec = nullptr;
  // Earlier cells, in the order of InputsOf.
  std::vector<int> inputs;
  v1::AdditiveType additive = v1::ADDITIVE_TYPE_NONE;
  Frame* frame = nullptr;
  // A player's rate, or the weight of a blend, layer or additive.
  GraphNumber number;

  std::unique_ptr<Node> player;
  // Each of the player's inputs that a parameter sets, and that parameter.
  std::vector<std::pair<size_t, int>> bindings;
  // The player, if it is in a sync group.
  BlendNode* synced = nullptr;
  // A layer's weight for each joint.
  std::vector<float> mask;
  std::vector<SlotUse> montages;
  std::optional<StateMachine> machine;

  // The present value of `number`, clamped as its use needs.
  float amount = 0;
  // How much of the output it makes, and whether it plays, as it may with no weight.
  float weight = 0;
  bool active = false;
  // It was active at the end of the last step.
  bool playing = false;
  // Its last move wrapped round a loop.
  bool looped = false;
  bool marked = false;
  // Since the present cell of the mixing grid began, and the weight that it has had for that long.
  RootMotion motion;
  float mixed_weight = 0;
};

// Calls `visit` with each cell that plays for `cell`, and its share of the cell's weight.
void VisitActiveInputs(const Cell& cell, absl::FunctionRef<void(int, float)> visit);

// The input that decides when `cell`, which is no player, ends.
int MainInput(const Cell& cell);

// These two read the results of its active inputs among `cells`.
RootMotion MixMotion(const Cell& cell, absl::Span<const Cell> cells, const Stage& stage);
void MixFrame(const Cell& cell, absl::Span<const Cell> cells, const Stage& stage, Frame& scratch);

}  // namespace keyreel::playback
