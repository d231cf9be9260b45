#include "core/edit/posing.h"

#include <utility>

#include <glm/gtc/type_ptr.hpp>

#include "core/edit/editable.h"
#include "core/edit/key_sets.h"
#include "core/platform/status.h"
#include "core/playback/rotation.h"
#include "keyreel/edit/layers.h"

namespace keyreel {
namespace {

// A channel with no track is keyed only if the pose changes it, so that it goes on following the skeleton's rest.
absl::StatusOr<Clip> KeyOwnTracks(Clip clip, const Skeleton& skeleton, const std::string& joint,
                                  const Transform& offset, const Transform& shown, double seconds) {
  Clip plain = clip;
  plain.layers.clear();
  KEYREEL_ASSIGN_OR_RETURN(const Transform own, JointPoseAt(plain, skeleton, joint, seconds));
  // What the layers add stays on top, so it is taken off the pose that is wanted.
  const Transform layers = OffsetBetween(own, shown);
  const Transform wanted = WithOffset(shown, offset);
  Transform local{.rotation = glm::quat(Unit(wanted.rotation) * glm::conjugate(Unit(layers.rotation))),
                  .scale = own.scale * offset.scale};
  local.translation = wanted.translation - WithOffset(local, layers).translation;
  for (const v1::Channel channel : kChannels) {
    const bool changes =
        ChannelOf(offset, channel) != ChannelOf({}, channel) ||
        (channel == v1::CHANNEL_TRANSLATION && glm::distance(local.translation, own.translation) > 1e-6F);
    if (!changes && channel != v1::CHANNEL_ROTATION && !FindTrack(clip, {{joint, channel}})) continue;
    NewKey key{.time = seconds};
    const KeyValue value = ChannelOf(local, channel);
    if (changes) key.value.assign(value.begin(), value.begin() + WidthOf(channel));
    KEYREEL_ASSIGN_OR_RETURN(clip, SetKey(clip, skeleton, {joint, channel}, key));
  }
  return clip;
}

}  // namespace

Transform WithOffset(const Transform& local, const Transform& offset) {
  const glm::dquat turn = Unit(local.rotation);
  return {local.translation + glm::vec3(turn * glm::dvec3(local.scale * offset.translation)),
          glm::quat(turn * Unit(offset.rotation)), local.scale * offset.scale};
}

Transform OffsetBetween(const Transform& from, const Transform& to) {
  const glm::dquat undo = glm::conjugate(Unit(from.rotation));
  const glm::vec3 moved(undo * glm::dvec3(to.translation - from.translation));
  Transform offset;
  if (from.rotation != to.rotation) offset.rotation = glm::quat(undo * Unit(to.rotation));
  for (int axis = 0; axis < 3; ++axis) {
    if (from.scale[axis] == 0) continue;
    offset.translation[axis] = moved[axis] / from.scale[axis];
    offset.scale[axis] = to.scale[axis] / from.scale[axis];
  }
  return offset;
}

absl::StatusOr<Clip> KeyPose(Clip clip, const Skeleton& skeleton, const PoseOffsets& offsets, const std::string& layer,
                             double seconds) {
  if (!layer.empty() && !LayerToEdit(clip, layer).ok()) {
    KEYREEL_ASSIGN_OR_RETURN(clip, AddLayer(std::move(clip), layer));
  }
  for (const auto& [joint, offset] : offsets) {
    KEYREEL_ASSIGN_OR_RETURN(const Transform shown, JointPoseAt(clip, skeleton, joint, seconds));
    if (layer.empty()) {
      KEYREEL_ASSIGN_OR_RETURN(clip, KeyOwnTracks(std::move(clip), skeleton, joint, offset, shown, seconds));
    } else {
      KEYREEL_ASSIGN_OR_RETURN(
          clip, KeyPoseOnLayer(std::move(clip), skeleton, layer, joint, seconds, WithOffset(shown, offset)));
    }
  }
  return clip;
}

std::vector<std::vector<glm::dmat4>> SkinPalettes(const v1::Mesh& mesh, const JointIndex& joints,
                                                  absl::Span<const WorldTransform> world) {
  std::vector<std::vector<glm::dmat4>> palettes;
  for (const v1::Skin& skin : mesh.skins()) {
    std::vector<glm::dmat4>& palette = palettes.emplace_back();
    for (const std::string& joint : skin.joints()) {
      const glm::dmat4 inverse_bind(glm::make_mat4(skin.inverse_bind_matrices().data() + 16 * palette.size()));
      palette.push_back(world[joints.at(joint)].Matrix() * inverse_bind);
    }
  }
  return palettes;
}

}  // namespace keyreel
