#include <algorithm>
#include <map>

#include "absl/strings/match.h"
#include "core/platform/file.h"
#include "keyreel/playback/sampler.h"
#include "tests/core/formats/gltf/fixtures.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"

namespace keyreel {
namespace {

using nlohmann::json;

class GltfCorpus : public testing::Test {
 protected:
  void SetUp() override {
    if (CorpusDirectory().empty()) GTEST_SKIP() << "There is no corpus.";
    const json all = json::parse(Must(ReadWholeFile(CorpusDirectory() / "expected.json")));
    for (const auto& entry : all.items()) {
      if (absl::StartsWith(entry.key(), "gltf/")) expected_[entry.key()] = entry.value();
    }
    ASSERT_FALSE(expected_.empty());
  }

  static std::string Bytes(const std::string& name) { return Must(ReadWholeFile(CorpusDirectory() / name)); }

  std::map<std::string, json> expected_;
};

glm::dvec3 Position(const json& joint) {
  const std::vector<double> it = joint["position"];
  return {it[0], it[1], it[2]};
}

double SceneSize(const json& samples) {
  glm::dvec3 least(HUGE_VAL);
  glm::dvec3 most(-HUGE_VAL);
  for (const json& sample : samples) {
    for (const json& joint : sample["joints"]) {
      least = glm::min(least, Position(joint));
      most = glm::max(most, Position(joint));
    }
  }
  return glm::distance(least, most);
}

// As a share of what is allowed: 0.05% of the scene's size, and 0.06 degrees.
double PoseError(const json& want, const WorldTransform& got, double size) {
  const double moved = glm::distance(Position(want), got.position) / (5e-4 * size + 5e-6);
  if (!want.contains("rotation")) return moved;
  const std::vector<double> it = want["rotation"];
  const glm::dquat rotation(it[3], it[0], it[1], it[2]);
  return std::max(moved, std::min(glm::length(rotation - got.rotation), glm::length(rotation + got.rotation)) / 5e-4);
}

void ExpectJoints(const Document& document, size_t clip, const json& samples) {
  const double size = SceneSize(samples);
  // For each node, its worst error if it is taken for each joint.
  std::map<std::string, std::vector<double>> errors;
  for (const json& sample : samples) {
    const std::vector<WorldTransform> world = WorldAt(document, clip, sample["time"]);
    for (const auto& node : sample["joints"].items()) {
      std::vector<double>& worst = errors[node.key()];
      worst.resize(world.size());
      for (size_t at = 0; at < world.size(); ++at)
        worst[at] = std::max(worst[at], PoseError(node.value(), world[at], size));
    }
  }
  const JointIndex joints = IndexJoints(document.skeleton);
  for (const auto& [name, worst] : errors) {
    const bool unnamed = absl::StartsWith(name, "nodes[");
    EXPECT_LE(unnamed ? *std::min_element(worst.begin(), worst.end()) : worst[joints.at(name)], 1) << name;
  }
}

void ExpectMorphs(const Clip& clip, const json& samples) {
  const json morphs = samples[0].value("morphs", json::object());
  for (const auto& morph : morphs.items()) {
    const auto follows = [&](const auto& curve) {
      return std::all_of(samples.begin(), samples.end(), [&](const json& sample) {
        float value = 0;
        SampleTrack(*curve.second, sample["time"], {&value, 1});
        return std::abs(value - sample["morphs"][morph.key()].template get<double>()) < 2e-3;
      });
    };
    EXPECT_TRUE(std::any_of(clip.curves.begin(), clip.curves.end(), follows)) << morph.key();
  }
}

TEST_F(GltfCorpus, PlaysAsAnIndependentEvaluatorDoes) {
  for (const auto& [name, entry] : expected_) {
    const Document document = Must(Import(Bytes(name)));
    for (const json& want : entry["clips"]) {
      const size_t index = want["index"];
      SCOPED_TRACE(name + " clip " + std::to_string(index));
      EXPECT_NEAR(document.clips.at(index).length, want["duration"], 1e-5);
      if (!want.contains("samples")) continue;
      ExpectJoints(document, index, want["samples"]);
      ExpectMorphs(document.clips[index], want["samples"]);
    }
  }
}

TEST_F(GltfCorpus, ComesBackBitForBitFromItsOwnExport) {
  for (const auto& [name, entry] : expected_) {
    for (const bool mesh : {true, false}) {
      const Document document = Must(Import(Bytes(name), nullptr, {.mesh = mesh}));
      for (const Writer writer : {WriteGlb, WriteGltf}) {
        Warnings warnings;
        EXPECT_EQ(Difference(document, Must(Import(Export(document, &warnings, writer), &warnings))), "") << name;
        EXPECT_THAT(warnings, testing::IsEmpty()) << name;
      }
    }
  }
}

TEST_F(GltfCorpus, HasTheSameSkeletonAndClipsWithoutItsMesh) {
  for (const auto& [name, entry] : expected_) {
    Document document = Must(Import(Bytes(name)));
    EXPECT_NE(std::exchange(document.mesh, nullptr), nullptr) << name;
    EXPECT_EQ(Difference(document, Must(Import(Bytes(name), nullptr, {.mesh = false}))), "") << name;
  }
}

}  // namespace
}  // namespace keyreel
