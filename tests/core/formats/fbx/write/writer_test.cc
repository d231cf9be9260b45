#include "core/formats/fbx/write/writer.h"

#include <cmath>
#include <cstring>
#include <random>

#include "absl/strings/str_join.h"
#include "core/formats/fbx/write/curves.h"
#include "core/formats/fbx/write/layout.h"
#include "core/formats/fbx/write/records.h"
#include "core/formats/fbx/write/tolerances.h"
#include "core/formats/selection.h"
#include "keyreel/playback/sampler.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel::fbx_writer {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string Written(const Document& document, Warnings& warnings) {
  MemoryBytes file;
  Must(WriteFbx(document, {}, file, warnings));
  return file.bytes();
}

std::string WarningsOf(const Document& document) {
  Warnings warnings;
  Written(document, warnings);
  return absl::StrJoin(warnings, "\n");
}

Document WaveWithMesh() {
  Document document = ToDocument(WaveBundle());
  document.mesh = TriangleMesh();
  return document;
}

uint32_t NumberAt(const std::string& bytes, size_t offset) {
  uint32_t number = 0;
  std::memcpy(&number, bytes.substr(offset, 4).data(), 4);
  return number;
}

// Plays curves as FBX defines them.
glm::dvec3 Evaluate(const Curves& curves, double time) {
  size_t at = 0;
  while (at + 1 < curves.keys.size() && curves.keys[at + 1].time <= time) ++at;
  const Curves::Key& key = curves.keys[at];
  if (time <= key.time || at + 1 == curves.keys.size() || key.interpolation == Interpolation::kStep) return key.value;
  const double span = curves.keys[at + 1].time - key.time;
  const double t = (time - key.time) / span;
  const glm::dvec3 from = key.value;
  const glm::dvec3 to = curves.keys[at + 1].value;
  if (key.interpolation == Interpolation::kLinear) return from + t * (to - from);
  return std::pow(1 - t, 3) * from + 3 * t * (1 - t) * (1 - t) * (from + glm::dvec3(key.leaving) * span / 3.0) +
         3 * t * t * (1 - t) * (to - glm::dvec3(key.arriving) * span / 3.0) + std::pow(t, 3) * to;
}

glm::dquat FromXyz(const glm::dvec3& degrees) {
  const glm::dvec3 angles = glm::radians(degrees);
  return glm::angleAxis(angles.z, glm::dvec3(0, 0, 1)) * glm::angleAxis(angles.y, glm::dvec3(0, 1, 0)) *
         glm::angleAxis(angles.x, glm::dvec3(1, 0, 0));
}

TrackPtr Turns(const std::vector<glm::dvec3>& poses, double step, v1::Easing easing = v1::EASING_LINEAR) {
  std::vector<double> times;
  std::vector<float> values;
  for (const glm::dvec3& degrees : poses) {
    const glm::quat q(FromXyz(degrees));
    times.push_back(static_cast<double>(times.size()) * step);
    values.insert(values.end(), {q.x, q.y, q.z, q.w});
  }
  return MakeTrack(kRotationWidth, times, values, {easing});
}

// In radians.
double WorstTurn(const Track& track, const Curves& curves) {
  double worst = 0;
  for (int step = 0; step < 1999; ++step) {
    const double time = track.times().back() * step / 1999;
    std::vector<float> q(4);
    SampleTrack(track, time, absl::MakeSpan(q));
    const glm::dquat wanted(q[3], q[0], q[1], q[2]);
    const glm::dquat got = FromXyz(Evaluate(curves, time));
    worst = std::max(worst, 2 * std::min(glm::length(got - wanted), glm::length(got + wanted)));
  }
  return worst;
}

TEST(FbxFile, HasTheSectionsInOrderAndAnAlignedFooter) {
  Warnings warnings;
  const std::string bytes = Written(WaveWithMesh(), warnings);
  EXPECT_EQ(bytes.substr(0, 23), std::string("Kaydara FBX Binary  \0\x1a\0", 23));
  EXPECT_EQ(NumberAt(bytes, 23), 7400);
  std::vector<std::string> sections;
  size_t offset = 27;
  for (; NumberAt(bytes, offset) != 0; offset = NumberAt(bytes, offset)) {
    sections.push_back(bytes.substr(offset + 13, bytes.at(offset + 12)));
  }
  EXPECT_THAT(sections, ElementsAre("FBXHeaderExtension", "FileId", "CreationTime", "Creator", "GlobalSettings",
                                    "Documents", "References", "Definitions", "Objects", "Connections", "Takes"));
  EXPECT_EQ(bytes.substr(offset, 15), std::string(13, '\0') + "\xfa\xbc");
  const size_t footer_version = bytes.size() - 140;
  EXPECT_EQ(NumberAt(bytes, footer_version), 7400);
  EXPECT_EQ(footer_version % 16, 0);
}

TEST(FbxFile, IsTheSameEveryTime) {
  Warnings warnings;
  EXPECT_EQ(Written(WaveWithMesh(), warnings), Written(WaveWithMesh(), warnings));
}

TEST(FbxFile, RefusesAnOffsetBeyondFourGibibytes) {
  // The record takes 14 bytes.
  Records fits(nullptr, UINT32_MAX - 14);
  fits.Leaf("A");
  EXPECT_OK(fits.status());
  MemoryBytes file;
  Records beyond(&file, UINT32_MAX - 13);
  beyond.Leaf("A");
  EXPECT_ERROR(beyond.status(), kInvalidArgument, "4 GiB");
  EXPECT_EQ(file.size(), 0);
}

TEST(FbxFile, RefusesAKeyThatOverflowsInCentimetresBeforeWritingAnything) {
  Document document = ToDocument(WaveBundle());
  document.clips[0].tracks[{"Arm", v1::CHANNEL_TRANSLATION}] = MakeTrack(3, {0}, {3e38F, 0, 0});
  MemoryBytes file;
  Warnings warnings;
  EXPECT_ERROR(WriteFbx(document, {}, file, warnings), kInvalidArgument, "the translation of \"Arm\": a key is too");
  EXPECT_EQ(file.size(), 0);
}

TEST(FbxLosses, APlainClipHasNone) {
  Document document = ToDocument(WaveBundle());
  document.clips[0].settings.Clear();
  document.clips[0].events.clear();
  EXPECT_THAT(WarningsOf(document), IsEmpty());
}

TEST(FbxLosses, AreEachNamed) {
  Document document = WaveWithMesh();
  document.skeleton.sockets = {{"Grip", "Hand"}};
  v1::Mesh mesh = document.mesh->data();
  mesh.mutable_materials(0)->mutable_occlusion_texture();
  document.mesh = Must(Mesh::Create(mesh));
  Clip& clip = document.clips[0];
  clip.name = "Wave";
  clip.events = {{"Step", 0.5}, {.name = "Foot", .time = 0.6, .sync_marker = true}};
  clip.settings.set_loop(true);
  clip.settings.set_rate_scale(1);
  document.skeleton.settings.add_mirror_tables()->set_name("sides");
  clip.first_frame = INT64_MAX;
  v1::JointAttribute& attribute = clip.attributes.emplace_back();
  attribute.set_joint("Arm");
  attribute.set_name("Lcl Scaling");
  attribute.set_number(2);
  document.clips.push_back(clip);
  document.clips[1].frame_rate = {25, 1};
  EXPECT_THAT(
      WarningsOf(document),
      AllOf(HasSubstr("1 socket"), HasSubstr("2 events"), HasSubstr("2 sync markers"), HasSubstr("the settings (loop)"),
            HasSubstr("(mirror_tables)"), HasSubstr("occlusion"), HasSubstr("first frame"),
            HasSubstr("\"Lcl Scaling\""), HasSubstr("\"Wave (2)\""), HasSubstr("loses its own, 25")));
  document.clips[1].frame_rate = {120, 1};
  EXPECT_THAT(WarningsOf(document), HasSubstr("one frame rate, here 120"));
}

TEST(FbxLayout, MakesANullOfAScaledArmatureButNotOfAScaledBone) {
  Document document{.skeleton = ArmSkeleton()};
  const auto kinds = [&] {
    Warnings warnings;
    std::vector<NodeKind> found;
    for (const Node& node : LayOut(document, warnings).nodes) found.push_back(node.kind);
    return found;
  };
  document.skeleton.joints[2].rest.scale = glm::vec3(2);
  EXPECT_THAT(kinds(), ElementsAre(NodeKind::kLimb, NodeKind::kLimb, NodeKind::kLimb));
  document.skeleton.joints[0].rest.scale = glm::vec3(100);
  EXPECT_THAT(kinds(), ElementsAre(NodeKind::kNull, NodeKind::kLimb, NodeKind::kLimb));
}

TEST(FbxCurves, KeepStepLinearAndCubicKeysAsTheyAre) {
  const TrackPtr track =
      Must(Track::Create(1, {.times = KeyTimes::Listed({-1, 1, 2, 4}),
                             .values = {1, 2, 3, 4},
                             .easings = {v1::EASING_STEP, v1::EASING_LINEAR, v1::EASING_CUBIC, v1::EASING_CUBIC},
                             .in_tangents = {0, 0, 5, 6},
                             .out_tangents = {0, 0, 7, 8}}));
  const Curves curves = Must(MakeCurves(*track, {.factor = 100, .tolerance = 1e-5}));
  ASSERT_EQ(curves.keys.size(), 4);
  EXPECT_EQ(curves.keys[0].time, -1);
  EXPECT_EQ(curves.keys[0].interpolation, Interpolation::kStep);
  EXPECT_EQ(curves.keys[1].interpolation, Interpolation::kLinear);
  EXPECT_EQ(curves.keys[2].interpolation, Interpolation::kCubic);
  EXPECT_EQ(curves.keys[2].value.x, 300);
  EXPECT_EQ(curves.keys[2].leaving.x, 700);
  EXPECT_EQ(curves.keys[2].arriving.x, 600);
}

TEST(FbxCurves, FollowEveryRobloxEasing) {
  for (int easing = v1::EASING_ROBLOX_LINEAR_IN; easing <= v1::EASING_ROBLOX_CUBIC_V2_IN_OUT; ++easing) {
    SCOPED_TRACE(easing);
    const TrackPtr turn = Turns({{10, 20, 30}, {80, -50, 120}}, 0.7, static_cast<v1::Easing>(easing));
    EXPECT_LT(WorstTurn(*turn, Must(MakeCurves(*turn, {.tolerance = 1e-5}))), 2e-5);
    const TrackPtr move = MakeTrack(1, {0, 0.7}, {0, 1}, {static_cast<v1::Easing>(easing)});
    const Curves curves = Must(MakeCurves(*move, {.factor = 100, .tolerance = 5e-5}));
    for (int step = 0; step < 499; ++step) {
      float wanted = 0;
      SampleTrack(*move, 0.7 * step / 499, {&wanted, 1});
      ASSERT_NEAR(Evaluate(curves, 0.7 * step / 499).x, 100 * wanted, 0.01);
    }
  }
}

TEST(FbxCurves, HoldTheRestValueUntilALateFirstKeyIfAsked) {
  const TrackPtr track = MakeTrack(1, {1, 2}, {5, 6});
  const Curves curves = Must(MakeCurves(*track, {.rest = glm::dvec3(3), .rests_until_first_key = true}));
  EXPECT_EQ(Evaluate(curves, 0.99).x, 3);
  EXPECT_EQ(Evaluate(curves, 1).x, 5);
}

TEST(FbxCurves, RunOnThroughWholeTurnsAboutEachAxis) {
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<glm::dvec3> poses(25, glm::dvec3(0));
    for (int key = 0; key < 25; ++key) poses[key][axis] = 30 * key;
    const Curves curves = Must(MakeCurves(*Turns(poses, 1.0 / 30), {.tolerance = 1e-5}));
    ASSERT_EQ(curves.keys.size(), 25);
    for (int key = 0; key < 25; ++key) EXPECT_LT(glm::distance(glm::dvec3(curves.keys[key].value), poses[key]), 1e-3);
  }
}

TEST(FbxCurves, SurviveGimbalLock) {
  for (const double miss : {0.0, 1e-4, 0.01, 1.0}) {
    const TrackPtr track = Turns({{0, 60, 0},
                                  {40, 90 - miss, 10},
                                  {-70, 50, 100},
                                  {0, 90, 0},
                                  {90, 90 + miss, 0},
                                  {20, 140, 20},
                                  {5, -90 + miss, 0},
                                  {100, -60, 30}},
                                 0.2);
    const Curves curves = Must(MakeCurves(*track, {.tolerance = 1e-5}));
    EXPECT_LT(WorstTurn(*track, curves), 2e-5) << miss;
    EXPECT_LT(curves.keys.size(), 300) << miss;
  }
}

TEST(FbxCurves, FollowRandomTurnsBetweenKeys) {
  std::mt19937 random(1);
  const auto angle = [&] { return static_cast<double>(random() % 3600) / 10; };
  for (int round = 0; round < 20; ++round) {
    std::vector<glm::dvec3> poses(6);
    for (glm::dvec3& pose : poses) pose = {angle(), angle(), angle()};
    const TrackPtr track = Turns(poses, round % 2 == 0 ? 1.0 / 30 : 0.37);
    EXPECT_LT(WorstTurn(*track, Must(MakeCurves(*track, {.tolerance = 1e-5}))), 2e-5) << round;
  }
}

TEST(FbxCurves, AddNoKeysBetweenTheFramesOfOrdinaryMotion) {
  std::vector<glm::dvec3> poses(60);
  for (int key = 0; key < 60; ++key) poses[key] = 40.0 * glm::sin(glm::dvec3(0.2, 0.13, 0.17) * (key + 1.0));
  EXPECT_EQ(Must(MakeCurves(*Turns(poses, 1.0 / 30), {.tolerance = 5e-6})).keys.size(), 60);
}

TEST(FbxTolerances, KeepTheEndOfAScaledChainWithinATenthOfAMillimetre) {
  Bundle wave = WaveBundle();
  wave.skeleton.joints[0].rest.scale = glm::vec3(100);
  const std::vector<Tolerance> shares = ShareTolerance(wave.skeleton, IndexJoints(wave.skeleton), *wave.clip);
  // The hand is 100 m from the arm.
  EXPECT_LT(shares[0].translation + shares[1].rotation * 100, 1e-4);
}

TEST(FbxWriter, WarnsOfATimecodeOnlyIfTheFirstFrameDoesNotGiveIt) {
  Document document = ToDocument(WaveBundle());
  Clip& clip = document.clips[0];
  clip.frame_rate = {24, 1};
  clip.first_frame = 24 * 61 + 5;
  clip.timecode = "00:01:01:05";
  EXPECT_THAT(WarningsOf(document), testing::Not(HasSubstr("timecode")));
  clip.timecode = "01:00:00:00";
  EXPECT_THAT(WarningsOf(document), HasSubstr("timecode"));
}

TEST(FbxWriter, WarnsWhereSinglePrecisionCannotKeepItsBound) {
  Document document = ToDocument(WaveBundle());
  EXPECT_THAT(WarningsOf(document), testing::Not(HasSubstr("single-precision")));
  // Floats near 360 are 2^-15 apart, and that many degrees move a point 1 km away by 0.053 cm.
  document.skeleton.joints.back().rest.translation = {0, 1000, 0};
  EXPECT_THAT(WarningsOf(document), HasSubstr("off by up to about 0.053 cm"));
}

}  // namespace
}  // namespace keyreel::fbx_writer
