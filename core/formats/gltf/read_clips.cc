#include "core/formats/gltf/read_clips.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "absl/strings/ascii.h"
#include "core/formats/gltf/accessors.h"
#include "core/formats/gltf/extras.h"
#include "core/formats/gltf/times.h"
#include "core/model/clip_rules.h"
#include "core/model/messages.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel::gltf {
namespace {

// What a track costs beyond its keys.
constexpr uint64_t kTrackBytes = 256;

v1::Channel ChannelOf(absl::string_view path) {
  for (const v1::Channel channel : {v1::CHANNEL_TRANSLATION, v1::CHANNEL_ROTATION, v1::CHANNEL_SCALE}) {
    if (path == ChannelName(channel)) return channel;
  }
  return v1::CHANNEL_UNSPECIFIED;
}

absl::StatusOr<v1::Easing> EasingOf(const tinygltf::AnimationSampler& sampler) {
  const std::string name = absl::AsciiStrToUpper(sampler.interpolation);
  if (name == "LINEAR") return v1::EASING_LINEAR;
  if (name == "STEP") return v1::EASING_STEP;
  if (name == "CUBICSPLINE") return v1::EASING_CUBIC;
  return Invalid("it has the interpolation ", Quoted(name), ". Export it with LINEAR, STEP or CUBICSPLINE.");
}

bool IsStandIn(const Input& input, size_t animation, size_t channel) {
  return Member(OurExtras(Element(Member(input.Item("animations", animation), "channels"), channel)), "stand_in") ==
         true;
}

// The `width` numbers at `offset` in every `stride`.
std::vector<float> Column(const std::vector<float>& numbers, size_t offset, size_t width, size_t stride) {
  std::vector<float> column;
  column.reserve(numbers.size() / stride * width);
  for (size_t at = offset; at < numbers.size(); at += stride)
    column.insert(column.end(), &numbers[at], &numbers[at] + width);
  return column;
}

// Splits a sampler's output, in which each key has `count` values side by side.
absl::StatusOr<std::vector<TrackPtr>> SplitOutput(std::vector<float> output, const KeyTimes& times, v1::Easing easing,
                                                  int width, size_t count) {
  const size_t row = width * count;
  const size_t stride = easing == v1::EASING_CUBIC ? 3 * row : row;
  if (output.size() != times.size() * stride) {
    return Invalid("it has ", output.size(), " numbers, but ", times.size(), " keys need ", times.size() * stride,
                   ". Export the file again.");
  }
  std::vector<TrackPtr> tracks;
  for (size_t offset = 0; offset < row; offset += width) {
    Keys keys{.times = times, .easings = {easing}};
    if (easing == v1::EASING_CUBIC) {
      keys.in_tangents = Column(output, offset, width, stride);
      keys.values = Column(output, offset + row, width, stride);
      keys.out_tangents = Column(output, offset + 2 * row, width, stride);
    } else {
      keys.values = count == 1 ? std::exchange(output, {}) : Column(output, offset, width, stride);
    }
    KEYREEL_ASSIGN_OR_RETURN(tracks.emplace_back(), Track::Create(width, std::move(keys)));
  }
  return tracks;
}

// The double-precision times that an accessor's extras give, if they still round to `rounded`.
std::optional<KeyTimes> ExactTimes(Input& input, int accessor, const std::vector<float>& rounded, FrameRate clip_rate) {
  const Json& extras = OurExtras(input.Item("accessors", accessor));
  const auto numerator = IndexOf(Element(Member(extras, "rate"), 0), UINT32_MAX + size_t{1}).value_or(0);
  const auto denominator = IndexOf(Element(Member(extras, "rate"), 1), UINT32_MAX + size_t{1}).value_or(0);
  KeyTimes times;
  if (const auto view = IndexOf(Member(extras, "times"), input.model().bufferViews.size())) {
    if (input.model().bufferViews[*view].byteLength != rounded.size() * sizeof(double)) return std::nullopt;
    const absl::StatusOr<std::string> bytes = input.ReadWholeView(*view);
    if (!bytes.ok()) return std::nullopt;
    std::vector<double> listed(rounded.size());
    std::memcpy(listed.data(), bytes->data(), bytes->size());
    times = KeyTimes::Listed(std::move(listed), clip_rate);
  } else if (numerator != 0 && denominator != 0) {
    times = KeyTimes::Regular(rounded.size(), {static_cast<uint32_t>(numerator), static_cast<uint32_t>(denominator)},
                              NumberOf(Member(extras, "start"), 0));
  } else {
    times = KeyTimes::Listed({rounded.begin(), rounded.end()}, clip_rate);
  }
  return ToFloatTimes(times) == rounded ? std::optional(times) : std::nullopt;
}

class AnimationReader {
 public:
  AnimationReader(Input& input, const Hierarchy& hierarchy, size_t index, bool intact, std::string label)
      : input_(input),
        hierarchy_(hierarchy),
        index_(index),
        animation_(input.model().animations[index]),
        intact_(intact),
        label_(std::move(label)) {}

  // `clip` comes with what the extras said, if they are `described`.
  absl::Status Read(bool described, Clip& clip) {
    for (size_t channel = 0; channel < animation_.channels.size(); ++channel) {
      KEYREEL_RETURN_IF_ERROR(Gather(channel));
    }
    PlaceTimes(described, clip);
    for (const tinygltf::AnimationChannel* channel : channels_) {
      KEYREEL_RETURN_IF_ERROR(About(Subject(*channel), ReadChannel(*channel, clip)));
    }
    // The extras' length counts only while the keys still end there.
    const bool same_end = std::abs(clip.length - end_) <= 2e-6 + 1e-6 * end_;
    if (!same_end || !described) clip.length = end_;
    if (!intact_) clip.tracks_start_at_first_key = false;
    if (!input_.ours()) clip.keyframes.clear();
    return absl::OkStatus();
  }

 private:
  std::string Subject(const tinygltf::AnimationChannel& channel) const {
    return absl::StrCat("the ", channel.target_path, " of node ", Quoted(hierarchy_.nodes[channel.target_node].name));
  }

  // Decides whether to read a channel, and reads its times.
  absl::Status Gather(size_t index) {
    const tinygltf::AnimationChannel& channel = animation_.channels[index];
    const bool weights = channel.target_path == "weights";
    if (channel.target_node < 0 || (weights ? hierarchy_.nodes[channel.target_node].curves.empty()
                                            : ChannelOf(channel.target_path) == v1::CHANNEL_UNSPECIFIED)) {
      input_.Warn(absl::StrCat(label_, ": ", Quoted(channel.target_path),
                               " channels that drive no transform or morph in the scene are left out."));
      return absl::OkStatus();
    }
    if (channel.sampler >= std::ssize(animation_.samplers)) {
      return Invalid(Subject(channel), " uses sampler ", channel.sampler, ", but there are ",
                     animation_.samplers.size(), ". Export the file again.");
    }
    const int accessor = animation_.samplers[channel.sampler].input;
    if (input_.model().accessors[accessor].count == 0) {
      input_.Warn(absl::StrCat(label_, ": channels with no keys are left out."));
      return absl::OkStatus();
    }
    if (!rounded_.contains(accessor)) KEYREEL_RETURN_IF_ERROR(About(Subject(channel), ReadTimes(accessor)));
    if (intact_ && IsStandIn(input_, index_, index)) {
      end_ = std::max<double>(end_, rounded_[accessor].back());
    } else {
      channels_.push_back(&channel);
    }
    return absl::OkStatus();
  }

  absl::Status ReadTimes(int accessor) {
    const size_t count = input_.model().accessors[accessor].count;
    KEYREEL_RETURN_IF_ERROR(CheckCount(count, kMaxKeysPerTrack, "keys in one track"));
    if (count > 1 && !HasData(input_, accessor)) {
      return Invalid("it claims ", count, " keys, but has no times for them. Export the file again.");
    }
    KEYREEL_RETURN_IF_ERROR(input_.Spend(count * sizeof(double)));
    KEYREEL_ASSIGN_OR_RETURN(rounded_[accessor], ReadFloats(input_, accessor, 1));
    KEYREEL_ASSIGN_OR_RETURN(const bool repeats, CheckTimes(rounded_[accessor]));
    if (repeats) input_.Warn(absl::StrCat(label_, ": keys that share a time are read as a jump, microseconds apart."));
    return absl::OkStatus();
  }

  void PlaceTimes(bool described, Clip& clip) {
    std::vector<absl::Span<const float>> inputs;
    for (const auto& [accessor, rounded] : rounded_) {
      const auto exact =
          input_.ours() && described ? ExactTimes(input_, accessor, rounded, clip.frame_rate) : std::nullopt;
      if (exact) {
        times_[accessor] = *exact;
      } else {
        inputs.emplace_back(rounded);
      }
    }
    const Timeline timeline = FindTimeline(inputs, described ? std::optional(clip.frame_rate) : std::nullopt);
    for (const auto& [accessor, rounded] : rounded_) {
      if (!times_.contains(accessor)) times_[accessor] = timeline.Place(rounded);
    }
    rounded_.clear();
    if (!input_.ours() || !described) clip.frame_rate = timeline.rate;
    if (!described) clip.first_frame = timeline.first_frame;
  }

  absl::Status ReadChannel(const tinygltf::AnimationChannel& channel, Clip& clip) {
    const Node& node = hierarchy_.nodes[channel.target_node];
    const tinygltf::AnimationSampler& sampler = animation_.samplers[channel.sampler];
    const v1::Channel part = ChannelOf(channel.target_path);
    const bool weights = part == v1::CHANNEL_UNSPECIFIED;
    const int width = weights ? kCurveWidth : WidthOf(part);
    const size_t count = weights ? node.curves.size() : 1;
    const KeyTimes& times = times_[sampler.input];
    KEYREEL_RETURN_IF_ERROR(input_.Spend(count * (kTrackBytes + node.name.size())));
    KEYREEL_ASSIGN_OR_RETURN(const v1::Easing easing, EasingOf(sampler));
    KEYREEL_ASSIGN_OR_RETURN(std::vector<float> output, ReadFloats(input_, sampler.output, width));
    KEYREEL_ASSIGN_OR_RETURN(const auto tracks, SplitOutput(std::move(output), times, easing, width, count));
    if (!driven_.emplace(channel.target_node, part).second) {
      input_.Warn(absl::StrCat(label_, ": ", Subject(channel), " has several channels, and the last is kept."));
    }
    if (!weights) clip.tracks[{node.name, part}] = tracks.front();
    for (size_t at = 0; weights && at < count; ++at) clip.curves[node.curves[at]] = tracks[at];
    end_ = std::max(end_, times.back());
    return absl::OkStatus();
  }

  Input& input_;
  const Hierarchy& hierarchy_;
  size_t index_;
  const tinygltf::Animation& animation_;
  bool intact_;
  std::string label_;
  std::vector<const tinygltf::AnimationChannel*> channels_;
  std::set<std::pair<int, v1::Channel>> driven_;
  // By accessor.
  std::map<int, std::vector<float>> rounded_;
  std::map<int, KeyTimes> times_;
  double end_ = 0;
};

// A curve whose kind the extras do not give came from a channel of morph weights.
void SettleCurveKinds(Clip& clip) {
  for (const auto& [name, curve] : clip.curves) clip.curve_kinds.try_emplace(name, v1::CURVE_KIND_MORPH);
  std::erase_if(clip.curve_kinds, [&](const auto& entry) {
    return entry.second == v1::CURVE_KIND_UNSPECIFIED || !clip.curves.contains(entry.first);
  });
}

absl::Status RestoreOriginal(Input& input, const Json& original, const JointIndex& joints, std::vector<Clip>& clips) {
  const auto animation = IndexOf(Member(original, "animation"), clips.size());
  const auto view = IndexOf(Member(original, "keys"), input.model().bufferViews.size());
  const std::string curve = TextOf(Member(original, "curve"));
  const TrackTarget target{TextOf(Member(original, "joint")), ChannelOf(TextOf(Member(original, "path")))};
  absl::Status damaged = Invalid("it is damaged. Remove asset.extras to read the file as plain glTF.");
  if (!animation || !view || (curve.empty() && !ValidateTarget(target, joints).ok())) return damaged;
  KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, input.ReadWholeView(*view));
  KEYREEL_RETURN_IF_ERROR(input.Spend(kTrackBytes + 3 * bytes.size()));
  v1::Keys keys;
  if (!keys.ParseFromString(bytes)) return damaged;
  Clip& clip = clips[*animation];
  KEYREEL_ASSIGN_OR_RETURN(TrackPtr track,
                           FromMessage(keys, curve.empty() ? WidthOf(target.channel) : kCurveWidth, clip.frame_rate));
  (curve.empty() ? clip.tracks[target] : clip.curves[curve]) = std::move(track);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<bool> IsIntact(Input& input, const Hierarchy& hierarchy) {
  if (!input.ours()) return false;
  Fingerprint fingerprint(hierarchy.skeleton);
  const std::vector<tinygltf::Animation>& animations = input.model().animations;
  for (size_t animation = 0; animation < animations.size(); ++animation) {
    const tinygltf::Animation& it = animations[animation];
    for (size_t channel = 0; channel < it.channels.size(); ++channel) {
      if (!IsStandIn(input, animation, channel)) continue;
      if (it.channels[channel].sampler >= std::ssize(it.samplers)) return false;
      const tinygltf::AnimationSampler& sampler = it.samplers[it.channels[channel].sampler];
      KEYREEL_ASSIGN_OR_RETURN(const auto times, ReadFloats(input, sampler.input, 1));
      KEYREEL_ASSIGN_OR_RETURN(const auto values,
                               ReadFloats(input, sampler.output, AccessorWidth(input, sampler.output)));
      fingerprint.AddStandIn(animation, times, values);
    }
  }
  return fingerprint.Finish() == TextOf(Member(OurExtras(Member(input.json(), "asset")), "fingerprint"));
}

absl::StatusOr<std::vector<Clip>> ReadClips(Input& input, const Hierarchy& hierarchy, bool intact,
                                            const std::string& file_name) {
  const JointIndex joints = IndexJoints(hierarchy.skeleton);
  const std::vector<tinygltf::Animation>& animations = input.model().animations;
  std::vector<Clip> clips;
  for (const tinygltf::Animation& animation : animations) {
    const size_t index = clips.size();
    std::optional<Clip> described = ReadClipExtras(input, index, joints);
    Clip& clip = clips.emplace_back(described.value_or(Clip{}));
    clip.name_is_provenance = animation.name.empty() || (clip.name_is_provenance && clip.name == animation.name);
    clip.name = animation.name;
    if (clip.name.empty()) clip.name = animations.size() == 1 ? file_name : absl::StrCat("animation_", index);
    const std::string label = "clip " + Quoted(clip.name);
    AnimationReader reader(input, hierarchy, index, intact, label);
    KEYREEL_RETURN_IF_ERROR(About(label, reader.Read(described.has_value(), clip)));
  }
  for (const Json& original : Elements(Member(OurExtras(Member(input.json(), "asset")), "originals"))) {
    if (!intact) {
      input.Warn(
          "it was changed after Keyreel wrote it, so converted keys are read as they are, not as first authored.");
      break;
    }
    KEYREEL_RETURN_IF_ERROR(About("an original track in its extras", RestoreOriginal(input, original, joints, clips)));
  }
  for (Clip& clip : clips) SettleCurveKinds(clip);
  return clips;
}

}  // namespace keyreel::gltf
