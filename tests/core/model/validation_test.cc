#include <cmath>
#include <string>
#include <vector>

#include <rapidcheck.h>

#include "core/model/messages.h"
#include "keyreel/model/bundle.h"
#include "keyreel/model/limits.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;

// Ways to break something valid, each with what the error must say.
template <typename T>
using Faults = std::vector<std::pair<void (*)(T&), std::string>>;

template <typename T, typename Check>
void ExpectEachRefused(const T& valid, const Check& check, const Faults<T>& faults) {
  EXPECT_OK(check(valid));
  for (const auto& [apply, message] : faults) {
    T broken = valid;
    apply(broken);
    EXPECT_ERROR(check(broken), kInvalidArgument, message);
  }
}

TEST(KeyTimes, AreARateOnlyIfItGivesEveryTimeExactly) {
  EXPECT_TRUE(KeyTimes::Listed({1, 1.5, 2}, {2, 1}).regular());
  const KeyTimes close = KeyTimes::Listed({1, std::nextafter(1.5, 2), 2}, {2, 1});
  EXPECT_FALSE(close.regular());
  EXPECT_GT(close[1], 1.5);
  EXPECT_TRUE(std::signbit(KeyTimes::Listed({-0.0}).front()));
  EXPECT_EQ(KeyTimes::Regular(30001, {30000, 1001}, -1).back(), 1000);
}

TEST(KeyTimes, CountKeysAsASearchOfEveryTimeWould) {
  EXPECT_TRUE(rc::check([] {
    const FrameRate rate = *rc::gen::element(FrameRate{30, 1}, FrameRate{30000, 1001}, FrameRate{1, 7});
    const KeyTimes times = KeyTimes::Regular(*rc::gen::inRange(1, 300), rate, *rc::gen::inRange(-900, 900) / 7.0);
    for (size_t key = 0; key < times.size(); ++key) {
      RC_ASSERT(times.CountUpTo(times[key]) == key + 1);
      RC_ASSERT(times.CountUpTo(std::nextafter(times[key], -HUGE_VAL)) == key);
    }
    RC_ASSERT(times.CountUpTo(1e300) == times.size());
  }));
}

TEST(Track, NamesTheKeyThatBreaksARule) {
  ExpectEachRefused<Keys>(
      {KeyTimes::Listed({-1, 2}), {0, 0, 0, 1, 0, 2, 0, 0}},
      [](const Keys& keys) { return Track::Create(kRotationWidth, keys).status(); },
      {
          {[](Keys& it) { it = {KeyTimes::Listed({})}; }, "no keys"},
          {[](Keys& it) {
             it.times = KeyTimes::Listed({2, 2});
           },
           "key 1 is at 2 s, which is not after key 0"},
          {[](Keys& it) {
             it.times = KeyTimes::Listed({0, NAN});
           },
           "key 1 is at nan s"},
          {[](Keys& it) {
             it.times = KeyTimes::Listed({0, 2 * kMaxSeconds});
           },
           "Times must be within"},
          {[](Keys& it) {
             it.times = KeyTimes::Regular(2, {0, 1});
           },
           "rate has a zero"},
          {[](Keys& it) { it.times = KeyTimes::Regular(size_t{1} << 40, {}); }, "the limit is 4194304"},
          {[](Keys& it) { it.values.pop_back(); }, "7 values, but 2 keys need 8"},
          {[](Keys& it) { it.values[4] = NAN; }, "key 1 has a value that is NaN"},
          {[](Keys& it) { it.values[0] = INFINITY; }, "key 0 has a value that is infinite"},
          {[](Keys& it) { it.values[5] = 0; }, "key 1 is all zeros"},
          {[](Keys& it) { it.easings.resize(3); }, "3 easings for 2 keys"},
          {[](Keys& it) { it.easings = {static_cast<v1::Easing>(9)}; }, "easing 9"},
          {[](Keys& it) { it.easings = {v1::EASING_CUBIC}; }, "0 tangents"},
          {[](Keys& it) { it.in_tangents = it.values; }, "tangents but no cubic key"},
      });
  EXPECT_ERROR(Track::Create(2, {.values = {0, 0}}), kInvalidArgument, "a track has 1, 3 or 4");
}

TEST(Track, HoldsOneEasingWhenEveryKeyHasTheSame) {
  const auto easings = [](std::vector<v1::Easing> given) {
    return MakeTrack(kCurveWidth, {0, 1}, {0, 1}, std::move(given))->keys().easings;
  };
  EXPECT_THAT(easings({}), ElementsAre(v1::EASING_LINEAR));
  EXPECT_THAT(easings({v1::EASING_UNSPECIFIED, v1::EASING_LINEAR}), ElementsAre(v1::EASING_LINEAR));
  EXPECT_THAT(easings({v1::EASING_STEP, v1::EASING_UNSPECIFIED}), ElementsAre(v1::EASING_STEP, v1::EASING_LINEAR));
}

TEST(Track, AMessageWithoutTimesIsSpacedByItsRateOrTheClips) {
  v1::Keys message;
  for (const float value : {1.F, 2.F, 3.F}) message.add_values(value);
  message.set_start(1);
  EXPECT_EQ(Must(FromMessage(message, kCurveWidth, {4, 1}))->times().back(), 1.5);
  message.mutable_rate()->set_numerator(2);
  EXPECT_EQ(Must(FromMessage(message, kCurveWidth, {4, 1}))->times().back(), 2);
  EXPECT_ERROR(FromMessage(message, kRotationWidth, {}), kInvalidArgument, "3 values");
  message.add_times(0);
  EXPECT_ERROR(FromMessage(message, kVectorWidth, {}), kInvalidArgument, "times as well as a start or rate");
}

TEST(Skeleton, NamesTheJointOrSocketThatBreaksARule) {
  Skeleton valid = ArmSkeleton();
  valid.joints.push_back({"Prop"});
  valid.sockets = {{"Grip", "Hand"}};
  ExpectEachRefused<Skeleton>(
      valid, [](const Skeleton& it) { return Validate(it); },
      {
          {[](Skeleton& it) { it = {}; }, "no joints"},
          {[](Skeleton& it) { it.joints.resize(kMaxJoints + 1); }, "16385 joints"},
          {[](Skeleton& it) { it.joints[0].parent = 2; }, "joint \"Root\": its parent does not come before it"},
          {[](Skeleton& it) { it.joints[1].parent = 1; }, "joint \"Arm\": its parent"},
          {[](Skeleton& it) { it.joints[1].parent = -2; }, "joint \"Arm\": its parent"},
          {[](Skeleton& it) { it.joints[3].name = "Arm"; }, "two joints are named \"Arm\""},
          {[](Skeleton& it) { it.joints[3].name = ""; }, "a joint has no name"},
          {[](Skeleton& it) { it.joints[3].name = "\xFF"; }, "not UTF-8"},
          {[](Skeleton& it) { it.joints[2].rest.scale.y = NAN; }, "joint \"Hand\": its transform holds NaN"},
          {[](Skeleton& it) { it.joints[2].rest.rotation.w = 0; }, "rotation is all zeros"},
          {[](Skeleton& it) { it.placeholder = true; }, "joint \"Arm\": it has a rest transform"},
          {[](Skeleton& it) { it.sockets[0].joint = "Foot"; }, "socket \"Grip\" is on joint \"Foot\""},
          {[](Skeleton& it) {
             it.sockets.push_back({"Grip", "Arm"});
           },
           "two sockets are named"},
      });
}

TEST(Skeleton, AMessageMayLeaveOutTransformsButNotListAChildFirst) {
  v1::Skeleton message;
  message.add_joints()->set_name("A");
  message.add_joints()->set_name("B");
  message.mutable_joints(1)->set_parent("A");
  EXPECT_THAT(Must(FromMessage(message)).joints, ElementsAre(Joint{"A"}, Joint{"B", 0}));
  message.mutable_joints(0)->set_parent("B");
  EXPECT_ERROR(FromMessage(message), kInvalidArgument, "no cycles");
}

TEST(Clip, NamesThePartThatBreaksARule) {
  Clip valid = *WaveBundle().clip;
  valid.events = {{"Step", -1}, {"Step", 5}};
  valid.keyframes.emplace_back().add_poses()->set_joint("Arm");
  ExpectEachRefused<Clip>(
      valid, [](const Clip& it) { return Validate(it, ArmSkeleton()); },
      {
          {[](Clip& it) { it.length = -1; }, "length is -1 s"},
          {[](Clip& it) { it.length = NAN; }, "length is nan s"},
          {[](Clip& it) { it.frame_rate.denominator = 0; }, "frame rate has a zero"},
          {[](Clip& it) { it.first_frame = INT64_MIN; }, "too far from 0"},
          {[](Clip& it) { it.settings.set_root_joint("Tail"); }, "root_joint names joint \"Tail\""},
          {[](Clip& it) { it.settings.set_priority(v1::PRIORITY_UNSPECIFIED); }, "priority is unspecified"},
          {[](Clip& it) { it.events[1].time = -2; }, "event \"Step\" is at -2 s"},
          {[](Clip& it) { it.events[0].value = "\xFF"; }, "not UTF-8"},
          {[](Clip& it) { it.keyframes.emplace_back().set_time(-1); }, "a keyframe is at -1 s"},
          {[](Clip& it) { it.keyframes[0].add_poses()->set_joint("Tail"); }, "a keyframe names joint \"Tail\""},
          {[](Clip& it) {
             it.tracks[{"Tail", v1::CHANNEL_SCALE}];
           },
           "a track names joint \"Tail\""},
          {[](Clip& it) {
             it.tracks[{"Arm", v1::CHANNEL_UNSPECIFIED}];
           },
           "has no channel"},
          {[](Clip& it) {
             it.tracks[{"Arm", v1::CHANNEL_SCALE}];
           },
           "the scale of joint \"Arm\" needs a track"},
          {[](Clip& it) { it.tracks.begin()->second = it.tracks.rbegin()->second; }, "with 4 numbers a key"},
          {[](Clip& it) { it.curves["Smile"] = it.tracks.begin()->second; }, "curve \"Smile\" needs one number"},
      });
}

TEST(Clip, ItsRootIsTheSettingOrElseTheHighestJointThatTravels) {
  Clip clip;
  EXPECT_EQ(RootJoint(clip, ArmSkeleton()), "Root");
  clip.tracks[{"Root", v1::CHANNEL_TRANSLATION}] = MakeTrack(kVectorWidth, {0, 1}, {1, 2, 3, 1, 2, 3});
  for (const char* joint : {"Hand", "Arm"}) {
    clip.tracks[{joint, v1::CHANNEL_TRANSLATION}] = MakeTrack(kVectorWidth, {0, 1}, {1, 2, 3, 1, 2, 4});
    EXPECT_EQ(RootJoint(clip, ArmSkeleton()), joint);
  }
  clip.settings.set_root_joint("Hand");
  EXPECT_EQ(RootJoint(clip, ArmSkeleton()), "Hand");
}

TEST(Clip, ItsLastKeyMayBeACurvesAnEventOrAKeyframe) {
  Clip clip;
  EXPECT_TRUE(IsEmpty(clip));
  clip.curves["Smile"] = MakeTrack(kCurveWidth, {-2, 2}, {0, 1});
  EXPECT_FALSE(IsEmpty(clip));
  EXPECT_EQ(LastKeyTime(clip), 2);
  clip.events = {{"Step", 3}};
  EXPECT_EQ(LastKeyTime(clip), 3);
  clip.keyframes.emplace_back().set_time(4);
  EXPECT_EQ(LastKeyTime(clip), 4);
}

v1::Geometry& GeometryOf(v1::Mesh& mesh) { return *mesh.mutable_parts(0)->mutable_geometry(); }

TEST(Mesh, NamesThePartThatBreaksARule) {
  const auto check = [](const v1::Mesh& data) {
    const absl::StatusOr<MeshPtr> mesh = Mesh::Create(data);
    return mesh.ok() ? Validate(Bundle{.skeleton = ArmSkeleton(), .mesh = *mesh}) : mesh.status();
  };
  ExpectEachRefused<v1::Mesh>(
      TriangleMesh()->data(), check,
      {
          {[](v1::Mesh& it) { it.clear_parts(); }, "no parts"},
          {[](v1::Mesh& it) { GeometryOf(it).clear_positions(); }, "part \"Body\": it needs at least one vertex"},
          {[](v1::Mesh& it) { GeometryOf(it).set_positions(1, NAN); }, "positions holds nan"},
          {[](v1::Mesh& it) { GeometryOf(it).add_normals(1); }, "normals have 1 numbers, but 3 vertices need 9"},
          {[](v1::Mesh& it) { GeometryOf(it).add_uv_sets(); }, "texture coordinates is empty"},
          {[](v1::Mesh& it) { GeometryOf(it).add_indices(0); }, "not a multiple of 3"},
          {[](v1::Mesh& it) { GeometryOf(it).mutable_indices()->Resize(3, 3); }, "draws vertex 3, but has 3"},
          {[](v1::Mesh& it) { GeometryOf(it).add_weights(1); }, "a weight for each"},
          {[](v1::Mesh& it) { GeometryOf(it).set_weights(1, -1); }, "weight is negative"},
          {[](v1::Mesh& it) { GeometryOf(it).set_joints(1, 2); }, "uses joint 2 of a skin that has 2"},
          {[](v1::Mesh& it) { GeometryOf(it).set_joints(1, UINT32_MAX); }, "uses joint 4294967295"},
          {[](v1::Mesh& it) { GeometryOf(it).add_morphs(); }, "names 1 morphs, but its geometry has 2"},
          {[](v1::Mesh& it) { it.mutable_parts(0)->clear_skin(); }, "both a skin and weights"},
          {[](v1::Mesh& it) { it.mutable_parts(0)->set_skin(1); }, "uses skin 1"},
          {[](v1::Mesh& it) { it.mutable_parts(0)->set_material(1); }, "uses material 1"},
          {[](v1::Mesh& it) { it.mutable_parts(0)->set_joint("Tail"); }, "names joint \"Tail\""},
          {[](v1::Mesh& it) { it.mutable_skins(0)->set_joints(0, "Tail"); }, "names joint \"Tail\""},
          {[](v1::Mesh& it) { it.mutable_skins(0)->add_joints("Hand"); }, "inverse bind matrix"},
          {[](v1::Mesh& it) { it.mutable_materials(0)->add_base_color(1); }, "base colour has 1 numbers"},
          {[](v1::Mesh& it) { it.clear_images(); }, "uses image 0"},
          {[](v1::Mesh& it) { it.mutable_images(0)->clear_data(); }, "is empty"},
      });
}

}  // namespace
}  // namespace keyreel
