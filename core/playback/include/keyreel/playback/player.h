// Playing a clip or a composed asset, with all its settings in effect. docs/reference/playback.md gives the rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "keyreel/model/bundle.h"
#include "keyreel/model/local_pose.h"
#include "keyreel/playback/root_motion.h"

namespace keyreel {

// What an asset shows at one instant.
struct Frame {
  // Every joint, with rotations of unit length. One that is not driven is at rest, or the identity in a difference.
  LocalPose pose;
  // How much the asset drives each joint, from 0 to 1. It is 0 without a track, and before the first key under
  // Clip::tracks_start_at_first_key. In a blend it is the most that any part with weight has.
  std::vector<float> joint_weights;
  // One value for each of Player::curve_names().
  std::vector<float> curves;
  // 1 for a curve that some part with weight has, and otherwise 0.
  std::vector<float> curve_weights;
};

struct FiredEvent {
  // A notify state begins and ends, in that order whichever way it is played. Any other event is an instant.
  enum Kind : uint8_t { kInstant, kBegin, kEnd };

  // It lasts as long as the player.
  const Event* event = nullptr;
  Kind kind = kInstant;
  // How far through the step it came, from 0 to 1.
  double fraction = 0;
  // That of the clip which holds it.
  float weight = 1;
};

// A state machine entered another state, or a montage played on into another section.
struct Change {
  // The machine's node, or empty for a montage. Both names last as long as the player.
  absl::string_view machine;
  absl::string_view entered;
  // How far through the step it came, from 0 to 1.
  double fraction = 0;
};

// What happened while a player advanced.
struct Step {
  // In the order that they came. They last until the player next advances or is interrupted.
  absl::Span<const FiredEvent> events;
  absl::Span<const Change> changes;
  // There were more of either than Options::max_events, and the rest were left out.
  bool events_lost = false;
  RootMotion root_motion;
  // How many times the asset started again from its other end.
  uint64_t loops = 0;
  // How far through the step it finished, or 1 if it did not.
  double finished_at = 1;
};

// One montage in a player, which owns it.
class MontageControl {
 public:
  // Starts at the beginning, or at the end if it runs backwards, with the links that the asset has, and blends in.
  // Others of its group in the same player blend out over that time. `speed` multiplies its rate scale.
  virtual void Play(double speed) = 0;
  // Blends out over that many seconds, or else over its own blend_out.
  virtual void Stop(std::optional<double> seconds) = 0;
  // These two give NOT_FOUND, listing the sections, for a name that is none of them. A jump fires nothing that it
  // passes and moves no root. An empty `next` ends the montage after `section`.
  virtual absl::Status JumpToSection(absl::string_view section) = 0;
  virtual absl::Status SetNextSection(absl::string_view section, absl::string_view next) = 0;

  // From Play until it has blended out.
  virtual bool playing() const = 0;
  // How far it has blended in, from 0 to 1.
  virtual float weight() const = 0;
  // Seconds along its slots.
  virtual double position() const = 0;
  // The one that it is in, or empty.
  virtual absl::string_view section() const = 0;
  virtual absl::string_view group() const = 0;
  // The seconds that Play takes to blend in.
  virtual double blend_in() const = 0;

 protected:
  ~MontageControl() = default;
};

// One playing of one asset. It keeps what it needs of the bundle, sharing the keys. One thread at a time.
// Only Create, AddMontage and an error's message allocate. A number that is not finite is read as 0.
class Player {
 public:
  struct Options {
    // Plays on this skeleton, by its retargeting modes, rather than on the bundle's. It is copied.
    const Skeleton* skeleton = nullptr;
    // Lets curves drive the poses of the preview_pose_asset, if the bundle has it.
    bool preview = false;
    // The slot of a montage, or the character of a shot, that is shown. Empty means the first.
    std::string slot;
    // The most that one step reports.
    size_t max_events = 1024;
  };

  // `bundle` and any skeleton must be valid. One with no clip or composition plays the rest pose. Gives
  // FAILED_PRECONDITION if a dependency is missing or the joints do not fit, and NOT_FOUND for an unknown slot.
  static absl::StatusOr<Player> Create(const Bundle& bundle, const Options& options);
  static absl::StatusOr<Player> Create(const Bundle& bundle);

  Player(Player&& other) noexcept;
  Player& operator=(Player&& other) noexcept;
  ~Player();

  const Skeleton& skeleton() const;
  // The asset's own, or a child montage's parent's: priority, rate_scale and so on.
  const v1::ClipSettings& settings() const;
  // Those of everything that it can play. AddMontage appends to them.
  const std::vector<std::string>& curve_names() const;
  // The asset's own, in time order, without those of what it plays.
  absl::Span<const Event> events() const;
  // Whether Evaluate gives a difference, and in which space.
  v1::AdditiveType additive() const;
  // Whether any clip that it can play has enable_root_motion.
  bool has_root_motion() const { return root_joint() != Joint::kNoParent; }
  // The first joint of skeleton() that one of those takes it from, or Joint::kNoParent.
  int root_joint() const;

  // The axes of a blend space, the poses of a pose asset, or the parameters of a blueprint.
  const std::vector<std::string>& parameter_names() const;
  // `index` is into parameter_names(). An axis starts at the value nearest to 0, and a pose at 0.
  double parameter(size_t index) const;
  void SetParameter(size_t index, double value);
  // Gives NOT_FOUND, listing the parameters, for an unknown name.
  absl::Status SetParameter(absl::string_view name, double value);

  // In the asset's own seconds, which its rate scale and the speed do not change. A blend space's length follows its
  // parameters. A blueprint or pose asset is endless: its length is 0 and its time counts up.
  double length() const;
  bool endless() const;
  double time() const;
  // It does not loop and has reached the end that it was heading for. A montage has also blended out.
  bool finished() const;

  // It starts as the asset says.
  bool loop() const;
  void set_loop(bool loop);
  // Multiplies the rate scale, and starts at 1. Negative plays backwards.
  double speed() const;
  void set_speed(double speed);

  // Goes to where it starts: time 0, or the end if it runs backwards. A montage blends in again. A new player is there.
  void Restart();
  // Goes to `seconds`, clamped, firing nothing on the way. An event at that very time fires in the next step, which
  // also ends the open notify states and begins those that it is in. A blueprint is restarted and run for that long
  // with the present parameters.
  void Seek(double seconds);
  // Carries on from where `earlier` is, which plays another revision of the asset, in a time that does not depend on
  // how long that has played. docs/reference/playback.md says what is kept.
  void ContinueFrom(const Player& earlier);

  // Moves on by `seconds` of the caller's time. `weight` is how much of the result the caller shows, which events'
  // min_weight is held against; it does not scale root motion. The result lasts until the next step.
  const Step& Advance(double seconds, float weight = 1);
  // A step of no time that ends every open notify state: for when the caller stops playing it.
  const Step& Interrupt();

  // What it shows now. For an additive that is a difference, as blend.h has them. A montage's own blend in and out is
  // left to the caller: see MontageControl::weight. Each result lasts until the next call of any of these three.
  const Frame& Evaluate();
  // The same, except that an additive is shown over its own base, which for a clip gives back its keys.
  const Frame& EvaluateAbsolute();
  // Seek, then EvaluateAbsolute.
  const Frame& Sample(double seconds);
  // Puts `weight` of what it shows now on `pose`, a pose of skeleton(): an additive is added in its space, and anything
  // else is blended in on the joints that it drives. Gives what Evaluate does, for the sake of the curves.
  const Frame& ApplyOver(float weight, LocalPose& pose);

  // The root motion from time 0 to time(), in one pass without loops or section links. For a blueprint, that of all
  // its steps since it was restarted.
  RootMotion RootMotionSinceStart();

  // The asset itself if it is a montage or child montage, and otherwise null. It is already playing.
  MontageControl* montage();
  // Readies a valid montage or child montage for a blueprint's slot nodes, stopped. The result lasts as long as the
  // player. Gives FAILED_PRECONDITION if this is no blueprint or has none of its slots, and the errors of Create.
  absl::StatusOr<MontageControl*> AddMontage(const Bundle& montage);

  // The names of a blueprint's state machine nodes, and the state that one of them is in or is fading to.
  const std::vector<std::string>& machine_names() const;
  absl::string_view state(size_t machine) const;
  // How much of a machine's result one of its states makes, from 0 to 1. Both count in the order of the blueprint.
  double state_weight(size_t machine, size_t state) const;
  // How much of what was last evaluated a blueprint's node made. It is 0 for any other name.
  double node_weight(absl::string_view node) const;

 private:
  struct Parts;

  explicit Player(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

// A complete, valid child montage as a plain montage that plays the same, with only the dependencies that it then
// needs. Any other bundle comes back as it is.
absl::StatusOr<Bundle> FlattenChildMontage(const Bundle& bundle);

// A complete, valid shot with only the character of that name, or its first, on that character's skeleton and as long
// as before. Gives NOT_FOUND, listing them, for an unknown name. Any other bundle comes back as it is.
absl::StatusOr<Bundle> CharacterOf(const Bundle& bundle, const std::string& name);

}  // namespace keyreel
