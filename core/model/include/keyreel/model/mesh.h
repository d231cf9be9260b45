#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/base/call_once.h"
#include "absl/status/statusor.h"
#include "keyreel/model/skeleton.h"
#include "keyreel/v1/mesh.pb.h"

namespace keyreel {

class Mesh;
using MeshPtr = std::shared_ptr<const Mesh>;

// A character's valid geometry, skins, materials and images. Immutable, so any thread may read it.
class Mesh {
 public:
  // Gives INVALID_ARGUMENT, naming the part, for anything that breaks the rules in keyreel/v1/mesh.proto.
  static absl::StatusOr<MeshPtr> Create(v1::Mesh data);

  const v1::Mesh& data() const { return data_; }

  // The 32-byte SHA-256 of each part's geometry, and then of each image.
  const std::vector<std::string>& blob_digests() const;

 private:
  explicit Mesh(v1::Mesh data) : data_(std::move(data)) {}

  v1::Mesh data_;
  mutable absl::once_flag digests_once_;
  mutable std::vector<std::string> digests_;
};

// Gives INVALID_ARGUMENT if `mesh` names a joint that `skeleton` lacks.
absl::Status Validate(const Mesh& mesh, const Skeleton& skeleton);

}  // namespace keyreel
