// Times any codec's sampling in the same four ways. An iteration is one whole local pose.
// A Player is made from a Capture and its index, owns a copy of that clip's data, and has Sample(seconds, Pose&).
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <random>
#include <vector>

#include <benchmark/benchmark.h>

#include "tests/bench/captures.h"

namespace keyreel {

enum class Order { kRandom, kForward };

// Forward is at 60 Hz from a random start, looping, and so almost never on a frame.
inline std::vector<double> SampleTimes(Order order, double length, size_t count, uint32_t seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> anywhere(0, length);
  std::vector<double> times = {anywhere(random)};
  while (times.size() < count) {
    times.push_back(order == Order::kRandom ? anywhere(random) : std::fmod(times.back() + 1.0 / 60, length));
  }
  return times;
}

// Each clip in turn gives 4,096 poses.
template <typename Player, Order kOrder>
void SampleWarm(benchmark::State& state) {
  constexpr size_t kPoses = 4096;
  const std::vector<Capture>& captures = Captures(state);
  if (captures.empty()) return;
  std::deque<Player> players;
  std::vector<std::vector<double>> times;
  for (uint32_t clip = 0; clip < captures.size(); ++clip) {
    players.emplace_back(captures[clip], clip);
    times.push_back(SampleTimes(kOrder, captures[clip].clip.length, kPoses, clip));
  }
  typename Player::Pose pose(captures.front().skeleton.joints.size());
  while (state.KeepRunningBatch(static_cast<int64_t>(kPoses * players.size()))) {
    for (size_t clip = 0; clip < players.size(); ++clip) {
      Player& player = players[clip];
      for (const double seconds : times[clip]) {
        player.Sample(seconds, pose);
        benchmark::DoNotOptimize(pose);
      }
    }
  }
}

inline constexpr uint32_t kColdCopies = 512;
inline constexpr uint32_t kColdRounds = 16;

// Each of 512 separate copies of the clips gives one pose, after 128 MiB of other memory has been written.
template <typename Player, Order kOrder>
void SampleCold(benchmark::State& state) {
  const std::vector<Capture>& captures = Captures(state);
  if (captures.empty()) return;
  // Side by side, as a game keeps the state of its characters.
  std::vector<std::optional<Player>> players(kColdCopies);
  std::vector<double> times(size_t{kColdRounds} * kColdCopies);
  for (uint32_t copy = 0; copy < kColdCopies; ++copy) {
    const size_t clip = copy % captures.size();
    players[copy].emplace(captures[clip], clip);
    const std::vector<double> own = SampleTimes(kOrder, captures[clip].clip.length, kColdRounds, copy);
    for (size_t round = 0; round < kColdRounds; ++round) times[round * kColdCopies + copy] = own[round];
  }
  typename Player::Pose pose(captures.front().skeleton.joints.size());
  std::vector<uint8_t> other(size_t{128} << 20);
  for (size_t round = 0; state.KeepRunningBatch(kColdCopies); ++round) {
    state.PauseTiming();
    for (size_t byte = 0; byte < other.size(); byte += 64) ++other[byte];
    benchmark::DoNotOptimize(other.data());
    state.ResumeTiming();
    const double* seconds = &times[round % kColdRounds * kColdCopies];
    for (std::optional<Player>& player : players) {
      player->Sample(*seconds++, pose);
      benchmark::DoNotOptimize(pose);
    }
  }
}

}  // namespace keyreel

#define KEYREEL_BENCHMARK_SAMPLING(Player, name)                                              \
  BENCHMARK_TEMPLATE(SampleWarm, Player, Order::kRandom)->Name("Sample/warm/random/" name);   \
  BENCHMARK_TEMPLATE(SampleWarm, Player, Order::kForward)->Name("Sample/warm/forward/" name); \
  BENCHMARK_TEMPLATE(SampleCold, Player, Order::kRandom)                                      \
      ->Name("Sample/cold/random/" name)                                                      \
      ->Iterations(kColdRounds* kColdCopies);                                                 \
  BENCHMARK_TEMPLATE(SampleCold, Player, Order::kForward)                                     \
      ->Name("Sample/cold/forward/" name)                                                     \
      ->Iterations(kColdRounds* kColdCopies)
