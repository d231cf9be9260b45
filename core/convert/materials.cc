#include "core/convert/materials.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/convert/parts.h"
#include "core/model/text.h"

namespace keyreel::convert {
namespace {

namespace fs = std::filesystem;

struct ImageType {
  const char* mime_type;
  size_t offset;
  absl::string_view signature;
};

constexpr std::array<ImageType, 12> kImageTypes = {{
    {"image/png", 0, "\x89PNG"},
    {"image/jpeg", 0, "\xFF\xD8\xFF"},
    {"image/webp", 8, "WEBP"},
    {"image/ktx2", 1, "KTX 20"},
    {"image/bmp", 0, "BM"},
    {"image/gif", 0, "GIF8"},
    {"image/tiff", 0, "II*"},
    {"image/tiff", 0, {"MM\0*", 4}},
    {"image/vnd-ms.dds", 0, "DDS "},
    {"image/vnd.adobe.photoshop", 0, "8BPS"},
    {"image/vnd.radiance", 0, "#?RADIANCE"},
    {"image/x-exr", 0, "v/1\x01"},
}};

// Null for what is no image, so that a file cannot have any other file of its folder copied into its mesh.
const char* MimeType(const std::string& name, absl::string_view bytes) {
  for (const ImageType& type : kImageTypes) {
    if (absl::StartsWith(absl::ClippedSubstr(bytes, type.offset), type.signature)) return type.mime_type;
  }
  return absl::EndsWithIgnoreCase(name, ".tga") && !bytes.empty() ? "image/x-tga" : nullptr;
}

std::string BareName(const std::string& name) { return name.substr(name.find_last_of("/\\") + 1); }

// A path from an artist's machine rarely exists here, but the file often came along.
std::optional<fs::path> FindTexture(const Job& job, std::string name) {
  std::replace(name.begin(), name.end(), '\\', '/');
  std::vector<std::string> tries = {name};
  for (size_t slash = name.find('/'); slash != std::string::npos; slash = name.find('/', slash + 1)) {
    tries.push_back(name.substr(slash + 1));
  }
  for (const std::string& folder : std::array<std::string, 7>{job.request().origin.stem().string() + ".fbm", "textures",
                                                              "texture", "tex", "images", "sourceimages", "maps"}) {
    tries.push_back(absl::StrCat(folder, "/", BareName(name)));
  }
  for (const std::string& candidate : tries) {
    if (std::optional<fs::path> path = job.FindSideFile(candidate)) return path;
  }
  return std::nullopt;
}

float Fraction(float number) { return std::isfinite(number) ? std::clamp(number, 0.0F, 1.0F) : 1; }

uint32_t WrapConstant(aiTextureMapMode mode) {
  constexpr uint32_t kClampToEdge = 33071;
  constexpr uint32_t kMirroredRepeat = 33648;
  return mode == aiTextureMapMode_Wrap ? 0 : mode == aiTextureMapMode_Mirror ? kMirroredRepeat : kClampToEdge;
}

// The same mapping for coordinates whose v runs downwards.
void ReadUvTransform(const aiMaterial& source, aiTextureType type, v1::Texture& texture) {
  aiUVTransform uv;
  if (source.Get(AI_MATKEY_UVTRANSFORM(type, 0), uv) != AI_SUCCESS) return;
  const std::array<float, 5> numbers = {uv.mTranslation.x - std::sin(uv.mRotation) * uv.mScaling.y,
                                        1 - uv.mTranslation.y - std::cos(uv.mRotation) * uv.mScaling.y, uv.mRotation,
                                        uv.mScaling.x, uv.mScaling.y};
  if (numbers == std::array<float, 5>{0, 0, 0, 1, 1}) return;
  if (std::all_of(numbers.begin(), numbers.end(), [](float number) { return std::isfinite(number); })) {
    texture.mutable_uv_transform()->Add(numbers.begin(), numbers.end());
  }
}

void ReadFactors(const aiMaterial& source, v1::Material& material) {
  aiColor3D color(1, 1, 1);
  // In these formats a texture takes the place of the colour; in Keyreel it would be multiplied by it.
  if (!material.has_base_color_texture() && source.Get(AI_MATKEY_BASE_COLOR, color) != AI_SUCCESS) {
    source.Get(AI_MATKEY_COLOR_DIFFUSE, color);
  }
  float opacity = 1;
  source.Get(AI_MATKEY_OPACITY, opacity);
  // Exporters disagree on which end of the scale is opaque, and nobody means a mesh to be invisible.
  if (opacity <= 0) opacity = 1;
  for (const float number : {color.r, color.g, color.b, opacity}) material.add_base_color(Fraction(number));
  if (opacity < 1) material.set_alpha_mode(v1::ALPHA_MODE_BLEND);
  aiColor3D glow(1, 1, 1);
  if (material.has_emissive_texture() ||
      (source.Get(AI_MATKEY_COLOR_EMISSIVE, glow) == AI_SUCCESS && !glow.IsBlack())) {
    for (const float number : {glow.r, glow.g, glow.b}) material.add_emissive(Fraction(number));
  }
  float metallic = 0;
  source.Get(AI_MATKEY_METALLIC_FACTOR, metallic);
  material.set_metallic(Fraction(metallic));
  float shininess = 0;
  source.Get(AI_MATKEY_SHININESS, shininess);
  float roughness = std::pow(2 / (std::max(shininess, 0.0F) + 2), 0.25F);
  source.Get(AI_MATKEY_ROUGHNESS_FACTOR, roughness);
  material.set_roughness(Fraction(roughness));
  int two_sided = 0;
  source.Get(AI_MATKEY_TWOSIDED, two_sided);
  material.set_double_sided(two_sided != 0);
}

}  // namespace

void Materials::Assign(unsigned index, v1::MeshPart& part) {
  if (index >= scene_.mNumMaterials) return;
  const aiMaterial& source = *scene_.mMaterials[index];
  if (source.GetName() == aiString(AI_DEFAULT_MATERIAL_NAME)) return;
  const int uv_sets = part.geometry().uv_sets_size();
  const auto [entry, is_new] = materials_.try_emplace({index, uv_sets}, mesh_.materials_size());
  if (is_new) *mesh_.add_materials() = Read(source, uv_sets);
  part.set_material(entry->second);
}

v1::Material Materials::Read(const aiMaterial& source, int uv_sets) {
  v1::Material material;
  material.set_name(ToText(source.GetName()));
  unsigned left = 0;
  for (int type = aiTextureType_DIFFUSE; type <= AI_TEXTURE_TYPE_MAX; ++type) {
    left += source.GetTextureCount(static_cast<aiTextureType>(type));
  }
  const auto take = [&](aiTextureType first, aiTextureType second, v1::Texture* (v1::Material::*slot)()) {
    const aiTextureType type = source.GetTextureCount(first) > 0 ? first : second;
    if (source.GetTextureCount(type) == 0) return;
    --left;
    if (std::optional<v1::Texture> texture = ReadTexture(source, type, uv_sets)) *(material.*slot)() = *texture;
  };
  take(aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE, &v1::Material::mutable_base_color_texture);
  take(aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA, &v1::Material::mutable_normal_texture);
  take(aiTextureType_EMISSIVE, aiTextureType_EMISSION_COLOR, &v1::Material::mutable_emissive_texture);
  take(aiTextureType_AMBIENT_OCCLUSION, aiTextureType_AMBIENT_OCCLUSION, &v1::Material::mutable_occlusion_texture);
  if (left > 0) job_.Warn("textures other than one each for colour, normals, emission and occlusion are left out.");
  ReadFactors(source, material);
  return material;
}

std::optional<v1::Texture> Materials::ReadTexture(const aiMaterial& source, aiTextureType type, int uv_sets) {
  aiString name;
  unsigned uv_set = 0;
  std::array<aiTextureMapMode, 3> modes = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
  source.GetTexture(type, 0, &name, nullptr, &uv_set, nullptr, nullptr, modes.data());
  if (name.length == 0) return std::nullopt;
  if (uv_sets == 0) {
    job_.Warn("the textures of meshes that have no texture coordinates are left out.");
    return std::nullopt;
  }
  const auto [image, is_new] = images_.try_emplace(ToText(name));
  if (is_new) image->second = FindImage(image->first);
  if (!image->second) return std::nullopt;
  v1::Texture texture;
  texture.set_image(*image->second);
  texture.set_uv_set(uv_set < static_cast<unsigned>(uv_sets) ? uv_set : 0);
  texture.set_wrap_s(WrapConstant(modes[0]));
  texture.set_wrap_t(WrapConstant(modes[1]));
  ReadUvTransform(source, type, texture);
  return texture;
}

std::optional<uint32_t> Materials::FindImage(const std::string& name) {
  if (const aiTexture* inside = scene_.GetEmbeddedTexture(name.c_str()); inside != nullptr && inside->mHeight == 0) {
    return AddImage(inside->mFilename.length > 0 ? ToText(inside->mFilename) : name,
                    std::string(reinterpret_cast<const char*>(inside->pcData), inside->mWidth));
  }
  const std::optional<fs::path> path = FindTexture(job_, name);
  if (!path) {
    job_.Warn(absl::StrCat("the texture ", Quoted(BareName(name)),
                           " is left out, as it is not in the file's folder. Put it there, or embed it."));
    return std::nullopt;
  }
  absl::StatusOr<std::string> bytes = job_.ReadSideFile(*path);
  if (bytes.ok()) return AddImage(name, *std::move(bytes));
  job_.Warn(absl::StrCat("a texture is left out: ", bytes.status().message()));
  return std::nullopt;
}

std::optional<uint32_t> Materials::AddImage(const std::string& name, std::string bytes) {
  const char* type = MimeType(name, bytes);
  if (type == nullptr) {
    job_.Warn(absl::StrCat("the texture ", Quoted(BareName(name)),
                           " is left out, as it is not a known kind of image. Save it as PNG or JPEG."));
    return std::nullopt;
  }
  v1::Image& image = *mesh_.add_images();
  image.set_name(BareName(name));
  image.set_mime_type(type);
  image.set_data(std::move(bytes));
  return mesh_.images_size() - 1;
}

}  // namespace keyreel::convert
