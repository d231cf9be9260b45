#include "tests/core/formats/gltf/fixtures.h"

#include <cstring>

#include "absl/strings/escaping.h"
#include "keyreel/playback/sampler.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using nlohmann::json;

std::string Word(size_t number) {
  const auto word = static_cast<uint32_t>(number);
  return {reinterpret_cast<const char*>(&word), sizeof(word)};
}

}  // namespace

std::string OnePixelPng() {
  std::string bytes;
  absl::Base64Unescape("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==",
                       &bytes);
  return bytes;
}

GltfFile::GltfFile(const std::string& members) : json(json::parse("{" + members + "}")) {
  json["asset"]["version"] = "2.0";
}

GltfFile GltfFile::FromGlb(const std::string& bytes) {
  uint32_t length = 0;
  std::memcpy(&length, &bytes[12], sizeof(length));
  GltfFile file("");
  file.json = json::parse(bytes.substr(20, length));
  file.buffer = bytes.substr(28 + length);
  return file;
}

size_t GltfFile::AddBytes(const std::string& bytes) {
  json["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", bytes.size()}});
  buffer += bytes + std::string(-bytes.size() % 4, '\0');
  return json["bufferViews"].size() - 1;
}

size_t GltfFile::AddAccessor(const std::string& members, size_t view) {
  json["accessors"].emplace_back(json::parse("{" + members + "}"))["bufferView"] = view;
  return json["accessors"].size() - 1;
}

size_t GltfFile::AddFloats(const std::vector<float>& numbers, int width) {
  const std::string type = width == 1 ? "SCALAR" : width == 16 ? "MAT4" : "VEC" + std::to_string(width);
  const std::string count = std::to_string(numbers.size() / width);
  return AddAccessor(R"("componentType": 5126, "type": ")" + type + R"(", "count": )" + count, AddView(numbers));
}

void GltfFile::Animate(int node, const std::string& path, const std::vector<float>& times,
                       const std::vector<float>& values, const std::string& interpolation) {
  const size_t input = AddFloats(times, 1);
  const size_t output = AddFloats(values, path == "weights" ? 1 : path == "rotation" ? 4 : 3);
  auto& animation = json["animations"][0];
  const size_t sampler = animation["samplers"].size();
  animation["channels"].push_back({{"sampler", sampler}, {"target", {{"node", node}, {"path", path}}}});
  animation["samplers"].push_back({{"input", input}, {"output", output}, {"interpolation", interpolation}});
}

json& GltfFile::AddTriangle() {
  const size_t positions = AddFloats({0, 0, 0, 1, 0, 0, 0, 1, 0}, 3);
  auto& primitive = json["meshes"].emplace_back()["primitives"][0];
  primitive["attributes"]["POSITION"] = positions;
  return primitive;
}

std::string GltfFile::Glb() const {
  auto whole = json;
  whole["buffers"][0]["byteLength"] = buffer.size();
  std::string text = whole.dump();
  text.append(-text.size() % 4, ' ');
  const std::string chunks = Word(text.size()) + "JSON" + text + Word(buffer.size()) + std::string("BIN\0", 4) + buffer;
  return "glTF" + Word(2) + Word(12 + chunks.size()) + chunks;
}

std::string GltfFile::Text(const std::string& uri) const {
  auto whole = json;
  whole["buffers"][0] = {{"byteLength", buffer.size()}, {"uri", uri}};
  return whole.dump(1);
}

absl::StatusOr<Document> Import(const std::string& bytes, Warnings* warnings, const ReadOptions& options,
                                const std::filesystem::path& path) {
  Warnings ignored;
  absl::StatusOr<Document> document = ReadGltf(MemoryBytes(bytes), path, options, warnings ? *warnings : ignored);
  if (!document.ok()) return document;
  Must(Validate(Bundle{document->skeleton, document->mesh}));
  for (const Clip& clip : document->clips) Must(Validate(clip, document->skeleton));
  return document;
}

std::string Export(const Document& document, Warnings* warnings, Writer writer) {
  Warnings ignored;
  MemoryBytes bytes;
  Must(writer(document, {}, bytes, warnings ? *warnings : ignored));
  return bytes.bytes();
}

std::string Difference(const Document& a, const Document& b) {
  if (a.clips.size() != b.clips.size()) return "the number of clips";
  std::string found = Difference(Bundle{a.skeleton, a.mesh}, Bundle{b.skeleton, b.mesh});
  for (size_t clip = 0; clip < a.clips.size() && found.empty(); ++clip) {
    found = Difference(Bundle{.clip = a.clips[clip]}, Bundle{.clip = b.clips[clip]});
  }
  return found;
}

std::vector<WorldTransform> WorldAt(const Document& document, size_t clip, double seconds) {
  std::vector<Transform> pose = RestPose(document.skeleton);
  ClipSampler(document.skeleton, document.clips.at(clip)).SamplePose(seconds, absl::MakeSpan(pose));
  std::vector<WorldTransform> world(pose.size());
  LocalToWorld(document.skeleton, pose, absl::MakeSpan(world));
  return world;
}

}  // namespace keyreel
