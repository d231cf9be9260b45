// Takes, names, rest poses and attributes; files as people save them, damaged ones and real ones.
#include "core/platform/file.h"

#include <nlohmann/json.hpp>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "core/formats/selection.h"
#include "keyreel/edit/bind.h"
#include "tests/core/formats/fbx/read/scene.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel::fbx_test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::UnorderedElementsAre;

const char* const kT = "Lcl Translation";

v1::ImportOptions Animated() {
  v1::ImportOptions options;
  options.set_range("animated");
  return options;
}

// Its hips pass 0 cm at 1 s and 400 cm at 5 s, and the take is exported from 2 s to 4 s.
Scene Walk(int64_t second = kSecond) {
  Scene scene;
  scene.second = second;
  scene.Take("Armature|Walk", {Whole("LocalStart", 2 * second), Whole("LocalStop", 4 * second)});
  const int64_t hips = scene.Node("mixamorig:Hips é", 0, {P("Blend", "Number", {0.0}, "A+U")});
  scene.Animate(hips, kT, {{"X", {{1, 0, kUser, 100, 100}, {5, 400}}}});
  scene.Animate(hips, "Blend", {{"Blend", {{-1, 0}, {6, 7}}}});
  return scene;
}

void ExpectWalk(const std::string& bytes) {
  Warnings warnings;
  const Document document = Must(ReadBytes(bytes, {}, &warnings)).document;
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_EQ(document.clips.at(0).name, "Armature|Walk");
  EXPECT_EQ(document.clips[0].length, 2);
  EXPECT_TRUE(IsAt(WorldAt(document, "mixamorig:Hips é", 0), {100, 0, 0}));
  EXPECT_TRUE(IsAt(WorldAt(document, "mixamorig:Hips é", 2), {300, 0, 0}));
}

TEST(FbxTakes, StartAtZeroAndLastForTheirExportedRange) {
  ExpectWalk(Walk().Binary());
  const Clip clip = Read(Walk()).clips.at(0);
  EXPECT_EQ(clip.first_frame, 60);
  EXPECT_EQ(clip.timecode, "00:00:02:00");
}

TEST(FbxTakes, RunFromTheFirstKeyOfAnyCurveToTheLastOnRequest) {
  const Document document = Read(Walk(), Animated());
  EXPECT_EQ(document.clips.at(0).length, 7);
  EXPECT_EQ(document.clips[0].first_frame, -30);
  EXPECT_TRUE(IsAt(WorldAt(document, "mixamorig:Hips é", 3), {100, 0, 0}));
}

TEST(FbxTakes, OfferEveryExportedFrameToASetRangeEvenPastTheLastKey) {
  Scene scene;
  scene.Take("Hold", {Whole("LocalStart", 0), Whole("LocalStop", 4 * kSecond)});
  scene.Animate(scene.Node("Hips", 0), kT, {{"X", {{-1, 0}, {1, 100}}}});
  v1::ImportOptions options;
  options.set_range("90:120");
  const Clip clip = Read(scene, options).clips.at(0);
  EXPECT_EQ(clip.first_frame, -30);
  EXPECT_EQ(clip.length, 5);
}

TEST(FbxTakes, GiveTheRateOfTheirOwnKeysAndNotOfThoseThatWereAdded) {
  Scene scene;
  scene.Take("Spin", {});
  scene.Animate(scene.Node("Hips", 0), "Lcl Rotation", {{"X", {{0, 0}, {0.1, 700}}}, {"Y", {{0, 0}, {0.1, 80}}}});
  v1::ImportOptions options;
  options.set_custom_sample_rate(0);
  const Document document = Read(scene, options);
  EXPECT_GT(document.clips.at(0).tracks.begin()->second->size(), 4);
  EXPECT_EQ(document.key_rates.at("Spin"), (FrameRate{30, 1}));
}

TEST(FbxErrors, RefuseNumbersThatADecimalCommaHasSplit) {
  Scene moved;
  moved.Node("Hips", 0, {P(kT, "Lcl Translation", {1.0, 5.0, 0.0, 0.0})});
  EXPECT_ERROR(ReadBytes(moved.Ascii()), kInvalidArgument, "needs three numbers");
  Scene inches = Walk();
  inches.settings = {P("UnitScaleFactor", "double", {2.0, 54.0})};
  EXPECT_ERROR(ReadBytes(inches.Ascii()), kInvalidArgument, "UnitScaleFactor is not one number");
}

TEST(FbxTakes, PlayAtTheSameSpeedAtAnyFrameRateOrTick) {
  for (const auto& [mode, rate] : {std::pair(11, FrameRate{24, 1}), {9, {30000, 1001}}, {14, {25, 2}}}) {
    Scene scene = Walk();
    scene.settings = {Whole("TimeMode", mode), P("CustomFrameRate", "double", {12.5})};
    ExpectWalk(scene.Ascii());
    EXPECT_EQ(Read(scene).clips.at(0).frame_rate, rate);
  }
  Scene coarse = Walk(141120000);
  coarse.version = 7700;
  coarse.header = {{"FBXHeaderVersion", {int64_t{1004}}}, {"OtherFlags", {}, {{"TCDefinition", {int64_t{0}}}}}};
  ExpectWalk(coarse.Binary());
}

TEST(FbxTakes, HaveDropFrameTimecodes) {
  Scene scene;
  scene.settings = {Whole("TimeMode", 8)};
  scene.Animate(scene.Node("Hips", 0), kT, {{"X", {{1800 * 1.001 / 30, 0}, {61, 1}}}});
  EXPECT_EQ(Read(scene).clips.at(0).timecode, "00:01:00;02");
}

TEST(FbxTakes, AreAllListedInOrderAndOnlyAMovingOneIsWanted) {
  Scene scene;
  const int64_t hips = scene.Node("Hips", 0);
  scene.Take("Empty");
  scene.Take("Take 001");
  scene.Animate(hips, kT, {{"Y", {{0, 90}, {3, 90}}}});
  scene.Take("mixamo.com");
  scene.Animate(hips, kT, {{"Y", {{0, 90}, {1, 80}}}});
  const Document document = Read(scene);
  EXPECT_THAT(FindIdleClips(document), ElementsAre("empty", "still", ""));
  EXPECT_EQ(document.clips.at(2).name, "mixamo.com");
}

TEST(FbxJoints, AreEveryNodeButStillSkinsCamerasAndLights) {
  Scene scene;
  const int64_t armature = scene.Node("Armature", 0, {}, "Null");
  const int64_t hips = scene.Node("Hips", armature, {Vector(kT, 0, 90, 0)});
  scene.Geometry(scene.Node("Sword", hips, {Vector(kT, 30, 0, 0)}, "Mesh"));
  scene.Bind(scene.Geometry(scene.Node("Body", 0, {}, "Mesh")), hips, Move(0, 90, 0));
  scene.Node("Sun", 0, {}, "Light");
  scene.Animate(armature, kT, {{"Z", {{0, 0}, {1, 200}}}});
  const Document document = Read(scene);
  EXPECT_THAT(JointNames(document), ElementsAre("Armature", "Hips", "Sword"));
  EXPECT_EQ(RootJoint(document.clips.at(0), document.skeleton), "Armature");
  EXPECT_TRUE(IsAt(WorldAt(document, "Sword", 0.5), {30, 90, 100}));
}

TEST(FbxJoints, ThatShareANameAreQualifiedExceptTheSkins) {
  Scene scene;
  const int64_t prop = scene.Node("Hand", scene.Node("Prop", 0));
  const int64_t bone = scene.Node("Hand", scene.Node("Arm", 0));
  scene.Node("", bone);
  scene.Bind(scene.Geometry(scene.Node("Body", 0, {}, "Mesh")), bone, Move(0, 0, 0));
  scene.Animate(prop, kT, {{"X", {{0, 5}}}});
  const Document document = Read(scene);
  EXPECT_THAT(JointNames(document), ElementsAre("Prop", "Prop/Hand", "Arm", "Hand", "Hand.0"));
  EXPECT_TRUE(IsAt(WorldAt(document, "Prop/Hand", 0), {5, 0, 0}));
  EXPECT_TRUE(IsAt(WorldAt(document, "Hand", 0), {0, 0, 0}));
}

TEST(FbxRest, IsTheBindPoseWhileClipsKeepTheNodesOwn) {
  Scene scene;
  const int64_t hips = scene.Node("Hips", 0, {Vector(kT, 0, 50, 0)});
  const int64_t knee = scene.Node("Knee", hips, {Vector(kT, 0, -40, 0), Vector("Lcl Rotation", 60, 0, 0)});
  scene.Bind(scene.Geometry(scene.Node("Body", 0, {}, "Mesh")), hips, Move(0, 90, 0) * Turn('Y', 30));
  scene.Add("Pose", "", "BindPose", {},
            {{"PoseNode", {}, {{"Node", {hips}}, Matrix("Matrix", Move(9, 9, 9))}},
             {"PoseNode", {}, {{"Node", {knee}}, Matrix("Matrix", Move(0, 45, 0))}}});
  scene.Animate(hips, kT, {{"Y", {{0, 50}, {1, 60}}}});
  const Document document = Read(scene);
  const Document rest{document.skeleton};
  EXPECT_TRUE(IsAt(WorldAt(rest, "Hips", 0), {0, 90, 0}));
  EXPECT_TRUE(IsTurnedAs(WorldAt(rest, "Hips", 0), Turn('Y', 30)));
  EXPECT_TRUE(IsAt(WorldAt(rest, "Knee", 0), {0, 45, 0}));
  EXPECT_TRUE(IsAt(WorldAt(document, "Knee", 1), {0, 20, 0}));
  EXPECT_TRUE(IsTurnedAs(WorldAt(document, "Knee", 1), Turn('X', 60)));
  EXPECT_EQ(document.clips.at(0).tracks.at({"Knee", v1::CHANNEL_ROTATION})->size(), 1);
}

TEST(FbxRest, IsTheFirstSkinsWithAWarningThatNamesTheJointsOnWhichSkinsDisagree) {
  Scene scene;
  const int64_t body = scene.Geometry(scene.Node("Body", 0, {}, "Mesh"));
  const int64_t coat = scene.Geometry(scene.Node("Coat", 0, {}, "Mesh"));
  for (const auto& [name, change] : {std::pair("Moved", Move(0.1, 0, 0)),
                                     {"Turned", Turn('Z', 0.1)},
                                     {"Scaled", Scale(1, 1.01, 1)},
                                     {"Rounded", Move(0.001, 0, 0) * Turn('X', 0.001)}}) {
    const int64_t bone = scene.Node(name, 0);
    scene.Bind(body, bone, Move(0, 90, 0));
    scene.Bind(coat, bone, Move(0, 90, 0) * change);
  }
  Warnings warnings;
  const Document document = Read(scene, {}, &warnings);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr(R"(disagree on the bind pose of "Moved", "Scaled" and "Turned", so)")));
  EXPECT_TRUE(IsAt(WorldAt(document, "Moved", 0), {0, 90, 0}));
}

TEST(FbxJoints, LeaveOutANodeThatKeyreelMadeUpOnlyUntilSomeoneMakesMoreOfIt) {
  Scene scene;
  const int64_t arm = scene.Node("Arm", 0);
  const auto add = [&](const std::string& name, double x) {
    const int64_t node = scene.Node(name, arm, {P("KeyreelPart", "KString", {"Part"}), Vector(kT, x, 0, 0)}, "Mesh");
    scene.Geometry(node);
    return node;
  };
  add("Untouched", 0);
  add("Moved", 1);
  scene.Animate(add("Animated", 0), kT, {{"X", {{0, 0}, {1, 1}}}});
  scene.Node("Child", add("Parent", 0));
  EXPECT_THAT(JointNames(Read(scene)), ElementsAre("Arm", "Moved", "Animated", "Parent", "Child"));
}

TEST(FbxRest, OfAPosedAnimationFileDoesNotChangeItsMotionOnTheCharacter) {
  Scene character;
  character.Node("Knee", character.Node("Hips", 0, {Vector(kT, 0, 90, 0)}), {Vector(kT, 0, -40, 0)});
  Scene crouch;
  const int64_t hips = crouch.Node("Hips", 0, {Vector(kT, 0, 50, 0), Vector("Lcl Rotation", 0, 0, 90)});
  crouch.Node("Knee", hips, {Vector(kT, 0, -40, 0)});
  crouch.Animate(hips, kT, {{"Y", {{0, 50}, {1, 50}}}});
  const Document posed = Read(crouch);
  // It is constant and equal to this file's rest, but not to the character's.
  EXPECT_EQ(posed.clips.at(0).tracks.at({"Hips", v1::CHANNEL_TRANSLATION})->size(), 2);
  Document bound = Read(character);
  bound.clips = {Must(Bind(posed.clips[0], posed.skeleton, bound.skeleton))};
  EXPECT_TRUE(IsAt(WorldAt(bound, "Knee", 0.5), {40, 50, 0}));
}

TEST(FbxModels, TellHowToAttachMeshes) {
  Scene scene;
  const int64_t hips = scene.Node("Hips", 0);
  const int64_t body =
      scene.Geometry(scene.Node("Body", 0, {Vector(kT, 0, 0, 7), Vector("GeometricTranslation", 1, 2, 3)}, "Mesh"));
  scene.Bind(body, hips, Move(0, 90, 0));
  scene.Morph(body, "Smile", 25);
  const FbxAnimation animation = Must(ReadBytes(scene.Binary()));
  EXPECT_TRUE(animation.has_geometry);
  EXPECT_EQ(animation.scene_to_keyreel, Scale(0.01, 0.01, 0.01));
  const FbxModel& model = animation.models.at(1);
  EXPECT_EQ(model.joint, "");
  EXPECT_EQ(model.geometric, Move(1, 2, 3));
  EXPECT_NEAR(model.world[3].z, 7, 1e-5);
  EXPECT_EQ(model.clusters.at(0).mesh_to_bone, Move(0, -90, 0));
  EXPECT_EQ(animation.models.at(model.clusters[0].model).joint, "Hips");
  EXPECT_EQ(model.morphs.at(0).default_weight, 0.25);
}

TEST(FbxMorphs, AreCurvesFromZeroToOneQualifiedOnlyWhereAmbiguous) {
  Scene scene;
  const int64_t face = scene.Geometry(scene.Node("Face", 0, {}, "Mesh"));
  scene.Animate(scene.Morph(face, "Shapes.Smile"), "DeformPercent", {{"DeformPercent", {{0, 0}, {1, 100}}}});
  scene.Animate(scene.Morph(face, "Blink"), "DeformPercent", {{"DeformPercent", {{0, 80}}}});
  scene.Morph(scene.Geometry(scene.Node("Lashes", 0, {}, "Mesh")), "Blink", 30);
  scene.Morph(face, "Old.Frown");
  scene.Animate(face, "Frown", {{"Frown", {{0, 10}}}});
  const Clip clip = Read(scene).clips.at(0);
  EXPECT_EQ(clip.curves.size(), 4);
  EXPECT_NEAR(CurveAt(clip, "Shapes.Smile", 0.25), 0.25, 1e-6);
  EXPECT_NEAR(CurveAt(clip, "Face.Blink", 0), 0.8, 1e-6);
  EXPECT_NEAR(CurveAt(clip, "Lashes.Blink", 0), 0.3, 1e-6);
  EXPECT_NEAR(CurveAt(clip, "Old.Frown", 0), 0.1, 1e-6);
  EXPECT_THAT(clip.curve_kinds, testing::Each(Pair(testing::_, v1::CURVE_KIND_MORPH)));
}

TEST(FbxMorphs, OfVersionSevenPointOneArePartOfTheirGeometry) {
  Scene scene;
  scene.version = 7100;
  const int64_t face = scene.Add("Geometry", "", "Mesh", {P("Smile", "Number", {0.0})}, {{"Shape", {"Smile"}}});
  scene.Connect(face, scene.Node("Face", 0, {}, "Mesh"));
  scene.Animate(face, "Smile", {{"Smile", {{0, 0}, {1, 100}}}});
  EXPECT_NEAR(CurveAt(Read(scene).clips.at(0), "Smile", 0.25), 0.25, 1e-6);
}

TEST(FbxAttributes, AreCurvesIfAnimatedAndOtherwiseKeepTheirType) {
  Scene scene;
  const int64_t hips = scene.Node(
      "Hips", 0,
      {P("Speed", "Number", {0.0}, "A+U"), P("Aim", "Vector", {0.0, 0.0, 0.0}, "A+U"),
       P("Count", "Integer", {int64_t{4}, int64_t{1}, int64_t{10}}, "A+U"), P("Heavy", "Bool", {int64_t{1}}, "A+U"),
       P("Mass", "Number", {0.1}, "A+U"), P("Note", "KString", {"say \"hi\"; {ok}"}, "U"),
       P("Tint", "ColorAndAlpha", {1.0, 0.5, 0.0, 0.25}, "A+U"), P("currentUVSet", "KString", {"map1"}, "U")});
  scene.Animate(hips, "Speed", {{"Speed", {{0, 2}, {1, 4}}}});
  scene.Animate(hips, "Aim", {{"Y", {{0, 0}, {1, 8}}}}, 5);
  const Clip clip = Read(scene).clips.at(0);
  const auto kind = v1::CURVE_KIND_ATTRIBUTE;
  EXPECT_THAT(clip.curve_kinds, ElementsAre(Pair("Hips.Aim.X", kind), Pair("Hips.Aim.Y", kind),
                                            Pair("Hips.Aim.Z", kind), Pair("Hips.Speed", kind)));
  EXPECT_EQ(CurveAt(clip, "Hips.Speed", 0.5), 3);
  EXPECT_EQ(CurveAt(clip, "Hips.Aim.X", 0.5), 5);
  EXPECT_EQ(CurveAt(clip, "Hips.Aim.Y", 0.5), 4);
  ASSERT_EQ(clip.attributes.size(), 5);
  EXPECT_EQ(clip.attributes[0].integer(), 4);
  EXPECT_TRUE(clip.attributes[1].flag());
  EXPECT_EQ(clip.attributes[2].number(), 0.1);
  EXPECT_EQ(clip.attributes[3].text(), "say \"hi\"; {ok}");
  EXPECT_THAT(clip.attributes[4].numbers().values(), ElementsAre(1, 0.5, 0, 0.25));
}

TEST(FbxWarnings, NameWhatIsNotCarried) {
  Scene scene;
  scene.Add("Constraint", "Aim", "Aim");
  scene.Node("Lens", 0, {}, "Camera");
  scene.Node("Knee", 0, {Whole("RotationActive", 1), Whole("RotationMaxY", 1)});
  scene.Animate(scene.Node("Hips", 0), "Visibility", {{"Visibility", {{0, 1, kStep}, {1, 0, kStep}}}});
  Warnings warnings;
  Read(scene, {}, &warnings);
  EXPECT_THAT(warnings, UnorderedElementsAre(HasSubstr("constraints"), HasSubstr("cameras"), HasSubstr("Visibility"),
                                             HasSubstr("limits")));
}

TEST(FbxFiles, AreTheSameHoweverTheyAreSaved) {
  Scene scene = Walk();
  ExpectWalk("\xEF\xBB\xBF" + absl::StrReplaceAll(scene.Ascii(), {{"\n", "\r\n"}}));
  ExpectWalk(absl::StrReplaceAll(scene.Ascii(), {{"\n", "\r"}}));
  ExpectWalk(absl::StrReplaceAll(scene.Ascii(), {{"\n", " ; }\n\n"}, {",", "\n,"}}));
  ExpectWalk(absl::StrReplaceAll(scene.Ascii(), {{"é", "\xE9"}}));
  ExpectWalk(scene.Binary(false));
  scene.version = 7500;
  ExpectWalk(scene.Binary());
}

TEST(FbxFiles, OlderThanSevenAreRefusedWithTheirVersionAndTheWayOut) {
  Scene scene = Walk();
  scene.version = 6100;
  for (const std::string& bytes : {scene.Ascii(), scene.Binary()}) {
    EXPECT_ERROR(ReadBytes(bytes), kInvalidArgument, "FBX 6.1");
    EXPECT_ERROR(ReadBytes(bytes), kInvalidArgument, "Export it again");
  }
}

TEST(FbxFiles, CutAnywhereAreNeverSilentlyAccepted) {
  for (const std::string& bytes : {Walk().Ascii(), Walk().Binary()}) {
    // A last line ending, or a footer's padding, says nothing.
    for (size_t length = 0; length < bytes.size() - (bytes[0] == ';' ? 1 : 16); ++length) {
      Warnings warnings;
      if (ReadBytes(bytes.substr(0, length), {}, &warnings).ok()) {
        EXPECT_THAT(warnings, ElementsAre(HasSubstr("cut short"))) << length;
      }
    }
  }
}

TEST(FbxErrors, GiveTheirPlace) {
  const std::string text = "FBXHeaderExtension: {\n\tFBXVersion: 7400\n}\nObjects: {\n\tModel: 1, \"Model::A\n";
  EXPECT_ERROR(AboutFile("a.fbx", ReadBytes(text).status()), kInvalidArgument, "a.fbx:5: text in quotes has no end");
  EXPECT_ERROR(ReadBytes(Walk().Binary().substr(0, 45)), kInvalidArgument, "at byte 27");
  EXPECT_ERROR(ReadBytes("PK\3\4"), kInvalidArgument, "does not start as an FBX file");
}

TEST(FbxErrors, RefuseWhatCannotBePlayed) {
  const auto keyed = [](const std::vector<Key>& keys) {
    Scene scene;
    scene.Animate(scene.Node("Hips", 0), kT, {{"X", keys}});
    return scene;
  };
  EXPECT_ERROR(ReadBytes(keyed({{1, 0}, {0, 1}}).Binary()), kInvalidArgument, "not in time order");
  EXPECT_ERROR(ReadBytes(keyed({{0, NAN}}).Ascii()), kInvalidArgument, "not a number");
  EXPECT_ERROR(ReadBytes(keyed({{0, 0, kUser, NAN}, {1, 0}}).Binary()), kInvalidArgument, "tangent");
  EXPECT_ERROR(ReadBytes(absl::StrReplaceAll(Walk().Ascii(), {{"KeyTime: *2", "KeyTime: *3"}})), kInvalidArgument,
               "should have 3 numbers");
  Scene loop;
  const int64_t first = loop.Add("Model", "A", "Null");
  loop.Connect(first, loop.Node("B", first));
  EXPECT_ERROR(ReadBytes(loop.Binary()), kInvalidArgument, "cycle");
  Scene flat = Walk();
  flat.settings = {Whole("UpAxis", 0)};
  EXPECT_ERROR(ReadBytes(flat.Binary()), kInvalidArgument, "axes");
}

TEST(FbxLimits, RefuseDeepNesting) {
  Scene scene = Walk();
  Entry deep{"Deep"};
  for (int depth = 0; depth < 100; ++depth) deep = Entry{"Deep", {}, {deep}};
  scene.header = {deep};
  EXPECT_ERROR(ReadBytes(scene.Ascii()), kInvalidArgument, "deep");
  EXPECT_ERROR(ReadBytes(scene.Binary()), kInvalidArgument, "deep");
}

TEST(FbxLimits, RefuseArraysThatClaimTooMuchButNeverInflateGeometry) {
  const auto claiming = [](const std::string& array, const std::string& count) {
    Scene scene = Walk();
    scene.Add("Geometry", "", "Mesh", {}, {{"Vertices", {std::vector<double>(9)}}});
    std::string bytes = scene.Binary();
    return ReadBytes(bytes.replace(bytes.find(array) + array.size() + 1, 4, count));
  };
  EXPECT_ERROR(claiming("KeyTime", "\xFF\xFF\xFF\x7F"), kInvalidArgument, "the limit is");
  EXPECT_ERROR(claiming("KeyTime", {"\0\0\x40\0", 4}), kInvalidArgument, "inflates to far more");
  EXPECT_ERROR(claiming("KeyTime", {"\3\0\0\0", 4}), kInvalidArgument, "does not inflate");
  EXPECT_OK(claiming("Vertices", "\xFF\xFF\xFF\x7F"));
}

glm::dvec3 Centimetres(const json& joint) {
  const std::vector<double> it = joint["position"];
  return 100.0 * glm::dvec3(it[0], it[1], it[2]);
}

void ExpectSamples(const Document& document, size_t clip, const json& samples) {
  glm::dvec3 least(HUGE_VAL);
  glm::dvec3 most(-HUGE_VAL);
  for (const json& sample : samples) {
    for (const json& joint : sample["joints"]) {
      least = glm::min(least, Centimetres(joint));
      most = glm::max(most, Centimetres(joint));
    }
  }
  const double tolerance = 5e-4 * glm::distance(least, most) + 5e-4;
  const JointIndex joints = IndexJoints(document.skeleton);
  for (const json& sample : samples) {
    for (const auto& joint : sample["joints"].items()) {
      if (joints.contains(joint.key())) {
        EXPECT_TRUE(IsAt(WorldAt(document, joint.key(), sample["time"], clip), Centimetres(joint.value()), tolerance))
            << joint.key();
      } else {
        EXPECT_EQ(joint.value(), samples[0]["joints"][joint.key()]) << joint.key() << " moves, but is no joint";
      }
    }
    const json morphs = sample.value("morphs", json::object());
    for (const auto& morph : morphs.items()) {
      EXPECT_NEAR(CurveAt(document.clips[clip], morph.key(), sample["time"]), morph.value(), 2e-3);
    }
  }
}

TEST(FbxCorpus, PlaysAsAnIndependentReaderSays) {
  if (CorpusDirectory().empty()) GTEST_SKIP() << "There is no corpus.";
  const json all = json::parse(Must(ReadWholeFile(CorpusDirectory() / "expected.json")));
  int posed = 0;
  for (const auto& entry : all.items()) {
    if (!absl::StartsWith(entry.key(), "fbx/")) continue;
    SCOPED_TRACE(entry.key());
    const auto animation = ReadBytes(Must(ReadWholeFile(CorpusDirectory() / entry.key())), Animated());
    if (entry.value().contains("may_refuse")) {
      EXPECT_ERROR(animation, kInvalidArgument, entry.value()["may_refuse"]);
      continue;
    }
    const Document document = Must(animation).document;
    for (const json& want : entry.value()["clips"]) {
      const size_t clip = Must(FindClip(document, want["name"].get<std::string>()));
      if (!want.contains("samples")) continue;
      EXPECT_NEAR(document.clips[clip].length, want["duration"], 1e-4);
      ExpectSamples(document, clip, want["samples"]);
      ++posed;
    }
  }
  EXPECT_GT(posed, 0);
}

}  // namespace
}  // namespace keyreel::fbx_test
