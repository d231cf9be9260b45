#include "core/formats/gltf/output.h"

#include "core/formats/gltf/extras.h"
#include "core/platform/status.h"

namespace keyreel::gltf {
namespace {

uint64_t PaddingAfter(uint64_t size) { return (4 - size % 4) % 4; }

}  // namespace

size_t Output::Add(const char* list, Json item) {
  Json& items = json_[list];
  items.push_back(std::move(item));
  return items.size() - 1;
}

size_t Output::AddView(uint64_t size, Recipe recipe, ViewTarget target) {
  Json view;
  view["buffer"] = 0;
  view["byteOffset"] = size_;
  view["byteLength"] = size;
  if (target != ViewTarget::kNone) view["target"] = static_cast<int>(target);
  views_.emplace_back(size, std::move(recipe));
  size_ += size + PaddingAfter(size);
  return Add("bufferViews", std::move(view));
}

size_t Output::AddView(absl::string_view bytes, ViewTarget target) {
  const auto recipe = [bytes](ByteSink& sink) { return sink.Write(bytes); };
  return AddView(bytes.size(), recipe, target);
}

Json Output::Accessor(Component component, size_t numbers, int width) {
  Json accessor;
  accessor["componentType"] = static_cast<int>(component);
  accessor["count"] = numbers / width;
  accessor["type"] = width == 1 ? "SCALAR" : width == 16 ? "MAT4" : absl::StrCat("VEC", width);
  return accessor;
}

size_t Output::AddHelperNode(const std::string& name, std::optional<size_t> parent) {
  Json node;
  if (!name.empty()) node["name"] = name;
  MakeOurExtras(node)["helper"] = true;
  const size_t index = Add("nodes", std::move(node));
  (parent ? json_["nodes"][*parent]["children"] : json_["scenes"][0]["nodes"]).push_back(index);
  return index;
}

void Output::UseExtension(const std::string& name, bool required) {
  if (used_.insert(name).second) Add("extensionsUsed", name);
  if (required && required_.insert(name).second) Add("extensionsRequired", name);
}

void Output::Warn(const std::string& warning) {
  if (said_.insert(warning).second) warnings_.push_back(warning);
}

absl::Status Output::Finish(Packing packing, ByteSink& sink) {
  const auto write_buffer = [this](ByteSink& buffer) {
    for (const auto& [size, recipe] : views_) {
      KEYREEL_RETURN_IF_ERROR(recipe(buffer));
      KEYREEL_RETURN_IF_ERROR(buffer.Write(std::string(PaddingAfter(size), '\0')));
    }
    return absl::OkStatus();
  };
  std::string text = std::exchange(json_, {}).dump(packing == Packing::kGlb ? -1 : 2);
  return WriteEnvelope(packing, std::move(text), size_, write_buffer, sink);
}

}  // namespace keyreel::gltf
