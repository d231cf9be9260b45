#include "keyreel/edit/bake.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <set>
#include <utility>

#include "absl/strings/str_format.h"
#include "core/edit/bake_poses.h"
#include "core/edit/jumps.h"
#include "core/edit/root_recorder.h"
#include "core/edit/timing.h"
#include "core/model/dependency_rules.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "core/playback/rotation.h"
#include "keyreel/model/asset.h"
#include "keyreel/model/limits.h"
#include "keyreel/model/references.h"
#include "keyreel/playback/player.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"

namespace keyreel {
namespace {

// Metres and degrees. A baked clip that stays this close between its frames is not warned of.
constexpr double kNoticeableDistance = 0.001;
constexpr double kNoticeableAngle = 0.5;

// Samples that keep step by markers start part-way through, and so wrap within one pass of the whole.
bool SamplesWrap(const v1::Composition& asset) {
  return (asset.has_blend_space() || asset.has_aim_offset()) && asset.settings().loop();
}

// The same asset, but playing once, straight through, in its own seconds.
Bundle Straightened(Bundle bundle) {
  const auto composition = std::make_shared<v1::Composition>(*bundle.composition);
  composition->clear_settings();
  if (composition->has_montage()) {
    v1::Montage& montage = *composition->mutable_montage();
    montage.clear_sections();
    montage.set_blend_in(0);
    montage.set_auto_blend_out(false);
  }
  bundle.composition = composition;
  return bundle;
}

absl::StatusOr<Player> StartPlayer(const Bundle& bundle, const BakeOptions& options) {
  KEYREEL_ASSIGN_OR_RETURN(Player player,
                           Player::Create(Straightened(bundle), {.slot = options.slot, .max_events = kMaxEvents}));
  player.set_loop(SamplesWrap(*bundle.composition));
  for (const auto& [name, value] : options.parameters) KEYREEL_RETURN_IF_ERROR(player.SetParameter(name, value));
  player.Restart();
  return player;
}

// A track that has keys at both ends, and on either side of each jump.
absl::StatusOr<TrackPtr> JumpTrack(const Bundle& bundle, const std::string& slot, double length) {
  KEYREEL_ASSIGN_OR_RETURN(std::vector<double> times, TimesAroundJumps(bundle, slot, length));
  std::vector<float> values(times.size());
  return Track::Create(kCurveWidth, {KeyTimes::Listed(std::move(times)), std::move(values)});
}

absl::StatusOr<double> LengthToBake(const Bundle& bundle, const Player& player, const BakeOptions& options) {
  if (!player.endless()) {
    if (options.length)
      return Invalid(TypeWords(TypeOf(bundle)), " has a length of its own. Bake it, and then trim it.");
    return player.length();
  }
  if (options.length && !(*options.length >= 0 && *options.length <= kMaxSeconds)) {
    return Invalid("it cannot last ", *options.length, " s. Give a length from 0 to ", kMaxSeconds, " s.");
  }
  double longest = 0;
  Survey survey(bundle.dependencies);
  for (const v1::Node& node : bundle.composition->blueprint().nodes()) {
    if (!node.has_player()) continue;
    KEYREEL_ASSIGN_OR_RETURN(const Facts facts, survey.Of(node.player().asset()));
    longest = std::max(longest, SpanOf(v1::Segment(), facts).length);
  }
  return options.length.value_or(longest);
}

// A character keeps its linked clip's, so that it can take that clip's place, except those that its keys now include.
v1::ClipSettings SettingsToKeep(const Bundle& bundle) {
  const v1::Composition& asset = *bundle.composition;
  if (!asset.has_shot()) return asset.settings();
  v1::ClipSettings settings = bundle.dependencies.at(asset.shot().characters(0).linked().digest())->clip->settings;
  settings.clear_interpolation();
  settings.clear_rate_scale();
  settings.clear_additive_anim_type();
  settings.clear_ref_pose_type();
  settings.clear_ref_pose_seq();
  settings.clear_enable_root_motion();
  settings.clear_retarget_source();
  settings.clear_retarget_source_asset();
  settings.clear_retarget_source_asset_reference_pose();
  settings.MergeFrom(asset.settings());
  return settings;
}

absl::StatusOr<Bundle> Flattened(const Bundle& bundle, const std::string& slot) {
  if (!bundle.composition->has_shot()) return FlattenChildMontage(bundle);
  KEYREEL_ASSIGN_OR_RETURN(Bundle character, CharacterOf(bundle, slot));
  // It is not held for as long as the others play, which would spoil a loop.
  const auto own = std::make_shared<v1::Composition>(*character.composition);
  own->mutable_shot()->set_min_length(bundle.composition->shot().min_length());
  character.composition = own;
  return character;
}

FrameRate HighestRate(const Dependencies& dependencies) {
  std::optional<FrameRate> highest;
  for (const auto& [digest, part] : dependencies) {
    if (part->clip && (!highest || part->clip->frame_rate.PerSecond() > highest->PerSecond()))
      highest = part->clip->frame_rate;
  }
  return highest.value_or(FrameRate());
}

// Plays forwards from one time to the next, and keeps all but the poses.
class Recording {
 public:
  explicit Recording(Player& player)
      : player_(player),
        rest_(RestPose(player.skeleton())),
        driven_(rest_.size()),
        curves_(player.curve_names().size()),
        root_(player.skeleton(), player.additive() == v1::ADDITIVE_TYPE_NONE ? player.root_joint() : Joint::kNoParent) {
  }

  // Known once the last pose has been taken.
  const std::vector<bool>& driven() const { return driven_; }

  std::vector<Transform> PoseAt(double seconds) {
    // At its very end, a loop would show its start.
    const double until = player_.loop() ? std::min(seconds, player_.length() - kKeyTolerance / 4) : seconds;
    const double before = std::exchange(reached_, std::max(reached_, until));
    const Step& step = player_.Advance(reached_ - before);
    KeepEvents(step, before, reached_);
    if (times_.empty()) {
      for (const FiredEvent& fired : step.events) opening_.insert(fired.event);
    }
    times_.push_back(seconds);
    const bool additive = player_.additive() != v1::ADDITIVE_TYPE_NONE;
    LocalPose over_rest(rest_);
    const Frame& frame = additive ? player_.ApplyOver(1, over_rest) : player_.Evaluate();
    for (size_t joint = 0; joint < driven_.size(); ++joint)
      driven_[joint] = driven_[joint] || frame.joint_weights[joint] > 0;
    for (size_t curve = 0; curve < curves_.size(); ++curve) curves_[curve].push_back(frame.curves[curve]);
    std::vector<Transform> pose = (additive ? over_rest : frame.pose).ToTransforms();
    root_.Carry(step.root_motion, pose);
    return pose;
  }

  absl::Status Finish(Clip& clip, std::vector<std::string>& warnings) {
    if (player_.loop()) FinishLoop(clip.length);
    KeepEvents(player_.Interrupt(), clip.length, clip.length);
    if (lost_) return Invalid("it fires more than ", kMaxEvents, " events. Bake a part of it.");
    clip.events = std::move(events_);
    std::stable_sort(clip.events.begin(), clip.events.end(),
                     [](const Event& a, const Event& b) { return a.time < b.time; });
    const KeyTimes times = KeyTimes::Listed(times_, clip.frame_rate);
    for (size_t curve = 0; curve < curves_.size(); ++curve) {
      KEYREEL_ASSIGN_OR_RETURN(const TrackPtr track, Track::Create(kCurveWidth, {times, std::move(curves_[curve])}));
      KEYREEL_ASSIGN_OR_RETURN(clip.curves[player_.curve_names()[curve]], RemoveRedundantKeys(*track));
    }
    root_.Finish(clip.settings, warnings);
    return absl::OkStatus();
  }

 private:
  // Keeps the events at its end, but not those that it started with, which fire again as it wraps.
  void FinishLoop(double length) {
    Step step = player_.Advance(length - reached_);
    std::vector<FiredEvent> closing(step.events.begin(), step.events.end());
    std::erase_if(closing, [&](const FiredEvent& it) { return opening_.contains(it.event); });
    step.events = closing;
    KeepEvents(step, length, length);
  }

  void KeepEvents(const Step& step, double from, double to) {
    lost_ |= step.events_lost || events_.size() + step.events.size() > kMaxEvents;
    for (const FiredEvent& fired : lost_ ? absl::Span<const FiredEvent>() : step.events) {
      const double time = std::lerp(from, to, fired.fraction);
      if (fired.kind != FiredEvent::kEnd) {
        if (fired.kind == FiredEvent::kBegin) open_.emplace(fired.event, events_.size());
        events_.push_back(*fired.event);
        events_.back().time = time;
        // It was the name of a keyframe of another clip.
        events_.back().names_keyframe = false;
      } else if (const auto open = open_.extract(fired.event)) {
        Event& state = events_[open.mapped()];
        state.duration = std::max(time - state.time, kKeyTolerance);
      }
    }
  }

  Player& player_;
  std::vector<Transform> rest_;
  std::vector<bool> driven_;
  std::vector<double> times_;
  double reached_ = 0;
  std::set<const Event*> opening_;
  std::vector<std::vector<float>> curves_;
  std::vector<Event> events_;
  std::multimap<const Event*, size_t> open_;
  bool lost_ = false;
  RootRecorder root_;
};

void WarnOfLosses(const v1::Composition& asset, const BakeOptions& options, std::vector<std::string>& warnings) {
  if (asset.has_montage()) {
    warnings.emplace_back("the montage is baked from start to end, without its sections or its blends in and out.");
  }
  if (asset.montage().slots_size() > 1 && options.slot.empty()) {
    warnings.push_back(absl::StrCat("only its first slot, ", Quoted(asset.montage().slots(0).name()), ", is baked."));
  }
  if (asset.shot().characters_size() > 1 && options.slot.empty()) {
    warnings.push_back(
        absl::StrCat("only its first character, ", Quoted(asset.shot().characters(0).name()), ", is baked."));
  }
  if (std::ranges::any_of(asset.shot().characters(),
                          [](const auto& it) { return it.has_placement() || !it.props().empty(); })) {
    warnings.emplace_back("a character is baked without its props or its place in the shot.");
  }
  if (!asset.has_montage() && !asset.has_composite() && !asset.has_shot() && options.parameters.empty()) {
    warnings.emplace_back("it is baked with its parameters at the values that they start at.");
  }
}

// A blend space or blueprint has no fixed times for its clips' steps, so they are spread over a frame.
absl::Status WarnOfSteps(const Bundle& bundle, const BakeOptions& options, const Clip& baked,
                         std::vector<std::string>& warnings) {
  const v1::Composition& asset = *bundle.composition;
  const auto stepped = [](const auto& part) { return part.second->clip && HasSteps(*part.second->clip); };
  if (asset.has_composite() || asset.has_montage() || asset.has_pose_asset() || asset.has_shot() ||
      std::none_of(bundle.dependencies.begin(), bundle.dependencies.end(), stepped)) {
    return absl::OkStatus();
  }
  KEYREEL_ASSIGN_OR_RETURN(Player player, StartPlayer(bundle, options));
  Recording truth(player);
  const ClipSampler sampler(bundle.skeleton, baked);
  std::vector<WorldTransform> wanted(bundle.skeleton.joints.size());
  std::vector<WorldTransform> got(wanted.size());
  double distance = 0;
  double degrees = 0;
  truth.PoseAt(0);
  for (int64_t frame = 0; baked.frame_rate.Seconds(frame) < baked.length; ++frame) {
    const double end = std::min(baked.frame_rate.Seconds(frame + 1), baked.length);
    for (const double part : {0.01, 0.5, 0.99}) {
      const double seconds = std::lerp(baked.frame_rate.Seconds(frame), end, part);
      std::vector<Transform> pose = RestPose(bundle.skeleton);
      sampler.SamplePose(seconds, absl::MakeSpan(pose));
      LocalToWorld(bundle.skeleton, pose, absl::MakeSpan(got));
      LocalToWorld(bundle.skeleton, truth.PoseAt(seconds), absl::MakeSpan(wanted));
      for (size_t joint = 0; joint < got.size(); ++joint) {
        distance = std::max(distance, glm::distance(got[joint].position, wanted[joint].position));
        degrees = std::max(degrees, glm::degrees(AngleBetween(got[joint].rotation, wanted[joint].rotation)));
      }
    }
  }
  if (distance < kNoticeableDistance && degrees < kNoticeableAngle) return absl::OkStatus();
  warnings.push_back(absl::StrFormat(
      "stepped keys are smoothed over a frame, so between frames it is off by as much as %.1f cm and %.1f degrees. "
      "A higher frame rate makes that briefer.",
      100 * distance, degrees));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Bundle> Bake(const Bundle& bundle, const BakeOptions& options, std::vector<std::string>* warnings) {
  if (!bundle.composition) return Invalid("it is ", TypeWords(TypeOf(bundle)), ", and only a composed asset is baked.");
  KEYREEL_ASSIGN_OR_RETURN(const Bundle flat, Flattened(bundle, options.slot));
  KEYREEL_ASSIGN_OR_RETURN(Player player, StartPlayer(flat, options));
  Clip clip{.name = "Baked",
            .name_is_provenance = true,
            .frame_rate = options.frame_rate.value_or(HighestRate(flat.dependencies)),
            .settings = SettingsToKeep(flat),
            .complete = true};
  KEYREEL_RETURN_IF_ERROR(Validate(Clip{.frame_rate = clip.frame_rate}, flat.skeleton));
  KEYREEL_ASSIGN_OR_RETURN(clip.length, LengthToBake(flat, player, options));
  if (player.additive() != v1::ADDITIVE_TYPE_NONE) clip.settings.set_additive_anim_type(player.additive());

  Clip timing{.length = clip.length, .frame_rate = clip.frame_rate};
  KEYREEL_ASSIGN_OR_RETURN(timing.tracks[TrackTarget()], JumpTrack(flat, options.slot, clip.length));
  Recording recording(player);
  KEYREEL_ASSIGN_OR_RETURN(clip.tracks, BakePoses(timing, flat.skeleton, recording.driven(),
                                                  [&](double seconds) { return recording.PoseAt(seconds); }));
  std::vector<std::string> noticed;
  WarnOfLosses(bundle.composition->has_shot() ? *bundle.composition : *flat.composition, options, noticed);
  KEYREEL_RETURN_IF_ERROR(recording.Finish(clip, noticed));
  if (warnings != nullptr) KEYREEL_RETURN_IF_ERROR(WarnOfSteps(flat, options, clip, noticed));
  for (const auto& [digest, part] : flat.dependencies) {
    if (!part->clip) continue;
    for (const auto& [name, kind] : part->clip->curve_kinds) {
      if (clip.curves.contains(name)) clip.curve_kinds.emplace(name, kind);
    }
  }
  Bundle baked{flat.skeleton, flat.mesh, std::move(clip), nullptr, flat.dependencies};
  DropUnusedDependencies(baked);
  KEYREEL_RETURN_IF_ERROR(Validate(baked));
  if (warnings != nullptr) warnings->insert(warnings->end(), noticed.begin(), noticed.end());
  return baked;
}

}  // namespace keyreel
