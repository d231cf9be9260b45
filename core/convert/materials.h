// Assimp's materials and textures as a mesh's.
#pragma once

#include <map>
#include <optional>
#include <string>

#include <assimp/scene.h>

#include "core/convert/job.h"
#include "keyreel/v1/mesh.pb.h"

namespace keyreel::convert {

// Adds each material and image to `mesh` when a part first uses it. A texture that cannot be had is a warning.
class Materials {
 public:
  Materials(const aiScene& scene, Job& job, v1::Mesh& mesh) : scene_(scene), job_(job), mesh_(mesh) {}

  // Gives `part`, which has its geometry, the scene's material `index`.
  void Assign(unsigned index, v1::MeshPart& part);

 private:
  v1::Material Read(const aiMaterial& source, int uv_sets);
  std::optional<v1::Texture> ReadTexture(const aiMaterial& source, aiTextureType type, int uv_sets);
  std::optional<uint32_t> FindImage(const std::string& name);
  std::optional<uint32_t> AddImage(const std::string& name, std::string bytes);

  const aiScene& scene_;
  Job& job_;
  v1::Mesh& mesh_;
  // By Assimp's index, and the number of coordinate sets that there are to choose from.
  std::map<std::pair<unsigned, int>, uint32_t> materials_;
  // By the name in the file.
  std::map<std::string, std::optional<uint32_t>> images_;
};

}  // namespace keyreel::convert
