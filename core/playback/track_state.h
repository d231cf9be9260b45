// What is behind an AnimationTrack.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "core/playback/fade.h"
#include "core/playback/track_mixer.h"
#include "keyreel/playback/animator.h"

namespace keyreel {

struct AnimationTrack::State {
  explicit State(Player first) : player(std::move(first)) {}

  // Called by the source's thread.
  void Offer(absl::StatusOr<Player> next);
  // Swaps in what was last offered, and says whether it did. The player that it replaces is then in `retired`.
  bool TakeOffer();

  // With a montage's own blend in and out.
  float ShownWeight();

  std::string id;
  Player player;
  playback::Fade weight;
  std::optional<bool> looped;
  std::optional<v1::Priority> priority;
  bool playing = false;
  // It is playing or fading out.
  bool audible = false;
  // It has stopped since the last step.
  bool just_stopped = false;
  std::function<void()> on_play;

  playback::MixInput input;
  RootMotion motion;

  absl::Status live_status;
  // Kept for a step, as the events that ended with it point into it.
  std::optional<Player> retired;
  std::atomic<bool> offered = false;
  std::mutex offer_mutex;
  absl::StatusOr<Player> offer;
  // Last, so that its calls end before the rest is destroyed.
  std::unique_ptr<AssetSource::Subscription> subscription;
};

}  // namespace keyreel
