#include "keyreel/codec/compressed_clip.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "keyreel/codec/krc_file.h"
#include "keyreel/cook/compress.h"
#include "tests/core/cook/random_clips.h"
#include "tests/support/allocations.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

constexpr std::array kLayouts = {v1::LAYOUT_RUNTIME, v1::LAYOUT_PACKED};

Bundle Squeezed(Bundle bundle, v1::Layout layout = v1::LAYOUT_RUNTIME) {
  bundle.clip = Must(Compress(bundle.skeleton, *bundle.clip, {.layout = layout})).clip;
  return bundle;
}

absl::StatusOr<CompressedClip> Open(const std::string& stream) {
  return CompressedClip::Open(std::make_shared<const std::string>(stream));
}

// Either side of each vector's width, and more channels than are decoded in one go.
const std::vector<Recipe>& Recipes() {
  static const std::vector<Recipe> recipes = {
      {.joints = 1, .keys = 1},
      {.joints = 3, .keys = 2, .curves = 1},
      {.joints = 8, .keys = 70},
      {.joints = 15, .translation = true, .curves = 17},
      {.joints = 17, .easings = {v1::EASING_LINEAR, v1::EASING_STEP}},
      {.joints = 33, .keys = 20, .scale = true},
      {.joints = 130, .keys = 20, .translation = true, .scale = true, .curves = 700}};
  return recipes;
}

// Every number of every pose and curve, on frames, between them and outside the clip.
std::vector<uint32_t> Play(const CompressedClip& clip) {
  std::vector<uint32_t> bits;
  LocalPose pose;
  std::vector<float> curves(clip.curve_names().size());
  for (int tick = -1; tick < 130; ++tick) {
    clip.SamplePose(tick / 50.0, pose);
    clip.SampleCurves(tick / 50.0, absl::MakeSpan(curves));
    const auto add = [&](const float* numbers, size_t count) {
      for (size_t at = 0; at < count; ++at) bits.push_back(std::bit_cast<uint32_t>(numbers[at]));
    };
    add(pose.plane(0), LocalPose::kPlanes * pose.stride());
    add(curves.data(), curves.size());
  }
  return bits;
}

bool AllFinite(const std::vector<uint32_t>& bits) {
  return std::ranges::all_of(bits, [](uint32_t number) { return (number >> 23 & 255) != 255; });
}

TEST(CompressedClip, PlaysTheSameBitsWithEveryInstructionSet) {
  const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  ASSERT_NE(targets.back() & (HWY_SCALAR | HWY_EMU128), 0);
  for (const Recipe& recipe : Recipes()) {
    const CompressedClip clip = Must(CompressedClip::Open(Squeezed(RandomClip(recipe)).clip->compressed));
    hwy::SetSupportedTargetsForTest(targets.back());
    const std::vector<uint32_t> scalar = Play(clip);
    for (const int64_t target : targets) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_TRUE(Play(clip) == scalar) << hwy::TargetName(target) << ", " << recipe.joints << " joints";
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(CompressedClip, PlaysTheSameBitsFromBothLayouts) {
  for (const Recipe& recipe : Recipes()) {
    const auto play = [&](v1::Layout layout) {
      return Play(Must(CompressedClip::Open(Squeezed(RandomClip(recipe), layout).clip->compressed)));
    };
    EXPECT_TRUE(play(v1::LAYOUT_PACKED) == play(v1::LAYOUT_RUNTIME)) << recipe.joints << " joints";
  }
}

TEST(CompressedClip, SamplesWithoutAllocating) {
  for (const v1::Layout layout : kLayouts) {
    const Bundle bundle = Squeezed(RandomClip(Recipes().back()), layout);
    const size_t before_opening = Allocations();
    const CompressedClip clip = Must(CompressedClip::Open(bundle.clip->compressed));
    LocalPose pose(clip.joint_count());
    std::vector<float> curves(clip.curve_names().size());
    const size_t before = Allocations();
    ASSERT_GT(before, before_opening);
    for (const double seconds : {0.3, 0.0, 9.0, 0.123}) {
      clip.SamplePose(seconds, pose);
      clip.SampleJoint(seconds, 99);
      clip.SampleCurves(seconds, absl::MakeSpan(curves));
    }
    EXPECT_EQ(Allocations(), before);
  }
}

TEST(CompressedClip, GivesOneJointAsThePoseHasItAndLeavesThePaddingAlone) {
  for (const Recipe& recipe : Recipes()) {
    const CompressedClip clip = Must(CompressedClip::Open(Squeezed(RandomClip(recipe)).clip->compressed));
    LocalPose pose;
    clip.SamplePose(0.26, pose);
    ASSERT_EQ(pose.size(), recipe.joints);
    for (size_t joint = 0; joint < pose.stride(); ++joint) {
      EXPECT_EQ(pose.Get(joint), joint < pose.size() ? clip.SampleJoint(0.26, joint) : Transform());
    }
  }
}

TEST(CompressedClip, ClampsTimeAndMovesSteadilyBetweenFrames) {
  const CompressedClip clip = Must(CompressedClip::Open(Squeezed(WaveBundle(90)).clip->compressed));
  for (const double early : {-1.0, -HUGE_VAL, std::nan("")})
    EXPECT_EQ(clip.SampleJoint(early, 1), clip.SampleJoint(0, 1));
  for (const double late : {1.5, HUGE_VAL}) EXPECT_EQ(clip.SampleJoint(late, 1), clip.SampleJoint(1, 1));
  for (const double seconds : {0.01, 0.26, 0.99}) {
    EXPECT_NEAR(clip.SampleJoint(seconds, 0).translation.x, seconds, 1e-4);
    EXPECT_NEAR(std::abs(clip.SampleJoint(seconds, 1).rotation.z), std::sin(seconds * std::atan(1)), 1e-4);
  }
}

TEST(CompressedClip, TurnsSteadilyBetweenTwoDistantFrames) {
  for (const auto& [degrees, within] : {std::pair(90.0F, 0.03), std::pair(179.0F, 0.6)}) {
    const Bundle source = WaveBundle(degrees);
    const Clip ends = Must(Compress(source.skeleton, *source.clip, {.frame_count = 2})).clip;
    const CompressedClip clip = Must(CompressedClip::Open(ends.compressed));
    for (int tick = 0; tick <= 50; ++tick) {
      const glm::quat turn = clip.SampleJoint(tick / 50.0, 1).rotation;
      EXPECT_NEAR(glm::degrees(2 * std::atan(turn.z / turn.w)), degrees * tick / 50.0, within);
    }
  }
}

TEST(CompressedClip, KnowsWhatHadATrackAndFromWhen) {
  Bundle source = WaveBundle();
  source.clip->tracks_start_at_first_key = true;
  source.clip->tracks[{"Root", v1::CHANNEL_TRANSLATION}] = MakeTrack(3, {0.5, 1}, {1, 0, 0, 2, 0, 0});
  const CompressedClip clip = Must(CompressedClip::Open(Squeezed(source).clip->compressed));
  EXPECT_EQ(clip.DrivenFrom(0), 0.5);
  EXPECT_EQ(clip.DrivenFrom(1), -HUGE_VAL);
  EXPECT_EQ(clip.DrivenFrom(2), HUGE_VAL);
  EXPECT_TRUE(clip.HadTrack(1, v1::CHANNEL_ROTATION));
  EXPECT_FALSE(clip.HadTrack(1, v1::CHANNEL_SCALE));
}

TEST(CompressedClip, RefusesAStreamThatIsCutShortOrGoesOn) {
  for (const v1::Layout layout : kLayouts) {
    const std::string stream = *Squeezed(RandomClip({.joints = 4, .keys = 12, .curves = 2}), layout).clip->compressed;
    for (size_t size = 0; size < stream.size(); ++size) {
      EXPECT_ERROR(Open(stream.substr(0, size)), kInvalidArgument, "damaged");
    }
    EXPECT_ERROR(Open(stream + '\0'), kInvalidArgument, "damaged");
  }
}

TEST(CompressedClip, RefusesAChangedStreamOrPlaysFiniteNumbers) {
  for (const v1::Layout layout : kLayouts) {
    const std::string stream = *Squeezed(RandomClip({.joints = 3, .keys = 12, .curves = 2}), layout).clip->compressed;
    for (size_t byte = 0; byte < stream.size(); ++byte) {
      for (const int change : {0x01, 0x40, 0xFF}) {
        std::string changed = stream;
        changed[byte] = static_cast<char>(changed[byte] ^ change);
        const absl::StatusOr<CompressedClip> clip = Open(changed);
        EXPECT_TRUE(!clip.ok() || AllFinite(Play(*clip))) << "byte " << byte;
      }
    }
  }
}

TEST(Decompress, RefusesAnotherSkeleton) {
  EXPECT_ERROR(Decompress(RandomClip({}).skeleton, *Squeezed(WaveBundle()).clip), kInvalidArgument,
               "compressed for 3 joints");
}

TEST(KrcFile, IsRefusedWithAnyByteChangedOrMissing) {
  for (const v1::Layout layout : kLayouts) {
    const std::string file = Must(EncodeKrc(Squeezed(WaveBundle(), layout)));
    for (size_t byte = 0; byte < file.size(); ++byte) {
      std::string changed = file;
      changed[byte] ^= 0x10;
      EXPECT_FALSE(DecodeKrc(changed).ok()) << "byte " << byte;
      EXPECT_ERROR(DecodeKrc(file.substr(0, byte)), kInvalidArgument, "cut short");
    }
  }
}

TEST(KrcFile, FromANewerReleaseIsRefusedByName) {
  const Bundle bundle = Squeezed(WaveBundle());
  std::string file = Must(EncodeKrc(bundle));
  file[4] = 9;
  EXPECT_ERROR(DecodeKrc(file), kUnimplemented, "format version 9");
  EXPECT_ERROR(Open("\x09" + bundle.clip->compressed->substr(1)), kUnimplemented, "format version 9");
}

TEST(KrcFile, HoldsOnlyACompressedClipOnItsOwnSkeleton) {
  EXPECT_ERROR(EncodeKrc(WaveBundle()), kInvalidArgument, "Compress one first");
  Bundle bundle = Squeezed(WaveBundle());
  bundle.skeleton.joints.push_back({.name = "Finger", .parent = 2});
  EXPECT_ERROR(EncodeKrc(bundle), kInvalidArgument, "Compress it again");
}

}  // namespace
}  // namespace keyreel
