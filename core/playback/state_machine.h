// Which states of a machine have weight, and when it moves between them.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "core/playback/fade.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel::playback {

using NameIndex = absl::flat_hash_map<absl::string_view, int>;

class StateMachine {
 public:
  static constexpr int kConduit = -1;

  // What a machine asks of the graph around it.
  struct Graph {
    absl::Span<const double> parameters;
    // The seconds until the asset that a node plays reaches its end.
    absl::FunctionRef<double(int node)> time_left;
    // Starts again what a node plays. Unless `always`, it leaves alone whatever is playing for some other node.
    absl::FunctionRef<void(int node, bool always)> restart;
    // It has moved to another state.
    absl::FunctionRef<void(absl::string_view state)> entered;
  };

  // `machine` is valid, and outlives it.
  StateMachine(const v1::StateMachineNode& machine, const NameIndex& nodes, const NameIndex& parameters);

  void Restart();
  // Takes the state of that name, if it has one, and the crossfade too if it has every state that has weight there.
  void ContinueFrom(const StateMachine& earlier);
  // Allows max_transitions more. So does reaching the time of an automatic one.
  void BeginStep() { taken_ = 0; }
  // Takes the transitions that are due. Gives the seconds until another may be, or until its crossfade ends.
  double Decide(const Graph& graph);
  void Advance(double seconds);

  int size() const { return static_cast<int>(states_.size()); }
  int current() const { return current_; }
  absl::string_view current_name() const { return machine_.states(current_).name(); }
  // The node that a state plays, or kConduit.
  int node(int state) const { return states_[state].node; }
  double weight(int state) const;

 private:
  struct Way {
    const v1::Transition* transition;
    int to;
    // For each condition of its rule.
    std::vector<int> parameters;
  };

  struct State {
    int node = kConduit;
    // In the order that they are tried.
    std::vector<Way> ways;
    // Its weight when the present crossfade began.
    double faded_from = 0;
    bool visited = false;
  };

  // The way into a state that is no conduit. `wait` is lowered to when an automatic one will be due.
  const Way* FindWay(int from, const Graph& graph, double& wait);
  void Take(const Way& way, const Graph& graph);

  const v1::StateMachineNode& machine_;
  std::vector<State> states_;
  int current_ = 0;
  Fade fade_{1};
  uint32_t taken_ = 0;
  // The seconds until an automatic transition is due.
  double due_ = HUGE_VAL;
  bool first_step_ = true;
};

}  // namespace keyreel::playback
