#include "core/playback/state_machine.h"

#include <algorithm>
#include <cmath>

namespace keyreel::playback {
namespace {

bool Holds(const v1::Condition& condition, double value) {
  switch (condition.is()) {
    case v1::COMPARISON_GREATER:
      return value > condition.value();
    case v1::COMPARISON_AT_LEAST:
      return value >= condition.value();
    case v1::COMPARISON_LESS:
      return value < condition.value();
    case v1::COMPARISON_AT_MOST:
      return value <= condition.value();
    case v1::COMPARISON_EQUAL:
      return value == condition.value();
    default:
      return value != condition.value();
  }
}

}  // namespace

StateMachine::StateMachine(const v1::StateMachineNode& machine, const NameIndex& nodes, const NameIndex& parameters)
    : machine_(machine) {
  NameIndex states;
  for (const v1::State& state : machine.states()) {
    states[state.name()] = size();
    states_.push_back({state.node().empty() ? kConduit : nodes.at(state.node())});
  }
  for (const v1::Transition& transition : machine.transitions()) {
    Way& way = states_[states.at(transition.from())].ways.emplace_back(Way{&transition, states.at(transition.to())});
    for (const v1::Condition& condition : transition.rule())
      way.parameters.push_back(parameters.at(condition.parameter()));
  }
  for (State& state : states_) {
    std::stable_sort(state.ways.begin(), state.ways.end(),
                     [](const Way& a, const Way& b) { return a.transition->priority() < b.transition->priority(); });
  }
}

void StateMachine::Restart() {
  current_ = 0;
  fade_ = Fade(1);
  first_step_ = true;
}

void StateMachine::ContinueFrom(const StateMachine& earlier) {
  NameIndex playable;
  for (int state = 0; state < size(); ++state) {
    if (node(state) != kConduit) playable[machine_.states(state).name()] = state;
  }
  const auto current = playable.find(earlier.current_name());
  if (current == playable.end()) return;
  current_ = current->second;
  fade_ = earlier.fade_;
  first_step_ = earlier.first_step_;
  for (int state = 0; state < earlier.size(); ++state) {
    const auto same = playable.find(earlier.machine_.states(state).name());
    if (same != playable.end()) states_[same->second].faded_from = earlier.states_[state].faded_from;
    if (same == playable.end() && earlier.weight(state) > 0) fade_ = Fade(1);
  }
}

double StateMachine::weight(int state) const {
  return std::lerp(states_[state].faded_from, state == current_ ? 1.0 : 0.0, fade_.value());
}

const StateMachine::Way* StateMachine::FindWay(int from, const Graph& graph, double& wait) {
  states_[from].visited = true;
  for (const Way& way : states_[from].ways) {
    const v1::Transition& transition = *way.transition;
    bool holds = true;
    for (int index = 0; holds && index < transition.rule_size(); ++index) {
      holds = Holds(transition.rule(index), graph.parameters[way.parameters[index]]);
    }
    if (!holds) continue;
    if (transition.automatic()) {
      const double lead = transition.trigger_time() < 0 ? transition.duration() : transition.trigger_time();
      if (const double due = graph.time_left(node(current_)) - lead; due > kRounding) {
        wait = std::min(wait, due);
        continue;
      }
    }
    if (node(way.to) != kConduit) return &way;
    if (const Way* onward = states_[way.to].visited ? nullptr : FindWay(way.to, graph, wait)) return onward;
  }
  return nullptr;
}

void StateMachine::Take(const Way& way, const Graph& graph) {
  const bool always = machine_.states(way.to).always_reset();
  if (always || (weight(way.to) == 0 && way.to != current_)) graph.restart(node(way.to), always);
  if (way.to == current_) return;
  for (int state = 0; state < size(); ++state) states_[state].faded_from = weight(state);
  current_ = way.to;
  graph.entered(current_name());
  fade_ = Fade(0);
  fade_.Start(1, first_step_ && machine_.skip_first_blend() ? 0 : way.transition->duration(), way.transition->curve());
}

double StateMachine::Decide(const Graph& graph) {
  while (true) {
    for (State& state : states_) state.visited = false;
    due_ = HUGE_VAL;
    const Way* way = FindWay(current_, graph, due_);
    if (way == nullptr || taken_ >= machine_.max_transitions()) break;
    // A way back into the same state would be taken again and again.
    taken_ = way->to == current_ ? machine_.max_transitions() : taken_ + 1;
    Take(*way, graph);
  }
  return fade_.seconds_left() > 0 ? std::min(due_, fade_.seconds_left()) : due_;
}

void StateMachine::Advance(double seconds) {
  fade_.Advance(seconds);
  due_ -= seconds;
  if (due_ <= kRounding) taken_ = 0;
  first_step_ = first_step_ && seconds == 0;
}

}  // namespace keyreel::playback
