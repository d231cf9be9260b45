#include "keyreel/edit/layers.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "core/edit/editable.h"
#include "core/edit/refit.h"
#include "core/model/clip_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "core/playback/rotation.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

using Tracks = std::map<TrackTarget, TrackPtr>;

Tracks TracksOf(const Tracks& tracks, const std::string& joint) {
  return {tracks.lower_bound({joint, v1::CHANNEL_TRANSLATION}), tracks.upper_bound({joint, v1::CHANNEL_SCALE})};
}

// What plays on one joint: its own tracks, and its part of the layers from `first` up to `last`.
Clip JointClip(const Clip& clip, const std::string& joint, size_t first, size_t last) {
  Clip part{.length = clip.length, .tracks_start_at_first_key = clip.tracks_start_at_first_key};
  part.tracks = TracksOf(clip.tracks, joint);
  for (size_t layer = first; layer < last; ++layer) {
    if (!clip.layers[layer].muted) part.layers.push_back({.tracks = TracksOf(clip.layers[layer].tracks, joint)});
  }
  return part;
}

class JointSampler {
 public:
  JointSampler(const Joint& joint, const Clip& part, bool step)
      : rest_(joint.rest), sampler_({.joints = {{.name = joint.name}}}, part, {.step = step, .layers = true}) {}

  Transform At(double seconds) const {
    Transform local = rest_;
    sampler_.SamplePose(seconds, {&local, 1});
    return local;
  }

 private:
  Transform rest_;
  ClipSampler sampler_;
};

bool OffsetsNothing(const Track& track, v1::Channel channel) {
  const LooseKeys keys = Loosen(track);
  return std::all_of(keys.begin(), keys.end(), [&](const LooseKey& key) {
    return key.value == ChannelOf({}, channel) && key.in_tangent == KeyValue{} && key.out_tangent == KeyValue{};
  });
}

absl::Status BakeJoint(const Clip& clip, const Joint& joint, double unit, Clip& baked) {
  Clip part = JointClip(clip, joint.name, 0, clip.layers.size());
  std::vector<std::pair<v1::Channel, const Track*>> sources;
  sources.reserve(part.tracks.size());
  for (const auto& [target, track] : part.tracks) sources.emplace_back(target.channel, track.get());
  std::map<v1::Channel, bool> offset;
  for (KeyLayer& layer : part.layers) {
    std::erase_if(layer.tracks, [](const auto& it) { return OffsetsNothing(*it.second, it.first.channel); });
    for (const auto& [target, track] : layer.tracks) {
      sources.emplace_back(target.channel, track.get());
      offset[target.channel] = true;
    }
  }
  const JointSampler sampler(joint, part, HoldsKeys(clip));
  for (const v1::Channel channel : kChannels) {
    if (!offset[channel]) continue;
    // An offset's translation is along axes that turn and scale.
    const bool moves = channel == v1::CHANNEL_TRANSLATION;
    RefitRequest request{.width = WidthOf(channel), .unit = moves ? unit : 1};
    for (const auto& [from, track] : sources) {
      if (moves || from == channel) request.sources.push_back(track);
    }
    const TrackTarget target{joint.name, channel};
    TrackPtr& track = baked.tracks[target];
    const auto motion = [&](double seconds) { return ChannelOf(sampler.At(seconds), channel); };
    KEYREEL_ASSIGN_OR_RETURN(track, About(Describe(target), RefitTrack(clip, request, track, motion)));
  }
  return absl::OkStatus();
}

absl::Status PutOffset(const TrackTarget& target, double seconds, const Transform& offset, FrameRate rate,
                       KeyLayer& layer) {
  TrackPtr& track = layer.tracks[target];
  LooseKeys keys = track ? Loosen(*track) : LooseKeys{{seconds}};
  keys[track ? InsertKey(*track, seconds, false, keys) : 0].value = ChannelOf(offset, target.channel);
  KEYREEL_ASSIGN_OR_RETURN(track, About(Describe(target), Tighten(WidthOf(target.channel), keys, rate, track)));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Clip> AddLayer(Clip clip, const std::string& name) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  KEYREEL_RETURN_IF_ERROR(ValidateLabel("key layer", name));
  KEYREEL_RETURN_IF_ERROR(CheckCount(clip.layers.size() + 1, kMaxKeyLayers, "key layers"));
  if (LayerToEdit(clip, name).ok())
    return Invalid("there is a key layer named ", Quoted(name), " already. Choose another name.");
  clip.layers.push_back({name});
  return clip;
}

absl::StatusOr<Clip> MuteLayer(Clip clip, const std::string& name, bool muted) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  KEYREEL_ASSIGN_OR_RETURN(const size_t index, LayerToEdit(clip, name));
  clip.layers[index].muted = muted;
  return clip;
}

absl::StatusOr<Clip> RemoveLayer(Clip clip, const std::string& name) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  KEYREEL_ASSIGN_OR_RETURN(const size_t index, LayerToEdit(clip, name));
  clip.layers.erase(clip.layers.begin() + static_cast<ptrdiff_t>(index));
  return clip;
}

absl::StatusOr<Transform> JointPoseAt(const Clip& clip, const Skeleton& skeleton, const std::string& joint,
                                      double seconds) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  KEYREEL_ASSIGN_OR_RETURN(const int index, JointToEdit(skeleton, joint));
  const Clip part = JointClip(clip, joint, 0, clip.layers.size());
  return JointSampler(skeleton.joints[index], part, HoldsKeys(clip)).At(seconds);
}

absl::StatusOr<Clip> KeyPoseOnLayer(Clip clip, const Skeleton& skeleton, const std::string& layer,
                                    const std::string& joint, double seconds, const Transform& local) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  KEYREEL_ASSIGN_OR_RETURN(const size_t index, LayerToEdit(clip, layer));
  KEYREEL_ASSIGN_OR_RETURN(const int joint_index, JointToEdit(skeleton, joint));
  if (clip.layers[index].muted) return Invalid("key layer ", Quoted(layer), " is muted. Unmute it to key a pose.");
  KEYREEL_RETURN_IF_ERROR(CheckWithin(clip, seconds));
  if (local.rotation == glm::quat(0, 0, 0, 0)) return Invalid("the rotation is all zeros. The identity is 0, 0, 0, 1.");
  const Transform below =
      JointSampler(skeleton.joints[joint_index], JointClip(clip, joint, 0, index), HoldsKeys(clip)).At(seconds);
  Clip upper = JointClip(clip, joint, index + 1, clip.layers.size());
  upper.tracks.clear();
  const auto finish = [&](const Transform& start) {
    return JointSampler({.name = joint, .rest = start}, upper, HoldsKeys(clip)).At(seconds);
  };
  const Transform above = finish({});
  if (glm::any(glm::equal(below.scale * above.scale, glm::vec3(0)))) {
    return Invalid("joint ", Quoted(joint), " has a scale of zero at ", seconds, " s, which no offset can undo.");
  }
  Transform offset{.scale = local.scale / (below.scale * above.scale)};
  const glm::dquat undo = glm::conjugate(Unit(below.rotation));
  const glm::dquat turn = undo * Unit(local.rotation) * glm::conjugate(Unit(above.rotation));
  // What rounding leaves of a joint that was not turned is no offset.
  if (AngleBetween(turn, {1, 0, 0, 0}) > 1e-6) offset.rotation = glm::quat(turn);
  const Transform unmoved =
      finish({below.translation, glm::quat(Unit(below.rotation) * turn), below.scale * offset.scale});
  offset.translation = undo * glm::dvec3(local.translation - unmoved.translation) / glm::dvec3(below.scale);
  for (const v1::Channel channel : kChannels) {
    KEYREEL_RETURN_IF_ERROR(PutOffset({joint, channel}, seconds, offset, clip.frame_rate, clip.layers[index]));
  }
  return clip;
}

absl::StatusOr<Clip> BakeLayers(const Clip& clip, const Skeleton& skeleton) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  Clip baked = clip;
  if (std::erase_if(baked.layers, [](const KeyLayer& layer) { return !layer.muted; }) == 0) return baked;
  const std::vector<double> units = TranslationUnits(skeleton);
  for (size_t joint = 0; joint < skeleton.joints.size(); ++joint) {
    KEYREEL_RETURN_IF_ERROR(BakeJoint(clip, skeleton.joints[joint], units[joint], baked));
  }
  return FinishEdit(clip, skeleton, std::move(baked));
}

}  // namespace keyreel
