#include "core/edit/reskin.h"

#include <map>
#include <utility>

#include <glm/gtc/type_ptr.hpp>

#include "core/edit/build.h"
#include "core/edit/rehang.h"

namespace keyreel {
namespace {

constexpr int kMatrixNumbers = 16;
constexpr int kGone = -1;

struct MovedSkin {
  v1::Skin skin;
  // For each joint of the old skin, the new one's that takes its weights, or kGone; and whether that is itself.
  std::vector<int> places;
  std::vector<bool> kept;
};

MovedSkin MoveSkin(const v1::Skin& skin, const Skeleton& from, const std::vector<int>& shared) {
  const JointIndex joints = IndexJoints(from);
  const std::vector<WorldTransform> world = WorldRest(from);
  MovedSkin moved{.places = std::vector<int>(skin.joints_size(), kGone), .kept = std::vector<bool>(skin.joints_size())};
  moved.skin.set_name(skin.name());
  std::map<int, int> places;
  // Those that stay come first, so that each keeps its own matrix.
  for (const bool staying : {true, false}) {
    for (int index = 0; index < skin.joints_size(); ++index) {
      const int joint = joints.at(skin.joints(index));
      const int heir = shared[joint];
      if (heir == Joint::kNoParent || (heir == joint) != staying) continue;
      const auto [place, added] = places.emplace(heir, moved.skin.joints_size());
      moved.places[index] = place->second;
      moved.kept[index] = staying;
      if (!added) continue;
      glm::mat4 matrix = glm::make_mat4(skin.inverse_bind_matrices().data() + ptrdiff_t{kMatrixNumbers} * index);
      if (!staying) matrix = glm::inverse(world[heir].Matrix()) * world[joint].Matrix() * glm::dmat4(matrix);
      moved.skin.add_joints(from.joints[heir].name);
      moved.skin.mutable_inverse_bind_matrices()->Add(glm::value_ptr(matrix), glm::value_ptr(matrix) + kMatrixNumbers);
    }
  }
  return moved;
}

// Returns whether the geometry has a joint of its own left, and one to follow for each weight.
bool MoveWeights(const MovedSkin& skin, v1::Geometry& geometry) {
  const int influences = geometry.joints_size() / (geometry.positions_size() / 3);
  bool any_kept = false;
  for (int slot = 0; slot < geometry.joints_size(); ++slot) {
    const uint32_t old = geometry.joints(slot);
    geometry.set_joints(slot, 0);
    if (geometry.weights(slot) == 0) continue;
    if (skin.places[old] == kGone) return false;
    any_kept = any_kept || skin.kept[old];
    // glTF lets a vertex name a joint only once.
    const auto place = static_cast<uint32_t>(skin.places[old]);
    int first = slot - slot % influences;
    while (first < slot && (geometry.joints(first) != place || geometry.weights(first) == 0)) ++first;
    geometry.set_joints(first, place);
    if (first == slot) continue;
    geometry.set_weights(first, geometry.weights(first) + geometry.weights(slot));
    geometry.set_weights(slot, 0);
  }
  return any_kept;
}

}  // namespace

absl::StatusOr<MeshPtr> Reskin(const MeshPtr& mesh, const Skeleton& from, const Skeleton& to,
                               std::vector<std::string>& dropped) {
  if (!mesh || Validate(*mesh, to).ok()) return mesh;
  const JointIndex kept = IndexJoints(to);
  const std::vector<int> shared = NearestShared(from, to);
  v1::Mesh data = mesh->data();
  std::vector<MovedSkin> skins;
  skins.reserve(data.skins_size());
  for (const v1::Skin& skin : data.skins()) skins.push_back(MoveSkin(skin, from, shared));
  data.clear_skins();
  std::map<uint32_t, uint32_t> skin_places;
  for (v1::MeshPart& part : std::exchange(*data.mutable_parts(), {})) {
    const bool held = part.joint().empty() || kept.contains(part.joint());
    if (part.has_skin() ? !MoveWeights(skins[part.skin()], *part.mutable_geometry()) : !held) {
      dropped.push_back(part.name());
      continue;
    }
    if (!held) part.clear_joint();
    if (part.has_skin()) {
      const auto [place, added] = skin_places.emplace(part.skin(), data.skins_size());
      if (added) *data.add_skins() = skins[part.skin()].skin;
      part.set_skin(place->second);
    }
    *data.add_parts() = std::move(part);
  }
  if (data.parts().empty()) return MeshPtr();
  return Mesh::Create(std::move(data));
}

}  // namespace keyreel
