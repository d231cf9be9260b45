#include "core/model/payload.h"

#include <algorithm>
#include <tuple>

#include "core/model/canonical.h"
#include "core/model/message_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

constexpr int kMaxUvSets = 64;

uint32_t Highest(const google::protobuf::RepeatedField<uint32_t>& numbers) {
  return *std::max_element(numbers.begin(), numbers.end());
}

absl::Status ValidateLengths(const v1::Geometry& geometry, int64_t vertices) {
  std::vector<std::tuple<const char*, int, int>> arrays = {{"normals", geometry.normals_size(), 3},
                                                           {"tangents", geometry.tangents_size(), 4},
                                                           {"colours", geometry.colors_size(), 4}};
  for (const v1::UvSet& set : geometry.uv_sets()) {
    if (set.values().empty()) return Invalid("a set of texture coordinates is empty.");
    arrays.emplace_back("texture coordinates", set.values_size(), 2);
  }
  for (const v1::MorphDeltas& morph : geometry.morphs()) {
    for (const int length : {morph.positions_size(), morph.normals_size(), morph.tangents_size()}) {
      arrays.emplace_back("morph deltas", length, 3);
    }
  }
  for (const auto& [what, length, width] : arrays) {
    if (length != 0 && length != vertices * width) {
      return Invalid("its ", what, " have ", length, " numbers, but ", vertices, " vertices need ", vertices * width,
                     ".");
    }
  }
  return absl::OkStatus();
}

absl::Status ValidateSkinning(const v1::Geometry& geometry, int64_t vertices) {
  if (geometry.joints_size() != geometry.weights_size() || geometry.joints_size() % (4 * vertices) != 0) {
    return Invalid("each vertex needs the same multiple of four joints, and a weight for each.");
  }
  if (geometry.joints().empty()) return absl::OkStatus();
  if (*std::min_element(geometry.weights().begin(), geometry.weights().end()) < 0) {
    return Invalid("a skin weight is negative. Normalise the weights.");
  }
  if (Highest(geometry.joints()) >= kMaxJoints) return Invalid("a vertex uses joint ", Highest(geometry.joints()), ".");
  return absl::OkStatus();
}

absl::Status ValidateIndices(const v1::Geometry& geometry, int64_t vertices) {
  const int corners = geometry.topology() == v1::TOPOLOGY_POINTS  ? 1
                      : geometry.topology() == v1::TOPOLOGY_LINES ? 2
                                                                  : 3;
  const int64_t drawn = geometry.indices().empty() ? vertices : geometry.indices_size();
  if (drawn % corners != 0) return Invalid("it draws ", drawn, " vertices, which is not a multiple of ", corners, ".");
  if (!geometry.indices().empty() && Highest(geometry.indices()) >= vertices) {
    return Invalid("it draws vertex ", Highest(geometry.indices()), ", but has ", vertices, ".");
  }
  return absl::OkStatus();
}

}  // namespace

Shape ShapeOf(const v1::Geometry& geometry) {
  // An empty morph takes memory too.
  constexpr uint64_t kNumbersPerMorph = 16;
  uint64_t numbers = 0;
  for (const int length :
       {geometry.positions_size(), geometry.normals_size(), geometry.tangents_size(), geometry.colors_size(),
        geometry.joints_size(), geometry.weights_size(), geometry.indices_size()}) {
    numbers += length;
  }
  for (const v1::UvSet& set : geometry.uv_sets()) numbers += set.values_size();
  for (const v1::MorphDeltas& morph : geometry.morphs()) {
    numbers += kNumbersPerMorph + morph.positions_size() + morph.normals_size() + morph.tangents_size();
  }
  return {.kind = Shape::Kind::kGeometry,
          .decoded_bytes = numbers * sizeof(float),
          .width = static_cast<uint32_t>(geometry.morphs_size()),
          .skin_joints = geometry.joints().empty() ? 0 : Highest(geometry.joints()) + 1};
}

Shape ShapeOf(const Payload& payload) {
  if (const auto* geometry = std::get_if<GeometryPtr>(&payload)) return ShapeOf(**geometry);
  if (const auto* image = std::get_if<ImagePtr>(&payload)) {
    return {.kind = Shape::Kind::kImage, .decoded_bytes = (*image)->size()};
  }
  const Track& track = *std::get<TrackPtr>(payload);
  return {.kind = Shape::Kind::kTrack,
          .decoded_bytes = track.decoded_bytes(),
          .width = static_cast<uint32_t>(track.width())};
}

absl::Status Validate(const v1::Geometry& geometry) {
  if (geometry.positions().empty() || geometry.positions_size() % 3 != 0) {
    return Invalid("it needs at least one vertex, with three numbers for each position.");
  }
  KEYREEL_RETURN_IF_ERROR(CheckCount(geometry.uv_sets_size(), kMaxUvSets, "sets of texture coordinates"));
  KEYREEL_RETURN_IF_ERROR(CheckCount(geometry.morphs_size(), kMaxCurves, "morphs"));
  KEYREEL_RETURN_IF_ERROR(CheckSize(ShapeOf(geometry).decoded_bytes, kMaxBlobBytes, "its geometry"));
  KEYREEL_RETURN_IF_ERROR(ValidateMessage(geometry));
  const int64_t vertices = geometry.positions_size() / 3;
  KEYREEL_RETURN_IF_ERROR(ValidateLengths(geometry, vertices));
  KEYREEL_RETURN_IF_ERROR(ValidateSkinning(geometry, vertices));
  return ValidateIndices(geometry, vertices);
}

std::string GeometryDigest(const v1::Geometry& geometry) {
  CanonicalHash hash("keyreel.geometry.1");
  hash.AddMessage(geometry);
  return hash.Finish();
}

std::string ImageDigest(const std::string& image) {
  CanonicalHash hash("keyreel.image.1");
  hash.AddText(image);
  return hash.Finish();
}

std::string DigestOf(const Payload& payload) {
  if (const auto* geometry = std::get_if<GeometryPtr>(&payload)) return GeometryDigest(**geometry);
  if (const auto* image = std::get_if<ImagePtr>(&payload)) return ImageDigest(**image);
  return std::get<TrackPtr>(payload)->digest();
}

}  // namespace keyreel
