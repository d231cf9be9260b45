#include <algorithm>

#include "core/convert/collada/clips.h"
#include "core/convert/collada/simplify.h"
#include "core/convert/importers.h"
#include "core/model/text.h"

namespace keyreel::convert {
namespace collada {
namespace {

// Changes the file, so nothing more can be read from it.
absl::Status LoadMeshes(const File& file, const std::vector<Object>& objects, Scene& scene, Job& job) {
  KEYREEL_RETURN_IF_ERROR(Simplify(file, objects, job));
  const absl::StatusOr<const aiScene*> source = job.Load(file.Text());
  if (!source.ok()) return Invalid(source.status().message(), " To read only its animation, use --no-mesh.");
  scene.source = *source;
  absl::flat_hash_map<std::string, std::vector<const aiMesh*>> meshes;
  for (const aiNode* node : absl::MakeSpan(scene.source->mRootNode->mChildren, scene.source->mRootNode->mNumChildren)) {
    for (const unsigned mesh : absl::MakeSpan(node->mMeshes, node->mNumMeshes)) {
      meshes[node->mName.C_Str()].push_back(scene.source->mMeshes[mesh]);
    }
  }
  for (size_t index = 0; index < objects.size(); ++index) {
    SceneObject& object = scene.objects[index];
    object.meshes = meshes[StandIn(index)];
    for (size_t at = 0; at < object.shapes.size(); ++at) {
      SceneShape& shape = object.shapes[at];
      shape.meshes = meshes[StandIn(index, at)];
      if (!std::equal(shape.meshes.begin(), shape.meshes.end(), object.meshes.begin(), object.meshes.end(),
                      [](const aiMesh* a, const aiMesh* b) { return a->mNumVertices == b->mNumVertices; })) {
        job.Warn("the morph target " + Quoted(shape.name) + " moves nothing, as its faces are not those of its mesh.");
        shape.meshes.assign(object.meshes.size(), nullptr);
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace collada

absl::StatusOr<Document> ImportCollada(absl::string_view bytes, Job& job) {
  KEYREEL_ASSIGN_OR_RETURN(const auto file, collada::File::Parse(bytes));
  Scene scene;
  KEYREEL_ASSIGN_OR_RETURN(const auto nodes, collada::ReadNodes(*file, scene, job));
  KEYREEL_ASSIGN_OR_RETURN(const auto objects, collada::ReadObjects(*file, nodes, scene, job));
  KEYREEL_RETURN_IF_ERROR(collada::ReadClips(*file, nodes, objects, scene, job));
  for (const char* library : {"library_physics_models", "library_kinematics_models"}) {
    if (file->root().child(library).first_child()) job.Warn("physics and kinematics are left out.");
  }
  if (job.request().mesh && !objects.empty()) KEYREEL_RETURN_IF_ERROR(collada::LoadMeshes(*file, objects, scene, job));
  return ToDocument(std::move(scene), job);
}

}  // namespace keyreel::convert
