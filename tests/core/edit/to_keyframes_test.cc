#include <rapidcheck.h>

#include "absl/strings/str_format.h"
#include "core/edit/keyframe_messages.h"
#include "keyreel/edit/keyframes.h"
#include "keyreel/model/limits.h"
#include "keyreel/v1/asset_service.pb.h"
#include "tests/core/edit/motion.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string Text(const std::vector<Pose>& poses) {
  std::string text;
  for (const Pose& pose : poses) {
    const auto& [t, r, s] = pose.delta;
    absl::StrAppendFormat(&text, " %s(%a %a %a, %a %a %a %a, %a %a %a, %a, %d, %s,%s)", pose.name, t.x, t.y, t.z, r.x,
                          r.y, r.z, r.w, s.x, s.y, s.z, pose.weight, pose.easing, pose.opaque, Text(pose.children));
  }
  return text;
}

// Every field, bit for bit.
std::string Text(const std::vector<Keyframe>& keyframes) {
  std::string text;
  for (const Keyframe& it : keyframes) {
    absl::StrAppendFormat(&text, "\n%a %s %s%s", it.time, it.name, it.opaque, Text(it.poses));
    for (const auto& [name, value, easing] : it.numbers) absl::StrAppendFormat(&text, " %s=%a/%d", name, value, easing);
    for (const auto& [name, value] : it.markers) absl::StrAppendFormat(&text, " %s:%s", name, value);
  }
  return text;
}

std::vector<double> Times(const std::vector<Keyframe>& keyframes) {
  std::vector<double> times;
  times.reserve(keyframes.size());
  for (const Keyframe& keyframe : keyframes) times.push_back(keyframe.time);
  return times;
}

struct Trip {
  std::vector<Keyframe> keyframes;
  std::vector<std::string> warnings;
  Bundle back;
};

Trip ThroughKeyframes(const Bundle& bundle) {
  Trip trip;
  trip.keyframes = Must(ToKeyframes(*bundle.clip, bundle.skeleton, &trip.warnings));
  trip.back = Must(FromKeyframes(trip.keyframes, &bundle.skeleton, &trip.warnings));
  return trip;
}

Skeleton Chain(int joints, size_t name_bytes = 0) {
  Skeleton chain;
  for (int joint = 0; joint < joints; ++joint) {
    chain.joints.push_back({std::to_string(joint) + std::string(name_bytes, 'x'), joint - 1});
  }
  return chain;
}

// A clip in which only the last joint has keys.
Clip TipClip(const Skeleton& chain, size_t keys) {
  Clip clip;
  clip.tracks[{chain.joints.back().name, v1::CHANNEL_TRANSLATION}] =
      Must(Track::Create(kVectorWidth, {KeyTimes::Regular(keys, {}), std::vector<float>(keys * kVectorWidth)}));
  return clip;
}

int Pick(int count) { return *rc::gen::resize(100, rc::gen::inRange(0, count)); }
float Number() { return static_cast<float>(Pick(2001) - 1000) / 300; }

// Any but EASING_CUBIC.
v1::Easing AnyEasing() {
  const int index = Pick(20);
  return static_cast<v1::Easing>(index < 2 ? v1::EASING_LINEAR + index : v1::EASING_ROBLOX_LINEAR_IN + index - 2);
}

std::vector<Pose> AnyPoses(const std::vector<std::string>& chain, size_t level = 0) {
  if (level == chain.size() || Pick(5) == 0) return {};
  Pose pose{.name = chain[level], .easing = AnyEasing(), .opaque = Pick(4) == 0 ? "\xff data" : ""};
  pose.weight = std::vector<float>{0, 0.5, 1, 1}[Pick(4)];
  if (pose.weight != 0) {
    if (Pick(2) == 0) pose.delta.translation = {Number(), Number(), Number()};
    if (Pick(2) == 0) pose.delta.rotation = {Number() + 4, Number(), Number(), Number()};
    if (Pick(4) == 0) pose.delta.scale = {Number(), Number(), Number()};
  }
  pose.children = AnyPoses(chain, level + 1);
  return {pose};
}

std::vector<Keyframe> AnyKeyframes() {
  std::vector<Keyframe> keyframes(Pick(6));
  double time = -0.5;
  for (Keyframe& keyframe : keyframes) {
    time += (1 + Pick(60)) / 60.0;
    keyframe = {.time = time, .name = Pick(3) == 0 ? "Hit" : "", .poses = AnyPoses({"Root", "Arm", "Hand"})};
    if (Pick(3) == 0) keyframe.numbers = {{"Jaw", static_cast<float>(Pick(2)), AnyEasing()}};
    if (Pick(3) == 0) keyframe.markers = {{"Step", "left"}, {"Dust"}};
    if (Pick(3) == 0) keyframe.opaque = "tags";
  }
  return keyframes;
}

TEST(ToKeyframes, GivesBackExactlyWhatAPlaceholderWasBuiltFrom) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<Keyframe> given = AnyKeyframes();
    const Trip trip = ThroughKeyframes(Must(FromKeyframes(given)));
    RC_ASSERT(Text(trip.keyframes) == Text(given));
    RC_ASSERT(trip.warnings.empty());
  }));
}

TEST(ToKeyframes, KeepsTheMotionOfKeyframesOnARig) {
  EXPECT_TRUE(rc::check([] {
    const Skeleton rig = BentSkeleton();
    const std::vector<Keyframe> given = AnyKeyframes();
    const Bundle bundle = Must(FromKeyframes(given, &rig));
    const Trip trip = ThroughKeyframes(bundle);
    RC_ASSERT(Times(trip.keyframes) == Times(given));
    RC_ASSERT(MotionGap(bundle, trip.back, 13) < 1e-3);
    RC_ASSERT(trip.warnings.empty());
  }));
}

TEST(ToKeyframes, IsExactEverywhereUnlessItWarnsAndThenOnEveryFrame) {
  EXPECT_TRUE(rc::check([] {
    Bundle bundle{.skeleton = BentSkeleton(), .clip = Clip{.length = 1, .frame_rate = {10, 1}}};
    bundle.clip->tracks_start_at_first_key = Pick(2) == 0;
    for (const v1::Channel channel : {v1::CHANNEL_TRANSLATION, v1::CHANNEL_ROTATION}) {
      std::vector<double> times;
      std::vector<float> values;
      for (int frame = Pick(5); frame <= 10; frame += 1 + Pick(9)) {
        times.push_back(frame / 10.0);
        for (int part = 0; part < WidthOf(channel); ++part) values.push_back(part == 3 ? 4 : Number());
      }
      const v1::Easing easing = Pick(2) == 0 ? v1::EASING_LINEAR : AnyEasing();
      bundle.clip->tracks[{"Arm", channel}] = MakeTrack(WidthOf(channel), times, values, {easing});
    }
    const Trip trip = ThroughKeyframes(bundle);
    RC_ASSERT(MotionGap(bundle, trip.back, trip.warnings.empty() ? 37 : 10) < 1e-4);
  }));
}

TEST(ToKeyframes, ReachesAKeyedJointThroughPosesOfWeightZero) {
  Bundle bundle{.skeleton = ArmSkeleton(), .clip = Clip{}};
  bundle.clip->tracks[{"Hand", v1::CHANNEL_TRANSLATION}] = MakeTrack(kVectorWidth, {0}, {3, 1, 0});
  const std::vector<Keyframe> expected = {{.poses = {Through("Root", Through("Arm", Slide("Hand", 3)))}}};
  EXPECT_EQ(Text(ThroughKeyframes(bundle).keyframes), Text(expected));
}

TEST(ToKeyframes, JoinsTheTimesOfAJointsLinearChannelsWithoutBaking) {
  Bundle bundle = WaveBundle();
  bundle.clip->tracks[{"Arm", v1::CHANNEL_SCALE}] = MakeTrack(kVectorWidth, {0.25, 0.4}, {1, 1, 1, 2, 2, 2});
  const Trip trip = ThroughKeyframes(bundle);
  EXPECT_THAT(Times(trip.keyframes), ElementsAre(0, 0.25, 0.4, 1));
  EXPECT_THAT(trip.warnings, ElementsAre());
  EXPECT_LT(MotionGap(bundle, trip.back), 1e-6);
}

TEST(ToKeyframes, BakesOnlyTheCubicSpanAndWarns) {
  Bundle bundle = WaveBundle();
  bundle.clip->frame_rate = {10, 1};
  // y = t^2 in the first span.
  bundle.clip->curves["Jaw"] = Must(Track::Create(kCurveWidth, {KeyTimes::Listed({0, 0.25, 1}),
                                                                {0, 0.0625, 1},
                                                                {v1::EASING_CUBIC, v1::EASING_STEP, v1::EASING_STEP},
                                                                {0, 0.5, 0},
                                                                {0, 0, 0}}));
  const Trip trip = ThroughKeyframes(bundle);
  ASSERT_THAT(Times(trip.keyframes), ElementsAre(0, 0.1, 0.2, 0.25, 1));
  EXPECT_FLOAT_EQ(trip.keyframes[2].numbers.at(0).value, 0.04F);
  EXPECT_EQ(trip.keyframes[3].numbers.at(0).easing, v1::EASING_STEP);
  EXPECT_THAT(trip.warnings, ElementsAre(HasSubstr(R"(of "Jaw" exactly, so it was baked at 10 frames)")));
}

TEST(ToKeyframes, KeepsAHeldFirstKeyAndTheClipsLength) {
  Bundle bundle{.skeleton = ArmSkeleton(), .clip = Clip{.length = 3}};
  bundle.clip->tracks[{"Root", v1::CHANNEL_TRANSLATION}] = MakeTrack(kVectorWidth, {1}, {5, 0, 0});
  const Trip trip = ThroughKeyframes(bundle);
  EXPECT_THAT(Times(trip.keyframes), ElementsAre(0, 1, 3));
  EXPECT_EQ(PositionAt(trip.back, "Root", 0.5).x, 5);
  bundle.clip->length = 0.5;
  EXPECT_THAT(ThroughKeyframes(bundle).warnings, ElementsAre(HasSubstr("ends at 0.5 s")));
}

TEST(ToKeyframes, KeepsEveryNameAndAllOpaqueDataOfMergedKeyframes) {
  const std::vector<Keyframe> given = {{.name = "A", .opaque = "a"}, {.name = "B", .opaque = "b"}};
  const Bundle bundle = Must(FromKeyframes(given));
  EXPECT_EQ(Difference(bundle, ThroughKeyframes(bundle).back), "");
  EXPECT_EQ(bundle.clip->keyframes.size(), 2U);
  EXPECT_EQ(bundle.clip->events.size(), 2U);
}

TEST(ToKeyframes, RefusesMotionThatNoDeltaFromAZeroScaleGives) {
  Bundle bundle = WaveBundle();
  bundle.skeleton.joints[1].rest.scale = {0, 0, 0};
  EXPECT_OK(ToKeyframes(*bundle.clip, bundle.skeleton));
  bundle.clip->tracks[{"Arm", v1::CHANNEL_SCALE}] = MakeTrack(kVectorWidth, {0}, {1, 1, 1});
  EXPECT_ERROR(ToKeyframes(*bundle.clip, bundle.skeleton), kInvalidArgument, R"("Arm" rests at a scale of about zero)");
}

TEST(ToKeyframes, RefusesASmallClipThatWouldExpandPastTheLimits) {
  Clip long_cubic{.length = kMaxSeconds, .frame_rate = {4000000000, 1}};
  long_cubic.curves["Jaw"] = Must(
      Track::Create(kCurveWidth, {KeyTimes::Listed({0, kMaxSeconds}), {0, 1}, {v1::EASING_CUBIC}, {0, 0}, {0, 0}}));
  EXPECT_ERROR(ToKeyframes(long_cubic, ArmSkeleton()), kInvalidArgument, "more than 1000000 Poses");
  EXPECT_ERROR(ToKeyframes(TipClip(Chain(500), 2001), Chain(500)), kInvalidArgument, "more than 1000000 Poses");
  EXPECT_ERROR(ToKeyframes(TipClip(Chain(500, 1000), 300), Chain(500, 1000)), kInvalidArgument, "limit is 128 MiB");
}

TEST(ToKeyframes, StatesTheLimitOnDepth) {
  EXPECT_OK(ToKeyframes(TipClip(Chain(kMaxPoseDepth), 1), Chain(kMaxPoseDepth)));
  const Skeleton longest = Chain(kMaxJoints);
  EXPECT_ERROR(ToKeyframes(TipClip(longest, 1), longest), kInvalidArgument, "more than 512 levels");
  EXPECT_OK(ToKeyframes(TipClip(Chain(3), 1), longest));
}

TEST(KeyframeMessages, KeepEveryField) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<Keyframe> given = AnyKeyframes();
    std::vector<Keyframe> back = given;
    for (Keyframe& keyframe : back) keyframe = FromMessage(Must(ToMessage(keyframe)));
    RC_ASSERT(Text(back) == Text(given));
  }));
}

TEST(KeyframeMessages, ReadAPoseWithOnlyANameAsAKeyAtRest) {
  v1::Keyframe message;
  message.add_poses()->set_name("Arm");
  EXPECT_EQ(Text(FromMessage(message).poses), Text(std::vector<Pose>{{.name = "Arm"}}));
}

TEST(KeyframeMessages, GoOnlyAsDeepAsAParserReads) {
  const auto nested = [](int levels) { return Must(ToKeyframes(TipClip(Chain(levels), 1), Chain(levels))).at(0); };
  v1::GetResponse response;
  *response.mutable_content()->add_keyframes() = Must(ToMessage(nested(kMaxPoseMessageDepth)));
  EXPECT_TRUE(v1::GetResponse().ParseFromString(response.SerializeAsString()));
  EXPECT_ERROR(ToMessage(nested(kMaxPoseMessageDepth + 1)), kInvalidArgument, "more than 90 levels");
}

}  // namespace
}  // namespace keyreel
