#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <glm/gtc/type_ptr.hpp>

#include "examples/mannequin/walk.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"
#include "tests/support/matchers.h"

namespace keyreel::mannequin {
namespace {

std::vector<WorldTransform> WorldAt(const Bundle& walk, double seconds) {
  std::vector<Transform> pose = RestPose(walk.skeleton);
  ClipSampler(walk.skeleton, *walk.clip).SamplePose(seconds, absl::MakeSpan(pose));
  std::vector<WorldTransform> world(pose.size());
  LocalToWorld(walk.skeleton, pose, absl::MakeSpan(world));
  return world;
}

// The heights of the lowest and highest vertex.
std::pair<double, double> SkinnedHeights(const Bundle& walk, double seconds) {
  const v1::Mesh& mesh = walk.mesh->data();
  const std::vector<WorldTransform> world = WorldAt(walk, seconds);
  const JointIndex joints = IndexJoints(walk.skeleton);
  std::vector<glm::dmat4> skin;
  for (const std::string& joint : mesh.skins(0).joints()) {
    const glm::dmat4 inverse_bind = glm::make_mat4(mesh.skins(0).inverse_bind_matrices().data() + 16 * skin.size());
    skin.push_back(world[joints.at(joint)].Matrix() * inverse_bind);
  }
  std::pair heights(HUGE_VAL, -HUGE_VAL);
  for (const v1::MeshPart& part : mesh.parts()) {
    const v1::Geometry& geometry = part.geometry();
    for (int vertex = 0; vertex < geometry.positions_size() / 3; ++vertex) {
      const glm::dvec4 rest(glm::make_vec3(geometry.positions().data() + 3 * vertex), 1);
      double height = 0;
      for (int at = 4 * vertex; at < 4 * vertex + 4; ++at) {
        height += geometry.weights(at) * (skin[geometry.joints(at)] * rest).y;
      }
      heights = {std::min(heights.first, height), std::max(heights.second, height)};
    }
  }
  return heights;
}

TEST(Mannequin, WalksUprightWithAFootOnTheGroundAndNoneThroughIt) {
  const Bundle walk = Must(MakeWalk());
  EXPECT_OK(Validate(walk));
  for (int step = 0; step < 16; ++step) {
    const auto [lowest, highest] = SkinnedHeights(walk, walk.clip->length * step / 32);
    EXPECT_NEAR(lowest, 0, 0.01) << step;
    EXPECT_NEAR(highest, 1.73, 0.025) << step;
  }
}

TEST(Mannequin, KeepsAPlantedFootAtTheGroundsSpeedAndLoopsWithoutAJump) {
  const Bundle walk = Must(MakeWalk());
  const Clip& clip = *walk.clip;
  EXPECT_TRUE(clip.settings.loop());
  ASSERT_THAT(clip.events,
              testing::ElementsAre(Event{"Footstep", 0, "left"}, Event{"Footstep", clip.length / 2, "right"}));
  const int toes = IndexJoints(walk.skeleton).at("LeftToes");
  const glm::dvec3 planted = WorldAt(walk, clip.length / 8)[toes].position;
  for (const double later : {0.1, 0.2, 0.3, 0.4}) {
    const glm::dvec3 position = WorldAt(walk, clip.length * (0.125 + later))[toes].position;
    EXPECT_LT(glm::distance(position, planted - glm::dvec3(0, 0, kStride * later)), 0.003) << later;
  }
  for (const auto& [target, track] : clip.tracks) EXPECT_EQ(track->value(0), track->value(track->size() - 1));
}

TEST(Mannequin, HasClosedSurfacesThatFaceOutwards) {
  const Bundle walk = Must(MakeWalk());
  for (const v1::MeshPart& part : walk.mesh->data().parts()) {
    const v1::Geometry& geometry = part.geometry();
    const auto corner = [&](int at) { return glm::make_vec3(geometry.positions().data() + 3 * geometry.indices(at)); };
    std::map<std::pair<uint32_t, uint32_t>, int> edges;
    double volume = 0;
    for (int at = 0; at < geometry.indices_size(); ++at) {
      const uint32_t from = geometry.indices(at);
      const uint32_t to = geometry.indices(at % 3 == 2 ? at - 2 : at + 1);
      edges[std::minmax(from, to)] += from < to ? 1 : -1;
      if (at % 3 == 0) volume += glm::dot(corner(at), glm::cross(corner(at + 1), corner(at + 2)));
    }
    EXPECT_THAT(edges, testing::Each(testing::Pair(testing::_, 0))) << part.name();
    EXPECT_GT(volume, 0) << part.name();
  }
}

}  // namespace
}  // namespace keyreel::mannequin
