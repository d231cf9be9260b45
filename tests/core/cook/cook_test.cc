// The settings that decide what a platform gets.
#include "keyreel/cook/cook.h"

#include "keyreel/codec/compressed_clip.h"
#include "tests/core/playback/playing.h"

namespace keyreel {
namespace {

// At 30 frames a second, with Hand's X at N squared centimetres in frame N.
Bundle Accelerating(int frames, const std::string& settings = "") {
  Clip clip{.length = FrameRate().Seconds(frames), .events = {{"step", 0.1}}};
  Keys keys{.times = KeyTimes::Regular(frames + 1, {})};
  for (int frame = 0; frame <= frames; ++frame) keys.values.insert(keys.values.end(), {0.01F * frame * frame, 1, 0});
  clip.tracks[{"Hand", v1::CHANNEL_TRANSLATION}] = Must(Track::Create(3, keys));
  clip.curves["jaw"] = MakeTrack(1, {0, 0.2}, {0, 0.7F});
  return With({.skeleton = ArmSkeleton(), .clip = std::move(clip)}, settings);
}

Bundle CookedFor(const std::string& platform, const Bundle& bundle, const std::string& project = "") {
  return Must(Cook(bundle, Parsed<v1::ProjectSettings>(project), platform));
}

size_t KeyCount(const std::string& platform, const Bundle& bundle, const std::string& project = "") {
  const Bundle cooked = CookedFor(platform, bundle, project);
  EXPECT_EQ(cooked.clip->length, bundle.clip->length);
  EXPECT_EQ(cooked.clip->events, bundle.clip->events);
  const Clip plain = Must(Decompress(cooked.skeleton, *cooked.clip));
  return plain.tracks.empty() ? 0 : plain.tracks.begin()->second->size();
}

TEST(Cook, ResamplesAtThePlatformsRateOrElseTheDefault) {
  const Bundle clip =
      Accelerating(30,
                   "allow_frame_stripping: false platform_target_frame_rate { name: 'default' value: 20 }"
                   "platform_target_frame_rate { name: 'mobile' value: 10 }");
  EXPECT_EQ(KeyCount("desktop", Accelerating(30)), 31);
  EXPECT_EQ(KeyCount("desktop", clip), 21);
  EXPECT_EQ(KeyCount("mobile", clip), 11);
}

TEST(Cook, StripsEveryOtherFrameIfThePlatformAsksAndTheClipAllows) {
  EXPECT_EQ(KeyCount("mobile", Accelerating(30)), 16);
  Player halved = Playing(CookedFor("mobile", Accelerating(30)));
  EXPECT_NEAR(Reach(halved.Sample(4 / 30.0)), 0.16, 1e-4);
  EXPECT_NEAR(Reach(halved.Sample(5 / 30.0)), (0.16 + 0.36) / 2, 1e-4);
  EXPECT_EQ(KeyCount("mobile", Accelerating(30, "allow_frame_stripping: false")), 31);
  EXPECT_EQ(KeyCount("mobile", Accelerating(8)), 9);
  EXPECT_EQ(KeyCount("mobile", Accelerating(31)), 32);
  EXPECT_EQ(
      KeyCount("odd", Accelerating(31), "platforms { name: 'odd' frame_stripping: true strip_odd_frame_counts: true }"),
      17);
}

TEST(Cook, ResamplesThenStripsThenMergesFrames) {
  const std::string by_four = "variable_frame_stripping_settings { name: 'default' value: 4 }";
  EXPECT_EQ(KeyCount("desktop", Accelerating(30, by_four)), 8 + 1);
  EXPECT_EQ(KeyCount("desktop", Accelerating(3, by_four)), 2);
  EXPECT_EQ(
      KeyCount("console", Accelerating(30, by_four + "variable_frame_stripping_settings { name: 'console' value: 1 }")),
      31);
  EXPECT_EQ(KeyCount("mobile", Accelerating(30, by_four + "platform_target_frame_rate { name: 'mobile' value: 20 }")),
            3 + 1);
}

TEST(Cook, ForADedicatedServerLeavesOutTracksUnlessRootMotionNeedsThem) {
  const std::string strip = "strip_anim_data_on_dedicated_server: SERVER_STRIPPING_STRIP ";
  const std::string project = "strip_anim_data_on_dedicated_server: true";
  EXPECT_EQ(KeyCount("server", Accelerating(30)), 31);
  EXPECT_EQ(KeyCount("server", Accelerating(30), project), 0);
  EXPECT_EQ(KeyCount("server", Accelerating(30, strip)), 0);
  EXPECT_EQ(KeyCount("desktop", Accelerating(30, strip), project), 31);
  EXPECT_EQ(KeyCount("server", Accelerating(30, strip + "enable_root_motion: true")), 31);
  EXPECT_EQ(KeyCount("server", Accelerating(30, "strip_anim_data_on_dedicated_server: SERVER_STRIPPING_DO_NOT_STRIP"),
                     project),
            31);
  EXPECT_NEAR(Playing(CookedFor("server", Accelerating(30, strip))).Sample(1).curves[0], 0.7, 1e-3);
}

TEST(Cook, TakesItsBoundsFromThePresetsAndTheThresholdScale) {
  const auto report = [](const std::string& settings) {
    const Bundle bundle = Accelerating(30, settings);
    const auto project = Parsed<v1::ProjectSettings>("curve_presets { name: 'rough' value { max_error: 0.3 } }");
    return Must(CookClip(bundle.skeleton, *bundle.clip, Must(PlanCook(*bundle.clip, project, "default")))).report;
  };
  EXPECT_DOUBLE_EQ(report("").bound, 0.0001);
  EXPECT_DOUBLE_EQ(report("bone_compression_settings: 'small' compression_error_threshold_scale: 4").bound, 0.00025);
  EXPECT_LE(report("").curves_at_frames.error, 0.001);
  EXPECT_THAT(report("curve_compression_settings: 'rough'").curves_at_frames.error,
              testing::AllOf(testing::Gt(0.01), testing::Le(0.3)));
  EXPECT_ERROR(Cook(Accelerating(3, "curve_compression_settings: 'rugh'"), {}, "default"), kNotFound, "\"precise\"");
}

TEST(Cook, AnAdditiveAndABlendOfCookedClipsPlayAsTheirSourcesDo) {
  const NamedParts parts = {{"a", Accelerating(30)}, {"b", Ramp(3, 5)}};
  const Bundle additive =
      With(Ramp(1, 9),
           "additive_anim_type: ADDITIVE_TYPE_LOCAL_SPACE ref_pose_type: BASE_POSE_ANIM_SCALED ref_pose_seq $b", parts);
  Player difference = Playing(CookedFor("default", additive));
  difference.Seek(0.5);
  EXPECT_NEAR(Reach(difference), 5 - 4, 2e-4);
  const Skeleton reordered{.joints = {{"Prop"}, {"Root"}, {"Arm", 1}, {"Hand", 2}}};
  const Bundle space =
      CookedFor("default", Composed("blend_space { axes {} samples { clip $a } samples { clip $b x: 1 } }", parts));
  Player blend = Playing(space, {.skeleton = &reordered});
  blend.SetParameter(0, 0.5);
  EXPECT_NEAR(blend.Sample(0.5).pose.Get(3).translation.x, (2.25 + 4) / 2, 1e-4);
}

constexpr const char* kThinned =
    "platform_target_frame_rate { name: 'default' value: 5 } "
    "variable_frame_stripping_settings { name: 'default' value: 2 } "
    "strip_anim_data_on_dedicated_server: SERVER_STRIPPING_STRIP";

TEST(Cook, ABaseKeepsItsFramesAndLosesItsTracksOnlyWithItsAdditive) {
  const auto difference = [](const std::string& platform, const std::string& base, const std::string& own) {
    const Bundle additive =
        With(Ramp(3, 3),
             "additive_anim_type: ADDITIVE_TYPE_LOCAL_SPACE ref_pose_type: BASE_POSE_ANIM_FRAME ref_frame_index: 15 "
             "ref_pose_seq $b " +
                 own,
             {{"b", Accelerating(30, base)}});
    Player player = Playing(CookedFor(platform, additive));
    return Reach(player);
  };
  for (const char* platform : {"desktop", "mobile", "server"}) {
    EXPECT_NEAR(difference(platform, kThinned, ""), 3 - 2.25, 2e-4) << platform;
    EXPECT_NEAR(difference(platform, "", ""), 3 - 2.25, 2e-4) << platform;
  }
  EXPECT_NEAR(difference("server", "enable_root_motion: true", kThinned), 0, 2e-4);
}

TEST(Cook, APosesClipKeepsItsKeysEvenWhereItIsAlsoPlayedWithout) {
  NamedParts parts = {{"a", Accelerating(30, kThinned)}};
  parts["poses"] = Composed("pose_asset { poses { name: 'mid' clip $a time: 0.5 } }", parts);
  const Bundle graph =
      Composed(R"(blueprint { output: 'out' parameters { name: 'mid' value: 1 } parameters { name: 'p' }
      nodes { name: 'played' player { asset $a } } nodes { name: 'posed' player { asset $poses } }
      nodes { name: 'out' blend { from: 'posed' to: 'played' weight { parameter: 'p' } } } })",
               parts);
  Player player = Playing(CookedFor("server", graph));
  EXPECT_NEAR(Reach(player.Sample(0.5)), 2.25, 1e-4);
  player.SetParameter(1, 1);
  EXPECT_EQ(Reach(player.Sample(0.5)), ArmSkeleton().joints[kHand].rest.translation.x);
}

}  // namespace
}  // namespace keyreel
