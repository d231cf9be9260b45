#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "core/formats/roblox/clips.h"
#include "core/formats/roblox/opaque.h"
#include "core/platform/status.h"
#include "keyreel/edit/keyframes.h"
#include "keyreel/model/limits.h"

namespace keyreel::roblox {
namespace {

// The order of siblings means nothing to the game, so it is kept only while it takes little of a manifest.
constexpr size_t kMostOrderBytes = size_t{2} << 20;
// A CFrame that the model's floats may change by more than this is also kept as it was saved.
constexpr float kExactEnough = 2e-5F;
constexpr float kFarStuds = 32;

struct TimedKeyframe {
  double time = 0;
  Instance instance;
  // The writer would not make this tree, or would not put its siblings in this order, from the model alone.
  bool unusual = false;
  bool reordered = false;
  Keyframe model;
};

// A Pose or NumberPose that could be the key of its joint or curve at one time.
struct Candidate {
  Instance* instance = nullptr;
  TimedKeyframe* keyframe = nullptr;
  Pose pose;
  double value = 0;
  bool in_place = true;
  bool known_easing = true;

  std::tuple<bool, bool> Rank() const { return {pose.weight != 0, in_place}; }
};

bool IsLabel(const std::string& text) { return !text.empty() && text.size() <= kMaxNameBytes; }

bool HoldsOnlyStubs(const Instance& instance) {
  return instance.properties.size() == 1 && instance.properties.front().name == kStubKey &&
         std::all_of(instance.children.begin(), instance.children.end(), HoldsOnlyStubs);
}

class SequenceReader {
 public:
  SequenceReader(const JointFinder& joints, Findings& findings)
      : joints_(joints), skeleton_(joints.skeleton()), findings_(findings) {}

  absl::StatusOr<Clip> Read(Instance& sequence) {
    KEYREEL_ASSIGN_OR_RETURN(std::vector<TimedKeyframe> keyframes, TakeKeyframes(sequence));
    std::vector<double> times;
    std::vector<Keyframe> models;
    for (auto first = keyframes.begin(), last = first; first != keyframes.end(); first = last) {
      while (last != keyframes.end() && last->time == first->time) ++last;
      const absl::Status status = ReadMoment(absl::MakeSpan(&*first, last - first));
      if (!status.ok()) return About(absl::StrCat("the Keyframe at ", first->time, " s"), status);
      times.push_back(first->time);
    }
    models.reserve(keyframes.size());
    for (TimedKeyframe& keyframe : keyframes) models.push_back(std::move(keyframe.model));
    KEYREEL_ASSIGN_OR_RETURN(Bundle bundle, FromKeyframes(models, &skeleton_));
    Clip clip = *std::move(bundle.clip);
    clip.frame_rate = RateOf(times);
    for (const auto& [name, curve] : clip.curves) clip.curve_kinds[name] = v1::CURVE_KIND_MORPH;
    return clip;
  }

 private:
  static absl::StatusOr<std::vector<TimedKeyframe>> TakeKeyframes(Instance& sequence) {
    std::vector<TimedKeyframe> keyframes;
    for (Instance& child : std::exchange(sequence.children, {})) {
      if (child.class_name != "Keyframe") {
        sequence.children.push_back(std::move(child));
        continue;
      }
      const absl::StatusOr<double> time = child.Number("Time", 0);
      if (!time.ok()) return About(absl::StrCat("Keyframe ", keyframes.size()), time.status());
      child.Erase("Time");
      keyframes.push_back({ToSeconds(static_cast<float>(*time)), std::move(child)});
    }
    std::stable_sort(keyframes.begin(), keyframes.end(), [](const auto& a, const auto& b) { return a.time < b.time; });
    return keyframes;
  }

  // The Keyframes at one time.
  absl::Status ReadMoment(absl::Span<TimedKeyframe> keyframes) {
    poses_.clear();
    numbers_.clear();
    for (TimedKeyframe& keyframe : keyframes) {
      keyframe.model.time = keyframe.time;
      keyframe.unusual = keyframes.size() > 1;
      KEYREEL_RETURN_IF_ERROR(Visit(keyframe.instance, JointFinder::kNone, true, keyframe));
      TakeEvents(keyframe);
    }
    for (auto& [joint, candidate] : poses_) TakePose(candidate);
    for (auto& [name, candidate] : numbers_) TakeNumber(candidate);
    for (TimedKeyframe& keyframe : keyframes) {
      const bool needed = keyframe.unusual || !HoldsOnlyStubs(keyframe.instance);
      if (needed || (keyframe.reordered && order_bytes_ < kMostOrderBytes)) {
        keyframe.model.opaque = EncodeOpaque(keyframe.instance, findings_);
        if (!needed) order_bytes_ += keyframe.model.opaque.size();
      }
      keyframe.instance = {};
    }
    return absl::OkStatus();
  }

  // Only Poses that hang from the Keyframe through other Poses are `played`.
  absl::Status Visit(Instance& holder, int holder_joint, bool played, TimedKeyframe& keyframe) {
    int previous = JointFinder::kNone;
    for (Instance& child : holder.children) {
      const bool is_pose = played && child.class_name == "Pose";
      int joint = JointFinder::kNone;
      absl::Status status;
      if (is_pose) {
        const bool top = &holder == &keyframe.instance;
        joint = joints_.Find(top ? "" : holder.name(), child.name());
        status = OfferPose(child, joint, top, holder_joint, keyframe);
        keyframe.reordered |= joint < previous;
      } else if (child.class_name == "NumberPose") {
        status = OfferNumber(child, keyframe);
      }
      if (!status.ok()) return About(child.class_name + " " + Quoted(child.name()), status);
      previous = is_pose ? joint : static_cast<int>(kMaxJoints);
      KEYREEL_RETURN_IF_ERROR(Visit(child, joint, is_pose, keyframe));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Candidate> ReadKey(Instance& instance, TimedKeyframe& keyframe) {
    KEYREEL_ASSIGN_OR_RETURN(const double weight, instance.Number("Weight", 1));
    KEYREEL_ASSIGN_OR_RETURN(const double style, instance.Number("EasingStyle", 0));
    KEYREEL_ASSIGN_OR_RETURN(const double direction, instance.Number("EasingDirection", 0));
    const std::optional<v1::Easing> easing = ToEasing(style, direction);
    if (!easing) findings_.Add("this release does not know some easings of {}, which play as linear.", instance.name());
    if (weight != 0 && weight != 1) {
      findings_.Add("some weights of {} are neither 0 nor 1. They are kept, but play as 1.", instance.name());
    }
    return Candidate{.instance = &instance,
                     .keyframe = &keyframe,
                     .pose = {.weight = static_cast<float>(weight), .easing = easing.value_or(v1::EASING_LINEAR)},
                     .known_easing = easing.has_value()};
  }

  absl::Status OfferPose(Instance& instance, int joint, bool top, int holder_joint, TimedKeyframe& keyframe) {
    KEYREEL_ASSIGN_OR_RETURN(Candidate candidate, ReadKey(instance, keyframe));
    const Value* saved = instance.Find("CFrame");
    const auto cframe = instance.Get<CFrame>("CFrame");
    if ((saved != nullptr && !std::holds_alternative<CFrame>(*saved)) || !IsFinite(cframe)) {
      return Invalid("its CFrame is not twelve finite numbers. Fix or remove the Pose.");
    }
    const bool keyed = candidate.pose.weight != 0;
    const bool moves = cframe != CFrame();
    if (top && keyed && Difference(cframe, {}) > kExactEnough) {
      findings_.Add(
          "a Pose at the top of a Keyframe moves nothing in the game, so those of {} are kept but not played.",
          instance.name());
    }
    if (joint == JointFinder::kNone) {
      findings_.Add("the rig has no joint for {}. Those Poses are kept for Roblox files, but not played.",
                    instance.name());
      return absl::OkStatus();
    }
    const int parent = skeleton_.joints[joint].parent;
    if (top ? moves || parent != Joint::kNoParent : moves && !keyed) return absl::OkStatus();
    candidate.in_place = top || (parent == holder_joint && parent != Joint::kNoParent);
    keyframe.unusual |= !candidate.in_place;
    Frame frame = ToFrame(cframe);
    frame.position /= joints_.scale(joint);
    candidate.pose.name = skeleton_.joints[joint].name;
    candidate.pose.delta = frame.ToTransform();
    Offer(std::move(candidate), poses_[joint]);
    return absl::OkStatus();
  }

  absl::Status OfferNumber(Instance& instance, TimedKeyframe& keyframe) {
    KEYREEL_ASSIGN_OR_RETURN(Candidate candidate, ReadKey(instance, keyframe));
    KEYREEL_ASSIGN_OR_RETURN(candidate.value, instance.Number("Value", 0));
    keyframe.unusual = true;
    const std::string name = ToUtf8(instance.name());
    candidate.pose.name = name;
    if (candidate.pose.weight != 0 && IsLabel(name)) Offer(std::move(candidate), numbers_[name]);
    return absl::OkStatus();
  }

  // Among equals the later wins. The loser stays whole in its Keyframe's tree.
  void Offer(Candidate candidate, Candidate& best) {
    if (best.instance != nullptr && best.pose.weight != 0 && candidate.pose.weight != 0 &&
        !(best.pose.delta == candidate.pose.delta && best.value == candidate.value)) {
      findings_.Add("two keys of {} are at one time. Both are kept for Roblox files, but only one is played.",
                    candidate.pose.name);
    }
    if (best.instance == nullptr || candidate.Rank() >= best.Rank()) best = std::move(candidate);
  }

  static void Strip(const Candidate& candidate) {
    MakeStub(candidate.pose.name, *candidate.instance);
    if (!candidate.known_easing) return;
    candidate.instance->Erase("EasingStyle");
    candidate.instance->Erase("EasingDirection");
  }

  void TakePose(Candidate& candidate) {
    Instance& instance = *candidate.instance;
    const auto cframe = instance.Get<CFrame>("CFrame");
    const float lost = Difference(ToCFrame(ToFrame(cframe)), cframe);
    if (Difference(ToCFrame({.rotation = ToFrame(cframe).rotation}), {.rows = cframe.rows}) > 1e-2F) {
      findings_.Add("CFrames of {} are scaled or mirrored. They are kept for Roblox files, but play as rotations.",
                    instance.name());
    }
    if (lost <= kExactEnough && glm::length(cframe.position) <= kFarStuds) instance.Erase("CFrame");
    if (!candidate.in_place && !skeleton_.placeholder && candidate.pose.weight != 0) {
      findings_.Add("the Poses of {} have other parents than in the rig. They were matched by name.", instance.name());
    }
    instance.Erase("Weight");
    Strip(candidate);
    candidate.keyframe->model.poses.push_back(std::move(candidate.pose));
  }

  static void TakeNumber(const Candidate& candidate) {
    const auto value = static_cast<float>(candidate.value);
    if (value == candidate.value) candidate.instance->Erase("Value");
    if (candidate.pose.weight == 1) candidate.instance->Erase("Weight");
    Strip(candidate);
    candidate.keyframe->model.numbers.push_back({candidate.pose.name, value, candidate.pose.easing});
  }

  void TakeEvents(TimedKeyframe& keyframe) {
    for (Instance& child : keyframe.instance.children) {
      if (child.class_name != "KeyframeMarker") continue;
      Marker marker{ToUtf8(child.name()), ToUtf8(child.Get<std::string>("Value"))};
      if (!IsLabel(marker.name)) {
        findings_.Add("the markers {} are kept for Roblox files, but no event can have such a name.", marker.name);
        continue;
      }
      child.Erase("Value");
      MakeStub(marker.name, child);
      keyframe.model.markers.push_back(std::move(marker));
    }
    if (const std::string name = ToUtf8(keyframe.instance.name()); IsLabel(name)) {
      MakeStub(name, keyframe.instance);
      keyframe.model.name = name;
    }
  }

  const JointFinder& joints_;
  const Skeleton& skeleton_;
  Findings& findings_;
  size_t order_bytes_ = 0;
  // The best so far at the time being read.
  std::map<int, Candidate> poses_;
  std::map<std::string, Candidate> numbers_;
};

}  // namespace

absl::StatusOr<Clip> ReadSequence(Instance& sequence, const JointFinder& joints, Findings& findings) {
  return SequenceReader(joints, findings).Read(sequence);
}

}  // namespace keyreel::roblox
