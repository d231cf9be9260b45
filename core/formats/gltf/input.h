// A glTF file that is being read.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <tiny_gltf.h>

#include "core/formats/document.h"
#include "core/formats/gltf/envelope.h"
#include "core/formats/gltf/json.h"
#include "core/formats/gltf/uri.h"
#include "core/platform/file.h"

namespace keyreel::gltf {

// Holds the structure in memory, and reads buffers a range at a time.
class Input {
 public:
  // `bytes` and `warnings` must outlive the result. Extensions that only the mesh needs matter only with `mesh`.
  static absl::StatusOr<std::unique_ptr<Input>> Open(const ByteSource& bytes, const std::filesystem::path& path,
                                                     bool mesh, Warnings& warnings);

  // As ParseStructure gives it.
  const tinygltf::Model& model() const { return model_; }
  // Buffers have lost their URIs.
  const Json& json() const { return json_; }
  // An item of a list at the top of the JSON, or null.
  const Json& Item(const char* list, size_t index) const { return Element(Member(json_, list), index); }
  // Keyreel wrote it, and no other program has since.
  bool ours() const { return ours_; }
  std::vector<std::filesystem::path> side_files() const { return {side_files_.begin(), side_files_.end()}; }

  // Says each thing once.
  void Warn(const std::string& warning);

  // Call before allocating. Refuses once the total is out of all proportion to the bytes that the file really has.
  absl::Status Spend(uint64_t bytes);

  // `range` is within the view. Spends nothing.
  absl::StatusOr<std::string> ReadView(size_t view, ByteRange range);
  absl::StatusOr<std::string> ReadWholeView(size_t view);
  // A data URI or a side file. One that cannot be opened is NOT_FOUND.
  absl::StatusOr<std::string> ReadUri(absl::string_view uri);

 private:
  // Its bytes are in `file` if that is set, or else in `source`. With neither, it has none.
  struct Buffer {
    const ByteSource* source = nullptr;
    std::filesystem::path file;
    ByteRange range;
  };

  explicit Input(Warnings& warnings) : warnings_(warnings) {}

  absl::Status CheckExtensions(bool mesh);
  absl::Status AddBuffer(Json& buffer, Buffer embedded);
  absl::Status OpenSideFile(const std::filesystem::path& path);

  Warnings& warnings_;
  std::set<std::string> said_;
  std::filesystem::path folder_;
  DataUris data_uris_;
  Json json_;
  tinygltf::Model model_;
  bool ours_ = false;
  std::vector<Buffer> buffers_;
  std::vector<std::unique_ptr<MemoryBytes>> decoded_;
  std::set<std::filesystem::path> side_files_;
  // One at a time, as a file may name more than a process can hold open.
  std::filesystem::path open_path_;
  std::unique_ptr<InputFile> open_file_;
  uint64_t real_bytes_ = 0;
  uint64_t spent_ = 0;
};

}  // namespace keyreel::gltf
