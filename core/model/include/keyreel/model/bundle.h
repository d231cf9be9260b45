#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "keyreel/model/clip.h"
#include "keyreel/model/mesh.h"
#include "keyreel/model/skeleton.h"

namespace keyreel {
namespace v1 {
class Composition;
}  // namespace v1

// A composite, montage, blend space or other asset that is built from clips. keyreel/v1/composition.proto defines it.
using CompositionPtr = std::shared_ptr<const v1::Composition>;

// A version that another needs in order to play: a clip or a composition. keyreel/model/references.h makes them.
struct Dependency {
  // Either may be empty.
  std::string id;
  std::string name;
  // Never null.
  std::shared_ptr<const Skeleton> skeleton;
  // What it pins: that many of the skeleton's joints, and the mesh that a clip arrived with, which is not here.
  size_t joint_count = 0;
  std::string mesh_digest;
  std::optional<Clip> clip;
  CompositionPtr composition;
};

// By the digest that references to them hold. None is null.
using Dependencies = std::map<std::string, std::shared_ptr<const Dependency>>;

// What an ID stands for, and what a .keyreel file holds: everything that is needed to show it.
struct Bundle {
  Skeleton skeleton;
  // May be null.
  MeshPtr mesh;
  // At most one of these two.
  std::optional<Clip> clip;
  CompositionPtr composition;
  // What those refer to, and what that refers to. A fetched bundle has them all, and an upload needs none.
  Dependencies dependencies;
};

// Validates each part, and that they fit together. How it uses its dependencies is checked if it has them all.
absl::Status Validate(const Bundle& bundle);

}  // namespace keyreel
