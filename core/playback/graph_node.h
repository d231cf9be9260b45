// A blueprint: a graph that turns parameters into a pose.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "core/playback/graph_cell.h"
#include "core/playback/sync_group.h"

namespace keyreel::playback {

class GraphNode final : public Node {
 public:
  // `players` has an entry for each of the blueprint's nodes, which is null unless it is a player.
  GraphNode(CompositionPtr asset, std::vector<std::unique_ptr<Node>> players, Stage& stage);

  v1::AdditiveType additive() const override { return cells_[output_].additive; }
  bool endless() const override { return true; }
  double time() const override { return time_; }
  void Restart() override;
  void Seek(double seconds) override;
  void ContinueFrom(const Node& earlier) override;
  Stride Advance(double seconds, const Cue& cue) override;
  void Leave(const Cue& cue) override;
  void Evaluate(Form form, Frame& frame) override;
  RootMotion MotionSinceStart() override { return travelled_; }

  // Gives FAILED_PRECONDITION if no slot node can play it.
  absl::StatusOr<MontageControl*> AddMontage(std::unique_ptr<MontageNode> montage);

  const std::vector<std::string>& machine_names() const { return machine_names_; }
  absl::string_view state(size_t machine) const { return cells_[machines_[machine]].machine->current_name(); }
  double state_weight(size_t machine, size_t state) const {
    return cells_[machines_[machine]].machine->weight(static_cast<int>(state));
  }
  double node_weight(absl::string_view name) const;

 private:
  void BuildCell(Cell& cell, const NameIndex& nodes, const NameIndex& parameters);
  void ReadParameters();
  // Works out which cells are active, and their weights. With a cue, machines take their transitions on the way,
  // at its start, and it gives the seconds until one of them next has to.
  double Weigh(const Cue* deciding = nullptr);
  bool PlaysMontage() const;
  // Whether the root motion of several assets is being mixed.
  bool MixesMotion() const;
  double TimeLeft(int cell) const;
  void RestartFrom(int cell, bool always);
  void AdvanceFades(double seconds);
  // Starts the mixing of root motion afresh.
  void ForgetMotion();
  RootMotion Play(double seconds, const Cue& cue);

  CompositionPtr asset_;
  Stage& stage_;
  // Each comes after all that feed it.
  std::vector<Cell> cells_;
  int output_ = 0;
  std::vector<int> machines_;
  std::vector<std::string> machine_names_;
  std::vector<SyncGroup> groups_;
  std::deque<SlottedMontage> montages_;
  Frame& scratch_;
  double time_ = 0;
  RootMotion travelled_;
};

}  // namespace keyreel::playback
