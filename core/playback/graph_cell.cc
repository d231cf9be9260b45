#include "core/playback/graph_cell.h"

#include <algorithm>
#include <cmath>

#include "core/playback/frame_mixing.h"
#include "core/playback/travel.h"
#include "keyreel/playback/blend.h"

namespace keyreel::playback {
namespace {

// Whether a montage's slot replaces what the cell is given, rather than being added to it.
bool Replaces(const SlotUse& use) { return use.montage->slot(use.slot).additive() == v1::ADDITIVE_TYPE_NONE; }

float ReplacingWeight(const Cell& cell) {
  float total = 0;
  for (const SlotUse& use : cell.montages) total += Replaces(use) ? use.montage->weight() : 0;
  return total;
}

void MixSlot(const Cell& cell, const Frame& input, const Stage& stage, Frame& scratch) {
  Frame& frame = *cell.frame;
  const float total = ReplacingWeight(cell);
  if (total == 0) {
    frame = input;
  } else {
    ClearFrameSum(frame);
    for (const SlotUse& use : cell.montages) {
      if (!Replaces(use) || use.montage->weight() == 0) continue;
      use.montage->EvaluateSlot(use.slot, Form::kDifference, scratch);
      AddDriven(scratch, use.montage->weight() / std::max(total, 1.0F), frame);
    }
    FillFrom(input, frame);
  }
  for (const SlotUse& use : cell.montages) {
    if (Replaces(use) || use.montage->weight() == 0) continue;
    use.montage->EvaluateSlot(use.slot, Form::kDifference, scratch);
    stage.Add(use.montage->slot(use.slot).additive(), scratch, use.montage->weight(),
              cell.additive != v1::ADDITIVE_TYPE_NONE, frame);
  }
}

void MixLayer(const Cell& cell, const Frame& base, const Frame& layer, Frame& scratch) {
  std::vector<float>& mask = scratch.joint_weights;
  for (size_t joint = 0; joint < mask.size(); ++joint) mask[joint] = cell.mask[joint] * layer.joint_weights[joint];
  ClearFrameSum(*cell.frame);
  AddDriven(layer, cell.amount, *cell.frame, mask);
  FillFrom(base, *cell.frame);
}

}  // namespace

void VisitActiveInputs(const Cell& cell, absl::FunctionRef<void(int, float)> visit) {
  if (cell.machine) {
    for (int state = 0; state < cell.machine->size(); ++state) {
      const auto weight = static_cast<float>(cell.machine->weight(state));
      if (weight > 0 || state == cell.machine->current()) visit(cell.machine->node(state), weight);
    }
  } else if (cell.spec->has_slot()) {
    visit(cell.inputs[0], std::max(1 - ReplacingWeight(cell), 0.0F));
  } else if (!cell.player) {
    const float first = cell.spec->has_blend() ? 1 - cell.amount : 1;
    if (first > 0) visit(cell.inputs[0], first);
    if (cell.amount != 0) visit(cell.inputs[1], std::min(std::abs(cell.amount), 1.0F));
  }
}

int MainInput(const Cell& cell) {
  if (cell.machine) return cell.machine->node(cell.machine->current());
  return cell.inputs[cell.spec->has_blend() && cell.amount > 0.5F ? 1 : 0];
}

RootMotion MixMotion(const Cell& cell, absl::Span<const Cell> cells, const Stage& stage) {
  const RootMotion& first = cells[cell.inputs[0]].motion;
  if (cell.spec->has_additive() || stage.root_joint() == Joint::kNoParent) return first;
  if (cell.spec->has_layer()) {
    return Mixed(first, cells[cell.inputs[1]].motion, cell.amount * cell.mask[stage.root_joint()]);
  }
  MotionSum sum;
  if (!cell.spec->has_slot()) {
    VisitActiveInputs(cell, [&](int input, float share) { sum.Add(cells[input].motion, share); });
    return sum.Total();
  }
  double left = 1;
  for (const SlotUse& use : cell.montages) {
    if (!Replaces(use) || !use.drives_root) continue;
    sum.Add(use.moved->motion, use.moved->weight);
    left -= use.moved->weight;
  }
  sum.Add(first, left);
  return sum.Total();
}

void MixFrame(const Cell& cell, absl::Span<const Cell> cells, const Stage& stage, Frame& scratch) {
  const Frame& first = *cells[cell.inputs.front()].frame;
  const Cell& second = cells[cell.inputs.back()];
  Frame& frame = *cell.frame;
  if (cell.spec->has_slot()) return MixSlot(cell, first, stage, scratch);
  if (cell.spec->has_layer() && cell.amount > 0) return MixLayer(cell, first, *second.frame, scratch);
  if (cell.spec->has_layer() || cell.spec->has_additive()) {
    frame = first;
    return stage.Add(second.additive, *second.frame, cell.amount, cell.additive != v1::ADDITIVE_TYPE_NONE, frame);
  }
  ClearFrameSum(frame);
  VisitActiveInputs(cell, [&](int input, float share) { AddWhole(*cells[input].frame, share, frame); });
  NormalizeRotations(frame.pose);
}

}  // namespace keyreel::playback
