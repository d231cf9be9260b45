#include "core/model/messages.h"

#include <algorithm>

#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

void Set(v1::Vector3& message, const glm::vec3& vector) {
  message.set_x(vector.x);
  message.set_y(vector.y);
  message.set_z(vector.z);
}

glm::vec3 FromMessage(const v1::Vector3& message) { return {message.x(), message.y(), message.z()}; }

FrameRate FromMessage(const v1::FrameRate& message) {
  return {message.numerator(), std::max(message.denominator(), 1U)};
}

template <typename Repeated>
auto ToVector(const Repeated& repeated) {
  return std::vector<typename Repeated::value_type>(repeated.begin(), repeated.end());
}

}  // namespace

v1::Transform ToMessage(const Transform& transform) {
  v1::Transform message;
  Set(*message.mutable_translation(), transform.translation);
  Set(*message.mutable_scale(), transform.scale);
  v1::Quaternion& rotation = *message.mutable_rotation();
  rotation.set_x(transform.rotation.x);
  rotation.set_y(transform.rotation.y);
  rotation.set_z(transform.rotation.z);
  rotation.set_w(transform.rotation.w);
  return message;
}

Transform FromMessage(const v1::Transform& message) {
  Transform transform{.translation = FromMessage(message.translation())};
  if (message.has_scale()) transform.scale = FromMessage(message.scale());
  if (message.has_rotation()) {
    const v1::Quaternion& rotation = message.rotation();
    transform.rotation = glm::quat(rotation.w(), rotation.x(), rotation.y(), rotation.z());
  }
  return transform;
}

v1::Skeleton ToMessage(const Skeleton& skeleton) {
  v1::Skeleton message;
  message.set_placeholder(skeleton.placeholder);
  if (skeleton.settings.ByteSizeLong() > 0) *message.mutable_settings() = skeleton.settings;
  for (const Joint& joint : skeleton.joints) {
    v1::Joint& added = *message.add_joints();
    added.set_name(joint.name);
    if (joint.parent != Joint::kNoParent) added.set_parent(skeleton.joints[joint.parent].name);
    *added.mutable_rest() = ToMessage(joint.rest);
    added.set_scale_inheritance(joint.scale_inheritance);
  }
  for (const Socket& socket : skeleton.sockets) {
    v1::Socket& added = *message.add_sockets();
    added.set_name(socket.name);
    added.set_joint(socket.joint);
    *added.mutable_offset() = ToMessage(socket.offset);
  }
  return message;
}

absl::StatusOr<Skeleton> FromMessage(const v1::Skeleton& message) {
  KEYREEL_RETURN_IF_ERROR(CheckCount(message.joints_size(), kMaxJoints, "joints"));
  Skeleton skeleton{.placeholder = message.placeholder(), .settings = message.settings()};
  JointIndex index;
  for (const v1::Joint& joint : message.joints()) {
    const auto parent = index.find(joint.parent());
    if (!joint.parent().empty() && parent == index.end()) {
      return Invalid("joint ", Quoted(joint.name()), " has the parent ", Quoted(joint.parent()),
                     ", which does not come before it. List parents first, with no cycles.");
    }
    skeleton.joints.push_back({joint.name(), joint.parent().empty() ? Joint::kNoParent : parent->second,
                               FromMessage(joint.rest()), joint.scale_inheritance()});
    index.emplace(joint.name(), skeleton.joints.size() - 1);
  }
  for (const v1::Socket& socket : message.sockets()) {
    skeleton.sockets.push_back({socket.name(), socket.joint(), FromMessage(socket.offset())});
  }
  KEYREEL_RETURN_IF_ERROR(Validate(skeleton));
  return skeleton;
}

v1::Keys ToMessage(const Track& track) {
  const Keys& keys = track.keys();
  v1::Keys message;
  message.mutable_times()->Reserve(static_cast<int>(track.size()));
  for (size_t key = 0; key < track.size(); ++key) message.add_times(keys.times[key]);
  message.mutable_values()->Add(keys.values.begin(), keys.values.end());
  message.mutable_easings()->Add(keys.easings.begin(), keys.easings.end());
  message.mutable_in_tangents()->Add(keys.in_tangents.begin(), keys.in_tangents.end());
  message.mutable_out_tangents()->Add(keys.out_tangents.begin(), keys.out_tangents.end());
  return message;
}

absl::StatusOr<TrackPtr> FromMessage(const v1::Keys& message, int width, FrameRate clip_rate) {
  const FrameRate rate = message.has_rate() ? FromMessage(message.rate()) : clip_rate;
  if (!message.times().empty() && (message.has_rate() || message.start() != 0)) {
    return Invalid("it has times as well as a start or rate. Give one or the other.");
  }
  Keys keys{.times = message.times().empty()
                         ? KeyTimes::Regular((message.values_size() + width - 1) / width, rate, message.start())
                         : KeyTimes::Listed(ToVector(message.times()), rate),
            .values = ToVector(message.values()),
            .in_tangents = ToVector(message.in_tangents()),
            .out_tangents = ToVector(message.out_tangents())};
  for (const int easing : message.easings()) keys.easings.push_back(static_cast<v1::Easing>(easing));
  return Track::Create(width, std::move(keys));
}

FrameRate FrameRateOf(const v1::Clip& message) {
  return message.has_frame_rate() ? FromMessage(message.frame_rate()) : FrameRate{};
}

v1::Event ToMessage(const Event& event) {
  v1::Event message;
  message.set_name(event.name);
  message.set_time(event.time);
  message.set_value(event.value);
  message.set_names_keyframe(event.names_keyframe);
  message.set_duration(event.duration);
  message.set_sync_marker(event.sync_marker);
  message.set_min_weight(event.min_weight);
  message.set_fires_on_followers(event.fires_on_followers);
  return message;
}

std::vector<Event> FromMessages(const google::protobuf::RepeatedPtrField<v1::Event>& messages) {
  std::vector<Event> events;
  for (const v1::Event& it : messages) {
    events.push_back({it.name(), it.time(), it.value(), it.names_keyframe(), it.duration(), it.sync_marker(),
                      it.min_weight(), it.fires_on_followers()});
  }
  return events;
}

v1::Clip ToOutline(const Clip& clip) {
  v1::Clip message;
  message.set_name(clip.name);
  message.set_name_is_provenance(clip.name_is_provenance);
  message.set_length(clip.length);
  message.mutable_frame_rate()->set_numerator(clip.frame_rate.numerator);
  message.mutable_frame_rate()->set_denominator(clip.frame_rate.denominator);
  message.set_first_frame(clip.first_frame);
  message.set_timecode(clip.timecode);
  *message.mutable_settings() = clip.settings;
  for (const Event& event : clip.events) *message.add_events() = ToMessage(event);
  for (const KeyLayer& layer : clip.layers) {
    v1::KeyLayer& added = *message.add_layers();
    added.set_name(layer.name);
    added.set_muted(layer.muted);
  }
  message.set_opaque(clip.opaque);
  message.mutable_keyframes()->Add(clip.keyframes.begin(), clip.keyframes.end());
  message.mutable_attributes()->Add(clip.attributes.begin(), clip.attributes.end());
  message.set_tracks_start_at_first_key(clip.tracks_start_at_first_key);
  message.set_complete(clip.complete);
  return message;
}

Clip FromOutline(const v1::Clip& message) {
  Clip clip{.name = message.name(),
            .name_is_provenance = message.name_is_provenance(),
            .length = message.length(),
            .frame_rate = FrameRateOf(message),
            .first_frame = message.first_frame(),
            .timecode = message.timecode(),
            .settings = message.settings(),
            .events = FromMessages(message.events()),
            .keyframes = ToVector(message.keyframes()),
            .tracks_start_at_first_key = message.tracks_start_at_first_key(),
            .complete = message.complete(),
            .attributes = ToVector(message.attributes()),
            .opaque = message.opaque()};
  for (const v1::KeyLayer& layer : message.layers()) clip.layers.push_back({layer.name(), layer.muted()});
  return clip;
}

}  // namespace keyreel
