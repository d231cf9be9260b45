#include "core/edit/close_mesh.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <glm/gtc/type_ptr.hpp>

#include "absl/strings/strip.h"
#include "core/edit/build.h"
#include "core/model/mesh_rules.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

using Floats = google::protobuf::RepeatedField<float>;

// In metres.
constexpr double kPlaceTolerance = 1e-4;
// For weights, colours and normals: less than a step of eight bits.
constexpr double kShareTolerance = 2e-3;
constexpr double kUvTolerance = 1e-5;
constexpr uint32_t kGlClampToEdge = 33071;

// Gives `otherwise` for a list that is empty.
double At(const Floats& numbers, int index, double otherwise = 0) {
  return index < numbers.size() ? numbers[index] : otherwise;
}

glm::dvec3 VectorAt(const Floats& numbers, int vertex) {
  return {At(numbers, 3 * vertex), At(numbers, 3 * vertex + 1), At(numbers, 3 * vertex + 2)};
}

bool Close(const Floats& a, int in_a, const Floats& b, int in_b, int width, double otherwise, double tolerance) {
  for (int at = 0; at < width; ++at) {
    if (std::abs(At(a, in_a * width + at, otherwise) - At(b, in_b * width + at, otherwise)) > tolerance) return false;
  }
  return true;
}

// What comes back of a material: the digests of its images, and numbers. Metalness is written, but not read.
struct Look {
  std::vector<std::string> images;
  std::vector<double> numbers;

  Look(const v1::MeshManifest& mesh, const v1::MeshPart& part) {
    v1::Material it;
    it.set_roughness(1);
    if (part.has_material()) it = mesh.outline().materials(static_cast<int>(part.material()));
    const bool blends = it.alpha_mode() != v1::ALPHA_MODE_UNSPECIFIED;
    numbers = {it.roughness(), blends ? At(it.base_color(), 3, 1) : 1};
    for (int at = 0; at < 3; ++at) numbers.insert(numbers.end(), {At(it.base_color(), at, 1), At(it.emissive(), at)});
    Add(mesh, it.has_base_color_texture(), it.base_color_texture());
    Add(mesh, it.has_normal_texture(), it.normal_texture());
    Add(mesh, it.has_emissive_texture(), it.emissive_texture());
  }

  void Add(const v1::MeshManifest& mesh, bool present, const v1::Texture& it) {
    images.push_back(present ? mesh.images(static_cast<int>(it.image())).digest() : "");
    const Floats& moved = it.uv_transform();
    numbers.insert(numbers.end(), {static_cast<double>(it.uv_set()), it.has_strength() ? it.strength() : 1.0,
                                   it.wrap_s() == kGlClampToEdge ? 1.0 : 0.0, it.wrap_t() == kGlClampToEdge ? 1.0 : 0.0,
                                   At(moved, 0), At(moved, 1), At(moved, 3, 1), At(moved, 4, 1)});
  }

  bool Like(const Look& other) const {
    const auto close = [](double a, double b) { return std::abs(a - b) <= kShareTolerance; };
    return images == other.images && std::ranges::equal(numbers, other.numbers, close);
  }
};

// The writer adds that word to a name that is a joint's, or empty.
absl::string_view NameOf(const v1::MeshPart& part) { return absl::StripSuffix(part.name(), "Mesh"); }

std::vector<int> PartsByName(const v1::Mesh& mesh) {
  std::vector<int> parts(mesh.parts_size());
  std::iota(parts.begin(), parts.end(), 0);
  std::stable_sort(parts.begin(), parts.end(),
                   [&](int a, int b) { return NameOf(mesh.parts(a)) < NameOf(mesh.parts(b)); });
  return parts;
}

bool SameMorphs(const v1::MeshPart& one, const v1::MeshPart& other) {
  return std::ranges::equal(one.morphs(), other.morphs(), [](const v1::Morph& a, const v1::Morph& b) {
    return a.curve() == b.curve() && std::abs(a.default_weight() - b.default_weight()) <= kShareTolerance;
  });
}

struct Rest {
  JointIndex joints;
  std::vector<WorldTransform> world;
};

// A part's vertices, as each joint that holds them sees them.
class Surface {
 public:
  struct Hold {
    // Into the joint's space, but in metres.
    glm::dmat4 to_joint{1};
    glm::dmat3 normals{1};
    double weight = 0;
  };

  Surface(const v1::Mesh& mesh, const v1::MeshPart& part, const v1::Geometry& geometry, const Rest& rest)
      : geometry_(geometry) {
    const auto add = [&](const std::string& joint, const glm::dmat4& inverse_bind) {
      const auto found = rest.joints.find(joint);
      const glm::dmat4 to_joint =
          found == rest.joints.end() ? inverse_bind : glm::dmat4(rest.world[found->second].basis) * inverse_bind;
      holds_.emplace_back(joint, Hold{to_joint, glm::transpose(glm::inverse(glm::dmat3(to_joint)))});
    };
    skinned_ = part.has_skin();
    if (!skinned_) {
      add(part.joint(), glm::dmat4(1));
      return;
    }
    const v1::Skin& skin = mesh.skins(static_cast<int>(part.skin()));
    for (int at = 0; at < skin.joints_size(); ++at)
      add(skin.joints(at), glm::make_mat4(&skin.inverse_bind_matrices()[16 * at]));
  }

  const v1::Geometry& geometry() const { return geometry_; }
  int vertices() const { return geometry_.positions_size() / 3; }
  int corners() const { return geometry_.indices().empty() ? vertices() : geometry_.indices_size(); }
  int VertexAt(int corner) const {
    return geometry_.indices().empty() ? corner : static_cast<int>(geometry_.indices(corner));
  }

  // By joint. The weights add up to 1.
  std::map<absl::string_view, Hold> HoldsOf(int vertex) const {
    std::map<absl::string_view, Hold> holds;
    double sum = 0;
    const int count = skinned_ ? geometry_.joints_size() / vertices() : 1;
    for (int at = vertex * count; at < (vertex + 1) * count; ++at) {
      const double weight = skinned_ ? geometry_.weights(at) : 1;
      if (weight == 0) continue;
      const auto& [joint, hold] = holds_[skinned_ ? geometry_.joints(at) : 0];
      holds.emplace(joint, hold).first->second.weight += weight;
      sum += weight;
    }
    for (auto& [joint, hold] : holds) hold.weight /= sum;
    return holds;
  }

 private:
  const v1::Geometry& geometry_;
  bool skinned_ = false;
  std::vector<std::pair<std::string, Hold>> holds_;
};

struct Vertex {
  const v1::Geometry& geometry;
  int index;

  glm::dvec3 Place(const Surface::Hold& hold) const {
    return hold.to_joint * glm::dvec4(VectorAt(geometry.positions(), index), 1);
  }
  glm::dvec3 Shift(const Surface::Hold& hold, int morph) const {
    return glm::dmat3(hold.to_joint) * VectorAt(geometry.morphs(morph).positions(), index);
  }
  glm::dvec3 Normal(const Surface::Hold& hold) const {
    const glm::dvec3 normal = hold.normals * VectorAt(geometry.normals(), index);
    return glm::length(normal) > 0 ? glm::normalize(normal) : glm::dvec3(0);
  }
};

bool SameHold(const Vertex& a, const Surface::Hold& of_a, const Vertex& b, const Surface::Hold& of_b) {
  for (int morph = 0; morph < a.geometry.morphs_size(); ++morph) {
    if (glm::distance(a.Shift(of_a, morph), b.Shift(of_b, morph)) > kPlaceTolerance) return false;
  }
  return std::abs(of_a.weight - of_b.weight) <= kShareTolerance &&
         glm::distance(a.Place(of_a), b.Place(of_b)) <= kPlaceTolerance &&
         glm::distance(a.Normal(of_a), b.Normal(of_b)) <= kShareTolerance;
}

bool SameVertex(const Surface& one, int in_one, const Surface& other, int in_other) {
  const Vertex a{one.geometry(), in_one};
  const Vertex b{other.geometry(), in_other};
  for (int set = 0; set < a.geometry.uv_sets_size(); ++set) {
    if (!Close(a.geometry.uv_sets(set).values(), a.index, b.geometry.uv_sets(set).values(), b.index, 2, 0,
               kUvTolerance))
      return false;
  }
  return Close(a.geometry.colors(), a.index, b.geometry.colors(), b.index, 4, 1, kShareTolerance) &&
         std::ranges::equal(one.HoldsOf(in_one), other.HoldsOf(in_other), [&](const auto& x, const auto& y) {
           return x.first == y.first && SameHold(a, x.second, b, y.second);
         });
}

bool SameSurface(const Surface& a, const Surface& b) {
  if (a.corners() != b.corners() || a.geometry().topology() != b.geometry().topology() ||
      a.geometry().uv_sets_size() != b.geometry().uv_sets_size()) {
    return false;
  }
  // For each vertex of `a`, the last of `b` that it was found to equal.
  std::vector<int> equals(a.vertices(), -1);
  for (int corner = 0; corner < a.corners(); ++corner) {
    const int ours = a.VertexAt(corner);
    const int theirs = b.VertexAt(corner);
    if (std::exchange(equals[ours], theirs) != theirs && !SameVertex(a, ours, b, theirs)) return false;
  }
  return true;
}

absl::StatusOr<GeometryPtr> GeometryOf(const v1::MeshManifest& mesh, int part, PayloadLoader load) {
  KEYREEL_ASSIGN_OR_RETURN(const Payload payload, load(mesh.geometries(part)));
  if (!std::holds_alternative<GeometryPtr>(payload))
    return Invalid("a part of the mesh has a blob that is no geometry.");
  KEYREEL_RETURN_IF_ERROR(ValidatePartShape(mesh.outline(), part, ShapeOf(payload)));
  return std::get<GeometryPtr>(payload);
}

}  // namespace

absl::StatusOr<bool> SameInFbx(const v1::MeshManifest& stored, const v1::MeshManifest& returned,
                               const Skeleton& skeleton, PayloadLoader load_stored, PayloadLoader load_returned) {
  if (stored.outline().parts_size() != returned.outline().parts_size()) return false;
  const std::vector<int> ours = PartsByName(stored.outline());
  const std::vector<int> theirs = PartsByName(returned.outline());
  const Rest rest{IndexJoints(skeleton), WorldRest(skeleton)};
  for (size_t at = 0; at < ours.size(); ++at) {
    const v1::MeshPart& a = stored.outline().parts(ours[at]);
    const v1::MeshPart& b = returned.outline().parts(theirs[at]);
    if (NameOf(a) != NameOf(b) || !SameMorphs(a, b) || !Look(stored, a).Like(Look(returned, b))) return false;
    KEYREEL_ASSIGN_OR_RETURN(const GeometryPtr of_a, GeometryOf(stored, ours[at], load_stored));
    KEYREEL_ASSIGN_OR_RETURN(const GeometryPtr of_b, GeometryOf(returned, theirs[at], load_returned));
    if (!SameSurface({stored.outline(), a, *of_a, rest}, {returned.outline(), b, *of_b, rest})) return false;
  }
  return true;
}

}  // namespace keyreel
