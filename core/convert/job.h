// One file's import: its options, its warnings, and the only way to the files beside it.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include <assimp/Importer.hpp>

#include "absl/container/flat_hash_set.h"
#include "core/formats/document.h"

namespace keyreel::convert {

struct Request {
  // Where the file is. Only its name and its folder are used.
  std::filesystem::path origin;
  bool mesh = true;
  bool convert_axes = true;
  bool convert_unit = true;
};

class Job {
 public:
  explicit Job(Request request);

  const Request& request() const { return request_; }
  // In lower case, with its dot.
  std::string extension() const;
  // For a clip that has no name.
  std::string stem() const;

  // Says each thing once, and only so many things.
  void Warn(const std::string& warning);
  const Warnings& warnings() const { return warnings_; }

  // The regular file that `name` stands for, in any letter case, if it is within the origin's folder once links are
  // followed. `name` is absolute or relative to that folder.
  std::optional<std::filesystem::path> FindSideFile(std::string name) const;
  // Reads a file that FindSideFile gave.
  absl::StatusOr<std::string> ReadSideFile(const std::filesystem::path& path);
  std::vector<std::filesystem::path> side_files() const { return {side_files_.begin(), side_files_.end()}; }

  // Has Assimp read `bytes` as the origin, and triangulate it. The scene lasts until the next call.
  absl::StatusOr<const aiScene*> Load(absl::string_view bytes);

 private:
  Request request_;
  std::filesystem::path folder_;
  Warnings warnings_;
  absl::flat_hash_set<std::string> warned_;
  std::set<std::filesystem::path> side_files_;
  // Made only when it is needed.
  std::optional<Assimp::Importer> importer_;
};

}  // namespace keyreel::convert
