// Materials as FBX's Phong ones, with their images embedded.
#pragma once

#include <string>
#include <vector>

#include "core/formats/fbx/write/objects.h"
#include "keyreel/v1/mesh.pb.h"

namespace keyreel::fbx_writer {

// What textures call one of a geometry's sets of coordinates.
std::string UvSetName(uint32_t set);

// Writes each material the first time that its ID is asked for.
class Materials {
 public:
  Materials(const v1::Mesh& mesh, Objects& objects)
      : mesh_(mesh), objects_(objects), materials_(mesh.materials_size() + 1), videos_(mesh.images_size()) {}

  // A part without a material gets a plain one. No record may be open.
  Id Of(const v1::MeshPart& part);

 private:
  Id WriteMaterial(const v1::Material& material);
  Id WriteTexture(const v1::Texture& texture);
  Id WriteVideo(uint32_t image);
  std::string FileName(uint32_t image) const;

  const v1::Mesh& mesh_;
  Objects& objects_;
  // 0 until written. The plain material is the last.
  std::vector<Id> materials_;
  std::vector<Id> videos_;
};

}  // namespace keyreel::fbx_writer
