#include <algorithm>
#include <utility>

#include "core/playback/track_state.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

using playback::Sane;

double WeightOf(double weight) { return std::max(Sane(weight, kMaxRate), 0.0); }

}  // namespace

void AnimationTrack::State::Offer(absl::StatusOr<Player> next) {
  const std::lock_guard lock(offer_mutex);
  offer = std::move(next);
  offered = true;
}

bool AnimationTrack::State::TakeOffer() {
  if (!offered) return false;
  const std::lock_guard lock(offer_mutex);
  offered = false;
  live_status = offer.status();
  if (!offer.ok()) return false;
  Player& next = *offer;
  if (looped) next.set_loop(*looped);
  next.ContinueFrom(player);
  retired = std::exchange(player, std::move(next));
  return true;
}

float AnimationTrack::State::ShownWeight() {
  const MontageControl* montage = player.montage();
  return static_cast<float>(weight.value()) * (montage != nullptr ? montage->weight() : 1);
}

AnimationTrack::AnimationTrack(std::unique_ptr<State> state) : state_(std::move(state)) {}
AnimationTrack::~AnimationTrack() = default;

void AnimationTrack::Play(double fade, double weight, double speed) {
  state_->player.set_speed(speed);
  state_->player.Restart();
  state_->weight = playback::Fade(0);
  state_->weight.Start(WeightOf(weight), Sane(fade, kMaxSeconds));
  state_->playing = state_->audible = true;
  state_->on_play();
}

void AnimationTrack::Stop(double fade) {
  fade = Sane(fade, kMaxSeconds);
  state_->weight.Start(0, state_->playing ? fade : std::min(fade, state_->weight.seconds_left()));
  state_->just_stopped |= std::exchange(state_->playing, false);
}

void AnimationTrack::AdjustWeight(double weight, double fade) {
  if (state_->playing) state_->weight.Start(WeightOf(weight), Sane(fade, kMaxSeconds));
}

void AnimationTrack::AdjustSpeed(double speed) { state_->player.set_speed(speed); }
bool AnimationTrack::playing() const { return state_->playing; }
double AnimationTrack::weight() const { return state_->weight.value(); }
double AnimationTrack::target_weight() const { return state_->weight.target(); }
double AnimationTrack::speed() const { return state_->player.speed(); }
double AnimationTrack::length() const { return state_->player.length(); }
double AnimationTrack::time_position() const { return state_->player.time(); }
void AnimationTrack::set_time_position(double seconds) { state_->player.Seek(seconds); }
bool AnimationTrack::looped() const { return state_->player.loop(); }

void AnimationTrack::set_looped(bool looped) {
  state_->looped = looped;
  state_->player.set_loop(looped);
}

v1::Priority AnimationTrack::priority() const {
  return state_->priority.value_or(state_->player.settings().priority());
}

void AnimationTrack::set_priority(v1::Priority priority) {
  state_->priority = std::clamp(priority, v1::PRIORITY_CORE, v1::Priority_MAX);
}

std::optional<double> AnimationTrack::TimeOfEvent(absl::string_view name) const {
  for (const Event& event : state_->player.events()) {
    if (event.name == name) return event.time;
  }
  return std::nullopt;
}

Player& AnimationTrack::player() { return state_->player; }
const std::string& AnimationTrack::id() const { return state_->id; }
const absl::Status& AnimationTrack::live_status() const { return state_->live_status; }

}  // namespace keyreel
