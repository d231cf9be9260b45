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
#include "core/model/geometry.h"
#include "core/model/mesh_rules.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

using Floats = google::protobuf::RepeatedField<float>;

// In metres.
constexpr double kPlaceTolerance = 1e-4;
// Of a part's size, if that is less.
constexpr double kPlaceShare = 2e-3;
// For weights, colours and normals: less than a step of eight bits.
constexpr double kShareTolerance = 2e-3;
constexpr double kUvTolerance = 1e-5;

// Gives `otherwise` for a list that is empty.
double At(const Floats& numbers, int index, double otherwise = 0) {
  return index < numbers.size() ? numbers[index] : otherwise;
}

bool Close(const Floats& a, int in_a, const Floats& b, int in_b, int width, double otherwise, double tolerance) {
  for (int at = 0; at < width; ++at) {
    if (std::abs(At(a, in_a * width + at, otherwise) - At(b, in_b * width + at, otherwise)) > tolerance) return false;
  }
  return true;
}

bool Close(double a, double b) { return std::abs(a - b) <= kShareTolerance; }

// For what an export loses but other programs' files have: 0 says nothing.
bool LostOrClose(double stored, double returned) { return returned == 0 || Close(stored, returned); }

// A part's material, with the mesh that has its images.
struct Look {
  const v1::MeshManifest& mesh;
  v1::Material material;

  Look(const v1::MeshManifest& of, const v1::MeshPart& part) : mesh(of) {
    material.set_roughness(1);
    if (part.has_material()) material = mesh.outline().materials(static_cast<int>(part.material()));
    if (material.name().empty()) material.set_name("Material");
  }

  const std::string& Image(const v1::Texture& texture) const {
    return mesh.images(static_cast<int>(texture.image())).digest();
  }
  double opacity() const {
    return material.alpha_mode() == v1::ALPHA_MODE_UNSPECIFIED ? 1 : At(material.base_color(), 3, 1);
  }
};

bool SameLook(const Look& stored, const Look& returned) {
  const v1::Material& a = stored.material;
  const v1::Material& b = returned.material;
  const auto same = [&](const v1::Texture& x, const v1::Texture& y) {
    const auto moved = [&](int at, double otherwise) {
      return Close(At(x.uv_transform(), at, otherwise), At(y.uv_transform(), at, otherwise));
    };
    return stored.Image(x) == returned.Image(y) && x.uv_set() == y.uv_set() && moved(0, 0) && moved(1, 0) &&
           moved(3, 1) && moved(4, 1) && LostOrClose(At(x.uv_transform(), 2), At(y.uv_transform(), 2)) &&
           LostOrClose(x.wrap_s(), y.wrap_s()) && LostOrClose(x.wrap_t(), y.wrap_t());
  };
  // In FBX, a texture takes the place of its colour.
  return a.name() == b.name() && Close(a.roughness(), b.roughness()) && Close(stored.opacity(), returned.opacity()) &&
         LostOrClose(a.metallic(), b.metallic()) && (a.double_sided() || !b.double_sided()) &&
         a.has_base_color_texture() == b.has_base_color_texture() && a.has_normal_texture() == b.has_normal_texture() &&
         a.has_emissive_texture() == b.has_emissive_texture() &&
         (a.has_base_color_texture() ? same(a.base_color_texture(), b.base_color_texture())
                                     : Close(a.base_color(), 0, b.base_color(), 0, 3, 1, kShareTolerance)) &&
         (a.has_emissive_texture() ? same(a.emissive_texture(), b.emissive_texture())
                                   : Close(a.emissive(), 0, b.emissive(), 0, 3, 0, kShareTolerance)) &&
         (!a.has_normal_texture() || same(a.normal_texture(), b.normal_texture())) &&
         (!b.has_occlusion_texture() ||
          (a.has_occlusion_texture() && same(a.occlusion_texture(), b.occlusion_texture())));
}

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
    return a.curve() == b.curve() && Close(a.default_weight(), b.default_weight());
  });
}

double ScaleOf(const glm::dmat3& basis) {
  return std::max({glm::length(basis[0]), glm::length(basis[1]), glm::length(basis[2])});
}

// How far its vertices lie from the first.
double SizeOf(const v1::Geometry& geometry) {
  double size = 0;
  for (int vertex = 1; vertex < VertexCount(geometry); ++vertex)
    size = std::max(size, glm::distance(VectorAt(geometry.positions(), vertex), VectorAt(geometry.positions(), 0)));
  return size;
}

glm::dvec3 Direction(const glm::dvec3& vector) {
  return glm::length(vector) > 0 ? glm::normalize(vector) : glm::dvec3(0);
}

struct Rest {
  JointIndex joints;
  std::vector<WorldTransform> world;
};

// A part's vertices, as each joint that holds them sees them.
class Surface {
 public:
  struct Hold {
    glm::dmat4 to_joint{1};
    glm::dmat3 normals{1};
    // In the joint's units.
    double tolerance = 0;
    double weight = 0;
  };

  Surface(const v1::Mesh& mesh, const v1::MeshPart& part, const v1::Geometry& geometry, const Rest& rest)
      : geometry_(geometry) {
    const double size = SizeOf(geometry);
    const auto add = [&](const std::string& joint, const glm::dmat4& inverse_bind) {
      const auto found = rest.joints.find(joint);
      const double scale = found == rest.joints.end() ? 1 : ScaleOf(rest.world[found->second].basis);
      // A prop may be scaled to nothing at rest, and grow as it plays.
      const double most = kPlaceShare * size * ScaleOf(inverse_bind);
      holds_.emplace_back(joint, Hold{inverse_bind, glm::transpose(glm::inverse(glm::dmat3(inverse_bind))),
                                      most * scale < kPlaceTolerance ? most : kPlaceTolerance / scale});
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

  // By joint. The weights add up to 1.
  std::map<absl::string_view, Hold> HoldsOf(int vertex) const {
    std::map<absl::string_view, Hold> holds;
    double sum = 0;
    const int count = skinned_ ? geometry_.joints_size() / VertexCount(geometry_) : 1;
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
    return Direction(hold.normals * VectorAt(geometry.normals(), index));
  }
  glm::dvec4 Tangent(const Surface::Hold& hold) const {
    const auto at = [&](int axis) { return At(geometry.tangents(), 4 * index + axis); };
    return {Direction(glm::dmat3(hold.to_joint) * glm::dvec3(at(0), at(1), at(2))), at(3)};
  }
};

bool SameHold(const Vertex& a, const Surface::Hold& of_a, const Vertex& b, const Surface::Hold& of_b) {
  for (int morph = 0; morph < a.geometry.morphs_size(); ++morph) {
    if (glm::distance(a.Shift(of_a, morph), b.Shift(of_b, morph)) > of_a.tolerance) return false;
  }
  return Close(of_a.weight, of_b.weight) && glm::distance(a.Place(of_a), b.Place(of_b)) <= of_a.tolerance &&
         glm::distance(a.Normal(of_a), b.Normal(of_b)) <= kShareTolerance &&
         (b.geometry.tangents().empty() || glm::distance(a.Tangent(of_a), b.Tangent(of_b)) <= kShareTolerance);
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
  if (CornerCount(a.geometry()) != CornerCount(b.geometry()) || a.geometry().topology() != b.geometry().topology() ||
      a.geometry().uv_sets_size() != b.geometry().uv_sets_size()) {
    return false;
  }
  // For each vertex of `a`, the last of `b` that it was found to equal.
  std::vector<int> equals(VertexCount(a.geometry()), -1);
  for (int corner = 0; corner < CornerCount(a.geometry()); ++corner) {
    const int ours = VertexAtCorner(a.geometry(), corner);
    const int theirs = VertexAtCorner(b.geometry(), corner);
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
    if (NameOf(a) != NameOf(b) || !SameMorphs(a, b) || !SameLook({stored, a}, {returned, b})) return false;
    KEYREEL_ASSIGN_OR_RETURN(const GeometryPtr of_a, GeometryOf(stored, ours[at], load_stored));
    KEYREEL_ASSIGN_OR_RETURN(const GeometryPtr of_b, GeometryOf(returned, theirs[at], load_returned));
    if (!SameSurface({stored.outline(), a, *of_a, rest}, {returned.outline(), b, *of_b, rest})) return false;
  }
  return true;
}

}  // namespace keyreel
