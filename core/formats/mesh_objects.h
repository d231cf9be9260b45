// The objects that a mesh's parts were in the authoring tool.
#pragma once

#include <algorithm>

#include "keyreel/v1/mesh.pb.h"

namespace keyreel {

// Whether two consecutive parts can be written as one object with two materials.
inline bool AreOneObject(const v1::MeshPart& a, const v1::MeshPart& b) {
  const auto same = [](const v1::Morph& x, const v1::Morph& y) {
    return x.SerializeAsString() == y.SerializeAsString();
  };
  return a.name() == b.name() && a.joint() == b.joint() && a.has_skin() == b.has_skin() && a.skin() == b.skin() &&
         std::equal(a.morphs().begin(), a.morphs().end(), b.morphs().begin(), b.morphs().end(), same);
}

}  // namespace keyreel
