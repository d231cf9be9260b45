#include "keyreel/playback/animator.h"

#include <algorithm>
#include <utility>

#include "core/model/text.h"
#include "core/platform/status.h"
#include "core/playback/track_state.h"
#include "core/playback/travel.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

constexpr size_t kMostEvents = 1024;
// One of each kind.
constexpr size_t kSignalsOfATrack = 4;

}  // namespace

struct Animator::State {
  State(Skeleton skeleton, std::shared_ptr<AssetSource> from) : mixer(std::move(skeleton)), source(std::move(from)) {
    events.reserve(kMostEvents);
  }

  absl::StatusOr<Player> NewPlayer(const Bundle& bundle) const {
    return Player::Create(bundle, {.skeleton = &mixer.stage().skeleton()});
  }

  void StopGroupOf(AnimationTrack& track) const {
    const MontageControl* montage = track.player().montage();
    for (const std::unique_ptr<AnimationTrack>& other : tracks) {
      MontageControl* rival = other->player().montage();
      if (montage == nullptr || rival == nullptr || rival == montage || !other->playing()) continue;
      if (rival->group() == montage->group()) rival->Stop(montage->blend_in());
    }
  }

  void Report(AnimationTrack& track, const Step& from) {
    step.events_lost |= from.events_lost || events.size() + from.events.size() > kMostEvents;
    for (const FiredEvent& event : from.events.first(std::min(from.events.size(), kMostEvents - events.size()))) {
      events.push_back({&track, event});
    }
  }

  void FollowLive(AnimationTrack& track) {
    AnimationTrack::State& it = *track.state_;
    it.retired.reset();
    if (it.TakeOffer()) {
      Report(track, it.retired->Interrupt());
      signals.push_back({&track, TrackSignal::kReplaced});
      mixer.Fit(it.player.curve_names(), it.input);
    }
    // A montage that was added to a blueprint may have brought curves.
    if (it.input.curves.size() != it.player.curve_names().size()) mixer.Fit(it.player.curve_names(), it.input);
  }

  void Move(AnimationTrack& track, double seconds) {
    AnimationTrack::State& it = *track.state_;
    it.motion = {};
    if (!it.audible) return;
    if (it.just_stopped) Report(track, it.player.Interrupt());
    const double before = it.weight.value();
    it.weight.Advance(seconds);
    const Step& moved = it.player.Advance(seconds, static_cast<float>(std::max(before, it.weight.value())));
    it.motion = moved.root_motion;
    if (it.playing) {
      Report(track, moved);
      if (moved.loops > 0) signals.push_back({&track, TrackSignal::kDidLoop});
      // A montage has blended out already.
      if (it.player.finished()) track.Stop(it.player.montage() != nullptr ? 0 : AnimationTrack::kDefaultFade);
    } else {
      // What began while it was fading out was never reported.
      it.player.Interrupt();
    }
    if (std::exchange(it.just_stopped, false)) signals.push_back({&track, TrackSignal::kStopped});
    it.audible = it.playing || it.weight.seconds_left() > 0;
    if (!it.audible) signals.push_back({&track, TrackSignal::kEnded});
  }

  void Pose() {
    for (const std::unique_ptr<AnimationTrack>& track : tracks) {
      AnimationTrack::State& it = *track->state_;
      it.input.weight = it.audible ? it.ShownWeight() : 0;
      it.input.frame = it.input.weight > 0 ? &it.player.Evaluate() : nullptr;
      it.input.additive = it.player.additive();
      it.input.priority = track->priority();
    }
    mixer.Mix(inputs);
    playback::MotionSum motion;
    for (const std::unique_ptr<AnimationTrack>& track : tracks) {
      const AnimationTrack::State& it = *track->state_;
      if (it.input.frame == nullptr || !it.player.has_root_motion() || it.input.additive != v1::ADDITIVE_TYPE_NONE)
        continue;
      motion.Add(it.motion, it.input.shares[it.player.root_joint()]);
    }
    step.root_motion = motion.Total();
  }

  playback::TrackMixer mixer;
  std::shared_ptr<AssetSource> source;
  std::vector<std::unique_ptr<AnimationTrack>> tracks;
  std::vector<playback::MixInput*> inputs;
  std::vector<TrackEvent> events;
  std::vector<TrackSignal> signals;
  AnimatorStep step;
};

Animator::Animator(Skeleton skeleton, std::shared_ptr<AssetSource> source)
    : state_(std::make_unique<State>(std::move(skeleton), std::move(source))) {}
Animator::Animator(Animator&& other) noexcept = default;
Animator& Animator::operator=(Animator&& other) noexcept = default;
Animator::~Animator() = default;

absl::StatusOr<AnimationTrack*> Animator::Load(const Bundle& bundle) {
  State& state = *state_;
  KEYREEL_ASSIGN_OR_RETURN(Player player, state.NewPlayer(bundle));
  std::unique_ptr<AnimationTrack> track(new AnimationTrack(std::make_unique<AnimationTrack::State>(std::move(player))));
  AnimationTrack::State& it = *track->state_;
  it.on_play = [&state, &added = *track] { state.StopGroupOf(added); };
  state.mixer.Fit(it.player.curve_names(), it.input);
  state.inputs.push_back(&it.input);
  state.tracks.push_back(std::move(track));
  state.signals.reserve(kSignalsOfATrack * state.tracks.capacity());
  return state.tracks.back().get();
}

absl::StatusOr<AnimationTrack*> Animator::Load(absl::string_view id) {
  if (!state_->source)
    return absl::FailedPreconditionError("the Animator has no source to load IDs from. Give it one.");
  KEYREEL_ASSIGN_OR_RETURN(const Asset asset, state_->source->Load(id));
  KEYREEL_ASSIGN_OR_RETURN(AnimationTrack* const track, About(Printable(id), Load(asset.bundle)));
  AnimationTrack::State& it = *track->state_;
  it.id = std::string(id);
  // The player is built on the source's thread, so that no frame waits for it.
  it.subscription = state_->source->Follow(asset.info, [&it, &state = *state_](const absl::StatusOr<Bundle>& next) {
    it.Offer(next.ok() ? state.NewPlayer(*next) : next.status());
  });
  return track;
}

void Animator::Unload(AnimationTrack* track) {
  if (track != nullptr) std::erase(state_->inputs, &track->state_->input);
  std::erase_if(state_->tracks, [&](const std::unique_ptr<AnimationTrack>& it) { return it.get() == track; });
}

const AnimatorStep& Animator::Advance(double seconds) {
  State& state = *state_;
  state.events.clear();
  state.signals.clear();
  state.step = {};
  for (const std::unique_ptr<AnimationTrack>& track : state.tracks) {
    state.FollowLive(*track);
    state.Move(*track, std::max(playback::Sane(seconds, kMaxSeconds), 0.0));
  }
  state.Pose();
  state.step.events = state.events;
  state.step.signals = state.signals;
  return state.step;
}

const Skeleton& Animator::skeleton() const { return state_->mixer.stage().skeleton(); }
const LocalPose& Animator::pose() const { return state_->mixer.frame().pose; }
const std::vector<std::string>& Animator::curve_names() const { return state_->mixer.stage().curve_names(); }
absl::Span<const float> Animator::curves() const { return state_->mixer.frame().curves; }

}  // namespace keyreel
