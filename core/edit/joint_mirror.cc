#include "core/edit/joint_mirror.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/edit/axes.h"
#include "core/edit/rest_frame.h"
#include "core/playback/rotation.h"

namespace keyreel {
namespace {

glm::dmat3 Diagonal(const glm::dvec3& scale) { return {scale.x, 0, 0, 0, scale.y, 0, 0, 0, scale.z}; }

// Ties break the same way in both directions, so that mirroring twice gives each axis its own scale back.
std::array<int, 3> NearestAxes(const glm::dquat& turn, int from, int to) {
  constexpr std::array<std::array<int, 3>, 6> kOrders = {
      {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {2, 1, 0}, {1, 2, 0}, {2, 0, 1}}};
  constexpr std::array<int, 6> kInverses = {0, 1, 2, 3, 5, 4};
  const glm::dmat3 matrix = glm::mat3_cast(turn);
  std::array<int, 3> best = kOrders[0];
  double most = 0;
  for (int at = 0; at < (from == to ? 4 : 6); ++at) {
    const std::array<int, 3>& order = kOrders[from < to ? at : kInverses[at]];
    double score = 0;
    for (int axis = 0; axis < 3; ++axis) score += std::abs(matrix[order[axis]][axis]);
    if (score < most + 1e-6) continue;
    most = score;
    best = order;
  }
  return best;
}

}  // namespace

JointMirror::JointMirror(const Skeleton& skeleton, absl::Span<const WorldTransform> rest, int from, int to, int axis)
    : from_(skeleton.joints[from].rest), to_(skeleton.joints[to].rest) {
  glm::dmat3 flip(1);
  flip[axis][axis] = -1;
  const glm::dmat3 across = glm::transpose(ParentAxes(skeleton, rest, to)) * flip * ParentAxes(skeleton, rest, from);
  turn_ = TurnOf(across);
  const glm::dmat3 from_basis = ParentOf(skeleton, rest, from).basis;
  const glm::dmat3 to_basis = ParentOf(skeleton, rest, to).basis;
  move_ = HasInverse(from_basis) && HasInverse(to_basis) ? glm::inverse(to_basis) * flip * from_basis : across;
  axes_ = NearestAxes(glm::conjugate(Unit(to_.rotation)) * turn_ * Unit(from_.rotation), from, to);
}

JointMirror JointMirror::ForOffsets() const {
  const glm::dquat into = glm::conjugate(Unit(to_.rotation));
  JointMirror offsets = *this;
  offsets.from_ = offsets.to_ = {};
  offsets.turn_ = into * turn_ * Unit(from_.rotation);
  offsets.move_ = glm::mat3_cast(into) * move_ * glm::mat3_cast(Unit(from_.rotation));
  if (HasInverse(Diagonal(from_.scale)) && HasInverse(Diagonal(to_.scale))) {
    offsets.move_ = glm::inverse(Diagonal(to_.scale)) * offsets.move_ * Diagonal(from_.scale);
  }
  return offsets;
}

void JointMirror::Apply(v1::Channel channel, bool slope, absl::Span<float> key) const {
  Transform value;
  SetChannel(channel, key, value);
  if (channel == v1::CHANNEL_TRANSLATION) {
    const glm::dvec3 own(value.translation);
    value.translation =
        slope ? move_ * own : glm::dvec3(to_.translation) + move_ * (own - glm::dvec3(from_.translation));
  } else if (channel == v1::CHANNEL_ROTATION) {
    const glm::dquat change = glm::dquat(value.rotation) * glm::conjugate(Unit(from_.rotation));
    value.rotation = glm::quat(turn_ * change * glm::conjugate(turn_) * Unit(to_.rotation));
  } else {
    for (int axis = 0; axis < 3; ++axis) {
      const double from = from_.scale[axes_[axis]];
      const double to = to_.scale[axis];
      value.scale[axis] = static_cast<float>(key[axes_[axis]] * (from == 0 || to == 0 ? 1 : to / from));
    }
  }
  std::copy_n(ChannelOf(value, channel).begin(), key.size(), key.begin());
}

absl::StatusOr<TrackPtr> JointMirror::Apply(v1::Channel channel, const Track& track) const {
  Keys keys = track.keys();
  const size_t width = track.width();
  for (std::vector<float>* numbers : {&keys.values, &keys.in_tangents, &keys.out_tangents}) {
    for (size_t at = 0; at < numbers->size(); at += width) {
      Apply(channel, numbers != &keys.values, absl::MakeSpan(*numbers).subspan(at, width));
    }
  }
  return Track::Create(track.width(), std::move(keys));
}

}  // namespace keyreel
