#include "core/playback/graph_node.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "core/model/blueprint_rules.h"
#include "core/model/name_list.h"
#include "core/playback/travel.h"
#include "keyreel/model/limits.h"

namespace keyreel::playback {
namespace {

// A step is cut where a transition is due or a crossfade ends. Any step may have this many parts.
constexpr int kAssuredParts = 8;
// Seek runs in steps of this length, unless that would take more of them.
constexpr double kSeekStep = 1.0 / 60;
constexpr double kMostSeekSteps = 36000;

GraphNumber NumberOf(const v1::Input& input, const NameIndex& parameters) {
  return {input.parameter().empty() ? -1 : parameters.at(input.parameter()), input.constant()};
}

std::vector<float> MaskOf(const v1::LayerNode& layer, const Stage& stage) {
  std::vector<float> mask(stage.rest().size(), -1);
  for (const v1::NamedNumber& listed : layer.joints()) {
    const auto joint = stage.joints().find(listed.name());
    if (joint != stage.joints().end()) mask[joint->second] = static_cast<float>(listed.value());
  }
  for (size_t joint = 0; joint < mask.size(); ++joint) {
    const int parent = stage.skeleton().joints[joint].parent;
    if (mask[joint] < 0) mask[joint] = parent == Joint::kNoParent ? 0 : mask[parent];
  }
  return mask;
}

void BindPlayer(Cell& cell, const NameIndex& parameters) {
  const v1::PlayerNode& spec = cell.spec->player();
  if (spec.has_loop()) cell.player->set_loop(spec.loop());
  cell.additive = cell.player->additive();
  if (!spec.sync_group().empty()) cell.synced = dynamic_cast<BlendNode*>(cell.player.get());
  absl::flat_hash_map<absl::string_view, absl::string_view> renamed;
  for (const v1::NamedText& input : spec.inputs()) renamed[input.name()] = input.value();
  const std::vector<std::string>& names = cell.player->input_names();
  for (size_t input = 0; input < names.size(); ++input) {
    const auto parameter = parameters.find(renamed.try_emplace(names[input], names[input]).first->second);
    if (parameter != parameters.end()) cell.bindings.emplace_back(input, parameter->second);
  }
}

}  // namespace

GraphNode::GraphNode(CompositionPtr asset, std::vector<std::unique_ptr<Node>> players, Stage& stage)
    : Node(asset->settings()), asset_(std::move(asset)), stage_(stage), scratch_(stage.NewFrame()) {
  const v1::Blueprint& blueprint = asset_->blueprint();
  NameIndex parameters;
  for (const v1::NamedNumber& parameter : blueprint.parameters()) {
    parameters[parameter.name()] = static_cast<int>(inputs().size());
    AddInput(parameter.name(), parameter.value());
  }
  NameIndex nodes;
  std::map<std::string, std::vector<Cell*>> groups;
  cells_.reserve(players.size());
  for (const int index : OrderNodes(blueprint).value_or(std::vector<int>())) {
    const v1::Node& spec = blueprint.nodes(index);
    nodes[spec.name()] = static_cast<int>(cells_.size());
    Cell& cell =
        cells_.emplace_back(Cell{.spec = &spec, .frame = &stage.NewFrame(), .player = std::move(players[index])});
    BuildCell(cell, nodes, parameters);
    if (cell.synced != nullptr) groups[spec.player().sync_group()].push_back(&cell);
  }
  for (const v1::Node& spec : blueprint.nodes()) {
    if (!spec.has_state_machine()) continue;
    machines_.push_back(nodes.at(spec.name()));
    machine_names_.push_back(spec.name());
  }
  for (const auto& [name, members] : groups) groups_.emplace_back(members);
  output_ = nodes.at(blueprint.output());
}

void GraphNode::BuildCell(Cell& cell, const NameIndex& nodes, const NameIndex& parameters) {
  const v1::Node& spec = *cell.spec;
  for (const absl::string_view input : InputsOf(spec)) cell.inputs.push_back(nodes.at(input));
  cell.number = NumberOf(spec.has_player()  ? spec.player().rate()
                         : spec.has_blend() ? spec.blend().weight()
                         : spec.has_layer() ? spec.layer().weight()
                                            : spec.additive().weight(),
                         parameters);
  if (cell.player) return BindPlayer(cell, parameters);
  cell.additive = cells_[cell.inputs.front()].additive;
  if (spec.has_layer()) cell.mask = MaskOf(spec.layer(), stage_);
  if (spec.has_state_machine()) cell.machine.emplace(spec.state_machine(), nodes, parameters);
}

absl::StatusOr<MontageControl*> GraphNode::AddMontage(std::unique_ptr<MontageNode> montage) {
  MontageNode* const added = montage.get();
  montages_.push_back({std::move(montage)});
  std::set<std::string> known;
  bool plays = false;
  for (Cell& cell : cells_) {
    if (!cell.spec->has_slot()) continue;
    known.insert(cell.spec->slot().slot());
    for (int slot = 0; slot < added->montage().slots_size(); ++slot) {
      const v1::AdditiveType type = added->slot(slot).additive();
      if (added->montage().slots(slot).name() != cell.spec->slot().slot()) continue;
      if (cell.additive != v1::ADDITIVE_TYPE_NONE && type != cell.additive) continue;
      cell.montages.push_back({added, static_cast<size_t>(slot), &montages_.back()});
      plays = true;
    }
    // The root joint may have come with this montage.
    for (SlotUse& use : cell.montages) {
      use.drives_root =
          stage_.root_joint() != Joint::kNoParent && use.montage->slot(use.slot).Drives(stage_.root_joint());
    }
  }
  if (!plays) {
    montages_.pop_back();
    return absl::FailedPreconditionError(absl::StrCat(
        "the blueprint has no slot node that can play the montage. ",
        known.empty() ? "Add one." : "Name one of the montage's slots after one of " + ListNames(known) + "."));
  }
  added->set_on_play([this, added] {
    for (const SlottedMontage& other : montages_) {
      if (other.node.get() != added && other.node->group() == added->group()) other.node->Stop(added->blend_in());
    }
  });
  return added;
}

void GraphNode::ReadParameters() {
  for (Cell& cell : cells_) {
    const double number = Sane(cell.number.In(inputs()), kMaxRate);
    cell.amount = static_cast<float>(cell.spec->has_additive() ? number : std::clamp(number, 0.0, 1.0));
    if (!cell.player) continue;
    cell.player->set_speed(rate() < 0 ? -number : number);
    for (const auto& [input, parameter] : cell.bindings) cell.player->SetInput(input, inputs()[parameter]);
  }
}

double GraphNode::Weigh(const Cue* deciding) {
  for (Cell& cell : cells_) {
    cell.active = &cell == &cells_[output_];
    cell.weight = cell.active ? 1 : 0;
  }
  const auto time_left = [this](int cell) { return TimeLeft(cell); };
  const auto restart = [this](int cell, bool always) { RestartFrom(cell, always); };
  double wait = HUGE_VAL;
  for (int index = output_; index >= 0; --index) {
    Cell& cell = cells_[index];
    if (!cell.active) continue;
    cell.weight = std::min(cell.weight, 1.0F);
    if (deciding != nullptr && cell.machine) {
      const auto entered = [&](absl::string_view state) {
        deciding->log->Add(Change{cell.spec->name(), state, deciding->start});
      };
      wait = std::min(wait, cell.machine->Decide({inputs(), time_left, restart, entered}));
    }
    VisitActiveInputs(cell, [&](int input, float share) {
      cells_[input].active = true;
      cells_[input].weight += cell.weight * share;
    });
  }
  return wait;
}

bool GraphNode::PlaysMontage() const {
  return std::any_of(montages_.begin(), montages_.end(), [](const SlottedMontage& it) { return it.node->playing(); });
}

bool GraphNode::MixesMotion() const {
  if (stage_.root_joint() == Joint::kNoParent) return false;
  const auto plays = [](const Cell& cell) { return cell.active && cell.player; };
  return PlaysMontage() || std::count_if(cells_.begin(), cells_.end(), plays) > 1;
}

double GraphNode::TimeLeft(int cell) const {
  while (!cells_[cell].player) cell = MainInput(cells_[cell]);
  const Node& player = *cells_[cell].player;
  if (cells_[cell].looped) return 0;
  if (player.endless() || player.rate() == 0) return HUGE_VAL;
  return (player.rate() > 0 ? player.length() - player.time() : player.time()) / std::abs(player.rate());
}

void GraphNode::RestartFrom(int cell, bool always) {
  cells_[cell].marked = true;
  for (int index = cell; index >= 0; --index) {
    Cell& it = cells_[index];
    if (!std::exchange(it.marked, false) || (it.playing && !always)) continue;
    for (const int input : it.inputs) cells_[input].marked = true;
    if (it.machine) it.machine->Restart();
    if (it.player) it.player->Restart();
    it.looped = false;
    if (it.synced == nullptr) continue;
    for (SyncGroup& group : groups_) group.Forget(it);
  }
}

void GraphNode::Restart() {
  ReadParameters();
  RestartFrom(output_, true);
  for (Cell& cell : cells_) cell.playing = false;
  for (const SlottedMontage& montage : montages_) montage.node->Stop(0);
  time_ = 0;
  travelled_ = {};
  ForgetMotion();
}

void GraphNode::Seek(double seconds) {
  Restart();
  seconds = std::max(seconds, 0.0);
  // Its own seconds are wanted, whatever its rate.
  const double steps = std::clamp(std::ceil(seconds / kSeekStep), 1.0, kMostSeekSteps);
  const double step = rate() == 0 ? 0 : seconds / steps / std::abs(rate());
  EventLog unheard(0);
  const Cue whole{.log = &unheard, .muted = true};
  for (int done = 0; done < static_cast<int>(steps); ++done) Advance(step, whole.Piece(done, steps));
  Leave({.log = &unheard});
  if (rate() != 0) time_ = seconds;
}

void GraphNode::ContinueFrom(const Node& earlier) {
  Restart();
  time_ = earlier.time();
  const auto* graph = dynamic_cast<const GraphNode*>(&earlier);
  if (graph == nullptr) return;
  travelled_ = graph->travelled_;
  absl::flat_hash_map<absl::string_view, const Cell*> by_name;
  for (const Cell& cell : graph->cells_) by_name[cell.spec->name()] = &cell;
  for (Cell& cell : cells_) {
    const auto found = by_name.find(cell.spec->name());
    if (found == by_name.end()) continue;
    const Cell& before = *found->second;
    cell.playing = before.playing;
    cell.looped = before.looped;
    if (cell.player && before.player) cell.player->ContinueFrom(*before.player);
    if (cell.machine && before.machine) cell.machine->ContinueFrom(*before.machine);
  }
}

void GraphNode::AdvanceFades(double seconds) {
  for (const int index : machines_) {
    if (cells_[index].active) cells_[index].machine->Advance(seconds);
  }
}

void GraphNode::ForgetMotion() {
  for (Cell& cell : cells_) cell.motion = {};
}

RootMotion GraphNode::Play(double seconds, const Cue& cue) {
  const bool slotted = PlaysMontage();
  bool steady = !slotted;
  // Weights are taken half-way through, which is their mean over a linear fade.
  AdvanceFades(seconds / 2);
  for (SlottedMontage& montage : montages_)
    montage.motion = montage.node->Advance(seconds / 2, cue.Part(0, 0.5)).root_motion;
  Weigh();
  for (Cell& cell : cells_) steady &= std::exchange(cell.mixed_weight, cell.weight) == cell.weight;
  if (!steady) ForgetMotion();
  const RootMotion reported = cells_[output_].motion;
  for (Cell& cell : cells_) {
    if (cell.player && !cell.active) cell.player->Leave(cue);
    if (cell.player && cell.active && cell.synced == nullptr) AdvancePlayer(cell, seconds, cue);
  }
  for (SyncGroup& group : groups_) group.Advance(seconds, cue);
  for (SlottedMontage& montage : montages_) {
    montage.weight = montage.node->weight();
    montage.motion = Then(montage.motion, montage.node->Advance(seconds / 2, cue.Part(0.5, 1)).root_motion);
  }
  for (Cell& cell : cells_) {
    if (cell.active && !cell.player) cell.motion = MixMotion(cell, cells_, stage_);
  }
  AdvanceFades(seconds / 2);
  Weigh();
  for (Cell& cell : cells_) {
    cell.playing = cell.active;
    if (cell.player && !cell.active) cell.player->Leave(cue.End());
  }
  const RootMotion motion = Between(reported, cells_[output_].motion);
  // A montage's motion is not gathered, so none of it can be carried on.
  if (slotted) ForgetMotion();
  return motion;
}

Stride GraphNode::Advance(double seconds, const Cue& cue) {
  ReadParameters();
  for (const int index : machines_) cells_[index].machine->BeginStep();
  const double total = seconds * std::abs(rate());
  Stride stride;
  double done = 0;
  const int most_parts = std::max(kAssuredParts, static_cast<int>(cue.share() * kMostPieces));
  for (int part = 1; part == 1 || done < total; ++part) {
    const Cue rest = total > 0 ? cue.Part(done / total, 1) : cue;
    const double wait = Weigh(&rest);
    const double until = part < most_parts && done + wait < total - kRounding ? done + wait : total;
    const Cue within = total > 0 ? cue.Part(done / total, until / total) : cue;
    const auto play = [&](double from, double to, bool ends_cell) {
      stride.root_motion = Then(stride.root_motion, Play((to - from) * (until - done), within.Part(from, to)));
      if (ends_cell) ForgetMotion();
    };
    if (MixesMotion()) {
      CutAtGrid((time_ + done) / kMixingCell, (until - done) / kMixingCell, within.share(), play);
    } else {
      play(0, 1, true);
    }
    done = until;
  }
  time_ += total;
  travelled_ = Then(travelled_, stride.root_motion);
  return stride;
}

void GraphNode::Leave(const Cue& cue) {
  for (const Cell& cell : cells_) {
    if (cell.player) cell.player->Leave(cue);
  }
  for (const SlottedMontage& montage : montages_) montage.node->Leave(cue);
}

double GraphNode::node_weight(absl::string_view name) const {
  for (const Cell& cell : cells_) {
    if (cell.spec->name() == name) return cell.active ? cell.weight : 0;
  }
  return 0;
}

void GraphNode::Evaluate(Form form, Frame& frame) {
  ReadParameters();
  Weigh();
  for (SyncGroup& group : groups_) group.Align();
  for (const Cell& cell : cells_) {
    if (cell.active && cell.player) cell.player->Evaluate(Form::kDifference, *cell.frame);
    if (cell.active && !cell.player) MixFrame(cell, cells_, stage_, scratch_);
  }
  const Frame& output = *cells_[output_].frame;
  if (form == Form::kDifference || additive() == v1::ADDITIVE_TYPE_NONE) {
    frame = output;
    return;
  }
  stage_.Clear(false, frame);
  stage_.Add(additive(), output, 1, false, frame);
}

}  // namespace keyreel::playback
