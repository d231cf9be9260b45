// A glTF file that is being written.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "core/formats/document.h"
#include "core/formats/gltf/envelope.h"
#include "core/formats/gltf/json.h"

namespace keyreel::gltf {

enum class ViewTarget { kNone = 0, kVertices = 34962, kIndices = 34963 };
enum class Component { kUnsignedShort = 5123, kUnsignedInt = 5125, kFloat = 5126 };

template <typename T>
absl::string_view BytesOf(const T& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(*numbers.data())};
}

// Gathers the JSON, but only a recipe for each buffer view, so that the buffer is never in memory.
class Output {
 public:
  using Recipe = std::function<absl::Status(ByteSink&)>;

  // `warnings` must outlive it.
  explicit Output(Warnings& warnings) : warnings_(warnings) {}

  Json& json() { return json_; }
  // Appends to a list at the top of the JSON, and gives the index.
  size_t Add(const char* list, Json item);

  // `recipe` is called during Finish, and writes exactly `size` bytes.
  size_t AddView(uint64_t size, Recipe recipe, ViewTarget target = ViewTarget::kNone);
  // `bytes` must last until Finish.
  size_t AddView(absl::string_view bytes, ViewTarget target = ViewTarget::kNone);

  // Makes an accessor of `numbers` numbers, `width` to an element. Without a "bufferView" they are zeros.
  static Json Accessor(Component component, size_t numbers, int width);

  // A node that is no joint, under `parent` or else at the top of the scene.
  size_t AddHelperNode(const std::string& name, std::optional<size_t> parent);

  void UseExtension(const std::string& name, bool required = false);
  // Says each thing once.
  void Warn(const std::string& warning);

  absl::Status Finish(Packing packing, ByteSink& sink);

 private:
  Warnings& warnings_;
  std::set<std::string> said_;
  Json json_;
  std::set<std::string> used_;
  std::set<std::string> required_;
  std::vector<std::pair<uint64_t, Recipe>> views_;
  uint64_t size_ = 0;
};

}  // namespace keyreel::gltf
