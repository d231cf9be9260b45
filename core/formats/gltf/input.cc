#include "core/formats/gltf/input.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "core/formats/gltf/extras.h"
#include "core/formats/gltf/schema.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel::gltf {
namespace {

// Sparse morphs and instanced meshes expand honestly, by tens of times.
constexpr uint64_t kFreeBytes = uint64_t{64} << 20;
constexpr uint64_t kMaxExpansion = 64;
constexpr size_t kMaxWarnings = 100;

bool IsMeshopt(absl::string_view extension) { return absl::EndsWith(extension, "_meshopt_compression"); }

// Read, or warned of where it is used.
bool IsHandled(absl::string_view extension) {
  for (const char* name : {"KHR_mesh_quantization", "KHR_texture_transform", "KHR_texture_basisu", "EXT_texture_webp",
                           "KHR_lights_punctual", "KHR_animation_pointer"}) {
    if (extension == name) return true;
  }
  return IsMeshopt(extension) ||
         (absl::StartsWith(extension, "KHR_materials_") && extension != "KHR_materials_variants");
}

bool IsOnlyForTheMesh(absl::string_view extension) {
  for (const char* word : {"_mesh_", "_texture_", "_materials_", "_techniques_"}) {
    if (absl::StrContains(extension, word)) return true;
  }
  return false;
}

absl::Status CheckImageUris(const Json& json, const std::filesystem::path& folder) {
  for (const Json& image : Elements(Member(json, "images"))) {
    if (!Member(image, "uri").is_string()) continue;
    const auto& uri = image["uri"].get_ref<const std::string&>();
    if (uri.empty() || IsDataUri(uri)) continue;
    if (const absl::Status status = ResolveUri(uri, folder).status(); !status.ok()) {
      return Invalid("an image: ", status.message(), " --no-mesh reads the animation alone.");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Input>> Input::Open(const ByteSource& bytes, const std::filesystem::path& path,
                                                   bool mesh, Warnings& warnings) {
  std::unique_ptr<Input> input(new Input(warnings));
  input->folder_ = path.parent_path();
  input->real_bytes_ = bytes.size();
  KEYREEL_ASSIGN_OR_RETURN(Envelope envelope, ReadEnvelope(bytes));
  envelope.json = input->data_uris_.LiftLargeOnes(envelope.json);
  KEYREEL_ASSIGN_OR_RETURN(input->json_, ParseJson(std::exchange(envelope.json, {})));
  KEYREEL_RETURN_IF_ERROR(input->CheckExtensions(mesh));
  KEYREEL_ASSIGN_OR_RETURN(input->model_, ParseStructure(input->json_, mesh));
  const Json& asset = Member(input->json_, "asset");
  const double version = NumberOf(Member(OurExtras(asset), "version"), 0);
  if (version > kExtrasVersion) {
    return absl::UnimplementedError(absl::StrCat("its Keyreel extras have format version ", version,
                                                 ", and this release reads up to ", kExtrasVersion,
                                                 ". Upgrade Keyreel."));
  }
  input->ours_ = version == kExtrasVersion && TextOf(Member(asset, "generator")) == kGenerator;
  for (Json& buffer : input->json_["buffers"]) {
    const size_t index = input->buffers_.size();
    const Buffer embedded = index == 0 && envelope.binary ? Buffer{&bytes, {}, *envelope.binary} : Buffer{};
    KEYREEL_RETURN_IF_ERROR(About(absl::StrCat("buffer ", index), input->AddBuffer(buffer, embedded)));
  }
  if (mesh) KEYREEL_RETURN_IF_ERROR(CheckImageUris(input->json_, input->folder_));
  return input;
}

absl::Status Input::CheckExtensions(bool mesh) {
  for (const Json& entry : Elements(Member(json_, "extensionsRequired"))) {
    const std::string name = TextOf(entry);
    if (IsHandled(name) || (!mesh && IsOnlyForTheMesh(name))) continue;
    return Invalid("it needs the extension ", Quoted(name), ", which Keyreel does not read. Export it without",
                   IsOnlyForTheMesh(name) ? ", or leave the mesh out with --no-mesh." : ".");
  }
  for (const Json& entry : Elements(Member(json_, "extensionsUsed"))) {
    const std::string name = TextOf(entry);
    if (IsHandled(name) || (!mesh && IsOnlyForTheMesh(name))) continue;
    Warn(absl::StrCat("the extension ", Quoted(name), " is not read."));
  }
  return absl::OkStatus();
}

absl::Status Input::AddBuffer(Json& buffer, Buffer embedded) {
  Buffer added = std::move(embedded);
  if (Member(buffer, "uri").is_string()) {
    const std::string uri = std::move(buffer["uri"].get_ref<std::string&>());
    if (IsDataUri(uri)) {
      KEYREEL_ASSIGN_OR_RETURN(std::string bytes, data_uris_.Decode(uri));
      decoded_.push_back(std::make_unique<MemoryBytes>(std::move(bytes)));
      added = {decoded_.back().get(), {}, {0, decoded_.back()->size()}};
    } else {
      KEYREEL_ASSIGN_OR_RETURN(const std::filesystem::path path, ResolveUri(uri, folder_));
      if (const absl::Status opened = OpenSideFile(path); !opened.ok()) {
        return Invalid("cannot read ", Quoted(uri), ", which must be beside the file: ", Printable(opened.message()));
      }
      added = {nullptr, path, {0, open_file_->size()}};
    }
  }
  const auto claimed = static_cast<uint64_t>(NumberOf(Member(buffer, "byteLength"), 0));
  if ((added.source != nullptr || !added.file.empty()) && added.range.size < claimed) {
    return Invalid("it is cut short: it has ", added.range.size, " of its ", claimed,
                   " bytes. Copy or export it again.");
  }
  buffers_.push_back(std::move(added));
  return absl::OkStatus();
}

absl::Status Input::OpenSideFile(const std::filesystem::path& path) {
  if (open_file_ && path == open_path_) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(open_file_, InputFile::Open(path));
  open_path_ = path;
  if (side_files_.insert(path).second) real_bytes_ += open_file_->size();
  return absl::OkStatus();
}

void Input::Warn(const std::string& warning) {
  if (said_.size() > kMaxWarnings || !said_.insert(warning).second) return;
  warnings_.push_back(said_.size() > kMaxWarnings ? "there are more warnings than are shown." : warning);
}

absl::Status Input::Spend(uint64_t bytes) {
  const uint64_t allowed = std::min(kFreeBytes + kMaxExpansion * real_bytes_, 2 * kMaxClipBytes + kMaxMeshBytes);
  if (bytes > allowed - spent_) {
    return Invalid("the file claims more data than its ", FormatBytes(real_bytes_), " may expand to, which is ",
                   FormatBytes(allowed), ". If it is not damaged, split it.");
  }
  spent_ += bytes;
  return absl::OkStatus();
}

absl::StatusOr<std::string> Input::ReadView(size_t view, ByteRange range) {
  const tinygltf::BufferView& it = model_.bufferViews[view];
  const Buffer& buffer = buffers_[it.buffer];
  if (buffer.source == nullptr && buffer.file.empty()) {
    for (const auto& extension : Member(Item("bufferViews", view), "extensions").items()) {
      if (!IsMeshopt(extension.key())) continue;
      return Invalid("it needs the extension ", Quoted(extension.key()),
                     ", which Keyreel does not read. Export it without compression.");
    }
    return Invalid("buffer ", it.buffer, " has no data. Export the file again.");
  }
  if (it.byteOffset + it.byteLength > buffer.range.size) {
    return Invalid("buffer view ", view, " runs past the end of its buffer. Export the file again.");
  }
  if (buffer.source == nullptr) KEYREEL_RETURN_IF_ERROR(OpenSideFile(buffer.file));
  const ByteSource& source = buffer.source != nullptr ? *buffer.source : *open_file_;
  return source.Read(buffer.range.offset + it.byteOffset + range.offset, range.size);
}

absl::StatusOr<std::string> Input::ReadWholeView(size_t view) {
  const uint64_t size = model_.bufferViews[view].byteLength;
  KEYREEL_RETURN_IF_ERROR(CheckSize(size, kMaxBlobBytes, "it"));
  KEYREEL_RETURN_IF_ERROR(Spend(size));
  return ReadView(view, {0, size});
}

absl::StatusOr<std::string> Input::ReadUri(absl::string_view uri) {
  if (IsDataUri(uri)) return data_uris_.Decode(uri);
  KEYREEL_ASSIGN_OR_RETURN(const std::filesystem::path path, ResolveUri(uri, folder_));
  if (const absl::Status opened = OpenSideFile(path); !opened.ok()) return absl::NotFoundError(opened.message());
  KEYREEL_RETURN_IF_ERROR(CheckSize(open_file_->size(), kMaxBlobBytes, "it"));
  KEYREEL_RETURN_IF_ERROR(Spend(open_file_->size()));
  return open_file_->Read(0, open_file_->size());
}

}  // namespace keyreel::gltf
