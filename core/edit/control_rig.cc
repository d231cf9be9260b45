#include "keyreel/edit/control_rig.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_format.h"
#include "core/edit/bake_poses.h"
#include "core/edit/body.h"
#include "core/edit/build.h"
#include "core/edit/refit.h"
#include "core/edit/rest_frame.h"
#include "core/edit/rig_parts.h"
#include "core/edit/thin_keys.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/settings.h"

namespace keyreel {
namespace {

constexpr int kBendSamples = 120;
constexpr int kThinningTries = 10;

std::vector<v1::Limb> GuessLimbs(const Skeleton& skeleton) {
  using namespace humanoid;
  const Body body = GuessBody(skeleton);
  std::vector<v1::Limb> limbs;
  for (const int first : {kUpperArm, kUpperLeg}) {
    for (const Side side : kSides) {
      const int upper = body.At(side, first);
      const int lower = body.At(side, first + 1);
      const int end = body.At(side, first + 2);
      if (!IsBelow(skeleton, lower, upper) || !IsBelow(skeleton, end, lower)) continue;
      v1::Limb& limb = limbs.emplace_back();
      limb.set_name(absl::StrCat(side == kLeft ? "Left" : "Right", first == kUpperArm ? "Arm" : "Leg"));
      limb.set_upper(skeleton.joints[upper].name);
      limb.set_lower(skeleton.joints[lower].name);
      limb.set_end(skeleton.joints[end].name);
    }
  }
  return limbs;
}

absl::Status CheckLimbs(const Skeleton& skeleton, const Clip& clip, const std::vector<v1::Limb>& limbs) {
  const JointIndex joints = IndexJoints(skeleton);
  std::set<std::string> used;
  for (const v1::Limb& limb : limbs) {
    const std::string which = "limb " + Quoted(limb.name());
    if (!humanoid::IsBelow(skeleton, joints.at(limb.lower()), joints.at(limb.upper())) ||
        !humanoid::IsBelow(skeleton, joints.at(limb.end()), joints.at(limb.lower()))) {
      return Invalid(which, ": its end must hang from its lower joint, and that from its upper one. Choose others.");
    }
    for (const std::string& joint : {limb.upper(), limb.lower(), limb.end()}) {
      if (!used.insert(joint).second) return Invalid(which, " shares ", Quoted(joint), " with another. Remove one.");
    }
    if (joints.contains(TargetName(limb.name())) || joints.contains(PoleName(limb.name())) ||
        clip.curves.contains(TargetName(limb.name()))) {
      return Invalid(which, ": a joint or a curve has the name of one of its controls. Rename the limb.");
    }
  }
  return absl::OkStatus();
}

// Where the pole goes, in the upper joint's space: ahead of the knee, the way that it bends in this clip.
glm::dvec3 NeutralPole(const Bundle& bundle, const v1::Limb& limb, const JointIndex& joints) {
  const int upper = joints.at(limb.upper());
  const std::vector<WorldTransform> rest = WorldRest(bundle.skeleton);
  const auto place = [&](const std::vector<WorldTransform>& world, const std::string& joint) {
    return Within(world[upper], world[joints.at(joint)].position);
  };
  const glm::dvec3 knee = place(rest, limb.lower());
  const double size = glm::length(knee);
  // A limb that never bends is taken to do as a knee or an elbow does, on a figure that faces +Z.
  const bool leg = rest[joints.at(limb.end())].position.y < rest[upper].position.y && !limb.name().ends_with("Arm");
  glm::dvec3 ahead =
      glm::normalize(glm::inverse(rest[upper].basis) * glm::dvec3(0.01, 0.02, leg ? 1 : -1)) * (1e-6 * size);
  const KeyedPoses poses(bundle.skeleton, *bundle.clip);
  for (int sample = 0; sample <= kBendSamples; ++sample) {
    const auto world =
        sample == 0 ? rest : WorldOf(bundle.skeleton, poses.At(bundle.clip->length * sample / kBendSamples));
    const glm::dvec3 fold = knee - place(world, limb.end());
    const glm::dvec3 bend = fold - knee * glm::dot(fold, knee) / (size * size);
    if (glm::length(bend) > 1e-3 * size) ahead += bend;
  }
  return knee + glm::normalize(ahead - knee * glm::dot(ahead, knee) / (size * size)) * size;
}

absl::StatusOr<Skeleton> WithControls(const Bundle& bundle, const std::vector<v1::Limb>& limbs, bool baked) {
  Skeleton rig = bundle.skeleton;
  const JointIndex joints = IndexJoints(rig);
  const std::vector<WorldTransform> rest = WorldRest(rig);
  const auto top = static_cast<int>(rig.joints.size());
  rig.joints.push_back({kRigJoint});
  // Playback takes a locked root's travel out, and must take it from the controls too.
  const v1::ClipSettings& settings = bundle.clip->settings;
  const bool locked = settings.enable_root_motion() || settings.force_root_lock();
  const int space = locked ? joints.at(RootJoint(*bundle.clip, bundle.skeleton)) : top;
  const WorldTransform origin = locked ? rest[space] : WorldTransform();
  rig.settings.clear_limbs();
  for (const v1::Limb& limb : limbs) {
    const int upper = joints.at(limb.upper());
    const int end = joints.at(limb.end());
    const glm::dvec3 pole = NeutralPole(bundle, limb, joints);
    if (!std::isfinite(glm::length(pole)))
      return Invalid("limb ", Quoted(limb.name()), " has a bone of no length. Choose other joints.");
    *rig.settings.add_limbs() = limb;
    rig.joints.push_back({TargetName(limb.name()), end});
    rig.joints.push_back({PoleName(limb.name()), upper, {.translation = pole}});
    if (!baked) continue;
    rig.joints.end()[-2] = {TargetName(limb.name()), space,
                            PlacedUnder(origin, rest[end].position, rest[end].rotation)};
    rig.joints.back() = {
        PoleName(limb.name()), space, {Within(origin, rest[upper].position + rest[upper].basis * pole)}};
  }
  return rig;
}

std::vector<bool> DrivenJoints(const Skeleton& skeleton, const Clip& clip) {
  std::vector<bool> driven;
  driven.reserve(skeleton.joints.size());
  for (const Joint& joint : skeleton.joints) driven.push_back(clip.tracks.contains({joint.name, v1::CHANNEL_ROTATION}));
  return driven;
}

// The backward solve: each control goes to where the joints have put it.
absl::Status KeyControls(const Skeleton& rig, Clip& clip) {
  const LimbSolver solver(rig);
  const KeyedPoses poses(rig, clip);
  const auto pose_at = [&](double seconds) {
    std::vector<Transform> pose = poses.At(seconds);
    const std::vector<WorldTransform> world = WorldOf(rig, pose);
    for (const LimbSolver::Chain& chain : solver.chains()) {
      const WorldTransform& space = world[rig.joints[chain.target].parent];
      const WorldTransform& upper = world[chain.upper];
      pose[chain.target] = PlacedUnder(space, world[chain.end].position, world[chain.end].rotation);
      pose[chain.pole].translation = Within(space, upper.position + upper.basis * chain.neutral_pole);
    }
    return pose;
  };
  KEYREEL_ASSIGN_OR_RETURN(clip.tracks, BakePoses(clip, rig, DrivenJoints(rig, clip), pose_at));
  std::erase_if(clip.layers, [](const KeyLayer& layer) { return !layer.muted; });
  clip.tracks_start_at_first_key = false;
  return absl::OkStatus();
}

absl::Status Thin(const Skeleton& rig, double metres, Clip& clip) {
  // A joint's turn moves all that hangs from it.
  const std::vector<WorldTransform> rest = WorldRest(rig);
  const std::vector<double> units = TranslationUnits(rig);
  const size_t own = CountOwnJoints(rig);
  double size = 0;
  for (size_t joint = 0; joint < own; ++joint)
    size = std::max(size, glm::distance(rest[joint].position, rest[0].position));
  std::vector<double> reach(rest.size(), std::max(size / 10, 1e-6));
  for (size_t joint = own; joint-- > 0;) {
    const int parent = rig.joints[joint].parent;
    if (parent >= 0)
      reach[parent] =
          std::max(reach[parent], reach[joint] + glm::distance(rest[joint].position, rest[parent].position));
  }
  const JointIndex joints = IndexJoints(rig);
  for (auto& [target, track] : clip.tracks) {
    const int joint = joints.at(target.joint);
    const double lever = target.channel == v1::CHANNEL_TRANSLATION ? units[joint] : reach[joint];
    KEYREEL_ASSIGN_OR_RETURN(track, ThinKeys(track, metres / lever, clip.frame_rate));
  }
  return absl::OkStatus();
}

uint64_t CountKeys(const Clip& clip) {
  uint64_t keys = 0;
  for (const auto& [target, track] : clip.tracks) keys += track->size();
  return keys;
}

// The furthest that a joint of `plain` is from its place in `rigged`, at any frame.
double Drift(const Bundle& plain, const Bundle& rigged) {
  const KeyedPoses before(plain.skeleton, *plain.clip);
  const KeyedPoses after(rigged.skeleton, *rigged.clip);
  const LimbSolver solver(rigged.skeleton);
  double most = 0;
  for (int64_t frame = 0, last = SampledFrames(*plain.clip); frame <= last; ++frame) {
    const double seconds = plain.clip->frame_rate.Seconds(frame);
    std::vector<Transform> pose = after.At(seconds);
    solver.Solve({}, absl::MakeSpan(pose));
    const std::vector<WorldTransform> was = WorldOf(plain.skeleton, before.At(seconds));
    const std::vector<WorldTransform> now = WorldOf(rigged.skeleton, pose);
    for (size_t joint = 0; joint < was.size(); ++joint)
      most = std::max(most, glm::distance(was[joint].position, now[joint].position));
  }
  return most;
}

}  // namespace

std::vector<v1::Limb> LimbsOf(const Skeleton& skeleton) {
  const auto& own = skeleton.settings.limbs();
  return own.empty() ? GuessLimbs(skeleton) : std::vector<v1::Limb>(own.begin(), own.end());
}

size_t CountOwnJoints(const Skeleton& skeleton) {
  return std::ranges::find(skeleton.joints, kRigJoint, &Joint::name) - skeleton.joints.begin();
}

absl::StatusOr<Bundle> ToRig(const Bundle& bundle, const RigOptions& options, std::vector<std::string>* warnings) {
  if (!bundle.clip) return Invalid("only a clip can have a control rig. Bake it to a clip first.");
  if (IsRigged(bundle.skeleton)) return Invalid("it has a control rig already. Bake that to its joints first.");
  KEYREEL_RETURN_IF_ERROR(CheckEditable(*bundle.clip));
  if (!(options.tolerance >= 0)) return Invalid("the tolerance is ", options.tolerance, " m. Give one from 0.");
  const std::vector<v1::Limb> limbs = LimbsOf(bundle.skeleton);
  KEYREEL_RETURN_IF_ERROR(CheckLimbs(bundle.skeleton, *bundle.clip, limbs));
  if (limbs.empty())
    Warn(warnings, "no arms or legs were found, so there is no inverse kinematics. List the skeleton's limbs.");
  Bundle rigged = bundle;
  KEYREEL_ASSIGN_OR_RETURN(rigged.skeleton, WithControls(bundle, limbs, options.bake));
  Clip& clip = *rigged.clip;
  for (const v1::Limb& limb : limbs) {
    KEYREEL_ASSIGN_OR_RETURN(clip.curves[TargetName(limb.name())], Track::Create(kCurveWidth, {KeyTimes(), {1}}));
  }
  for (const KeyLayer& layer : clip.layers) {
    if (options.bake && !layer.muted)
      Warn(warnings, absl::StrCat("the layer ", Quoted(layer.name), " is baked into the controls."));
  }
  if (options.bake) KEYREEL_RETURN_IF_ERROR(KeyControls(rigged.skeleton, clip));
  if (options.bake && options.tolerance > 0) {
    const Clip dense = clip;
    double drift = 0;
    // Errors add up along a chain, and grow at a straight knee, so each try is measured. The last drops almost nothing.
    for (int tries = 0; tries < kThinningTries && (tries == 0 || drift > options.tolerance); ++tries) {
      clip = dense;
      const double metres = tries + 1 < kThinningTries ? std::ldexp(options.tolerance, -1 - tries) : 0;
      KEYREEL_RETURN_IF_ERROR(Thin(rigged.skeleton, metres, clip));
      drift = Drift(bundle, rigged);
    }
    Warn(warnings, absl::StrFormat("%d of %d keys were kept, which moves a joint by %.3f cm at most.", CountKeys(clip),
                                   CountKeys(dense), 100 * drift));
  }
  KEYREEL_RETURN_IF_ERROR(Validate(rigged));
  return rigged;
}

absl::StatusOr<Bundle> FromRig(const Bundle& rigged) {
  if (!rigged.clip || !IsRigged(rigged.skeleton)) return rigged;
  KEYREEL_RETURN_IF_ERROR(CheckEditable(*rigged.clip));
  const Skeleton& rig = rigged.skeleton;
  const LimbSolver solver(rig);
  const KeyedPoses poses(rig, *rigged.clip);
  std::vector<bool> moved(solver.chains().size());
  // Frames are planned from tracks, and the limbs' curves count too.
  Clip timing = *rigged.clip;
  for (const LimbSolver::Chain& chain : solver.chains()) {
    const auto curve = timing.curves.find(TargetName(chain.name));
    if (curve != timing.curves.end()) timing.tracks[{curve->first}] = curve->second;
  }
  KEYREEL_ASSIGN_OR_RETURN(
      auto solved, BakePoses(timing, rig, std::vector<bool>(rig.joints.size(), true), [&](double seconds) {
        std::vector<Transform> pose = poses.At(seconds);
        const std::vector<bool> turned = solver.Solve(poses.CurvesAt(seconds), absl::MakeSpan(pose));
        for (size_t limb = 0; limb < moved.size(); ++limb) moved[limb] = moved[limb] || turned[limb];
        return pose;
      }));
  Bundle plain = rigged;
  Clip& clip = *plain.clip;
  plain.skeleton.joints.resize(CountOwnJoints(rig));
  const JointIndex own = IndexJoints(plain.skeleton);
  const auto is_control = [&](const auto& track) { return !own.contains(track.first.joint); };
  std::erase_if(clip.tracks, is_control);
  for (size_t limb = 0; limb < moved.size(); ++limb) {
    const LimbSolver::Chain& chain = solver.chains()[limb];
    clip.curves.erase(TargetName(chain.name));
    clip.curve_kinds.erase(TargetName(chain.name));
    for (const int joint : moved[limb] ? std::vector{chain.upper, chain.lower, chain.end} : std::vector<int>()) {
      // What a layer adds depends on the joint's own rotation, so all of the joint's channels are baked.
      for (const v1::Channel channel : kChannels) {
        const TrackTarget target{rig.joints[joint].name, channel};
        clip.tracks.erase(target);
        clip.tracks.insert(solved.extract(target));
        for (KeyLayer& layer : clip.layers) {
          if (!layer.muted) layer.tracks.erase(target);
        }
      }
    }
  }
  for (KeyLayer& layer : clip.layers) std::erase_if(layer.tracks, is_control);
  // One that was for the controls alone goes with them.
  std::erase_if(clip.layers, [&](const KeyLayer& layer) {
    return layer.tracks.empty() && !std::ranges::find(rigged.clip->layers, layer.name, &KeyLayer::name)->tracks.empty();
  });
  std::erase_if(plain.skeleton.sockets, [&](const Socket& socket) { return !own.contains(socket.joint); });
  const auto same = [](const v1::Limb& a, const v1::Limb& b) { return a.SerializeAsString() == b.SerializeAsString(); };
  if (std::ranges::equal(rig.settings.limbs(), GuessLimbs(plain.skeleton), same)) plain.skeleton.settings.clear_limbs();
  KEYREEL_ASSIGN_OR_RETURN(clip, FinishEdit(*rigged.clip, plain.skeleton, clip));
  KEYREEL_RETURN_IF_ERROR(Validate(plain));
  return plain;
}

}  // namespace keyreel
