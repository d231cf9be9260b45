#include "tests/core/convert/fixtures.h"

#include <cstdlib>

#include <glm/gtc/type_ptr.hpp>

#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

std::vector<WorldTransform> WorldAt(const Document& document, double seconds, size_t clip) {
  std::vector<Transform> pose = RestPose(document.skeleton);
  if (clip < document.clips.size()) {
    ClipSampler(document.skeleton, document.clips[clip]).SamplePose(seconds, absl::MakeSpan(pose));
  }
  std::vector<WorldTransform> world(pose.size());
  LocalToWorld(document.skeleton, pose, absl::MakeSpan(world));
  return world;
}

glm::dvec3 Morphed(const v1::MeshPart& part, int vertex, const Clip* clip, double seconds) {
  glm::dvec3 position = glm::make_vec3(&part.geometry().positions()[3 * vertex]);
  for (int at = 0; at < part.morphs_size(); ++at) {
    const v1::Morph& morph = part.morphs(at);
    const bool driven = clip != nullptr && clip->curves.contains(morph.curve());
    const float weight = driven ? CurveAt(*clip, morph.curve(), seconds) : morph.default_weight();
    const auto& deltas = part.geometry().morphs(at).positions();
    if (!deltas.empty()) position += weight * glm::make_vec3(&deltas[3 * vertex]);
  }
  return position;
}

}  // namespace

ConvertTest::ConvertTest() {
  setenv("KEYREEL_CONVERT", KEYREEL_CONVERT_PROGRAM, 1);
  unsetenv("KEYREEL_CONVERT_SECONDS");
  unsetenv("KEYREEL_CONVERT_MEMORY");
}

absl::StatusOr<Document> ConvertTest::Read(const std::string& name, const std::string& bytes) {
  warnings_.clear();
  return ReadDocument(folder_.Write(name, bytes), options_, warnings_);
}

WorldTransform JointAt(const Document& document, const std::string& joint, double seconds, size_t clip) {
  return WorldAt(document, seconds, clip)[IndexJoints(document.skeleton).at(joint)];
}

std::vector<glm::dvec3> VerticesAt(const Document& document, double seconds, size_t clip) {
  std::vector<glm::dvec3> vertices;
  if (!document.mesh) return vertices;
  const std::vector<WorldTransform> world = WorldAt(document, seconds, clip);
  const JointIndex joints = IndexJoints(document.skeleton);
  for (const v1::MeshPart& part : document.mesh->data().parts()) {
    std::vector<glm::dmat4> matrices;
    if (part.has_skin()) {
      const v1::Skin& skin = document.mesh->data().skins(static_cast<int>(part.skin()));
      for (int at = 0; at < skin.joints_size(); ++at) {
        const glm::dmat4 inverse_bind(glm::make_mat4(&skin.inverse_bind_matrices()[16 * at]));
        matrices.push_back(world[joints.at(skin.joints(at))].Matrix() * inverse_bind);
      }
    }
    const glm::dmat4 holder = part.joint().empty() ? glm::dmat4(1) : world[joints.at(part.joint())].Matrix();
    const v1::Geometry& geometry = part.geometry();
    const int count = geometry.positions_size() / 3;
    const int influences = geometry.weights_size() / count;
    for (int vertex = 0; vertex < count; ++vertex) {
      const glm::dvec4 own(
          Morphed(part, vertex, clip < document.clips.size() ? &document.clips[clip] : nullptr, seconds), 1);
      glm::dvec4 placed = part.has_skin() ? glm::dvec4(0) : holder * own;
      for (int at = vertex * influences; at < (vertex + 1) * influences; ++at) {
        placed += static_cast<double>(geometry.weights(at)) * (matrices[geometry.joints(at)] * own);
      }
      vertices.emplace_back(placed);
    }
  }
  return vertices;
}

float CurveAt(const Clip& clip, const std::string& curve, double seconds) {
  float value = 0;
  SampleTrack(*clip.curves.at(curve), seconds, {&value, 1});
  return value;
}

}  // namespace keyreel
