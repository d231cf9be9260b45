#include "core/formats/gltf/materials.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "absl/strings/match.h"
#include "core/model/narrow.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel::gltf {
namespace {

constexpr const char* kTransform = "KHR_texture_transform";
constexpr size_t kMaxUvSets = 64;

struct ImageType {
  const char* mime_type;
  size_t offset;
  absl::string_view signature;
  // What a texture needs in order to use it, if anything.
  const char* extension;
};

constexpr std::array<ImageType, 4> kImageTypes = {{
    {"image/png", 0, "\x89PNG", nullptr},
    {"image/jpeg", 0, "\xFF\xD8\xFF", nullptr},
    {"image/webp", 8, "WEBP", "EXT_texture_webp"},
    {"image/ktx2", 1, "KTX 20", "KHR_texture_basisu"},
}};

struct Slot {
  const char* name;
  bool in_pbr;
  bool (v1::Material::*has)() const;
  const v1::Texture& (v1::Material::*get)() const;
  v1::Texture* (v1::Material::*make)();
};

using v1::Material;
constexpr std::array<Slot, 5> kSlots = {{
    {"baseColorTexture", true, &Material::has_base_color_texture, &Material::base_color_texture,
     &Material::mutable_base_color_texture},
    {"metallicRoughnessTexture", true, &Material::has_metallic_roughness_texture, &Material::metallic_roughness_texture,
     &Material::mutable_metallic_roughness_texture},
    {"normalTexture", false, &Material::has_normal_texture, &Material::normal_texture,
     &Material::mutable_normal_texture},
    {"occlusionTexture", false, &Material::has_occlusion_texture, &Material::occlusion_texture,
     &Material::mutable_occlusion_texture},
    {"emissiveTexture", false, &Material::has_emissive_texture, &Material::emissive_texture,
     &Material::mutable_emissive_texture},
}};

const ImageType* TypeOf(absl::string_view data) {
  for (const ImageType& type : kImageTypes) {
    if (absl::StartsWith(absl::ClippedSubstr(data, type.offset), type.signature)) return &type;
  }
  return nullptr;
}

// These give 0 for the default, and for what glTF does not have.
uint32_t MagFilter(size_t filter) { return filter == 9728 || filter == 9729 ? static_cast<uint32_t>(filter) : 0; }
uint32_t MinFilter(size_t filter) {
  return filter >= 9984 && filter <= 9987 ? static_cast<uint32_t>(filter) : MagFilter(filter);
}
uint32_t Wrap(size_t wrap) { return wrap == 33071 || wrap == 33648 ? static_cast<uint32_t>(wrap) : 0; }

float FloatOf(const Json& value, double fallback) { return Narrow(NumberOf(value, fallback)); }

float Fraction(float number) { return std::clamp(number, 0.0F, 1.0F); }

void ReadColor(const Json& factor, size_t length, google::protobuf::RepeatedField<float>& color) {
  for (size_t at = 0; factor.is_array() && at < length; ++at) color.Add(Fraction(FloatOf(Element(factor, at), 1)));
}

class MaterialReader {
 public:
  MaterialReader(Input& input, v1::Mesh& mesh) : input_(input), mesh_(mesh) {}

  absl::Status Read() {
    // Keyreel writes a mesh's images in their own order, used or not.
    for (size_t image = 0; input_.ours() && image < Count("images"); ++image) {
      KEYREEL_RETURN_IF_ERROR(LoadImage(image).status());
    }
    for (const Json& material : Elements(Member(input_.json(), "materials"))) {
      KEYREEL_RETURN_IF_ERROR(ReadMaterial(material, *mesh_.add_materials()));
    }
    return absl::OkStatus();
  }

 private:
  size_t Count(const char* list) const { return Elements(Member(input_.json(), list)).size(); }

  // Its index in the mesh, or none if it is missing.
  absl::StatusOr<std::optional<uint32_t>> LoadImage(size_t index) {
    const auto [entry, is_new] = images_.try_emplace(index);
    if (!is_new) return entry->second;
    const Json& json = input_.Item("images", index);
    const auto view = IndexOf(Member(json, "bufferView"), Count("bufferViews"));
    const std::string uri = TextOf(Member(json, "uri"));
    absl::StatusOr<std::string> data = view ? input_.ReadWholeView(*view) : uri.empty() ? "" : input_.ReadUri(uri);
    if (absl::IsNotFound(data.status()) || (data.ok() && data->empty())) {
      input_.Warn(absl::StrCat("image ", index, uri.empty() ? "" : absl::StrCat(" (", Quoted(uri), ")"),
                               " is missing or unreadable, so its textures are left out."));
      return std::nullopt;
    }
    KEYREEL_RETURN_IF_ERROR(About(absl::StrCat("image ", index), data.status()));
    entry->second = mesh_.images_size();
    v1::Image& image = *mesh_.add_images();
    image.set_name(TextOf(Member(json, "name")));
    const ImageType* type = TypeOf(*data);
    image.set_mime_type(type != nullptr ? type->mime_type : TextOf(Member(json, "mimeType")));
    image.set_data(*std::move(data));
    return entry->second;
  }

  absl::StatusOr<std::optional<v1::Texture>> ReadTexture(const Json& use) {
    if (use.is_null()) return std::nullopt;
    const Json& json = input_.Item("textures", IndexOf(Member(use, "index"), Count("textures")).value_or(SIZE_MAX));
    std::optional<size_t> source = IndexOf(Member(json, "source"), Count("images"));
    for (const Json& extension : Member(json, "extensions")) {
      if (!source) source = IndexOf(Member(extension, "source"), Count("images"));
    }
    if (!source) {
      input_.Warn("textures that have no image are left out.");
      return std::nullopt;
    }
    KEYREEL_ASSIGN_OR_RETURN(const std::optional<uint32_t> image, LoadImage(*source));
    if (!image) return std::nullopt;
    v1::Texture texture;
    texture.set_image(*image);
    const Json& sampler =
        input_.Item("samplers", IndexOf(Member(json, "sampler"), Count("samplers")).value_or(SIZE_MAX));
    const auto constant = [&](const char* name) { return IndexOf(Member(sampler, name), UINT16_MAX).value_or(0); };
    texture.set_mag_filter(MagFilter(constant("magFilter")));
    texture.set_min_filter(MinFilter(constant("minFilter")));
    texture.set_wrap_s(Wrap(constant("wrapS")));
    texture.set_wrap_t(Wrap(constant("wrapT")));
    for (const char* name : {"scale", "strength"}) {
      if (Member(use, name).is_number()) texture.set_strength(FloatOf(Member(use, name), 1));
    }
    const Json& transform = Member(Member(use, "extensions"), kTransform);
    const Json& set = Member(transform.contains("texCoord") ? transform : use, "texCoord");
    texture.set_uv_set(static_cast<uint32_t>(IndexOf(set, kMaxUvSets).value_or(0)));
    if (transform.is_object()) {
      for (const size_t axis : {0, 1}) texture.add_uv_transform(FloatOf(Element(Member(transform, "offset"), axis), 0));
      texture.add_uv_transform(FloatOf(Member(transform, "rotation"), 0));
      for (const size_t axis : {0, 1}) texture.add_uv_transform(FloatOf(Element(Member(transform, "scale"), axis), 1));
    }
    return texture;
  }

  absl::Status ReadExtension(const std::string& name, const Json& json, v1::MaterialExtension& extension) {
    Json rest = Json::object();
    for (const auto& [member, value] : json.get_ref<const Json::object_t&>()) {
      if (!value.contains("index")) {
        rest[member] = value;
        continue;
      }
      KEYREEL_ASSIGN_OR_RETURN(const std::optional<v1::Texture> texture, ReadTexture(value));
      if (!texture) continue;
      extension.add_texture_names(member);
      *extension.add_textures() = *texture;
    }
    extension.set_name(name);
    extension.set_json(rest.dump());
    return absl::OkStatus();
  }

  absl::Status ReadMaterial(const Json& json, Material& material) {
    const Json& pbr = Member(json, "pbrMetallicRoughness");
    material.set_name(TextOf(Member(json, "name")));
    ReadColor(Member(pbr, "baseColorFactor"), 4, *material.mutable_base_color());
    ReadColor(Member(json, "emissiveFactor"), 3, *material.mutable_emissive());
    material.set_metallic(Fraction(FloatOf(Member(pbr, "metallicFactor"), 1)));
    material.set_roughness(Fraction(FloatOf(Member(pbr, "roughnessFactor"), 1)));
    material.set_double_sided(Member(json, "doubleSided") == true);
    const std::string alpha = TextOf(Member(json, "alphaMode"));
    if (alpha == "BLEND") material.set_alpha_mode(v1::ALPHA_MODE_BLEND);
    if (alpha == "MASK") {
      material.set_alpha_mode(v1::ALPHA_MODE_MASK);
      material.set_alpha_cutoff(FloatOf(Member(json, "alphaCutoff"), 0.5));
    }
    for (const Slot& slot : kSlots) {
      KEYREEL_ASSIGN_OR_RETURN(const auto texture, ReadTexture(Member(slot.in_pbr ? pbr : json, slot.name)));
      if (texture) *(material.*slot.make)() = *texture;
    }
    const Json& extensions = Member(json, "extensions");
    for (const auto& entry : extensions.items()) {
      if (!extensions.is_object() || !absl::StartsWith(entry.key(), "KHR_materials_")) continue;
      if (!entry.value().is_object()) continue;
      KEYREEL_RETURN_IF_ERROR(ReadExtension(entry.key(), entry.value(), *material.add_extensions()));
    }
    return absl::OkStatus();
  }

  Input& input_;
  v1::Mesh& mesh_;
  std::map<size_t, std::optional<uint32_t>> images_;
};

class MaterialWriter {
 public:
  MaterialWriter(const v1::Mesh& mesh, Output& output) : mesh_(mesh), output_(output) {}

  void Write() {
    for (const v1::Image& image : mesh_.images()) WriteImage(image);
    for (const Material& material : mesh_.materials()) WriteMaterial(material);
  }

 private:
  void WriteImage(const v1::Image& image) {
    const ImageType* type = TypeOf(image.data());
    std::optional<size_t>& index = images_.emplace_back();
    if (type == nullptr) {
      return output_.Warn(
          absl::StrCat("image ", Quoted(image.name()), " is left out: glTF holds only PNG, JPEG, WebP and KTX2."));
    }
    if (type->extension != nullptr) output_.UseExtension(type->extension, true);
    Json json;
    if (!image.name().empty()) json["name"] = image.name();
    json["mimeType"] = type->mime_type;
    json["bufferView"] = output_.AddView(image.data());
    index = output_.Add("images", std::move(json));
  }

  size_t AddOnce(const char* list, const Json& item) {
    const auto [entry, is_new] = shared_.try_emplace(list + item.dump());
    if (is_new) entry->second = output_.Add(list, item);
    return entry->second;
  }

  void WriteTexture(const v1::Texture& texture, const std::string& name, Json& owner) {
    if (!images_[texture.image()]) return;
    Json sampler;
    for (const auto& [member, constant] :
         {std::pair("magFilter", MagFilter(texture.mag_filter())),
          std::pair("minFilter", MinFilter(texture.min_filter())), std::pair("wrapS", Wrap(texture.wrap_s())),
          std::pair("wrapT", Wrap(texture.wrap_t()))}) {
      if (constant != 0) sampler[member] = constant;
    }
    Json json;
    if (!sampler.is_null()) json["sampler"] = AddOnce("samplers", sampler);
    const char* extension = TypeOf(mesh_.images(static_cast<int>(texture.image())).data())->extension;
    (extension == nullptr ? json : json["extensions"][extension])["source"] = *images_[texture.image()];
    Json& use = owner[name] = Json::object();
    use["index"] = AddOnce("textures", json);
    if (texture.uv_set() != 0 && texture.uv_set() < kMaxUvSets) use["texCoord"] = texture.uv_set();
    if (texture.has_strength() && name == "occlusionTexture") use["strength"] = Fraction(texture.strength());
    if (texture.has_strength() && absl::EndsWithIgnoreCase(name, "normalTexture")) use["scale"] = texture.strength();
    if (const auto& numbers = texture.uv_transform(); !numbers.empty()) {
      output_.UseExtension(kTransform);
      Json& transform = use["extensions"][kTransform];
      transform["offset"] = std::vector<float>{numbers[0], numbers[1]};
      transform["rotation"] = numbers[2];
      transform["scale"] = std::vector<float>{numbers[3], numbers[4]};
    }
  }

  void WriteExtension(const v1::MaterialExtension& extension, Json& material) {
    absl::StatusOr<Json> json = ParseJson(extension.json().empty() ? "{}" : extension.json());
    if (!json.ok() || !json->is_object()) {
      return output_.Warn(
          absl::StrCat("material extension ", Quoted(extension.name()), " is not a JSON object, so it is left out."));
    }
    for (int at = 0; at < extension.textures_size(); ++at) {
      WriteTexture(extension.textures(at), extension.texture_names(at), *json);
    }
    output_.UseExtension(extension.name());
    material["extensions"][extension.name()] = *std::move(json);
  }

  void WriteMaterial(const Material& material) {
    Json json;
    if (!material.name().empty()) json["name"] = material.name();
    Json& pbr = json["pbrMetallicRoughness"];
    pbr["metallicFactor"] = Fraction(material.metallic());
    pbr["roughnessFactor"] = Fraction(material.roughness());
    for (const float number : material.base_color()) pbr["baseColorFactor"].push_back(Fraction(number));
    for (const float number : material.emissive()) json["emissiveFactor"].push_back(Fraction(number));
    if (material.double_sided()) json["doubleSided"] = true;
    if (material.alpha_mode() == v1::ALPHA_MODE_BLEND) json["alphaMode"] = "BLEND";
    if (material.alpha_mode() == v1::ALPHA_MODE_MASK) {
      json["alphaMode"] = "MASK";
      json["alphaCutoff"] = std::max(material.alpha_cutoff(), 0.0F);
    }
    for (const Slot& slot : kSlots) {
      if ((material.*slot.has)()) WriteTexture((material.*slot.get)(), slot.name, slot.in_pbr ? pbr : json);
    }
    for (const v1::MaterialExtension& extension : material.extensions()) WriteExtension(extension, json);
    output_.Add("materials", std::move(json));
  }

  const v1::Mesh& mesh_;
  Output& output_;
  // The written index of each of the mesh's images.
  std::vector<std::optional<size_t>> images_;
  std::map<std::string, size_t> shared_;
};

}  // namespace

absl::Status ReadMaterials(Input& input, v1::Mesh& mesh) { return MaterialReader(input, mesh).Read(); }

void WriteMaterials(const v1::Mesh& mesh, Output& output) { MaterialWriter(mesh, output).Write(); }

size_t UvSetsNeeded(const v1::Material& material) {
  size_t needed = 0;
  const auto note = [&](const v1::Texture& it) {
    needed = std::max<size_t>(needed, it.uv_set() < kMaxUvSets ? it.uv_set() + 1 : 1);
  };
  for (const Slot& slot : kSlots) {
    if ((material.*slot.has)()) note((material.*slot.get)());
  }
  for (const v1::MaterialExtension& extension : material.extensions()) {
    for (const v1::Texture& texture : extension.textures()) note(texture);
  }
  return needed;
}

}  // namespace keyreel::gltf
