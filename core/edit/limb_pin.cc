#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "core/edit/key_sets.h"
#include "core/edit/posing.h"
#include "core/edit/rig_parts.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/control_rig.h"
#include "keyreel/edit/layers.h"

namespace keyreel {
namespace {

constexpr char kPinLayer[] = "Pins";
// Metres. An end that is further than this from its pin is warned of.
constexpr double kSlip = 0.001;

void WarnOfSlip(const Bundle& pinned, const LimbSolver::Chain& chain, int64_t first, int64_t last,
                const glm::dvec3& pin, std::vector<std::string>* warnings) {
  const KeyedPoses poses(pinned.skeleton, *pinned.clip);
  const LimbSolver solver(pinned.skeleton);
  std::pair<double, int64_t> worst;
  for (int64_t frame = first; frame <= last; ++frame) {
    const double seconds = pinned.clip->frame_rate.Seconds(frame);
    std::vector<Transform> pose = poses.At(seconds);
    solver.Solve(poses.CurvesAt(seconds), absl::MakeSpan(pose));
    worst = std::max(worst, {glm::distance(WorldOf(pinned.skeleton, pose)[chain.end].position, pin), frame});
  }
  if (worst.first <= kSlip) return;
  Warn(warnings,
       absl::StrFormat("%s is %.1f cm from its pin at frame %d. Pin fewer frames, or move the body nearer, and "
                       "check that the curve %s is 1 there.",
                       Quoted(chain.name), 100 * worst.first, pinned.clip->first_frame + worst.second,
                       Quoted(TargetName(chain.name))));
}

}  // namespace

absl::StatusOr<Bundle> PinLimb(const Bundle& rigged, const std::string& limb, double start, double end, double ease,
                               std::vector<std::string>* warnings) {
  const Skeleton& rig = rigged.skeleton;
  if (!rigged.clip || !IsRigged(rig)) return Invalid("it has no control rig. Give it one first.");
  const LimbSolver solver(rig);
  const auto chain = std::ranges::find(solver.chains(), limb, &LimbSolver::Chain::name);
  if (chain == solver.chains().end()) {
    std::vector<std::string> names(solver.chains().size());
    std::ranges::transform(solver.chains(), names.begin(), &LimbSolver::Chain::name);
    return NoSuchName("limb", limb, names);
  }
  Clip clip = *rigged.clip;
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  for (const double seconds : {start, end}) KEYREEL_RETURN_IF_ERROR(CheckWithin(clip, seconds));
  if (end < start || !(ease >= 0)) return Invalid("a pin must not end before it starts, nor ease for less than 0 s.");
  const auto frame_at = [&](double seconds) -> int64_t { return std::llround(seconds * clip.frame_rate.PerSecond()); };
  const int64_t first = frame_at(start);
  const int64_t last = frame_at(end);
  const int64_t margin = std::max<int64_t>(frame_at(std::min(ease, clip.length)), 1);

  // The layer goes on top, so that its offsets are the last to apply.
  auto layer = std::ranges::find(clip.layers, kPinLayer, &KeyLayer::name);
  if (layer == clip.layers.end()) layer = clip.layers.insert(layer, {kPinLayer});
  std::rotate(layer, layer + 1, clip.layers.end());
  clip.layers.back().muted = false;
  const KeyedPoses shown(rig, clip);
  Clip bare = clip;
  bare.layers.pop_back();
  const KeyedPoses under(rig, bare);

  const WorldTransform pin = WorldOf(rig, shown.At(clip.frame_rate.Seconds(first)))[chain->target];
  const int64_t from = std::max<int64_t>(first - margin, 0);
  const int64_t to = std::min(last + margin, frame_at(clip.length));
  CopiedKeys keys;
  for (int64_t frame = from; frame <= to; ++frame) {
    const double seconds = std::min(clip.frame_rate.Seconds(frame), clip.length);
    const std::vector<WorldTransform> world = WorldOf(rig, shown.At(seconds));
    const double outside =
        static_cast<double>(std::max<int64_t>({first - frame, frame - last, 0})) / static_cast<double>(margin);
    const double weight = glm::smoothstep(0.0, 1.0, 1 - outside);
    const WorldTransform& free = world[chain->target];
    const Transform wanted =
        PlacedUnder(world[rig.joints[chain->target].parent], glm::mix(free.position, pin.position, weight),
                    glm::slerp(free.rotation, pin.rotation, weight));
    const Transform offset = OffsetBetween(under.At(seconds)[chain->target], wanted);
    for (const v1::Channel channel : {v1::CHANNEL_TRANSLATION, v1::CHANNEL_ROTATION}) {
      keys[{{TargetName(limb), channel}, kPinLayer}].push_back(
          {seconds - clip.frame_rate.Seconds(from), ChannelOf(offset, channel)});
    }
  }
  KEYREEL_ASSIGN_OR_RETURN(KeyEdit edit, PasteKeys(clip, rig, keys, clip.frame_rate.Seconds(from)));
  Bundle pinned = rigged;
  pinned.clip = std::move(edit.clip);
  WarnOfSlip(pinned, *chain, first, last, pin.position, warnings);
  return pinned;
}

}  // namespace keyreel
