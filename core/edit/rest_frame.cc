#include "core/edit/rest_frame.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/playback/rotation.h"

namespace keyreel {
namespace {

// A rest of about unit length is used as it is, so that the identity delta and the rest give each other exactly.
glm::dquat RestRotation(const Transform& rest) {
  const glm::dquat rotation(rest.rotation);
  return std::abs(glm::length(rotation) - 1) < 1e-3 ? rotation : Unit(rest.rotation);
}

bool ChangesNothing(const Transform& rest, v1::Channel channel) {
  const Transform identity;
  return channel == v1::CHANNEL_TRANSLATION ? rest == identity
                                            : ChannelOf(rest, channel) == ChannelOf(identity, channel);
}

// `origin` is the rest's translation for values, and zero for tangents.
void Apply(const Transform& rest, v1::Channel channel, const glm::dvec3& origin, std::vector<float>& numbers) {
  const glm::dquat rotation = RestRotation(rest);
  const glm::dmat3 axes = glm::mat3_cast(Unit(rest.rotation));
  const size_t width = WidthOf(channel);
  for (size_t at = 0; at + width <= numbers.size(); at += width) {
    const absl::Span<float> key(numbers.data() + at, width);
    Transform value;
    SetChannel(channel, key, value);
    if (channel == v1::CHANNEL_TRANSLATION) {
      value.translation = origin + axes * (glm::dvec3(rest.scale) * glm::dvec3(value.translation));
    } else if (channel == v1::CHANNEL_ROTATION) {
      value.rotation = glm::quat(rotation * glm::dquat(value.rotation));
    } else {
      value.scale *= rest.scale;
    }
    std::copy_n(ChannelOf(value, channel).begin(), width, key.begin());
  }
}

bool IsFinite(const glm::vec4& numbers) { return !glm::any(glm::isinf(numbers)) && !glm::any(glm::isnan(numbers)); }

}  // namespace

KeyValue ChannelOf(const Transform& transform, v1::Channel channel) {
  const glm::quat& rotation = transform.rotation;
  if (channel == v1::CHANNEL_ROTATION) return {rotation.x, rotation.y, rotation.z, rotation.w};
  const glm::vec3& vector = channel == v1::CHANNEL_TRANSLATION ? transform.translation : transform.scale;
  return {vector.x, vector.y, vector.z, 0};
}

void SetChannel(v1::Channel channel, absl::Span<const float> value, Transform& transform) {
  if (channel == v1::CHANNEL_ROTATION) {
    transform.rotation = RotationOf(value);
  } else {
    (channel == v1::CHANNEL_TRANSLATION ? transform.translation : transform.scale) = {value[0], value[1], value[2]};
  }
}

void AppendChannel(const Transform& transform, v1::Channel channel, std::vector<float>& values) {
  const KeyValue value = ChannelOf(transform, channel);
  values.insert(values.end(), value.begin(), value.begin() + WidthOf(channel));
}

absl::StatusOr<TrackPtr> ApplyToRest(const Transform& rest, v1::Channel channel, Keys deltas) {
  if (!ChangesNothing(rest, channel)) {
    Apply(rest, channel, rest.translation, deltas.values);
    Apply(rest, channel, glm::dvec3(0), deltas.in_tangents);
    Apply(rest, channel, glm::dvec3(0), deltas.out_tangents);
  }
  return Track::Create(WidthOf(channel), std::move(deltas));
}

std::optional<Transform> DeltaFromRest(const Transform& rest, const Transform& local) {
  if (rest == Transform{}) return local;
  Transform delta;
  if (local.rotation != rest.rotation) {
    delta.rotation = glm::quat(glm::inverse(RestRotation(rest)) * glm::dquat(local.rotation));
  }
  const glm::dvec3 moved =
      glm::conjugate(Unit(rest.rotation)) * (glm::dvec3(local.translation) - glm::dvec3(rest.translation));
  for (int axis = 0; axis < 3; ++axis) {
    const bool moves = moved[axis] != 0;
    const bool grows = local.scale[axis] != rest.scale[axis];
    if (rest.scale[axis] == 0 && (moves || grows)) return std::nullopt;
    if (moves) delta.translation[axis] = static_cast<float>(moved[axis] / rest.scale[axis]);
    if (grows) delta.scale[axis] = local.scale[axis] / rest.scale[axis];
  }
  const auto& [t, r, s] = delta;
  if (!IsFinite({t, 0}) || !IsFinite({r.x, r.y, r.z, r.w}) || !IsFinite({s, 0})) return std::nullopt;
  return delta;
}

}  // namespace keyreel
