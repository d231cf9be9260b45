#include "core/formats/fbx/mesh/reader.h"

#include "core/formats/assimp/assimp.h"
#include "core/formats/fbx/mesh/attach.h"
#include "core/formats/fbx/read/animation.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

absl::Status AddMesh(const ByteSource& bytes, const std::filesystem::path& path, FbxAnimation& animation,
                     Warnings& warnings) {
  Warnings found;
  KEYREEL_ASSIGN_OR_RETURN(Document raw, ReadWithAssimp(bytes, path, {}, found));
  KEYREEL_ASSIGN_OR_RETURN(animation.document.mesh,
                           AttachFbxMeshes(raw.mesh ? raw.mesh->data() : v1::Mesh(), animation, found));
  animation.document.side_files = std::move(raw.side_files);
  warnings.insert(warnings.end(), found.begin(), found.end());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Document> ReadFbx(const ByteSource& bytes, const std::filesystem::path& path, const ReadOptions& options,
                                 Warnings& warnings) {
  KEYREEL_ASSIGN_OR_RETURN(FbxAnimation animation, ReadFbxAnimation(bytes, options, warnings));
  NameTakesAfterFile(path, animation.document);
  if (options.mesh && animation.has_geometry) {
    if (const absl::Status added = AddMesh(bytes, path, animation, warnings); !added.ok()) {
      warnings.push_back(absl::StrCat("its meshes are left out, but its animation is read: ", added.message()));
    }
  }
  return std::move(animation.document);
}

}  // namespace keyreel
