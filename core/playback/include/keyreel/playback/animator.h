// One character, driven by tracks that fade in and out and share its joints by priority. docs/reference/playback.md has
// the rules.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "keyreel/playback/asset_source.h"
#include "keyreel/playback/player.h"

namespace keyreel {

// One asset in an Animator, which owns it. Times are in seconds, and a number that is not finite is read as 0.
class AnimationTrack {
 public:
  static constexpr double kDefaultFade = 0.1;

  // Starts from the beginning, or from the end if it runs backwards, and raises its weight from 0. A montage also
  // blends in by itself, and stops the other montages of its group.
  void Play(double fade = kDefaultFade, double weight = 1, double speed = 1);
  // Ends its notify states, fires no more events, and lowers its weight to 0.
  void Stop(double fade = kDefaultFade);
  // Does nothing unless it is playing.
  void AdjustWeight(double weight, double fade = kDefaultFade);
  // 0 pauses, and a negative one plays backwards.
  void AdjustSpeed(double speed);

  // From Play until Stop, or until it reaches its end. It then goes on fading out.
  bool playing() const;
  double weight() const;
  double target_weight() const;
  double speed() const;
  double length() const;
  double time_position() const;
  // Fires nothing on the way.
  void set_time_position(double seconds);

  // These start as the asset says.
  bool looped() const;
  void set_looped(bool looped);
  v1::Priority priority() const;
  void set_priority(v1::Priority priority);

  // The time of the asset's first own event or named keyframe of that name.
  std::optional<double> TimeOfEvent(absl::string_view name) const;

  // For parameters, sections and montages in slots. Do not advance it. When a live ID changes, it carries on as
  // Player::ContinueFrom does, but the MontageControls that it gave end.
  Player& player();

  const std::string& id() const;
  // Why it has not taken the newest content of its live ID, or OK.
  const absl::Status& live_status() const;

  ~AnimationTrack();

 private:
  friend class Animator;
  struct State;

  explicit AnimationTrack(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

struct TrackEvent {
  AnimationTrack* track = nullptr;
  FiredEvent fired;
};

struct TrackSignal {
  enum Kind : uint8_t {
    // It started again from its other end, once or more.
    kDidLoop,
    // It stopped playing, and began to fade out.
    kStopped,
    // It has faded out.
    kEnded,
    // It took new content from its live ID.
    kReplaced,
  };

  AnimationTrack* track = nullptr;
  Kind kind = kDidLoop;
};

// What happened in one step. It lasts until the next, or until a track is loaded or unloaded.
struct AnimatorStep {
  // Track by track, in the order that they were loaded.
  absl::Span<const TrackEvent> events;
  bool events_lost = false;
  absl::Span<const TrackSignal> signals;
  // The tracks' root motion, mixed as their root joints are.
  RootMotion root_motion;
};

// One thread at a time. Only loading allocates, and the step in which a live ID's new content is taken.
class Animator {
 public:
  // `skeleton` must be valid. `source` may be null if no ID is ever loaded.
  Animator(Skeleton skeleton, std::shared_ptr<AssetSource> source);
  Animator(Animator&& other) noexcept;
  Animator& operator=(Animator&& other) noexcept;
  ~Animator();

  // A new, stopped track for any ID or name. It lasts until it is unloaded. One on a live ID follows it.
  absl::StatusOr<AnimationTrack*> Load(absl::string_view id);
  absl::StatusOr<AnimationTrack*> Load(const Bundle& bundle);
  // Removes it at once, without ending its notify states.
  void Unload(AnimationTrack* track);

  // Moves every track on by `seconds`, which is not negative, and poses the character.
  const AnimatorStep& Advance(double seconds);

  const Skeleton& skeleton() const;
  // As the last step left it.
  const LocalPose& pose() const;
  // Those of all that was ever loaded, with one value each.
  const std::vector<std::string>& curve_names() const;
  absl::Span<const float> curves() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace keyreel
