#include "core/model/clip_rules.h"

#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "core/model/message_rules.h"
#include "core/model/settings_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

// Frame numbers stay exact in a double, and so in JSON.
constexpr int64_t kMaxFirstFrame = int64_t{1} << 52;

bool IsTime(double seconds) { return std::abs(seconds) <= kMaxSeconds; }

absl::Status ValidateKeyframes(const std::vector<v1::KeyframeRecord>& keyframes, const JointIndex& joints) {
  KEYREEL_RETURN_IF_ERROR(CheckCount(keyframes.size(), kMaxKeyframes, "keyframes"));
  double previous = -HUGE_VAL;
  for (const v1::KeyframeRecord& keyframe : keyframes) {
    KEYREEL_RETURN_IF_ERROR(ValidateMessage(keyframe));
    if (!IsTime(keyframe.time()) || keyframe.time() < previous) {
      return Invalid("a keyframe is at ", keyframe.time(), " s. Keyframes need finite times, in order.");
    }
    previous = keyframe.time();
    for (const v1::PoseRecord& pose : keyframe.poses()) {
      KEYREEL_RETURN_IF_ERROR(RequireJoint("a keyframe", pose.joint(), joints));
    }
  }
  return absl::OkStatus();
}

absl::Status ValidateAttributes(const std::vector<v1::JointAttribute>& attributes, const JointIndex& joints) {
  const v1::JointAttribute* previous = nullptr;
  for (const v1::JointAttribute& attribute : attributes) {
    KEYREEL_RETURN_IF_ERROR(ValidateMessage(attribute));
    KEYREEL_RETURN_IF_ERROR(ValidateLabel("custom attribute", attribute.name()));
    KEYREEL_RETURN_IF_ERROR(RequireJoint("an attribute", attribute.joint(), joints));
    if (attribute.value_case() == v1::JointAttribute::VALUE_NOT_SET ||
        (previous && !ComesBefore(*previous, attribute))) {
      return Invalid("attribute ", Quoted(attribute.name()), " of joint ", Quoted(attribute.joint()),
                     " has no value, is listed twice or is out of order.");
    }
    previous = &attribute;
  }
  return absl::OkStatus();
}

absl::Status ValidateLayerNames(const std::vector<KeyLayer>& layers) {
  KEYREEL_RETURN_IF_ERROR(CheckCount(layers.size(), kMaxKeyLayers, "key layers"));
  absl::flat_hash_set<absl::string_view> names;
  for (const KeyLayer& layer : layers) {
    KEYREEL_RETURN_IF_ERROR(ValidateLabel("key layer", layer.name));
    if (!names.insert(layer.name).second)
      return Invalid("two key layers are named ", Quoted(layer.name), ". Rename one.");
  }
  return absl::OkStatus();
}

absl::Status ValidateTracks(const std::map<TrackTarget, TrackPtr>& tracks, const JointIndex& joints) {
  for (const auto& [target, track] : tracks) {
    KEYREEL_RETURN_IF_ERROR(ValidateTarget(target, joints));
    if (!track || track->width() != WidthOf(target.channel)) {
      return Invalid(Describe(target), " needs a track with ", WidthOf(target.channel), " numbers a key.");
    }
  }
  return absl::OkStatus();
}

absl::Status ValidateKeys(const Clip& clip, const JointIndex& joints) {
  if (clip.compressed && !(clip.tracks.empty() && clip.curves.empty() && clip.layers.empty())) return CookedWithKeys();
  KEYREEL_RETURN_IF_ERROR(ValidateTracks(clip.tracks, joints));
  for (const KeyLayer& layer : clip.layers) {
    KEYREEL_RETURN_IF_ERROR(About("key layer " + Quoted(layer.name), ValidateTracks(layer.tracks, joints)));
  }
  KEYREEL_RETURN_IF_ERROR(CheckCount(clip.curves.size(), kMaxCurves, "curves"));
  for (const auto& [name, curve] : clip.curves) {
    KEYREEL_RETURN_IF_ERROR(ValidateLabel("curve", name));
    if (!curve || curve->width() != kCurveWidth) return Invalid("curve ", Quoted(name), " needs one number a key.");
  }
  return CheckSize(DecodedBytes(clip), kMaxClipBytes, "the clip");
}

}  // namespace

std::string Describe(const TrackTarget& target) {
  return absl::StrCat("the ", ChannelName(target.channel), " of joint ", Quoted(target.joint));
}

absl::Status ValidateEvents(const std::vector<Event>& events) {
  KEYREEL_RETURN_IF_ERROR(CheckCount(events.size(), kMaxEvents, "events"));
  double previous = -HUGE_VAL;
  for (const Event& event : events) {
    KEYREEL_RETURN_IF_ERROR(ValidateLabel("clip event", event.name));
    if (!IsUtf8(event.value)) return Invalid("the value of event ", Quoted(event.name), " is not UTF-8 text.");
    if (!IsTime(event.time) || event.time < previous) {
      return Invalid("event ", Quoted(event.name), " is at ", event.time, " s. Events need finite times, in order.");
    }
    if (!(event.duration >= 0 && IsTime(event.duration)) || (event.sync_marker && event.duration != 0)) {
      return Invalid("event ", Quoted(event.name), " lasts ", event.duration,
                     " s. A duration is not negative, and a sync marker has none.");
    }
    if (!(event.min_weight >= 0 && event.min_weight <= 1)) {
      return Invalid("event ", Quoted(event.name), " has a min_weight of ", event.min_weight,
                     ". Give one from 0 to 1.");
    }
    previous = event.time;
  }
  return absl::OkStatus();
}

absl::Status ValidateClipOutline(const Clip& clip, const JointIndex& joints) {
  if (!clip.name.empty()) KEYREEL_RETURN_IF_ERROR(ValidateLabel("clip", clip.name));
  if (!clip.timecode.empty()) KEYREEL_RETURN_IF_ERROR(ValidateLabel("timecode", clip.timecode));
  if (!IsTime(clip.length) || clip.length < 0) {
    return Invalid("the clip's length is ", clip.length, " s. It must be from 0 to ", kMaxSeconds, " s.");
  }
  if (clip.frame_rate.numerator == 0 || clip.frame_rate.denominator == 0) {
    return Invalid("the clip's frame rate has a zero in it. Give a rate such as 30/1.");
  }
  if (clip.first_frame < -kMaxFirstFrame || clip.first_frame > kMaxFirstFrame) {
    return Invalid("the clip's first frame is ", clip.first_frame, ", which is too far from 0.");
  }
  KEYREEL_RETURN_IF_ERROR(ValidateSettings(clip.settings, joints));
  KEYREEL_RETURN_IF_ERROR(ValidateEvents(clip.events));
  KEYREEL_RETURN_IF_ERROR(ValidateLayerNames(clip.layers));
  KEYREEL_RETURN_IF_ERROR(ValidateAttributes(clip.attributes, joints));
  return ValidateKeyframes(clip.keyframes, joints);
}

absl::Status CookedWithKeys() {
  return Invalid("the clip is compressed, but has keys too. Decompress it before editing.");
}

absl::Status ValidateTarget(const TrackTarget& target, const JointIndex& joints) {
  if (target.channel == v1::CHANNEL_UNSPECIFIED || !v1::Channel_IsValid(target.channel)) {
    return Invalid("a track of joint ", Quoted(target.joint), " has no channel. Give translation, rotation or scale.");
  }
  return RequireJoint("a track", target.joint, joints);
}

absl::Status Validate(const Clip& clip, const Skeleton& skeleton) {
  const JointIndex joints = IndexJoints(skeleton);
  KEYREEL_RETURN_IF_ERROR(ValidateClipOutline(clip, joints));
  return ValidateKeys(clip, joints);
}

}  // namespace keyreel
