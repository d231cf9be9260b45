#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "core/edit/body.h"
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
// Metres. Less than this is rounding.
constexpr double kNoDrop = 1e-5;

// Of a limb's length: how straight it is let go before the body comes down, and the most that the body then does.
constexpr double kNearlyStraight = 0.995;
constexpr double kMostDrop = 0.15;

// The lowest joint that several limbs all hang from, such as the hips, or Joint::kNoParent.
int FindBody(const Skeleton& rig, const std::vector<LimbSolver::Chain>& chains) {
  int body = chains.size() > 1 ? rig.joints[chains.front().upper].parent : Joint::kNoParent;
  const auto hangs = [&](const LimbSolver::Chain& it) { return humanoid::IsBelow(rig, it.upper, body); };
  while (body != Joint::kNoParent && !std::ranges::all_of(chains, hangs)) body = rig.joints[body].parent;
  return body;
}

// How far the top of a limb must come down for its end to reach `goal`.
double DropToReach(const std::vector<WorldTransform>& world, const LimbSolver::Chain& chain, const glm::dvec3& goal) {
  const auto span = [&](int from, int to) { return glm::distance(world[from].position, world[to].position); };
  const double length = span(chain.upper, chain.lower) + span(chain.lower, chain.end);
  const double reach = std::max(kNearlyStraight * length, span(chain.upper, chain.target));
  const glm::dvec3 above = world[chain.upper].position - goal;
  const double height = std::sqrt(std::max(reach * reach - above.x * above.x - above.z * above.z, 0.0));
  return std::clamp(above.y - height, 0.0, kMostDrop * length);
}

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
  const int body = FindBody(rig, solver.chains());
  CopiedKeys keys;
  // Those that lower the body, and keep the other feet and pinned hands where they were.
  CopiedKeys crouch;
  double deepest = 0;
  for (int64_t frame = from; frame <= to; ++frame) {
    const double seconds = std::min(clip.frame_rate.Seconds(frame), clip.length);
    const std::vector<Transform> beneath = under.At(seconds);
    std::vector<Transform> pose = shown.At(seconds);
    const std::vector<WorldTransform> world = WorldOf(rig, pose);
    const auto key = [&](int joint, v1::Channel channel, const Transform& wanted, CopiedKeys& into) {
      into[{{rig.joints[joint].name, channel}, kPinLayer}].push_back(
          {seconds - clip.frame_rate.Seconds(from), ChannelOf(OffsetBetween(beneath[joint], wanted), channel)});
    };
    const auto outside = static_cast<double>(std::max<int64_t>({first - frame, frame - last, 0}));
    const double weight = glm::smoothstep(0.0, 1.0, 1 - outside / static_cast<double>(margin));
    const glm::dvec3 goal = glm::mix(world[chain->target].position, pin.position, weight);
    if (body != Joint::kNoParent) {
      const double drop = DropToReach(world, *chain, goal);
      deepest = std::max(deepest, drop);
      const int parent = rig.joints[body].parent;
      pose[body].translation =
          Within(parent < 0 ? WorldTransform() : world[parent], world[body].position - glm::dvec3(0, drop, 0));
      key(body, v1::CHANNEL_TRANSLATION, pose[body], crouch);
    }
    const std::vector<WorldTransform> lowered = WorldOf(rig, pose);
    for (const LimbSolver::Chain& each : solver.chains()) {
      const WorldTransform& parent = lowered[rig.joints[each.target].parent];
      const WorldTransform& free = world[each.target];
      if (&each == &*chain) {
        const Transform wanted = PlacedUnder(parent, goal, glm::slerp(free.rotation, pin.rotation, weight));
        for (const v1::Channel channel : {v1::CHANNEL_TRANSLATION, v1::CHANNEL_ROTATION})
          key(chain->target, channel, wanted, keys);
      } else if (!each.name.ends_with("Arm") ||
                 FindTrack(clip, {{TargetName(each.name), v1::CHANNEL_TRANSLATION}, kPinLayer})) {
        key(each.target, v1::CHANNEL_TRANSLATION, PlacedUnder(parent, free.position, free.rotation), crouch);
      }
    }
  }
  if (deepest > kNoDrop) {
    keys.merge(crouch);
    Warn(warnings, absl::StrFormat("%s is lowered by up to %.2f cm, so that %s can reach.",
                                   Quoted(rig.joints[body].name), 100 * deepest, Quoted(limb)));
  }
  KEYREEL_ASSIGN_OR_RETURN(KeyEdit edit, PasteKeys(clip, rig, keys, clip.frame_rate.Seconds(from)));
  Bundle pinned = rigged;
  pinned.clip = std::move(edit.clip);
  WarnOfSlip(pinned, *chain, first, last, pin.position, warnings);
  return pinned;
}

}  // namespace keyreel
