#include <algorithm>

#include "core/codec/compressed/open_stream.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// Keys that are this far apart are never taken for each other.
constexpr double kKeyGap = 2.5 * kSampleTolerance;

struct KeyPlan {
  std::vector<double> times;
  std::vector<v1::Easing> easings;
  // Shared by the tracks that have every key.
  KeyTimes all;
};

// The two sides of a jump become a stepped key, and another just after it.
KeyPlan PlanKeys(const Timeline& timeline, FrameRate rate) {
  KeyPlan plan;
  const std::vector<double> times = timeline.Times();
  for (size_t sample = 0; sample < times.size(); ++sample) {
    const bool jumps = sample + 1 < times.size() && times[sample + 1] - times[sample] <= kSampleTolerance;
    const double time = jumps ? times[sample] - kKeyGap : times[sample];
    if (jumps && time - (plan.times.empty() ? 0 : plan.times.back()) < kKeyGap) {
      if (!plan.easings.empty()) plan.easings.back() = v1::EASING_STEP;
      continue;
    }
    plan.times.push_back(time);
    plan.easings.push_back(jumps || timeline.stepped ? v1::EASING_STEP : v1::EASING_LINEAR);
  }
  plan.all = KeyTimes::Listed(plan.times, timeline.rate.value_or(rate));
  return plan;
}

// A track or curve in the making.
struct Draft {
  int width = 0;
  // The first of the plan's keys that it has, and whether it needs any more.
  size_t first = 0;
  bool changes = false;
  std::vector<float> values;

  bool Wants(size_t key) const { return key == first || (changes && key > first); }

  void AddRotation(glm::quat rotation) {
    if (!values.empty()) {
      const float* last = &values[values.size() - kRotationWidth];
      if (glm::dot(glm::quat(last[3], last[0], last[1], last[2]), rotation) < 0) rotation = -rotation;
    }
    values.insert(values.end(), {rotation.x, rotation.y, rotation.z, rotation.w});
  }

  void Add(v1::Channel channel, const Transform& local) {
    if (channel == v1::CHANNEL_ROTATION) return AddRotation(local.rotation);
    const glm::vec3& vector = channel == v1::CHANNEL_TRANSLATION ? local.translation : local.scale;
    values.insert(values.end(), {vector.x, vector.y, vector.z});
  }

  absl::StatusOr<TrackPtr> Finish(const KeyPlan& plan) {
    Keys keys{.values = std::move(values)};
    const auto begin = static_cast<ptrdiff_t>(first);
    const auto end = static_cast<ptrdiff_t>(changes ? plan.times.size() : first + 1);
    keys.times =
        changes && first == 0 ? plan.all : KeyTimes::Listed({plan.times.begin() + begin, plan.times.begin() + end});
    if (changes) keys.easings.assign(plan.easings.begin() + begin, plan.easings.end());
    return Track::Create(width, std::move(keys));
  }
};

struct JointDraft {
  size_t joint;
  v1::Channel channel;
  Draft draft;
};

std::vector<JointDraft> DraftTracks(const StreamHead& head, const KeyPlan& plan) {
  std::vector<JointDraft> drafts;
  for (size_t joint = 0; joint < head.joints.size(); ++joint) {
    const JointCode& code = head.joints[joint];
    const size_t first = std::ranges::lower_bound(plan.times, code.start - kSampleTolerance) - plan.times.begin();
    for (int kind = 0; kind < 3 && first < plan.times.size(); ++kind) {
      const auto channel = static_cast<v1::Channel>(v1::CHANNEL_TRANSLATION + kind);
      const bool changes = std::ranges::any_of(absl::MakeConstSpan(code.steps).subspan(3 * kind, 3),
                                               [](float step) { return step != 0; });
      if (code.tracked[kind]) drafts.push_back({joint, channel, {WidthOf(channel), first, changes}});
    }
  }
  return drafts;
}

}  // namespace

absl::StatusOr<Clip> Decompress(const Skeleton& skeleton, const Clip& clip) {
  if (!clip.compressed) return clip;
  KEYREEL_ASSIGN_OR_RETURN(const CompressedClip played, CompressedClip::Open(clip.compressed));
  const StreamHead& head = played.stream_->head;
  if (head.joints.size() != skeleton.joints.size()) {
    return Invalid("the clip was compressed for ", head.joints.size(), " joints, but its skeleton has ",
                   skeleton.joints.size(), ". Use the skeleton that it came with.");
  }
  const KeyPlan plan = PlanKeys(head.timeline, clip.frame_rate);
  std::vector<JointDraft> tracks = DraftTracks(head, plan);
  std::vector<Draft> curves;
  curves.reserve(head.curves.size());
  for (const CurveCode& curve : head.curves) curves.push_back({.width = kCurveWidth, .changes = curve.step != 0});

  LocalPose pose(head.joints.size());
  std::vector<float> values(curves.size());
  for (size_t key = 0; key < plan.times.size(); ++key) {
    played.SamplePose(plan.times[key], pose);
    played.SampleCurves(plan.times[key], absl::MakeSpan(values));
    for (auto& [joint, channel, draft] : tracks) {
      if (draft.Wants(key)) draft.Add(channel, pose.Get(joint));
    }
    for (size_t curve = 0; curve < curves.size(); ++curve) {
      if (curves[curve].Wants(key)) curves[curve].values.push_back(values[curve]);
    }
  }

  Clip plain = clip;
  plain.compressed = nullptr;
  for (auto& [joint, channel, draft] : tracks) {
    const TrackTarget target{skeleton.joints[joint].name, channel};
    KEYREEL_ASSIGN_OR_RETURN(plain.tracks[target], draft.Finish(plan));
  }
  for (size_t curve = 0; curve < curves.size(); ++curve) {
    KEYREEL_ASSIGN_OR_RETURN(plain.curves[head.curves[curve].name], curves[curve].Finish(plan));
  }
  return plain;
}

}  // namespace keyreel
