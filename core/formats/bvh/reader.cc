#include <algorithm>
#include <vector>

#include <glm/common.hpp>

#include "absl/strings/str_format.h"
#include "core/formats/bvh/bvh.h"
#include "core/formats/bvh/hierarchy.h"
#include "core/formats/bvh/motion.h"
#include "core/formats/bvh/words.h"
#include "core/model/text.h"

namespace keyreel {
namespace {

// The longest side of the box around the rest pose, with every root at the origin. No rest pose here has a rotation.
double FigureSize(const Skeleton& skeleton) {
  std::vector<glm::dvec3> places;
  glm::dvec3 lowest(0);
  glm::dvec3 highest(0);
  for (const Joint& joint : skeleton.joints) {
    const bool root = joint.parent == Joint::kNoParent;
    places.push_back(root ? glm::dvec3(0) : places[joint.parent] + glm::dvec3(joint.rest.translation));
    lowest = glm::min(lowest, places.back());
    highest = glm::max(highest, places.back());
  }
  const glm::dvec3 sides = highest - lowest;
  return std::max({sides.x, sides.y, sides.z});
}

void WarnOfImplausibleSize(const Skeleton& skeleton, Warnings& warnings) {
  constexpr double kSmallest = 0.5;
  constexpr double kLargest = 5;
  const double size = FigureSize(skeleton);
  if (size == 0 || (size >= kSmallest && size <= kLargest)) return;
  warnings.push_back(absl::StrFormat(
      "read as centimetres, the figure measures %.3g m. If that is wrong, give the metres in one unit with --unit, "
      "such as 1, 0.0254 for inches or 0.001 for millimetres.",
      size));
}

}  // namespace

absl::StatusOr<Document> ReadBvh(const ByteSource& bytes, const std::filesystem::path& path, const ReadOptions& options,
                                 Warnings& warnings) {
  const double unit = options.import.unit();
  bvh::Words words(bytes);
  KEYREEL_ASSIGN_OR_RETURN(bvh::Hierarchy hierarchy, bvh::ReadHierarchy(words, unit, warnings));
  KEYREEL_ASSIGN_OR_RETURN(std::optional<Clip> clip, bvh::ReadMotion(words, hierarchy, unit, warnings));
  Document document{.skeleton = std::move(hierarchy.skeleton)};
  if (!options.import.has_unit()) WarnOfImplausibleSize(document.skeleton, warnings);
  if (clip) {
    clip->name = ToUtf8(path.stem().string());
    clip->name_is_provenance = true;
    document.clips.push_back(*std::move(clip));
  }
  return document;
}

}  // namespace keyreel
