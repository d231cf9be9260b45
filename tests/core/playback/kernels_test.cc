// Each instruction set that this processor has, against the scalar one and against GLM in doubles.
#include <array>
#include <bit>
#include <functional>
#include <random>
#include <set>
#include <vector>

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "keyreel/playback/blend.h"
#include "keyreel/playback/world.h"

namespace keyreel {
namespace {

// Either side of every vector's width.
constexpr std::array<size_t, 9> kSizes = {1, 3, 4, 7, 8, 15, 16, 17, 67};

struct Inputs {
  Skeleton skeleton;
  LocalPose a;
  LocalPose b;
  // A third are 0 and a third are 1.
  std::vector<float> weights;
};

Inputs MakeInputs(size_t joints, bool mixed_inheritance = false) {
  std::mt19937 random(joints);
  const auto between = [&](float low, float high) { return std::uniform_real_distribution<float>(low, high)(random); };
  const auto transform = [&] {
    return Transform{{between(-1, 1), between(-1, 1), between(-1, 1)},
                     glm::normalize(glm::quat{between(-1, 1), between(-1, 1), between(-1, 1), between(-1, 1)}),
                     {between(0.8F, 1.2F), between(0.8F, 1.2F), between(0.8F, 1.2F)}};
  };
  Inputs inputs{.a = LocalPose(joints), .b = LocalPose(joints)};
  for (size_t joint = 0; joint < joints; ++joint) {
    const int parent = static_cast<int>(random() % (joint + 1)) - 1;
    const auto mode = static_cast<v1::ScaleInheritance>(mixed_inheritance ? random() % 3 : 0);
    inputs.skeleton.joints.push_back({std::to_string(joint), parent, {}, mode});
    inputs.a.Set(joint, transform());
    inputs.b.Set(joint, transform());
    inputs.weights.push_back(joint % 3 == 0 ? between(0, 1) : static_cast<float>(joint % 3 - 1));
  }
  return inputs;
}

LocalPose PoseOf(const std::vector<Transform>& transforms) { return LocalPose(transforms); }

glm::quat Nlerp(const glm::dquat& from, const glm::dquat& to, double weight) {
  return glm::normalize(from * (1 - weight) + to * (glm::dot(from, to) < 0 ? -weight : weight));
}

Transform Mix(const Transform& from, const Transform& to, float weight) {
  return {glm::mix(from.translation, to.translation, weight), Nlerp(from.rotation, to.rotation, weight),
          glm::mix(from.scale, to.scale, weight)};
}

Transform Add(const Transform& onto, const Transform& delta, float weight) {
  const Transform part = Mix({}, delta, weight);
  return {onto.translation + part.translation, part.rotation * onto.rotation, onto.scale * part.scale};
}

Transform Subtract(const Transform& pose, const Transform& base) {
  return {pose.translation - base.translation, pose.rotation * glm::inverse(base.rotation), pose.scale / base.scale};
}

glm::quat InMeshSpace(const Skeleton& skeleton, const LocalPose& pose, int joint) {
  if (joint == Joint::kNoParent) return {1, 0, 0, 0};
  return InMeshSpace(skeleton, pose, skeleton.joints[joint].parent) * pose.Get(joint).rotation;
}

Transform WithMeshRotation(const Inputs& inputs, const LocalPose& pose, size_t joint) {
  Transform transform = pose.Get(joint);
  transform.rotation = InMeshSpace(inputs.skeleton, pose, static_cast<int>(joint));
  return transform;
}

float Distance(const Transform& a, const Transform& b) {
  return glm::distance(a.translation, b.translation) + glm::distance(a.scale, b.scale) +
         std::min(glm::length(a.rotation - b.rotation), glm::length(a.rotation + b.rotation));
}

bool SameBits(const Transform& a, const Transform& b) {
  using Bits = std::array<uint32_t, 10>;
  return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b);
}

class Kernels : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  template <typename Work>
  static auto WithScalar(const Work& work) {
    hwy::SetSupportedTargetsForTest(HWY_SCALAR | HWY_EMU128);
    auto result = work();
    hwy::SetSupportedTargetsForTest(GetParam());
    return result;
  }

  // `change` works on a copy of `a`, and `want` gives one joint of its result.
  static void Check(const std::function<void(const Inputs&, LocalPose&)>& change,
                    const std::function<Transform(const Inputs&, size_t)>& want) {
    for (const size_t size : kSizes) {
      const Inputs inputs = MakeInputs(size);
      const auto run = [&] {
        LocalPose pose = inputs.a;
        change(inputs, pose);
        return pose;
      };
      const LocalPose pose = run();
      const LocalPose scalar = WithScalar(run);
      for (size_t joint = 0; joint < size; ++joint) {
        EXPECT_LT(Distance(pose.Get(joint), scalar.Get(joint)), 2e-6) << "joint " << joint << " of " << size;
        EXPECT_LT(Distance(pose.Get(joint), want(inputs, joint)), 4e-6) << "joint " << joint << " of " << size;
      }
      for (size_t padding = size; padding < pose.stride(); ++padding) EXPECT_EQ(pose.Get(padding), Transform());
    }
  }
};

TEST_P(Kernels, BlendTheShorterWayRound) {
  Check([](const Inputs& in, LocalPose& pose) { BlendPose(in.b, 0.3F, pose); },
        [](const Inputs& in, size_t joint) { return Mix(in.a.Get(joint), in.b.Get(joint), 0.3F); });
  Check([](const Inputs& in, LocalPose& pose) { BlendPose(in.b, 0.5F, pose, in.weights); },
        [](const Inputs& in, size_t joint) { return Mix(in.a.Get(joint), in.b.Get(joint), in.weights[joint] / 2); });
}

TEST_P(Kernels, KeepTheBitsOfAJointWithNoWeightOrAllOfIt) {
  const Inputs in = MakeInputs(35);
  LocalPose blended = in.a;
  BlendPose(in.b, 1, blended, in.weights);
  LocalPose added = in.a;
  ApplyAdditive(in.b, 1, added, in.weights);
  for (size_t joint = 1; joint + 1 < in.a.size(); joint += 3) {
    EXPECT_TRUE(SameBits(blended.Get(joint), in.a.Get(joint)));
    EXPECT_TRUE(SameBits(added.Get(joint), in.a.Get(joint)));
    EXPECT_TRUE(SameBits(blended.Get(joint + 1), in.b.Get(joint + 1)));
  }
}

TEST_P(Kernels, SumPosesFromOneHemisphere) {
  Check(
      [](const Inputs& in, LocalPose& sum) {
        std::vector<float> rest;
        rest.reserve(in.weights.size());
        for (const float weight : in.weights) rest.push_back(1 - weight);
        ClearSum(sum);
        AccumulatePose(in.a, 1, sum, rest);
        AccumulatePose(in.b, 0.25F, sum, in.weights);
        AccumulatePose(in.b, 0.75F, sum, in.weights);
        NormalizeRotations(sum);
      },
      [](const Inputs& in, size_t joint) { return Mix(in.a.Get(joint), in.b.Get(joint), in.weights[joint]); });
}

TEST_P(Kernels, NormaliseRotationsOfAnyLength) {
  LocalPose pose = PoseOf({{.rotation = {0, 0, 0, 0}}, {.rotation = {3, 0, 4, 0}}, {.rotation = {0, 1e-9F, 0, 0}}});
  NormalizeRotations(pose);
  EXPECT_EQ(pose.Get(0), Transform());
  EXPECT_LT(Distance(pose.Get(1), {.rotation = {0.6F, 0, 0.8F, 0}}), 2e-7);
  EXPECT_LT(Distance(pose.Get(2), {.rotation = {0, 1, 0, 0}}), 2e-7);
}

TEST_P(Kernels, TakeAndAddLocalDifferences) {
  Check([](const Inputs& in, LocalPose& pose) { MakeAdditive(in.b, pose); },
        [](const Inputs& in, size_t joint) { return Subtract(in.a.Get(joint), in.b.Get(joint)); });
  Check([](const Inputs& in, LocalPose& pose) { ApplyAdditive(in.b, 0.5F, pose, in.weights); },
        [](const Inputs& in, size_t joint) { return Add(in.a.Get(joint), in.b.Get(joint), in.weights[joint] / 2); });
}

TEST_P(Kernels, TurnByADifferenceAfterThePoseUnderneath) {
  const float half = std::sqrt(0.5F);
  LocalPose pose = PoseOf({{.rotation = {half, half, 0, 0}}});
  ApplyAdditive(PoseOf({{.rotation = {half, 0, 0, half}}}), 1, pose);
  EXPECT_LT(Distance(pose.Get(0), {.rotation = {0.5F, 0.5F, 0.5F, 0.5F}}), 2e-7);
}

TEST_P(Kernels, TakeADifferenceFromAScaleOfZeroWithoutDividing) {
  LocalPose pose = PoseOf({{.scale = {4, 4, 4}}});
  MakeAdditive(PoseOf({{.scale = {2, 0, 1}}}), pose);
  EXPECT_EQ(pose.Get(0).scale, glm::vec3(2, 0, 4));
}

TEST_P(Kernels, TakeAndAddMeshSpaceDifferences) {
  Check(
      [](const Inputs& in, LocalPose& pose) {
        LocalPose scratch;
        MakeMeshSpaceAdditive(in.skeleton, in.b, pose, scratch);
      },
      [](const Inputs& in, size_t joint) {
        return Subtract(WithMeshRotation(in, in.a, joint), WithMeshRotation(in, in.b, joint));
      });
  Check([](const Inputs& in, LocalPose& pose) { ApplyMeshSpaceAdditive(in.skeleton, in.b, 1, pose, in.weights); },
        [](const Inputs& in, size_t joint) {
          const auto added = [&](size_t at) {
            return Add(WithMeshRotation(in, in.a, at), in.b.Get(at), in.weights[at]);
          };
          Transform result = added(joint);
          const int parent = in.skeleton.joints[joint].parent;
          if (parent != Joint::kNoParent) result.rotation = glm::inverse(added(parent).rotation) * result.rotation;
          return result;
        });
}

TEST_P(Kernels, PlaceJointsAsLocalToWorldDoesInEveryInheritanceMode) {
  for (const bool mixed : {false, true}) {
    for (const size_t size : kSizes) {
      const Inputs in = MakeInputs(size, mixed);
      WorldMatrices matrices(in.skeleton);
      const auto run = [&] {
        matrices.Compute(in.b);
        const absl::Span<const glm::mat4> result = matrices.Compute(in.a);
        return std::vector(result.begin(), result.end());
      };
      const std::vector<glm::mat4> got = run();
      const std::vector<glm::mat4> scalar = WithScalar(run);
      std::vector<WorldTransform> want(size);
      LocalToWorld(in.skeleton, in.a, absl::MakeSpan(want));
      ASSERT_EQ(got.size(), size);
      for (size_t joint = 0; joint < size; ++joint) {
        for (int column = 0; column < 4; ++column) {
          EXPECT_LT(glm::distance(got[joint][column], scalar[joint][column]), 4e-6);
          EXPECT_LT(glm::distance(glm::dvec4(got[joint][column]), want[joint].Matrix()[column]), 4e-6);
        }
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Target, Kernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const testing::TestParamInfo<int64_t>& target) { return hwy::TargetName(target.param); });

TEST(KernelTargets, EachChoosesAnotherImplementation) {
  const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  std::set<size_t> chosen;
  LocalPose pose(1);
  for (const int64_t target : targets) {
    hwy::SetSupportedTargetsForTest(target);
    NormalizeRotations(pose);
    chosen.insert(hwy::GetChosenTarget().GetIndex());
  }
  hwy::SetSupportedTargetsForTest(0);
  EXPECT_EQ(chosen.size(), targets.size());
  EXPECT_NE(targets.back() & (HWY_SCALAR | HWY_EMU128), 0);
}

}  // namespace
}  // namespace keyreel
