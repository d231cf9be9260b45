#include "core/formats/fbx/mesh/attach.h"

#include <algorithm>
#include <set>

#include "core/formats/assimp/placement.h"
#include "core/formats/gltf/conform.h"
#include "core/formats/matrices.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

absl::Status Mismatch() { return Invalid("Assimp found meshes or bones that the file's nodes lack. Export it again."); }

std::string NameOf(const FbxModel& model) {
  if (model.part) return *model.part;
  return model.joint.empty() ? Shortened(ToUtf8(model.name), kMaxNameBytes / 2) : model.joint;
}

class Attacher {
 public:
  Attacher(v1::Mesh mesh, const FbxAnimation& animation) : mesh_(std::move(mesh)), animation_(animation) {
    for (const FbxModel& model : animation.models) by_id_[absl::StrCat(model.id)] = &model;
  }

  absl::StatusOr<MeshPtr> Attach(Warnings& warnings) && {
    std::set<const FbxModel*> found;
    for (v1::MeshPart& part : *mesh_.mutable_parts()) {
      const auto entry = by_id_.find(part.joint());
      if (entry == by_id_.end()) return Mismatch();
      const FbxModel& model = *entry->second;
      found.insert(&model);
      part.set_name(NameOf(model));
      part.set_joint(model.part && model.parent != FbxModel::kNone ? animation_.models[model.parent].joint
                                                                   : model.joint);
      TieMorphs(model, part);
      KEYREEL_RETURN_IF_ERROR(part.has_skin() ? PlaceSkinned(model, part) : PlaceRigid(model, part));
      if (gltf::Conform(*part.mutable_geometry())) Warn(std::string(assimp::kCorrectedVertices));
    }
    if (std::ssize(bound_) != mesh_.skins_size()) return Mismatch();
    for (const FbxModel& model : animation_.models) {
      if (model.has_mesh && !found.contains(&model)) {
        Warn("the mesh of " + Quoted(NameOf(model)) + " is left out, as it has no faces that Assimp can read.");
      }
    }
    warnings.insert(warnings.end(), warnings_.begin(), warnings_.end());
    if (mesh_.parts().empty()) return nullptr;
    return Mesh::Create(std::move(mesh_));
  }

 private:
  void Warn(std::string warning) {
    constexpr size_t kMost = 100;
    if (warnings_.size() < kMost) warnings_.insert(std::move(warning));
  }

  // Assimp lists the shapes channel by channel, as the file does.
  void TieMorphs(const FbxModel& model, v1::MeshPart& part) {
    google::protobuf::RepeatedPtrField<v1::MorphDeltas> shapes;
    shapes.Swap(part.mutable_geometry()->mutable_morphs());
    part.clear_morphs();
    int count = 0;
    for (const FbxMorph& channel : model.morphs) count += static_cast<int>(channel.shapes.size());
    if (count != shapes.size()) {
      return Warn("the blend shapes of " + Quoted(part.name()) + " are left out, as Assimp cannot read them all.");
    }
    int next = 0;
    for (const FbxMorph& channel : model.morphs) {
      if (channel.shapes.empty()) continue;
      if (channel.shapes.size() > 1) Warn("in-between blend shapes are left out, so each blends straight to its last.");
      next += static_cast<int>(channel.shapes.size());
      *part.mutable_geometry()->add_morphs() = std::move(shapes[next - 1]);
      v1::Morph& morph = *part.add_morphs();
      morph.set_name(Shortened(ToUtf8(channel.shapes.back()), kMaxNameBytes / 2));
      morph.set_curve(channel.curve);
      morph.set_default_weight(channel.default_weight);
    }
  }

  absl::Status PlaceRigid(const FbxModel& model, v1::MeshPart& part) {
    if (!model.clusters.empty()) Warn("the skin of " + Quoted(part.name()) + " is left out, as Assimp cannot read it.");
    const glm::dmat4 space =
        part.joint().empty() ? animation_.scene_to_keyreel * model.world : animation_.model_to_joint;
    assimp::TransformGeometry(space * model.geometric, *part.mutable_geometry());
    return absl::OkStatus();
  }

  // From the Model to Keyreel's world when it was bound, so that the vertices stand upright and in metres even unposed.
  glm::dmat4 BindSpace(const FbxModel& model) const {
    const FbxCluster& first = model.clusters.front();
    const glm::dmat4 space = animation_.scene_to_keyreel * first.bone_to_scene * first.mesh_to_bone;
    return IsUsable(space) ? space : animation_.scene_to_keyreel;
  }

  absl::Status Bind(const FbxModel& model, const glm::dmat4& to_model, v1::Skin& skin) const {
    absl::flat_hash_map<std::string, const FbxCluster*> clusters;
    for (const FbxCluster& cluster : model.clusters) {
      clusters.emplace(absl::StrCat(animation_.models[cluster.model].id), &cluster);
    }
    v1::Skin bound;
    bound.set_name(NameOf(model));
    for (const std::string& id : skin.joints()) {
      const auto entry = clusters.find(id);
      if (entry == clusters.end()) return Mismatch();
      const FbxCluster& cluster = *entry->second;
      assimp::AddToSkin(animation_.models[cluster.model].joint,
                        animation_.model_to_joint * cluster.mesh_to_bone * to_model, bound);
    }
    skin = std::move(bound);
    return absl::OkStatus();
  }

  absl::Status PlaceSkinned(const FbxModel& model, v1::MeshPart& part) {
    if (model.clusters.empty()) return Mismatch();
    const glm::dmat4 space = BindSpace(model);
    const glm::dmat4 to_model = glm::inverse(space);
    v1::Skin& skin = *mesh_.mutable_skins(static_cast<int>(part.skin()));
    if (bound_.insert(part.skin()).second) KEYREEL_RETURN_IF_ERROR(Bind(model, to_model, skin));
    assimp::TransformGeometry(space * model.geometric, *part.mutable_geometry());
    // Vertices with no weight stay with their Model. If that is no joint, the top of the skeleton has to stand in.
    const FbxModel* holder = &model;
    if (model.joint.empty() && model.parent != FbxModel::kNone) holder = &animation_.models[model.parent];
    const bool stands_in = holder->joint.empty();
    if (stands_in) holder = &animation_.models[model.clusters.front().model];
    while (stands_in && holder->parent != FbxModel::kNone) holder = &animation_.models[holder->parent];
    const glm::dmat4 offset = IsUsable(holder->world) ? glm::inverse(holder->world) * model.world : glm::dmat4(1);
    if (assimp::BindLooseVertices(holder->joint, animation_.model_to_joint * offset * to_model, skin,
                                  *part.mutable_geometry()) &&
        stands_in) {
      Warn(absl::StrCat("some vertices of ", Quoted(part.name()), " have no skin weights, so they follow ",
                        Quoted(holder->joint), "."));
    }
    return absl::OkStatus();
  }

  v1::Mesh mesh_;
  const FbxAnimation& animation_;
  absl::flat_hash_map<std::string, const FbxModel*> by_id_;
  // The skins that name joints by now.
  std::set<uint32_t> bound_;
  std::set<std::string> warnings_;
};

}  // namespace

absl::StatusOr<MeshPtr> AttachFbxMeshes(v1::Mesh mesh, const FbxAnimation& animation, Warnings& warnings) {
  return Attacher(std::move(mesh), animation).Attach(warnings);
}

}  // namespace keyreel
