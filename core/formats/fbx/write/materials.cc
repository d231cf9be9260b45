#include "core/formats/fbx/write/materials.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

namespace keyreel::fbx_writer {
namespace {

constexpr uint32_t kGlClampToEdge = 33071;
constexpr size_t kLongestFileStem = 64;

glm::dvec3 ColorOf(const google::protobuf::RepeatedField<float>& numbers, double otherwise) {
  return numbers.empty() ? glm::dvec3(otherwise) : glm::dvec3(numbers[0], numbers[1], numbers[2]);
}

// Importers unpack images into files, so a name must be harmless as one.
std::string Harmless(absl::string_view text) {
  std::string name(text.substr(0, kLongestFileStem));
  std::replace_if(
      name.begin(), name.end(), [](char it) { return !absl::ascii_isalnum(it) && it != '-'; }, '_');
  return name;
}

}  // namespace

std::string UvSetName(uint32_t set) { return absl::StrCat("map", set + 1); }

Id Materials::Of(const v1::MeshPart& part) {
  Id& id = part.has_material() ? materials_[part.material()] : materials_.back();
  if (id != 0) return id;
  v1::Material plain;
  plain.set_roughness(1);
  id = WriteMaterial(part.has_material() ? mesh_.materials(static_cast<int>(part.material())) : plain);
  return id;
}

Id Materials::WriteMaterial(const v1::Material& material) {
  Records& records = objects_.records();
  const Id id = objects_.Open("Material", material.name().empty() ? "Material" : material.name(), "Material", "");
  const bool blends = material.alpha_mode() != v1::ALPHA_MODE_UNSPECIFIED && !material.base_color().empty();
  const double opacity = blends ? material.base_color(3) : 1;
  // The inverse of how Blender reads roughness and metalness from a Phong material.
  const double shininess = std::pow(10 * (1 - double{material.roughness()}), 2);
  records.Leaf("Version", 102);
  records.Leaf("ShadingModel", "phong");
  records.Leaf("MultiLayer", 0);
  records.Open("Properties70");
  records.Property("DiffuseColor", "Color", "", "A", ColorOf(material.base_color(), 1));
  records.Property("DiffuseFactor", "Number", "", "A", 1.0);
  records.Property("AmbientColor", "Color", "", "A", glm::dvec3(0));
  records.Property("EmissiveColor", "Color", "", "A", ColorOf(material.emissive(), 0));
  records.Property("EmissiveFactor", "Number", "", "A", 1.0);
  records.Property("TransparentColor", "Color", "", "A", glm::dvec3(opacity < 1 ? 1 : 0));
  records.Property("TransparencyFactor", "Number", "", "A", 1 - opacity);
  records.Property("Opacity", "double", "Number", "", opacity);
  records.Property("ShininessExponent", "Number", "", "A", shininess);
  records.Property("Shininess", "double", "Number", "", shininess);
  records.Property("ReflectionFactor", "Number", "", "A", double{material.metallic()});
  if (material.normal_texture().has_strength()) {
    records.Property("BumpFactor", "double", "Number", "", double{material.normal_texture().strength()});
  }
  records.Close();
  records.Close();
  if (material.has_base_color_texture())
    objects_.Connect(WriteTexture(material.base_color_texture()), id, "DiffuseColor");
  if (material.has_normal_texture()) objects_.Connect(WriteTexture(material.normal_texture()), id, "NormalMap");
  if (material.has_emissive_texture()) objects_.Connect(WriteTexture(material.emissive_texture()), id, "EmissiveColor");
  return id;
}

Id Materials::WriteTexture(const v1::Texture& texture) {
  Id& video = videos_[texture.image()];
  if (video == 0) video = WriteVideo(texture.image());
  Records& records = objects_.records();
  const std::string file = FileName(texture.image());
  const Id id = objects_.Open("Texture", file, "Texture", "");
  records.Leaf("Type", "TextureVideoClip");
  records.Leaf("Version", 202);
  records.Leaf("TextureName", NameInClass(file, "Texture"));
  records.Open("Properties70");
  records.Property("UVSet", "KString", "", "", UvSetName(texture.uv_set()));
  records.Property("UseMaterial", "bool", "", "", 1);
  records.Property("WrapModeU", "enum", "", "", int32_t{texture.wrap_s() == kGlClampToEdge});
  records.Property("WrapModeV", "enum", "", "", int32_t{texture.wrap_t() == kGlClampToEdge});
  if (const auto& moved = texture.uv_transform(); !moved.empty()) {
    // V runs upwards in FBX.
    records.Property("Translation", "Vector", "", "A", glm::dvec3(moved[0], 1 - moved[4] - moved[1], 0));
    records.Property("Scaling", "Vector", "", "A", glm::dvec3(moved[3], moved[4], 1));
  }
  records.Close();
  records.Leaf("Media", NameInClass(file, "Video"));
  records.Leaf("FileName", file);
  records.Leaf("RelativeFilename", file);
  records.Close();
  objects_.Connect(video, id);
  return id;
}

Id Materials::WriteVideo(uint32_t image) {
  Records& records = objects_.records();
  const std::string file = FileName(image);
  const Id id = objects_.Open("Video", file, "Video", "Clip");
  records.Leaf("Type", "Clip");
  records.Open("Properties70");
  records.Property("Path", "KString", "XRefUrl", "", file);
  records.Close();
  records.Leaf("UseMipMap", 0);
  records.Leaf("Filename", file);
  records.Leaf("RelativeFilename", file);
  records.Leaf("Content", Raw{mesh_.images(static_cast<int>(image)).data()});
  records.Close();
  return id;
}

std::string Materials::FileName(uint32_t image) const {
  const v1::Image& it = mesh_.images(static_cast<int>(image));
  absl::string_view type = absl::StripPrefix(absl::StripPrefix(it.mime_type(), "image/"), "x-");
  if (type == "jpeg") type = "jpg";
  const absl::string_view stem = absl::StripSuffix(it.name(), absl::StrCat(".", type));
  return absl::StrCat(stem.empty() ? "image" : Harmless(stem), "_", image, ".", type.empty() ? "png" : Harmless(type));
}

}  // namespace keyreel::fbx_writer
