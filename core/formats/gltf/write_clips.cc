#include "core/formats/gltf/write_clips.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/formats/gltf/extras.h"
#include "core/formats/gltf/plain_scale.h"
#include "core/formats/gltf/playable.h"
#include "core/formats/gltf/times.h"
#include "core/formats/stepping.h"
#include "core/model/clip_rules.h"
#include "core/model/messages.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/playback/sampler.h"

namespace keyreel::gltf {
namespace {

struct Channel {
  size_t node = 0;
  // Unspecified for morph weights.
  v1::Channel part = v1::CHANNEL_UNSPECIFIED;
  // Playable, and keyed alike. Only morph weights have several.
  std::vector<TrackPtr> tracks;
  // It is not the clip's own, but plays the same.
  bool stand_in = false;

  const KeyTimes& times() const { return tracks.front()->times(); }
};

// A sampler's output.
std::vector<float> Interleave(const std::vector<TrackPtr>& tracks) {
  const Track& first = *tracks.front();
  const size_t width = first.width();
  std::vector<float> numbers;
  numbers.reserve(tracks.size() * (first.keys().values.size() + 2 * first.keys().in_tangents.size()));
  for (size_t at = 0; at < first.size() * width; at += width) {
    for (const auto array : {&Keys::in_tangents, &Keys::values, &Keys::out_tangents}) {
      if ((first.keys().*array).empty()) continue;
      for (const TrackPtr& track : tracks) {
        const float* key = &(track->keys().*array)[at];
        numbers.insert(numbers.end(), key, key + width);
      }
    }
  }
  return numbers;
}

// Keys that are equal only if the times are.
std::string IdentityOf(const KeyTimes& times) {
  CanonicalHash hash(times.regular() ? "regular" : "listed");
  hash.AddNumbers<uint64_t>({times.size(), times.rate().numerator, times.rate().denominator});
  for (size_t key = 0; key < (times.regular() ? 1 : times.size()); ++key) hash.AddNumber(times[key]);
  return hash.Finish();
}

// Of the settings that change the motion, and that glTF has no form for.
void WarnOfOwnSettings(const Clip& clip, Output& output) {
  const v1::ClipSettings& settings = clip.settings;
  std::vector<absl::string_view> names;
  if (settings.enable_root_motion()) names.emplace_back("enable_root_motion");
  if (settings.force_root_lock()) names.emplace_back("force_root_lock");
  if (settings.additive_anim_type() != v1::ADDITIVE_TYPE_NONE) names.emplace_back("additive_anim_type");
  if (settings.rate_scale() != 1) names.emplace_back("rate_scale");
  if (names.empty()) return;
  output.Warn(absl::StrCat("clip ", Quoted(clip.name), ": only Keyreel obeys its ", absl::StrJoin(names, ", "),
                           ". Other programs play the keys as they are."));
}

// Decides which channels play one clip.
class ChannelPlanner {
 public:
  ChannelPlanner(const Skeleton& skeleton, const Skeleton& plain, const JointIndex& joints, const Clip& clip)
      : skeleton_(skeleton), plain_(plain), joints_(joints), clip_(clip) {}

  absl::StatusOr<std::vector<Channel>> Plan(absl::Span<const MorphedNode> morphed, Output& output) && {
    KEYREEL_ASSIGN_OR_RETURN(const Clip played, WithSteppedKeys(clip_));
    KEYREEL_ASSIGN_OR_RETURN(auto tracks, BakePlainScale(skeleton_, plain_, played));
    const std::string label = "clip " + Quoted(clip_.name);
    if (!tracks.empty()) output.Warn(label + ": glTF inherits scale in one way, so the others are baked into keys.");
    for (const auto& [target, track] : played.tracks) {
      if (tracks.contains(target)) continue;
      KEYREEL_ASSIGN_OR_RETURN(tracks[target], About(Describe(target), Convert(target, track)));
    }
    for (const auto& [target, track] : tracks) {
      const auto own = clip_.tracks.find(target);
      const size_t node = joints_.at(target.joint);
      channels_.push_back({node, target.channel, {track}, own == clip_.tracks.end() || own->second != track});
    }
    for (const MorphedNode& node : morphed) {
      KEYREEL_RETURN_IF_ERROR(About("the morphs of " + Quoted(node.part->name()), AddWeights(node)));
    }
    KEYREEL_RETURN_IF_ERROR(CoverLength());
    if (baked_)
      output.Warn(label + ": easings that glTF lacks are baked into linear keys. Keyreel reads the originals back.");
    return std::move(channels_);
  }

 private:
  absl::StatusOr<TrackPtr> Convert(const TrackTarget& target, TrackPtr track) {
    if (clip_.tracks_start_at_first_key && track->times().front() > kKeyTolerance) {
      const Transform& rest = skeleton_.joints[joints_.at(target.joint)].rest;
      KEYREEL_ASSIGN_OR_RETURN(track, HoldUntilFirstKey(*track, PartOf(rest, target.channel)));
    }
    return MakePlayable(track, clip_.length, baked_);
  }

  absl::Status AddWeights(const MorphedNode& node) {
    std::vector<TrackPtr> curves;
    size_t keyed = 0;
    for (const v1::Morph& morph : node.part->morphs()) {
      if (const auto curve = clip_.curves.find(morph.curve()); curve != clip_.curves.end()) {
        curves.push_back(curve->second);
        ++keyed;
      } else {
        KEYREEL_ASSIGN_OR_RETURN(curves.emplace_back(),
                                 Track::Create(kCurveWidth, {.values = {morph.default_weight()}}));
      }
    }
    if (keyed == 0) return absl::OkStatus();
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<TrackPtr> shared, ShareTimes(curves, clip_.length, baked_));
    channels_.push_back({node.node, v1::CHANNEL_UNSPECIFIED, shared, keyed < curves.size() || shared != curves});
    return absl::OkStatus();
  }

  // A glTF animation needs a channel, and lasts as long as its keys.
  absl::Status CoverLength() {
    bool starts = false;
    bool ends = false;
    Channel* smallest = nullptr;
    for (Channel& channel : channels_) {
      starts = starts || channel.times().front() <= kKeyTolerance;
      ends = ends || channel.times().back() >= clip_.length - kKeyTolerance;
      if (channel.part == v1::CHANNEL_UNSPECIFIED) continue;
      if (smallest == nullptr || channel.times().size() < smallest->times().size()) smallest = &channel;
    }
    if (starts && ends) return absl::OkStatus();
    if (smallest == nullptr) {
      const std::vector<float> rest = PartOf(plain_.joints.front().rest, v1::CHANNEL_SCALE);
      KEYREEL_ASSIGN_OR_RETURN(const TrackPtr still, Track::Create(kVectorWidth, {.values = rest}));
      smallest = &channels_.emplace_back(Channel{0, v1::CHANNEL_SCALE, {still}});
    }
    KEYREEL_ASSIGN_OR_RETURN(smallest->tracks.front(), PadToLength(smallest->tracks.front(), clip_.length));
    smallest->stand_in = true;
    return absl::OkStatus();
  }

  const Skeleton& skeleton_;
  const Skeleton& plain_;
  const JointIndex& joints_;
  const Clip& clip_;
  std::vector<Channel> channels_;
  bool baked_ = false;
};

class AnimationWriter {
 public:
  AnimationWriter(const Skeleton& skeleton, const Skeleton& plain, absl::Span<const MorphedNode> morphed,
                  Output& output)
      : skeleton_(skeleton),
        plain_(plain),
        joints_(IndexJoints(plain)),
        morphed_(morphed),
        output_(output),
        fingerprint_(plain) {
    for (const MorphedNode& node : morphed) parts_[node.node] = node.part;
  }

  absl::Status Write(const Clip& clip) {
    KEYREEL_ASSIGN_OR_RETURN(const auto channels,
                             ChannelPlanner(skeleton_, plain_, joints_, clip).Plan(morphed_, output_));
    WarnOfOwnSettings(clip, output_);
    Json animation;
    if (!clip.name.empty()) animation["name"] = clip.name;
    std::map<std::string, TrackPtr> loose_curves = clip.curves;
    for (const Channel& channel : channels) {
      WriteChannel(channel, animation);
      if (channel.part != v1::CHANNEL_UNSPECIFIED) {
        const auto own = clip.tracks.find({plain_.joints[channel.node].name, channel.part});
        if (!channel.stand_in || own == clip.tracks.end()) continue;
        Json& original = AddOriginal(own->second);
        original["joint"] = own->first.joint;
        original["path"] = std::string(ChannelName(channel.part));
        continue;
      }
      for (const v1::Morph& morph : parts_.at(channel.node)->morphs()) {
        const auto own = loose_curves.extract(morph.curve());
        if (own && channel.stand_in) AddOriginal(own.mapped())["curve"] = own.key();
      }
    }
    v1::Clip outline = ToOutline(clip);
    for (const auto& [name, track] : clip.curves) {
      const bool loose = loose_curves.contains(name);
      if (!loose && KindOfCurve(clip, name) == v1::CURVE_KIND_MORPH) continue;
      v1::Curve& curve = *outline.add_curves();
      curve.set_name(name);
      curve.set_kind(KindOfCurve(clip, name));
      if (loose) *curve.mutable_keys() = CompactMessage(*track);
    }
    KEYREEL_ASSIGN_OR_RETURN(MakeOurExtras(animation), MessageToJson(outline));
    index_ = output_.Add("animations", std::move(animation)) + 1;
    return absl::OkStatus();
  }

  void Finish() { MakeOurExtras(output_.json()["asset"])["fingerprint"] = fingerprint_.Finish(); }

 private:
  static v1::Keys CompactMessage(const Track& track) {
    v1::Keys keys = ToMessage(track);
    if (!track.times().regular()) return keys;
    keys.clear_times();
    keys.set_start(track.times().front());
    keys.mutable_rate()->set_numerator(track.times().rate().numerator);
    keys.mutable_rate()->set_denominator(track.times().rate().denominator);
    return keys;
  }

  Json& AddOriginal(const TrackPtr& track) {
    const auto recipe = [track](ByteSink& sink) { return sink.Write(CompactMessage(*track).SerializeAsString()); };
    Json original;
    original["animation"] = index_;
    original["keys"] = output_.AddView(CompactMessage(*track).ByteSizeLong(), recipe);
    return MakeOurExtras(output_.json()["asset"])["originals"].emplace_back(std::move(original));
  }

  void NoteExactTimes(const KeyTimes& times, Json& extras) {
    if (times.regular()) {
      extras["start"] = times.front();
      extras["rate"].push_back(times.rate().numerator);
      extras["rate"].push_back(times.rate().denominator);
      return;
    }
    extras["times"] = output_.AddView(times.size() * sizeof(double), [times](ByteSink& sink) {
      std::vector<double> listed(times.size());
      for (size_t key = 0; key < listed.size(); ++key) listed[key] = times[key];
      return sink.Write(BytesOf(listed));
    });
  }

  size_t AddInput(const KeyTimes& times, bool stand_in) {
    const auto [entry, is_new] = inputs_.try_emplace({IdentityOf(times), stand_in});
    if (!is_new) return entry->second;
    const std::vector<float> rounded = ToFloatTimes(times);
    Json accessor = Output::Accessor(Component::kFloat, rounded.size(), 1);
    accessor["bufferView"] = output_.AddView(
        BytesOf(rounded).size(), [times](ByteSink& sink) { return sink.Write(BytesOf(ToFloatTimes(times))); });
    accessor["min"].push_back(rounded.front());
    accessor["max"].push_back(rounded.back());
    bool exact = true;
    for (size_t key = 0; key < rounded.size(); ++key) exact = exact && rounded[key] == times[key];
    if (!exact && !stand_in) NoteExactTimes(times, MakeOurExtras(accessor));
    return entry->second = output_.Add("accessors", std::move(accessor));
  }

  size_t AddOutput(const std::vector<TrackPtr>& tracks) {
    const Keys& keys = tracks.front()->keys();
    const size_t numbers = tracks.size() * (keys.values.size() + 2 * keys.in_tangents.size());
    Json accessor = Output::Accessor(Component::kFloat, numbers, tracks.front()->width());
    accessor["bufferView"] = output_.AddView(numbers * sizeof(float), [tracks, numbers](ByteSink& sink) {
      const std::vector<float>& values = tracks.front()->keys().values;
      return values.size() == numbers ? sink.Write(BytesOf(values)) : sink.Write(BytesOf(Interleave(tracks)));
    });
    return output_.Add("accessors", std::move(accessor));
  }

  void WriteChannel(const Channel& channel, Json& animation) {
    const v1::Easing easing = channel.tracks.front()->easing(0);
    Json sampler;
    sampler["input"] = AddInput(channel.times(), channel.stand_in);
    sampler["output"] = AddOutput(channel.tracks);
    sampler["interpolation"] = easing == v1::EASING_STEP    ? "STEP"
                               : easing == v1::EASING_CUBIC ? "CUBICSPLINE"
                                                            : "LINEAR";
    Json json;
    json["sampler"] = animation["samplers"].size();
    json["target"]["node"] = channel.node;
    json["target"]["path"] =
        channel.part == v1::CHANNEL_UNSPECIFIED ? "weights" : std::string(ChannelName(channel.part));
    if (channel.stand_in) {
      MakeOurExtras(json)["stand_in"] = true;
      fingerprint_.AddStandIn(index_, ToFloatTimes(channel.times()), Interleave(channel.tracks));
    }
    animation["samplers"].push_back(std::move(sampler));
    animation["channels"].push_back(std::move(json));
  }

  const Skeleton& skeleton_;
  const Skeleton& plain_;
  JointIndex joints_;
  absl::Span<const MorphedNode> morphed_;
  std::map<size_t, const v1::MeshPart*> parts_;
  Output& output_;
  Fingerprint fingerprint_;
  // Accessors, by IdentityOf their times and whether they are a stand-in's.
  std::map<std::pair<std::string, bool>, size_t> inputs_;
  // Of the animation that is being written.
  size_t index_ = 0;
};

}  // namespace

absl::Status WriteClips(const Document& document, const Skeleton& plain, absl::Span<const MorphedNode> morphed,
                        Output& output) {
  AnimationWriter writer(document.skeleton, plain, morphed, output);
  for (const Clip& clip : document.clips)
    KEYREEL_RETURN_IF_ERROR(About("clip " + Quoted(clip.name), writer.Write(clip)));
  writer.Finish();
  return absl::OkStatus();
}

}  // namespace keyreel::gltf
