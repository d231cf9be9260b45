// The bound, measured here by playing the source's keys beside a .krc file.
#include "keyreel/cook/compress.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "core/formats/table.h"
#include "keyreel/codec/krc_file.h"
#include "keyreel/model/references.h"
#include "keyreel/playback/blend.h"
#include "keyreel/playback/player.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"
#include "tests/core/cook/random_clips.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

using Pose = std::vector<Transform>;
using Poser = std::function<Pose(double seconds)>;

constexpr double kBound = 1e-4;

Poser KeysOf(const Skeleton& skeleton, const Clip& clip) {
  const ClipSampler sampler(skeleton, clip,
                            {.step = clip.settings.interpolation() == v1::INTERPOLATION_STEP, .layers = true});
  return [sampler, rest = RestPose(skeleton)](double seconds) {
    Pose pose = rest;
    sampler.SamplePose(seconds, absl::MakeSpan(pose));
    return pose;
  };
}

Poser StreamOf(const Clip& clip) {
  return [stream = Must(CompressedClip::Open(clip.compressed))](double seconds) {
    LocalPose pose;
    stream.SamplePose(seconds, pose);
    return pose.ToTransforms();
  };
}

Poser PlayerOf(const Bundle& bundle) {
  return [player = std::make_shared<Player>(Must(Player::Create(bundle)))](double seconds) {
    return player->Sample(seconds).pose.ToTransforms();
  };
}

std::vector<double> FrameTimes(FrameRate rate, double length) {
  std::vector<double> times;
  for (int frame = 0; rate.Seconds(frame) < length - 1e-5; ++frame) times.push_back(rate.Seconds(frame));
  times.push_back(length);
  return times;
}

std::vector<double> FrameTimes(const Clip& clip) { return FrameTimes(clip.frame_rate, clip.length); }

// How far any point moves that is `shell` metres from a joint along one of its axes.
WorstError Measure(const Skeleton& skeleton, const Poser& wanted, const Poser& got, const std::vector<double>& times,
                   double shell = 0.03) {
  WorstError worst;
  std::vector<WorldTransform> a(skeleton.joints.size());
  std::vector<WorldTransform> b(a.size());
  for (const double seconds : times) {
    LocalToWorld(skeleton, wanted(seconds), absl::MakeSpan(a));
    LocalToWorld(skeleton, got(seconds), absl::MakeSpan(b));
    for (size_t joint = 0; joint < a.size(); ++joint) {
      const glm::dmat3 change = glm::mat3_cast(a[joint].rotation) - glm::mat3_cast(b[joint].rotation);
      for (int axis = 0; axis < 3; ++axis) {
        const double error = glm::length(a[joint].position - b[joint].position + shell * change[axis]);
        if (!(error <= worst.error))
          worst = {std::isnan(error) ? HUGE_VAL : error, skeleton.joints[joint].name, seconds};
      }
    }
  }
  return worst;
}

double CurveError(const Skeleton& skeleton, const Clip& source, const Clip& compressed) {
  const ClipSampler sampler(skeleton, source);
  const CompressedClip stream = Must(CompressedClip::Open(compressed.compressed));
  EXPECT_EQ(stream.curve_names(), sampler.curve_names());
  std::vector<float> wanted(source.curves.size());
  std::vector<float> got(wanted.size());
  double error = 0;
  for (const double seconds : FrameTimes(source)) {
    sampler.SampleCurves(seconds, absl::MakeSpan(wanted));
    stream.SampleCurves(seconds, absl::MakeSpan(got));
    for (size_t at = 0; at < got.size(); ++at) error = std::max(error, std::abs(double{got[at]} - wanted[at]));
  }
  return error;
}

class Bound : public testing::TestWithParam<v1::Layout> {
 protected:
  // By way of a file.
  static Compressed Squeeze(const Bundle& source, CompressOptions options = {}) {
    options.layout = GetParam();
    Compressed result = Must(Compress(source.skeleton, *source.clip, options));
    Bundle read = Must(DecodeKrc(Must(EncodeKrc({.skeleton = source.skeleton, .clip = result.clip}))));
    EXPECT_TRUE(read.skeleton == source.skeleton);
    return {*read.clip, result.report};
  }

  // For the stream, and for the keys that it decompresses to.
  static Compressed ExpectKept(const Bundle& source, const CompressOptions& options = {}) {
    const Skeleton& skeleton = source.skeleton;
    const Clip& clip = *source.clip;
    Compressed result = Squeeze(source, options);
    const Poser wanted = KeysOf(skeleton, clip);
    const auto measure = [&](const Poser& got) {
      return Measure(skeleton, wanted, got, FrameTimes(clip), options.shell_distance).error;
    };
    const double error = measure(StreamOf(result.clip));
    EXPECT_LE(error, options.max_error);
    EXPECT_LE(error, result.report.at_frames.error + options.max_error / 100) << "the report understates it";
    EXPECT_LE(measure(KeysOf(skeleton, Must(Decompress(skeleton, result.clip)))), options.max_error);
    EXPECT_LE(CurveError(skeleton, clip, result.clip), options.max_curve_error);
    return result;
  }

  // What the refusal of `impossible` offers instead.
  static double SmallestBound(const Bundle& source, double impossible) {
    const std::string message(
        Compress(source.skeleton, *source.clip, {.max_error = impossible, .layout = GetParam()}).status().message());
    EXPECT_THAT(message, testing::HasSubstr("The smallest error that it can is "));
    return std::stod(message.substr(message.rfind(" is ") + 4));
  }

  static void ExpectKeptForSeeds(Recipe recipe) {
    for (recipe.seed = 1; recipe.seed <= 6; ++recipe.seed) {
      SCOPED_TRACE(recipe.seed);
      ExpectKept(RandomClip(recipe));
    }
  }
};

TEST_P(Bound, HoldsForRotations) { ExpectKeptForSeeds({.joints = 20}); }

TEST_P(Bound, HoldsForTranslations) { ExpectKeptForSeeds({.translation = true}); }

TEST_P(Bound, HoldsForScaleInEveryInheritanceMode) { ExpectKeptForSeeds({.translation = true, .scale = true}); }

TEST_P(Bound, HoldsForLayers) { ExpectKeptForSeeds({.layers = 3}); }

TEST_P(Bound, HoldsForCurves) { ExpectKeptForSeeds({.joints = 1, .curves = 20}); }

TEST_P(Bound, HoldsForEveryKindOfEasingOnAndBetweenFrames) {
  for (const bool uneven : {false, true}) {
    ExpectKeptForSeeds({.joints = 5,
                        .keys = 12,
                        .easings = {v1::EASING_LINEAR, v1::EASING_STEP, v1::EASING_CUBIC, v1::EASING_ROBLOX_BOUNCE_IN,
                                    v1::EASING_ROBLOX_CONSTANT_IN, v1::EASING_ROBLOX_CONSTANT_IN_OUT},
                        .uneven = uneven,
                        .curves = 2});
  }
}

TEST_P(Bound, HoldsForZeroOneAndTwoKeys) {
  for (const int keys : {0, 1, 2, 3}) ExpectKeptForSeeds({.keys = keys, .scale = true, .curves = 2});
}

TEST_P(Bound, HoldsForAnyNumberOfJoints) {
  for (const int joints : {1, 7, 8, 9, 16, 17, 300}) ExpectKept(RandomClip({.joints = joints, .keys = 9}));
}

TEST_P(Bound, HoldsForOtherBoundsAndShellsAndALooserOneIsSmaller) {
  const Bundle source = RandomClip({.keys = 60, .curves = 3});
  uint64_t bytes = UINT64_MAX;
  for (const double bound : {1e-5, 1e-4, 1e-3, 1e-2}) {
    const uint64_t smaller = ExpectKept(source, {.max_error = bound, .max_curve_error = bound}).report.bytes;
    EXPECT_LT(smaller, bytes);
    bytes = smaller;
  }
  ExpectKept(source, {.max_error = 10, .max_curve_error = 1000});
  for (const double shell : {1e-4, 1.0, 10.0}) ExpectKept(source, {.shell_distance = shell});
}

TEST_P(Bound, HoldsFarFromTheOriginAndAcrossALeap) {
  Bundle source = RandomClip({.keys = 4});
  source.clip->tracks[{"J0", v1::CHANNEL_TRANSLATION}] =
      MakeTrack(3, {0, 1 / 30.0, 2 / 30.0, 0.1}, {5000, 0, 0, 5000.01F, 0, 0, 5100.5F, 1, 0, 5100.51F, 1, -90});
  ExpectKept(source);
}

TEST_P(Bound, HoldsThroughAScaleOfZeroAndAMirror) {
  Bundle source = RandomClip({.keys = 31});
  source.clip->tracks[{"J1", v1::CHANNEL_SCALE}] = MakeTrack(3, {0, 0.5, 1}, {1, 1, 1, 0, 0, 0, -1, 2, 1});
  ExpectKept(source);
}

TEST_P(Bound, HoldsAtEveryTimeForSteppedKeys) {
  for (const bool by_setting : {false, true}) {
    Bundle source = RandomClip(
        {.joints = 4, .keys = 10, .easings = {by_setting ? v1::EASING_LINEAR : v1::EASING_STEP}, .uneven = true});
    if (by_setting) source.clip->settings.set_interpolation(v1::INTERPOLATION_STEP);
    const Compressed result = ExpectKept(source);
    const std::vector<double> times = FrameTimes({997, 1}, source.clip->length);
    EXPECT_LE(Measure(source.skeleton, KeysOf(source.skeleton, *source.clip), StreamOf(result.clip), times).error,
              kBound);
    EXPECT_LE(result.report.between_frames.error, kBound);
  }
}

TEST_P(Bound, KeepsAJumpSharpAmongKeysThatGlide) {
  Bundle source = WaveBundle();
  source.clip->tracks[{"Root", v1::CHANNEL_TRANSLATION}] =
      MakeTrack(3, {0, 0.51}, {0, 0, 0, 2, 0, 0}, {v1::EASING_STEP});
  const Poser played = StreamOf(ExpectKept(source).clip);
  EXPECT_NEAR(played(0.5099)[0].translation.x, 0, kBound);
  EXPECT_NEAR(played(0.51)[0].translation.x, 2, kBound);
}

TEST_P(Bound, HoldsUnderEveryRootLock) {
  for (const v1::RootLock lock : {v1::ROOT_LOCK_REF_POSE, v1::ROOT_LOCK_ANIM_FIRST_FRAME, v1::ROOT_LOCK_ZERO}) {
    for (const int root : {0, 2}) {
      Bundle source = RandomClip({.seed = static_cast<uint32_t>(lock), .translation = true});
      source.clip->settings.set_enable_root_motion(true);
      source.clip->settings.set_root_motion_root_lock(lock);
      source.clip->settings.set_root_joint(source.skeleton.joints[root].name);
      const auto locked = [&](const Poser& poser) -> Poser {
        return [&, poser](double seconds) {
          Pose pose = poser(seconds);
          pose[root] = lock == v1::ROOT_LOCK_ZERO       ? Transform()
                       : lock == v1::ROOT_LOCK_REF_POSE ? source.skeleton.joints[root].rest
                                                        : poser(0)[root];
          return pose;
        };
      };
      const Poser got = locked(StreamOf(ExpectKept(source).clip));
      const Poser wanted = locked(KeysOf(source.skeleton, *source.clip));
      EXPECT_LE(Measure(source.skeleton, wanted, got, FrameTimes(*source.clip)).error, kBound);
    }
  }
}

TEST_P(Bound, HoldsForAnAdditiveOverTheFrameThatItIsADifferenceFrom) {
  Bundle source = RandomClip({.translation = true, .scale = true});
  source.clip->settings.set_additive_anim_type(v1::ADDITIVE_TYPE_LOCAL_SPACE);
  source.clip->settings.set_ref_pose_type(v1::BASE_POSE_LOCAL_ANIM_FRAME);
  source.clip->settings.set_ref_frame_index(7);
  const Poser keys = KeysOf(source.skeleton, *source.clip);
  const Poser stream = StreamOf(ExpectKept(source).clip);
  const Poser added = [&](double seconds) {
    LocalPose difference(stream(seconds));
    MakeAdditive(LocalPose(stream(7 / 30.0)), difference);
    LocalPose pose(keys(7 / 30.0));
    ApplyAdditive(difference, 1, pose);
    return pose.ToTransforms();
  };
  EXPECT_LE(Measure(source.skeleton, keys, added, FrameTimes(*source.clip)).error, kBound);
}

TEST_P(Bound, HoldsInAPlayerForAnAdditiveWhoseBaseTravelsInTheFile) {
  for (const v1::AdditiveType type : {v1::ADDITIVE_TYPE_LOCAL_SPACE, v1::ADDITIVE_TYPE_MESH_SPACE}) {
    Bundle source = RandomClip({.translation = true});
    v1::ClipSettings& settings = source.clip->settings;
    settings.set_additive_anim_type(type);
    settings.set_ref_pose_type(v1::BASE_POSE_ANIM_SCALED);
    *settings.mutable_ref_pose_seq() = AddDependency(RandomClip({.keys = 25}), source.dependencies);
    Bundle cooked = source;
    cooked.clip = Must(Compress(source.skeleton, *source.clip, {.layout = GetParam()})).clip;
    const Bundle read = Must(DecodeKrc(Must(EncodeKrc(cooked))));
    EXPECT_EQ(read.dependencies.size(), 1);
    EXPECT_LE(Measure(source.skeleton, PlayerOf(source), PlayerOf(read), FrameTimes(*source.clip)).error, kBound);
  }
}

TEST_P(Bound, HoldsAtFramesThatReplaceTheClipsOwn) {
  const Bundle source = RandomClip({.keys = 61});
  const Poser keys = KeysOf(source.skeleton, *source.clip);
  const Compressed slow = Squeeze(source, {.frame_rate = FrameRate{24000, 1001}});
  EXPECT_EQ(slow.report.frames, 49);
  EXPECT_LE(Measure(source.skeleton, keys, StreamOf(slow.clip), FrameTimes({24000, 1001}, 2)).error, kBound);
  const Compressed few = Squeeze(source, {.frame_count = 5});
  EXPECT_EQ(few.report.frames, 5);
  EXPECT_LE(Measure(source.skeleton, keys, StreamOf(few.clip), {0, 0.5, 1, 1.5, 2}).error, kBound);
}

TEST_P(Bound, IsDividedByTheClipsThresholdScale) {
  Bundle source = RandomClip({});
  source.clip->settings.set_compression_error_threshold_scale(4);
  const Compressed result = ExpectKept(source);
  EXPECT_EQ(result.report.bound, kBound / 4);
  const Poser keys = KeysOf(source.skeleton, *source.clip);
  EXPECT_LE(Measure(source.skeleton, keys, StreamOf(result.clip), FrameTimes(*source.clip)).error, kBound / 4);
}

TEST_P(Bound, LeavesEventsAndSettingsAsTheyWere) {
  Bundle source = RandomClip({.curves = 1});
  source.clip->events = {{.name = "Schritt ✓", .time = 0.1234567, .value = "left"},
                         {.name = "Swing", .time = 0.5, .duration = 0.25}};
  source.clip->curve_kinds["C0"] = v1::CurveKind_MAX;
  source.clip->settings.set_loop(true);
  const Clip clip = Squeeze(source).clip;
  EXPECT_EQ(clip.events, source.clip->events);
  EXPECT_EQ(clip.curve_kinds, source.clip->curve_kinds);
  EXPECT_TRUE(clip.settings.loop());
  EXPECT_EQ(clip.length, source.clip->length);
  EXPECT_TRUE(clip.tracks.empty());
}

TEST_P(Bound, ThatFloat32CannotMeetIsRefusedWithOneThatItCan) {
  const Bundle source = RandomClip({.translation = true});
  const double smallest = SmallestBound(source, 0);
  EXPECT_LT(smallest, 1e-5);
  EXPECT_EQ(SmallestBound(source, smallest / 2), smallest);
  for (const double more : {1.0, 1.05, 1.2}) ExpectKept(source, {.max_error = smallest * more});
}

TEST_P(Bound, HoldsForEveryClipOfTheCorpus) {
  if (CorpusDirectory().empty()) GTEST_SKIP() << "there is no corpus";
  setenv("KEYREEL_CONVERT", KEYREEL_CONVERT_PROGRAM, 1);
  for (const std::string folder : {"gltf", "fbx", "collada", "bvh", "roblox", "cmu"}) {
    int clips = 0;
    for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(CorpusDirectory() / folder), {})) {
      // FBX 6.1 is refused.
      if (path.filename().string().find("_6100_") != std::string::npos) continue;
      ReadOptions options{.mesh = false};
      if (folder == "cmu") options.import.set_unit(0.056444);
      Warnings warnings;
      const Document document = Must(ReadDocument(path, options, warnings));
      for (const Clip& clip : document.clips) {
        SCOPED_TRACE(path.string() + " " + clip.name);
        const Bundle source{.skeleton = document.skeleton, .clip = clip};
        // It swings a point 119 m out on a chain of 64 joints, where float32's last bit in each adds up to 0.9 mm.
        const bool beyond_float32 = path.filename() == "full_rotations.dae";
        const double bound = beyond_float32 ? SmallestBound(source, kBound) : kBound;
        EXPECT_LT(bound, 2e-3);
        EXPECT_NO_THROW(ExpectKept(source, {.max_error = bound}));
        ++clips;
      }
    }
    EXPECT_GT(clips, 0) << folder;
  }
}

INSTANTIATE_TEST_SUITE_P(Layout, Bound, testing::Values(v1::LAYOUT_RUNTIME, v1::LAYOUT_PACKED),
                         [](const auto& layout) { return layout.param == v1::LAYOUT_PACKED ? "Packed" : "Runtime"; });

TEST(Report, NamesTheWorstJointAndFrameAndCountsTheBytes) {
  const Bundle source = RandomClip({.curves = 2});
  const auto [clip, report] = Must(Compress(source.skeleton, *source.clip));
  const WorstError worst =
      Measure(source.skeleton, KeysOf(source.skeleton, *source.clip), StreamOf(clip), FrameTimes(*source.clip));
  EXPECT_NEAR(report.at_frames.error, worst.error, 1e-9);
  EXPECT_EQ(report.at_frames.name, worst.name);
  EXPECT_EQ(report.at_frames.frame, std::lround(worst.seconds * 30));
  EXPECT_EQ(report.curves_at_frames.error, CurveError(source.skeleton, *source.clip, clip));
  EXPECT_EQ(report.frames, 40);
  EXPECT_EQ(report.bytes, clip.compressed->size());
  EXPECT_EQ(report.raw_bytes, 40 * (12 * 40 + 2 * 4));
}

TEST(Report, FindsASpikeBetweenFrames) {
  Bundle source = WaveBundle(0);
  source.clip->tracks[{"Hand", v1::CHANNEL_TRANSLATION}] =
      MakeTrack(3, {0.5, 0.51, 0.52}, {0, 1, 0, 0.25F, 1, 0, 0, 1, 0});
  const CompressReport report = Must(Compress(source.skeleton, *source.clip)).report;
  EXPECT_NEAR(report.between_frames.error, 0.25, kBound);
  EXPECT_EQ(report.between_frames.name, "Hand");
  EXPECT_EQ(report.between_frames.frame, 15);
}

TEST(Compress, GivesTheSameBytesEachTime) {
  const Bundle source = RandomClip({.scale = true, .curves = 2});
  const auto bytes = [&] { return *Must(Compress(source.skeleton, *source.clip)).clip.compressed; };
  EXPECT_EQ(bytes(), bytes());
}

TEST(Compress, KeepsAHeldPoseStill) {
  Bundle source = WaveBundle();
  source.clip->length = 2;
  const Poser played = StreamOf(Must(Compress(source.skeleton, *source.clip)).clip);
  for (const double seconds : {1.01, 1.5, 1.777, 2.0}) EXPECT_EQ(played(seconds), played(1));
}

TEST(Compress, RefusesOptionsThatMakeNoSense) {
  const Bundle source = WaveBundle();
  const auto with = [&](const CompressOptions& options) { return Compress(source.skeleton, *source.clip, options); };
  EXPECT_ERROR(with({.max_error = -1}), kInvalidArgument, "the largest error is -1 m");
  EXPECT_ERROR(with({.max_error = std::nan("")}), kInvalidArgument, "the largest error is nan");
  EXPECT_ERROR(with({.shell_distance = 0}), kInvalidArgument, "the shell is 0 m");
  EXPECT_ERROR(with({.layout = v1::LAYOUT_UNSPECIFIED}), kInvalidArgument, "Give runtime or packed");
  EXPECT_ERROR(with({.frame_rate = FrameRate{0, 1}}), kInvalidArgument, "has a zero");
  EXPECT_ERROR(with({.frame_count = 1}), kInvalidArgument, "Give 2 or more");
  EXPECT_ERROR(with({.frame_count = 1 << 30}), kInvalidArgument, "the most that can be compressed");
}

TEST(Compress, RefusesNumbersTooLargeToMeasure) {
  Bundle source = WaveBundle();
  source.clip->tracks[{"Hand", v1::CHANNEL_TRANSLATION}] = MakeTrack(3, {0, 1}, {0, 0, 0, 3e38F, 0, 0});
  EXPECT_ERROR(Compress(source.skeleton, *source.clip), kInvalidArgument, "Check its unit");
}

}  // namespace
}  // namespace keyreel
