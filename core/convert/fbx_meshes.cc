#include <set>

#include "core/convert/fbx_extract.h"
#include "core/convert/importers.h"
#include "core/convert/materials.h"
#include "core/convert/parts.h"
#include "core/formats/assimp/placement.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel::convert {
namespace {

// Each of a Model's materials has a mesh of its own, and all of those share one skin.
absl::Status AddModel(const aiScene& scene, const aiNode& node, Materials& materials, v1::Mesh& mesh) {
  v1::Skin skin;
  BoneSlots slots;
  const int before = mesh.parts_size();
  for (const unsigned index : absl::MakeSpan(node.mMeshes, node.mNumMeshes)) {
    const aiMesh& source = *scene.mMeshes[index];
    v1::MeshPart outline;
    outline.set_joint(ToText(node.mName));
    if (source.HasBones()) outline.set_skin(mesh.skins_size());
    for (const aiBone* bone : absl::MakeSpan(source.mBones, source.mNumBones)) {
      const std::string name = ToText(bone->mName);
      if (slots.try_emplace(name, skin.joints_size()).second) assimp::AddToSkin(name, glm::dmat4(1), skin);
    }
    std::vector<Target> targets;
    for (const aiAnimMesh* shape : absl::MakeSpan(source.mAnimMeshes, source.mNumAnimMeshes)) {
      outline.add_morphs()->set_curve(absl::StrCat(targets.size()));
      targets.push_back({shape->mVertices, shape->mNormals});
    }
    KEYREEL_ASSIGN_OR_RETURN(auto geometries, ToGeometries(source, source.HasBones() ? slots : BoneSlots(), targets));
    for (v1::Geometry& geometry : geometries) {
      KEYREEL_RETURN_IF_ERROR(CheckCount(mesh.parts_size() + 1, kMaxMeshItems, "or more parts in the mesh"));
      v1::MeshPart& part = *mesh.add_parts() = outline;
      *part.mutable_geometry() = std::move(geometry);
      materials.Assign(source.mMaterialIndex, part);
    }
  }
  if (!slots.empty() && mesh.parts_size() > before) *mesh.add_skins() = std::move(skin);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Document> ImportFbxMeshes(absl::string_view bytes, Job& job) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string extract, ExtractFbxMeshes(bytes, job));
  KEYREEL_ASSIGN_OR_RETURN(const aiScene* scene, job.Load(extract));
  v1::Mesh mesh;
  Materials materials(*scene, job, mesh);
  for (const aiNode* node : absl::MakeSpan(scene->mRootNode->mChildren, scene->mRootNode->mNumChildren)) {
    KEYREEL_RETURN_IF_ERROR(AddModel(*scene, *node, materials, mesh));
  }
  // A skeleton needs a joint, so the scene's root is always there.
  std::set<std::string> ids = {"0"};
  for (const v1::MeshPart& part : mesh.parts()) ids.insert(part.joint());
  for (const v1::Skin& skin : mesh.skins()) ids.insert(skin.joints().begin(), skin.joints().end());
  Document document;
  for (const std::string& id : ids) document.skeleton.joints.push_back({id});
  KEYREEL_RETURN_IF_ERROR(Validate(document.skeleton));
  if (!mesh.parts().empty()) {
    KEYREEL_ASSIGN_OR_RETURN(document.mesh, Mesh::Create(std::move(mesh)));
  }
  return document;
}

}  // namespace keyreel::convert
