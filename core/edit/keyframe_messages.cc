#include "core/edit/keyframe_messages.h"

#include "core/model/messages.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

using PoseMessages = google::protobuf::RepeatedPtrField<v1::Pose>;

absl::Status AddPoses(const std::vector<Pose>& poses, int depth, PoseMessages& messages) {
  for (const Pose& pose : poses) {
    if (depth > kMaxPoseMessageDepth) {
      return Invalid("Pose ", Quoted(pose.name), " is more than ", kMaxPoseMessageDepth,
                     " levels deep, which is the limit for Keyframes in a message. Use the clip's tracks instead.");
    }
    v1::Pose& message = *messages.Add();
    message.set_name(pose.name);
    *message.mutable_delta() = ToMessage(pose.delta);
    message.set_weight(pose.weight);
    message.set_easing(pose.easing);
    message.set_opaque(pose.opaque);
    KEYREEL_RETURN_IF_ERROR(AddPoses(pose.children, depth + 1, *message.mutable_children()));
  }
  return absl::OkStatus();
}

v1::Easing Specified(v1::Easing easing) { return easing == v1::EASING_UNSPECIFIED ? v1::EASING_LINEAR : easing; }

// The parser that made the messages has already limited their depth.
std::vector<Pose> ReadPoses(const PoseMessages& messages) {
  std::vector<Pose> poses;
  poses.reserve(messages.size());
  for (const v1::Pose& message : messages) {
    poses.push_back({.name = message.name(),
                     .delta = FromMessage(message.delta()),
                     .weight = message.has_weight() ? message.weight() : 1,
                     .easing = Specified(message.easing()),
                     .children = ReadPoses(message.children()),
                     .opaque = message.opaque()});
  }
  return poses;
}

}  // namespace

absl::StatusOr<v1::Keyframe> ToMessage(const Keyframe& keyframe) {
  v1::Keyframe message;
  message.set_time(keyframe.time);
  message.set_name(keyframe.name);
  message.set_opaque(keyframe.opaque);
  KEYREEL_RETURN_IF_ERROR(AddPoses(keyframe.poses, 1, *message.mutable_poses()));
  for (const NumberPose& number : keyframe.numbers) {
    v1::NumberPose& added = *message.add_numbers();
    added.set_name(number.name);
    added.set_value(number.value);
    added.set_easing(number.easing);
  }
  for (const Marker& marker : keyframe.markers) {
    v1::Marker& added = *message.add_markers();
    added.set_name(marker.name);
    added.set_value(marker.value);
  }
  return message;
}

Keyframe FromMessage(const v1::Keyframe& message) {
  Keyframe keyframe{
      .time = message.time(), .name = message.name(), .poses = ReadPoses(message.poses()), .opaque = message.opaque()};
  for (const v1::NumberPose& number : message.numbers()) {
    keyframe.numbers.push_back({number.name(), number.value(), Specified(number.easing())});
  }
  for (const v1::Marker& marker : message.markers()) keyframe.markers.push_back({marker.name(), marker.value()});
  return keyframe;
}

}  // namespace keyreel
