#include "keyreel/model/mesh.h"

#include "core/model/mesh_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {

absl::StatusOr<MeshPtr> Mesh::Create(v1::Mesh data) {
  const v1::Mesh outline = ToOutline(data);
  KEYREEL_RETURN_IF_ERROR(ValidateMeshOutline(outline));
  uint64_t bytes = 0;
  for (int part = 0; part < data.parts_size(); ++part) {
    const v1::Geometry& geometry = data.parts(part).geometry();
    KEYREEL_RETURN_IF_ERROR(About("mesh part " + Quoted(data.parts(part).name()), Validate(geometry)));
    const Shape shape = ShapeOf(geometry);
    KEYREEL_RETURN_IF_ERROR(ValidatePartShape(outline, part, shape));
    bytes += shape.decoded_bytes;
  }
  for (const v1::Image& image : data.images()) {
    if (image.data().empty()) return Invalid("image ", Quoted(image.name()), " is empty. Replace or remove it.");
    KEYREEL_RETURN_IF_ERROR(CheckSize(image.data().size(), kMaxBlobBytes, "image " + Quoted(image.name())));
    bytes += image.data().size();
  }
  KEYREEL_RETURN_IF_ERROR(CheckSize(bytes, kMaxMeshBytes, "the mesh"));
  return MeshPtr(new Mesh(std::move(data)));
}

const std::vector<std::string>& Mesh::blob_digests() const {
  absl::call_once(digests_once_, [this] {
    for (const v1::MeshPart& part : data_.parts()) digests_.push_back(GeometryDigest(part.geometry()));
    for (const v1::Image& image : data_.images()) digests_.push_back(ImageDigest(image.data()));
  });
  return digests_;
}

absl::Status Validate(const Mesh& mesh, const Skeleton& skeleton) {
  return ValidateMeshJoints(mesh.data(), IndexJoints(skeleton));
}

}  // namespace keyreel
