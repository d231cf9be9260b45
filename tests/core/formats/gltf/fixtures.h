// Small glTF files for tests, and trips through the reader and writer.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "core/formats/gltf/gltf.h"
#include "keyreel/playback/world.h"

namespace keyreel {

// A whole image, of one grey pixel.
std::string OnePixelPng();

// A file, built up by hand.
class GltfFile {
 public:
  // `members` are those of the JSON's top object, but for the asset and buffers.
  explicit GltfFile(const std::string& members);
  // Takes apart what WriteGlb gave.
  static GltfFile FromGlb(const std::string& bytes);

  // Adds a buffer view, and gives its index.
  template <typename T>
  size_t AddView(const std::vector<T>& numbers) {
    return AddBytes({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T)});
  }
  // Adds an accessor of floats, and gives its index.
  size_t AddFloats(const std::vector<float>& numbers, int width);
  size_t AddAccessor(const std::string& members, size_t view);
  // Adds a channel to the first animation.
  void Animate(int node, const std::string& path, const std::vector<float>& times, const std::vector<float>& values,
               const std::string& interpolation = "LINEAR");
  // Adds a mesh of one triangle, and gives its primitive.
  nlohmann::json& AddTriangle();

  std::string Glb() const;
  // JSON alone, with its buffer at `uri`.
  std::string Text(const std::string& uri) const;

  nlohmann::json json;
  std::string buffer;

 private:
  size_t AddBytes(const std::string& bytes);
};

absl::StatusOr<Document> Import(const std::string& bytes, Warnings* warnings = nullptr, const ReadOptions& options = {},
                                const std::filesystem::path& path = "no such folder/take.glb");
std::string Export(const Document& document, Warnings* warnings = nullptr, Writer writer = WriteGlb);

// As Difference, for every clip.
std::string Difference(const Document& a, const Document& b);

std::vector<WorldTransform> WorldAt(const Document& document, size_t clip, double seconds);

}  // namespace keyreel
