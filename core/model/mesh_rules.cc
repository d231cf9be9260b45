#include "core/model/mesh_rules.h"

#include <algorithm>

#include "core/model/message_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

absl::Status CheckIndex(absl::string_view what, uint32_t index, int count) {
  if (index < static_cast<uint32_t>(count)) return absl::OkStatus();
  return Invalid("it uses ", what, " ", index, ", but the mesh has ", count, ".");
}

absl::Status CheckLength(absl::string_view what, int length, int wanted) {
  if (length == 0 || length == wanted) return absl::OkStatus();
  return Invalid("its ", what, " has ", length, " numbers, and needs ", wanted, " or none.");
}

absl::Status ValidateTexture(const v1::Texture& texture, const v1::Mesh& mesh) {
  KEYREEL_RETURN_IF_ERROR(CheckIndex("image", texture.image(), mesh.images_size()));
  return CheckLength("texture transform", texture.uv_transform_size(), 5);
}

absl::Status ValidateMaterial(const v1::Material& material, const v1::Mesh& mesh) {
  KEYREEL_RETURN_IF_ERROR(CheckLength("base colour", material.base_color_size(), 4));
  KEYREEL_RETURN_IF_ERROR(CheckLength("emissive colour", material.emissive_size(), 3));
  for (const v1::Texture* texture :
       {&material.base_color_texture(), &material.metallic_roughness_texture(), &material.normal_texture(),
        &material.occlusion_texture(), &material.emissive_texture()}) {
    if (texture != &v1::Texture::default_instance()) KEYREEL_RETURN_IF_ERROR(ValidateTexture(*texture, mesh));
  }
  for (const v1::MaterialExtension& extension : material.extensions()) {
    KEYREEL_RETURN_IF_ERROR(ValidateLabel("material extension", extension.name()));
    if (extension.textures_size() != extension.texture_names_size()) {
      return Invalid("extension ", Quoted(extension.name()), " needs one name for each texture.");
    }
    for (const v1::Texture& texture : extension.textures()) KEYREEL_RETURN_IF_ERROR(ValidateTexture(texture, mesh));
  }
  return absl::OkStatus();
}

absl::Status ValidatePart(const v1::MeshPart& part, const v1::Mesh& mesh) {
  if (part.has_geometry()) return Invalid("its geometry belongs in a blob.");
  if (part.has_skin()) KEYREEL_RETURN_IF_ERROR(CheckIndex("skin", part.skin(), mesh.skins_size()));
  if (part.has_material()) KEYREEL_RETURN_IF_ERROR(CheckIndex("material", part.material(), mesh.materials_size()));
  for (const v1::Morph& morph : part.morphs()) KEYREEL_RETURN_IF_ERROR(ValidateLabel("morph's curve", morph.curve()));
  return absl::OkStatus();
}

absl::Status ValidateSkin(const v1::Skin& skin) {
  if (skin.joints().empty()) return Invalid("it has no joints.");
  if (skin.inverse_bind_matrices_size() == int64_t{16} * skin.joints_size()) return absl::OkStatus();
  return Invalid("it needs 16 numbers of inverse bind matrix for each of its ", skin.joints_size(), " joints.");
}

}  // namespace

v1::Mesh ToOutline(const v1::Mesh& mesh) {
  v1::Mesh outline;
  for (const v1::MeshPart& part : mesh.parts()) {
    v1::MeshPart& copy = *outline.add_parts() = part;
    copy.clear_geometry();
  }
  for (const v1::Image& image : mesh.images()) {
    v1::Image& copy = *outline.add_images();
    copy.set_name(image.name());
    copy.set_mime_type(image.mime_type());
  }
  *outline.mutable_skins() = mesh.skins();
  *outline.mutable_materials() = mesh.materials();
  outline.set_copyright(mesh.copyright());
  return outline;
}

absl::Status ValidateMeshOutline(const v1::Mesh& outline) {
  if (outline.parts().empty()) return Invalid("the mesh has no parts. Give it one, or leave it out.");
  KEYREEL_RETURN_IF_ERROR(CheckCount(
      std::max({outline.parts_size(), outline.skins_size(), outline.materials_size(), outline.images_size()}),
      kMaxMeshItems, "parts, skins, materials or images"));
  KEYREEL_RETURN_IF_ERROR(ValidateMessage(outline));
  for (const v1::MeshPart& part : outline.parts()) {
    KEYREEL_RETURN_IF_ERROR(About("mesh part " + Quoted(part.name()), ValidatePart(part, outline)));
  }
  for (const v1::Skin& skin : outline.skins()) {
    KEYREEL_RETURN_IF_ERROR(About("skin " + Quoted(skin.name()), ValidateSkin(skin)));
  }
  for (const v1::Material& material : outline.materials()) {
    KEYREEL_RETURN_IF_ERROR(About("material " + Quoted(material.name()), ValidateMaterial(material, outline)));
  }
  for (const v1::Image& image : outline.images()) {
    if (!image.data().empty()) return Invalid("image ", Quoted(image.name()), ": its data belongs in a blob.");
  }
  return absl::OkStatus();
}

absl::Status ValidatePartShape(const v1::Mesh& outline, int part, const Shape& geometry) {
  const v1::MeshPart& it = outline.parts(part);
  const auto fault = [&](const auto&... pieces) { return Invalid("mesh part ", Quoted(it.name()), ": ", pieces...); };
  if (geometry.kind != Shape::Kind::kGeometry) return fault("its blob is not geometry.");
  if (geometry.width != static_cast<uint32_t>(it.morphs_size())) {
    return fault("it names ", it.morphs_size(), " morphs, but its geometry has ", geometry.width, ".");
  }
  if (it.has_skin() != (geometry.skin_joints > 0)) return fault("it needs both a skin and weights, or neither.");
  if (it.has_skin()) {
    const auto joints = static_cast<uint32_t>(outline.skins(static_cast<int>(it.skin())).joints_size());
    if (geometry.skin_joints > joints) {
      return fault("a vertex uses joint ", geometry.skin_joints - 1, " of a skin that has ", joints, ".");
    }
  }
  return absl::OkStatus();
}

absl::Status ValidateMeshJoints(const v1::Mesh& outline, const JointIndex& joints) {
  const auto missing = [](const std::string& joint) {
    return Invalid("the mesh names joint ", Quoted(joint), ", which the skeleton lacks.");
  };
  for (const v1::MeshPart& part : outline.parts()) {
    if (!part.joint().empty() && !joints.contains(part.joint())) return missing(part.joint());
  }
  for (const v1::Skin& skin : outline.skins()) {
    for (const std::string& joint : skin.joints()) {
      if (!joints.contains(joint)) return missing(joint);
    }
  }
  return absl::OkStatus();
}

}  // namespace keyreel
