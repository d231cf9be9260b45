#include "core/convert/scene_mesh.h"

#include <algorithm>

#include "core/convert/materials.h"
#include "core/convert/parts.h"
#include "core/formats/assimp/placement.h"
#include "core/formats/gltf/conform.h"
#include "core/formats/matrices.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"

namespace keyreel::convert {
namespace {

class MeshBuilder {
 public:
  MeshBuilder(const Scene& scene, const Naming& naming, const Skeleton& skeleton, Job& job)
      : scene_(scene),
        naming_(naming),
        job_(job),
        rest_(skeleton.joints.size()),
        materials_(*scene.source, job, mesh_) {
    LocalToWorld(skeleton, RestPose(skeleton), absl::MakeSpan(rest_));
  }

  absl::StatusOr<MeshPtr> Build() && {
    for (size_t index = 0; index < scene_.objects.size(); ++index) {
      const std::string& name = naming_.names[scene_.objects[index].node];
      KEYREEL_RETURN_IF_ERROR(About("the mesh of node " + Quoted(name), AddObject(index, name)));
    }
    if (mesh_.parts().empty()) return nullptr;
    return Mesh::Create(std::move(mesh_));
  }

 private:
  v1::MeshPart Outline(size_t index, const std::string& name) const {
    const SceneObject& object = scene_.objects[index];
    v1::MeshPart part;
    part.set_name(name);
    if (naming_.joints[object.node] != Joint::kNoParent) part.set_joint(name);
    if (!object.bones.empty()) part.set_skin(mesh_.skins_size());
    for (size_t shape = 0; shape < object.shapes.size(); ++shape) {
      v1::Morph& morph = *part.add_morphs();
      morph.set_name(object.shapes[shape].name);
      morph.set_curve(naming_.curves[index][shape]);
      morph.set_default_weight(object.shapes[shape].default_weight);
    }
    return part;
  }

  absl::Status AddObject(size_t index, const std::string& name) {
    const SceneObject& object = scene_.objects[index];
    const v1::MeshPart outline = Outline(index, name);
    v1::Skin skin;
    skin.set_name(name);
    BoneSlots slots;
    for (const Bone& bone : object.bones) {
      if (!slots.try_emplace(bone.name, skin.joints_size()).second) continue;
      assimp::AddToSkin(naming_.names[bone.node], InverseBind(scene_, bone), skin);
    }
    const glm::dmat4 placing =
        outline.has_skin() ? ToKeyreel(scene_) * object.bind_shape : glm::dmat4(glm::dmat3(scene_.unit));
    const int before = mesh_.parts_size();
    for (size_t at = 0; at < object.meshes.size(); ++at) {
      std::vector<Target> targets;
      for (const SceneShape& shape : object.shapes) {
        const aiMesh* target = shape.meshes[at];
        targets.push_back(target == nullptr ? Target{} : Target{target->mVertices, target->mNormals, shape.relative});
      }
      KEYREEL_ASSIGN_OR_RETURN(auto geometries, ToGeometries(*object.meshes[at], slots, targets));
      for (v1::Geometry& geometry : geometries) {
        assimp::TransformGeometry(placing, geometry);
        if (outline.has_skin()) BindLooseVertices(object, skin, geometry);
        if (gltf::Conform(geometry)) job_.Warn(std::string(assimp::kCorrectedVertices));
        KEYREEL_RETURN_IF_ERROR(CheckCount(mesh_.parts_size() + 1, kMaxMeshItems, "or more parts in the mesh"));
        v1::MeshPart& part = *mesh_.add_parts() = outline;
        *part.mutable_geometry() = std::move(geometry);
        materials_.Assign(object.meshes[at]->mMaterialIndex, part);
      }
    }
    if (outline.has_skin() && mesh_.parts_size() > before) *mesh_.add_skins() = std::move(skin);
    return absl::OkStatus();
  }

  // They follow the node that holds them, or else the top of their skeleton, from where they are at rest.
  void BindLooseVertices(const SceneObject& object, v1::Skin& skin, v1::Geometry& geometry) {
    int node = object.node;
    if (naming_.joints[node] == Joint::kNoParent) node = scene_.nodes[node].parent;
    if (node == kNoNode) {
      for (node = object.bones.front().node; scene_.nodes[node].parent != kNoNode;) node = scene_.nodes[node].parent;
    }
    const glm::dmat4 rest = rest_[naming_.joints[node]].Matrix();
    if (assimp::BindLooseVertices(naming_.names[node], IsUsable(rest) ? glm::inverse(rest) : glm::dmat4(1), skin,
                                  geometry)) {
      job_.Warn(absl::StrCat("some vertices of ", Quoted(skin.name()), " have no skin weights, so they follow ",
                             Quoted(naming_.names[node]), "."));
    }
  }

  const Scene& scene_;
  const Naming& naming_;
  Job& job_;
  std::vector<WorldTransform> rest_;
  v1::Mesh mesh_;
  Materials materials_;
};

}  // namespace

glm::dmat4 InverseBind(const Scene& scene, const Bone& bone) {
  return InMetres(scene, bone.inverse_bind) * glm::mat4_cast(glm::conjugate(scene.axes));
}

absl::StatusOr<MeshPtr> BuildMesh(const Scene& scene, const Naming& naming, const Skeleton& skeleton, Job& job) {
  if (scene.source == nullptr) return nullptr;
  return MeshBuilder(scene, naming, skeleton, job).Build();
}

}  // namespace keyreel::convert
