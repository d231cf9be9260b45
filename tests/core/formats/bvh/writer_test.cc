#include <bit>
#include <cmath>
#include <string>
#include <vector>

#include <rapidcheck.h>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "core/formats/bvh/bvh.h"
#include "core/formats/bvh/numbers.h"
#include "core/platform/file.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

// WaveBundle at two frames a second, with nothing that BVH drops.
Document Wave() {
  Bundle bundle = WaveBundle();
  bundle.clip->name_is_provenance = true;
  bundle.clip->frame_rate = {2, 1};
  return {.skeleton = bundle.skeleton, .clips = {*bundle.clip}};
}

glm::quat Around(const glm::vec3& axis, float degrees) { return glm::angleAxis(glm::radians(degrees), axis); }

// One joint that takes these rotations, one a second.
Document Turning(const std::vector<glm::quat>& rotations) {
  std::vector<double> times;
  std::vector<float> values;
  for (const glm::quat& q : rotations) {
    times.push_back(static_cast<double>(times.size()));
    values.insert(values.end(), {q.x, q.y, q.z, q.w});
  }
  Clip clip{.length = times.back(), .frame_rate = {1, 1}};
  clip.tracks[{"J", v1::CHANNEL_ROTATION}] = MakeTrack(kRotationWidth, times, values);
  return {.skeleton = {.joints = {{"J"}}}, .clips = {clip}};
}

// One column of the rows, which follow the last colon's line.
std::vector<double> ColumnOf(const std::string& text, size_t column) {
  std::vector<double> values;
  const std::string rows = text.substr(text.find('\n', text.rfind(':')));
  for (const absl::string_view row : absl::StrSplit(rows, '\n', absl::SkipEmpty())) {
    values.push_back(std::stod(std::vector<std::string>(absl::StrSplit(row, ' ')).at(column)));
  }
  return values;
}

Document Read(const ByteSource& bytes, double unit = 1) {
  ReadOptions options;
  options.import.set_unit(unit);
  Warnings warnings;
  Document document = Must(ReadBvh(bytes, "x.bvh", options, warnings));
  EXPECT_THAT(warnings, IsEmpty());
  return document;
}

std::vector<WorldTransform> WorldAt(const Document& document, double seconds) {
  std::vector<Transform> pose = RestPose(document.skeleton);
  ClipSampler(document.skeleton, document.clips.at(0)).SamplePose(seconds, absl::MakeSpan(pose));
  std::vector<WorldTransform> world(pose.size());
  LocalToWorld(document.skeleton, pose, absl::MakeSpan(world));
  return world;
}

// The largest difference in a joint's world position or quaternion, over every `step`th frame.
double WorldError(const Document& want, const Document& got, int64_t step = 1) {
  const Clip& clip = want.clips.at(0);
  const JointIndex index = IndexJoints(got.skeleton);
  double error = 0;
  for (int64_t frame = 0; clip.frame_rate.Seconds(frame) <= clip.length; frame += step) {
    const auto ours = WorldAt(want, clip.frame_rate.Seconds(frame));
    const auto theirs = WorldAt(got, clip.frame_rate.Seconds(frame));
    for (size_t joint = 0; joint < ours.size(); ++joint) {
      const WorldTransform& a = ours[joint];
      const WorldTransform& b = theirs[index.at(want.skeleton.joints[joint].name)];
      error = std::max({error, glm::distance(a.position, b.position),
                        std::min(glm::length(a.rotation - b.rotation), glm::length(a.rotation + b.rotation))});
    }
  }
  return error;
}

class BvhWriter : public testing::Test {
 protected:
  absl::StatusOr<std::string> Try(const Document& document) {
    warnings_.clear();
    MemoryBytes sink;
    KEYREEL_RETURN_IF_ERROR(WriteBvh(document, options_, sink, warnings_));
    return sink.bytes();
  }

  std::string Write(const Document& document) { return Must(Try(document)); }
  Document RoundTrip(const Document& document) { return Read(MemoryBytes(Write(document)), options_.unit); }

  WriteOptions options_{.unit = 1};
  Warnings warnings_;
};

TEST_F(BvhWriter, WritesThePlainFormThatOtherProgramsExpect) {
  Document document = Wave();
  document.skeleton.joints[2].name = "Arm_End";
  document.clips[0].tracks[{"Arm", v1::CHANNEL_ROTATION}] = MakeTrack(kRotationWidth, {0}, {0, 0, 1, 1});
  options_.unit = 0.01;
  EXPECT_EQ(Write(document),
            "HIERARCHY\nROOT Root\n{\n\tOFFSET 0 0 0\n"
            "\tCHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation\n"
            "\tJOINT Arm\n\t{\n\t\tOFFSET 0 100 0\n\t\tCHANNELS 3 Zrotation Xrotation Yrotation\n"
            "\t\tEnd Site\n\t\t{\n\t\t\tOFFSET 0 100 0\n\t\t}\n\t}\n}\n"
            "MOTION\nFrames: 3\nFrame Time: 0.5\n"
            "0 0 0 0 0 0 90 0 0\n50 0 0 0 0 0 90 0 0\n100 0 0 0 0 0 90 0 0\n");
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(BvhWriter, KeepsALeafsNameAndAddsNoJoint) {
  const Document once = RoundTrip(Wave());
  ASSERT_EQ(once.skeleton.joints.size(), 3);
  EXPECT_EQ(once.skeleton.joints[2].name, "Hand");
  EXPECT_EQ(RoundTrip(once).skeleton, once.skeleton);
}

TEST_F(BvhWriter, KeepsTheMotionOfAJointThatIsOnlyNamedLikeAnEndSite) {
  for (const v1::Channel channel : {v1::CHANNEL_TRANSLATION, v1::CHANNEL_ROTATION}) {
    Document document = Wave();
    document.skeleton.joints[2].name = "Arm_End";
    document.clips[0].tracks[{"Arm_End", channel}] =
        MakeTrack(WidthOf(channel), {0}, std::vector<float>(WidthOf(channel), 0.5));
    EXPECT_LT(WorldError(document, RoundTrip(document)), 1e-6);
  }
}

TEST_F(BvhWriter, KeepsWorldMotionThroughRestRotationsScalesAndSeveralRoots) {
  Document document = Wave();
  std::vector<Joint>& joints = document.skeleton.joints;
  joints[0].rest = {.rotation = Around({1, 0, 0}, -90), .scale = {2, 0.5, 1}};
  joints[2].rest.rotation = Around({0, 1, 0}, 30);
  joints.push_back({"Prop", Joint::kNoParent, {.translation = {3, 0, 0}}});
  joints.push_back({"Finger", 2, {.translation = {0.25, 0, 0}}, v1::SCALE_INHERITANCE_IGNORE_PARENT});
  joints.push_back({"Leg", 0, {.translation = {0, -1, 0}}});
  document.clips[0].tracks[{"Hand", v1::CHANNEL_SCALE}] = MakeTrack(kVectorWidth, {0, 1}, {1, 1, 1, 3, 2, -1});
  EXPECT_LT(WorldError(document, RoundTrip(document)), 1e-6);
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("scale is left out"), HasSubstr("rest pose has no rotations")));
}

TEST_F(BvhWriter, FoldsAUniformScaleIntoTheOffsets) {
  Document document = Wave();
  document.skeleton.joints[0].rest.scale = glm::vec3(0.25);
  const std::string text = Write(document);
  EXPECT_THAT(text, HasSubstr("OFFSET 0 0.25 0\n\t\tCHANNELS 3 "));
  EXPECT_THAT(text, HasSubstr("OFFSET 0 0.25 0\n\t\t\tCHANNELS 3 "));
}

TEST_F(BvhWriter, AnglesRunOnThroughWholeTurnsAndGimbalLock) {
  const std::vector<glm::dvec3> axes = {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}};
  for (size_t spun = 0; spun < axes.size(); ++spun) {
    std::vector<glm::quat> rotations;
    std::vector<std::vector<double>> want(3);
    for (int step = 0; step <= 24; ++step) {
      glm::dquat rotation(1, 0, 0, 0);
      for (size_t channel = 0; channel < axes.size(); ++channel) {
        want[channel].push_back(channel == spun ? 30 * step : 20);
        rotation *= glm::angleAxis(glm::radians(want[channel].back()), axes[channel]);
      }
      rotations.emplace_back(rotation);
    }
    const std::string text = Write(Turning(rotations));
    for (size_t channel = 0; channel < axes.size(); ++channel) {
      EXPECT_THAT(ColumnOf(text, 3 + channel), testing::Pointwise(testing::DoubleNear(1e-3), want[channel])) << spun;
    }
  }
}

TEST_F(BvhWriter, KeepsAnyRotationEvenBesideGimbalLock) {
  EXPECT_TRUE(rc::check([&] {
    const auto angle = [] { return static_cast<float>(*rc::gen::resize(100, rc::gen::inRange(-1800, 1800))) / 10; };
    std::vector<glm::quat> rotations;
    for (const float x : {angle(), 90.F, -90.F, 89.999F, 90.00002F, -89.9999F, angle()}) {
      rotations.push_back(Around({0, 0, 1}, angle()) * Around({1, 0, 0}, x) * Around({0, 1, 0}, angle()));
    }
    const Document document = Turning(rotations);
    RC_ASSERT(WorldError(document, RoundTrip(document)) < 5e-7);
  }));
}

TEST_F(BvhWriter, LengthsComeBackBitForBitInAnyUnit) {
  EXPECT_TRUE(rc::check([] {
    const auto metres = std::bit_cast<float>(*rc::gen::resize(100, rc::gen::arbitrary<uint32_t>()));
    RC_PRE(std::isfinite(metres));
    for (const double unit : {1.0, 0.01, 0.056444, 1e-9, 1e9}) {
      std::string text;
      bvh::AppendLength(metres, unit, text);
      RC_ASSERT(!absl::StrContains(text, 'e'));
      RC_ASSERT(static_cast<float>(std::stod(text) * unit) == metres);
    }
  }));
}

TEST_F(BvhWriter, KeepsTheFrameRate) {
  for (const FrameRate rate : {FrameRate{30, 1}, FrameRate{24000, 1001}, FrameRate{100, 3}, FrameRate{1000, 1}}) {
    Document document = Wave();
    document.clips[0].frame_rate = rate;
    EXPECT_EQ(RoundTrip(document).clips[0].frame_rate, rate);
  }
}

TEST_F(BvhWriter, WarnsOfEverythingThatItLeavesOut) {
  Document document = Wave();
  document.mesh = TriangleMesh();
  document.skeleton.sockets = {{"Grip", "Hand"}};
  Clip& clip = document.clips[0];
  clip.name_is_provenance = false;
  clip.curves["Smile"] = MakeTrack(kCurveWidth, {0}, {1});
  clip.events = {{"Left", 0}, {.name = "Foot", .time = 0.5, .sync_marker = true}, {"Right", 1}};
  clip.keyframes.emplace_back();
  clip.attributes.emplace_back().set_name("Mass");
  clip.settings.set_loop(true);
  clip.settings.set_rate_scale(2);
  clip.settings.set_enable_root_motion(false);
  document.skeleton.settings.add_mirror_tables()->set_name("sides");
  clip.first_frame = 101;
  clip.timecode = "01:00:00:00";
  Write(document);
  ASSERT_EQ(warnings_.size(), 1);
  for (const char* lost :
       {"the mesh", "1 socket", "1 curve", "2 events", "1 sync marker", "1 keyframe", "1 custom attribute",
        "the settings (loop, rate_scale)", "skeleton's settings (mirror_tables)", "first frame", "timecode", "Wave"}) {
    EXPECT_THAT(warnings_[0], HasSubstr(lost));
  }
}

TEST_F(BvhWriter, WarnsOfKeysAndEasingThatFramesCannotShow) {
  const std::vector<float> values = {0, 0, 0, 1, 1, 1};
  for (const TrackPtr& track : {MakeTrack(kVectorWidth, {0, 0.7}, values), MakeTrack(kVectorWidth, {0, 2}, values),
                                MakeTrack(kVectorWidth, {0, 1}, values, {v1::EASING_STEP})}) {
    Document document = Wave();
    document.clips[0].tracks[{"Root", v1::CHANNEL_TRANSLATION}] = track;
    Write(document);
    EXPECT_THAT(warnings_, ElementsAre(HasSubstr("1 track loses keys or easing")));
  }
}

TEST_F(BvhWriter, WritesTheLastPoseOfAClipThatEndsBetweenFrames) {
  Document document = Wave();
  document.clips[0].length = 0.75;
  EXPECT_THAT(ColumnOf(Write(document), 0), ElementsAre(0, 0.5, 0.75));
  EXPECT_THAT(warnings_, Contains(HasSubstr("ends between two frames")));
}

TEST_F(BvhWriter, ChangesOnlyTheNamesThatCouldNotBeReadBack) {
  Document document = Wave();
  for (const char* name : {"rig:Left Hand é", "{6B29}"}) {
    document.skeleton.joints[2].name = name;
    EXPECT_EQ(RoundTrip(document).skeleton.joints[2].name, name);
    EXPECT_THAT(warnings_, IsEmpty());
  }
  document.skeleton.joints[2].name = " two\nlines {";
  EXPECT_EQ(RoundTrip(document).skeleton.joints[2].name, "_two_lines _");
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("_two_lines _")));
}

TEST_F(BvhWriter, GivesASkeletonAloneAFrameOnlyIfItsRestPoseNeedsOne) {
  Document document{.skeleton = ArmSkeleton()};
  EXPECT_THAT(Write(document), HasSubstr("Frames: 0\n"));
  document.skeleton.joints[1].rest.rotation = glm::quat(1, 0, 0, 1);
  EXPECT_THAT(Write(document), AllOf(HasSubstr("Frames: 1\n"), EndsWith("\n0 0 0 0 0 0 90 0 0 0 0 0\n")));
}

TEST_F(BvhWriter, WritesTheDeepestSkeletonInProportionToItsSize) {
  Document document;
  for (int joint = 0; joint < static_cast<int>(kMaxJoints); ++joint) {
    document.skeleton.joints.push_back({absl::StrCat("J", joint), joint - 1});
  }
  const std::string text = Write(document);
  EXPECT_LT(text.size(), 300 * kMaxJoints);
  EXPECT_TRUE(Read(MemoryBytes(text)).skeleton == document.skeleton);
}

TEST_F(BvhWriter, RefusesSeveralClipsAndMoreFramesThanCanBeReadBack) {
  Document document = Wave();
  document.clips[0].length = kMaxSeconds;
  EXPECT_ERROR(Try(document), kInvalidArgument, "20000001 frames to write");
  document.clips.push_back(document.clips[0]);
  EXPECT_ERROR(Try(document), kInvalidArgument, "--clip");
}

TEST_F(BvhWriter, RealFilesComeBackWithTheSameSkeletonAndMotion) {
  if (CorpusDirectory().empty()) GTEST_SKIP() << "There is no corpus.";
  options_.unit = 0.0254;
  for (const auto& entry : std::filesystem::directory_iterator(CorpusDirectory() / "bvh")) {
    SCOPED_TRACE(entry.path());
    const Document document = Read(*Must(InputFile::Open(entry.path())), options_.unit);
    const Document again = RoundTrip(document);
    EXPECT_THAT(warnings_, IsEmpty());
    EXPECT_EQ(again.skeleton, document.skeleton);
    EXPECT_EQ(again.clips[0].length, document.clips[0].length);
    EXPECT_LT(WorldError(document, again, 7), 1e-6);
  }
}

}  // namespace
}  // namespace keyreel
