// The bulk of a bundle: what is stored once, by content, as blobs.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>

#include "keyreel/model/track.h"
#include "keyreel/v1/mesh.pb.h"

namespace keyreel {

using GeometryPtr = std::shared_ptr<const v1::Geometry>;
// An image file's bytes.
using ImagePtr = std::shared_ptr<const std::string>;

// Never null, and valid on its own.
using Payload = std::variant<TrackPtr, GeometryPtr, ImagePtr>;

// All that checking a manifest needs to know of a payload, so that a server need not decode what it already has.
struct Shape {
  enum class Kind : uint8_t { kTrack = 1, kGeometry = 2, kImage = 3 };

  Kind kind = Kind::kTrack;
  uint64_t decoded_bytes = 0;
  // A track's numbers per key, or a geometry's morphs.
  uint32_t width = 0;
  // One more than the highest skin joint that a geometry uses; 0 if it is not skinned.
  uint32_t skin_joints = 0;

  bool operator==(const Shape&) const = default;
};

Shape ShapeOf(const Payload& payload);
Shape ShapeOf(const v1::Geometry& geometry);

// Gives INVALID_ARGUMENT unless the arrays agree in length, indices are in range and every number is finite.
absl::Status Validate(const v1::Geometry& geometry);

// SHA-256 of the canonical bytes.
std::string DigestOf(const Payload& payload);
std::string GeometryDigest(const v1::Geometry& geometry);
std::string ImageDigest(const std::string& image);

}  // namespace keyreel
