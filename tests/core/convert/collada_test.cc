#include <cmath>

#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "tests/core/convert/fixtures.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string Source(const std::string& id, const std::string& numbers, int stride = 1) {
  const auto count = 1 + std::count(numbers.begin(), numbers.end(), ' ');
  const char* params =
      stride == 16  ? R"(<param name="TRANSFORM" type="float4x4"/>)"
      : stride == 3 ? R"(<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>)"
      : stride == 2 ? R"(<param name="S" type="float"/><param name="T" type="float"/>)"
                    : R"(<param name="X" type="float"/>)";
  return absl::Substitute(R"(<source id="$0"><float_array id="$0-array" count="$1">
      $2
    </float_array><technique_common><accessor source="#$0-array" count="$3" stride="$4">$5</accessor></technique_common></source>)",
                          id, count, numbers, count / stride, stride, params);
}

std::string Names(const std::string& id, const std::string& names, const std::string& tag = "Name_array") {
  return absl::Substitute(R"(<source id="$0"><$1 id="$0-array" count="$2">$3</$1><technique_common>
    <accessor source="#$0-array" count="$2"><param name="JOINT" type="name"/></accessor></technique_common></source>)",
                          id, tag, 1 + std::count(names.begin(), names.end(), ' '), names);
}

struct Channel {
  std::string id;
  std::string target;
  std::string times;
  std::string values;
  int stride = 1;
  std::string interpolation = "LINEAR";
  std::string in;
  std::string out;
};

std::string Animations(const std::vector<Channel>& channels) {
  std::string text = "<library_animations>";
  for (const Channel& it : channels) {
    const std::string tangents =
        it.in.empty() ? "" : Source(it.id + "-in", it.in, 2) + Source(it.id + "-out", it.out, 2);
    const std::string inputs = it.in.empty() ? ""
                                             : absl::Substitute(R"(<input semantic="IN_TANGENT" source="#$0-in"/>
      <input semantic="OUT_TANGENT" source="#$0-out"/>)",
                                                                it.id);
    text += absl::Substitute(R"(<animation id="$0">$1$2$3$4<sampler id="$0-sampler">
      <input semantic="INPUT" source="#$0-times"/><input semantic="OUTPUT" source="#$0-values"/>
      <input semantic="INTERPOLATION" source="#$0-how"/>$5</sampler><channel source="#$0-sampler" target="$6"/></animation>)",
                             it.id, Source(it.id + "-times", it.times), Source(it.id + "-values", it.values, it.stride),
                             Names(it.id + "-how", it.interpolation), tangents, inputs, it.target);
  }
  return text + "</library_animations>";
}

std::string Collada(const std::string& nodes, const std::string& libraries = "", const std::string& asset = "") {
  return absl::Substitute(R"(<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset>$0</asset>
$1
<library_visual_scenes><visual_scene id="scene">$2</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>)",
                          asset, libraries, nodes);
}

std::string Triangle(const std::string& id, const std::string& positions = "0 0 0 1 0 0 0 2 0") {
  return absl::Substitute(R"(<geometry id="$0" name="$0"><mesh>$1$2
    <vertices id="$0-v"><input semantic="POSITION" source="#$0-p"/></vertices>
    <triangles count="1" material="slot"><input semantic="VERTEX" source="#$0-v" offset="0"/>
    <input semantic="TEXCOORD" source="#$0-uv" offset="0" set="0"/><p> 0 1 2 </p></triangles></mesh></geometry>)",
                          id, Source(id + "-p", positions, 3), Source(id + "-uv", "0 0 1 0 0 0.25", 2));
}

std::string Geometries(const std::string& list) { return "<library_geometries>" + list + "</library_geometries>"; }

const std::string kArm = R"(<node id="arm.id" name="Arm"><translate sid="move">0 0 0</translate>
  <rotate sid="z">0 0 1 0</rotate><rotate sid="x">1 0 0 0</rotate><scale sid="size">1 1 1</scale>
  <node id="hand" name="Hand"><translate>1 0 0</translate></node></node>)";

const std::string kZUpCentimetres = R"(<unit meter="0.01"/><up_axis>Z_UP</up_axis>)";

// Bound with Tip 1 above Root, and held with it 3 above. The triangle is bound 5 along X.
const std::string kBones = R"(<node id="root" sid="a" name="Root"><rotate sid="z">0 0 1 0</rotate>
  <node id="tip" sid="b" name="Tip"><translate>0 3 0</translate></node></node>
  <node id="body" name="Body"><translate>9 9 9</translate>
  <instance_controller url="#skin"><skeleton>#root</skeleton></instance_controller></node>)";

std::string Skin(const std::string& weights = "<vcount>1 2 1</vcount><v>0 0 0 1 1 1 1 0</v>",
                 const std::string& of = "triangle") {
  return absl::Substitute(R"(<library_controllers><controller id="skin"><skin source="#$0">
    <bind_shape_matrix>1 0 0 5 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix>$1$2$3
    <joints><input semantic="JOINT" source="#joints"/><input semantic="INV_BIND_MATRIX" source="#binds"/></joints>
    <vertex_weights count="3"><input semantic="JOINT" source="#joints" offset="0"/>
    <input semantic="WEIGHT" source="#weights" offset="1"/>$4</vertex_weights></skin></controller></library_controllers>)",
                          of, Names("joints", "a b"),
                          Source("binds", "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1 1 0 0 0 0 1 0 -1 0 0 1 0 0 0 0 1", 16),
                          Source("weights", "1 0.5"), weights);
}

std::string Textured(const std::string& image) {
  return Collada(
      R"(<node name="Prop"><instance_geometry url="#triangle"><bind_material><technique_common>
    <instance_material symbol="slot" target="#paint"/></technique_common></bind_material></instance_geometry></node>)",
      absl::Substitute(R"(<library_images><image id="image"><init_from>$0</init_from></image></library_images>
    <library_effects><effect id="effect"><profile_COMMON><technique sid="t"><lambert><diffuse>
    <texture texture="image" texcoord="UV0"/></diffuse></lambert></technique></profile_COMMON></effect></library_effects>
    <library_materials><material id="paint" name="Paint"><instance_effect url="#effect"/></material></library_materials>$1)",
                       image, Geometries(Triangle("triangle"))));
}

class ColladaTest : public ConvertTest {
 protected:
  Document ReadText(const std::string& text) { return Must(Read("take.dae", text)); }
  Document ReadArm(const std::vector<Channel>& channels) { return ReadText(Collada(kArm, Animations(channels))); }
};

TEST_F(ColladaTest, NamesJointsByNameAndTheClipAfterTheFileAndInventsNoMesh) {
  const Document document = ReadArm({{"a", "arm.id/move.X", "0 1", "0 1"}});
  EXPECT_THAT(JointNames(document), ElementsAre("Arm", "Hand"));
  ASSERT_EQ(document.clips.size(), 1);
  EXPECT_EQ(document.clips[0].name, "take");
  EXPECT_TRUE(document.clips[0].name_is_provenance);
  EXPECT_EQ(document.mesh, nullptr);
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(ColladaTest, TellsDuplicateAndMissingNamesApartAndKeepsEachTrackOnItsNode) {
  const Document document = ReadText(Collada(
      R"(<node name="Left"><node id="a" name="Hand"/><node/></node>
         <node name="Right"><node id="b" name="Hand"><translate sid="t">0 0 0</translate></node></node>)",
      Animations({{"c", "b/t", "0 1", "0 0 0 1 2 3", 3}})));
  EXPECT_THAT(JointNames(document), ElementsAre("Left", "Hand", "Left.1", "Right", "Right/Hand"));
  EXPECT_THAT(JointAt(document, "Right/Hand", 1).position, IsAt(1, 2, 3));
  EXPECT_THAT(JointAt(document, "Hand", 1).position, IsAt(0, 0, 0));
}

TEST_F(ColladaTest, StartsAtTheFirstKeyAndKeepsItsFrameNumber) {
  const Clip clip = ReadArm({{"a", "arm.id/move.X", "0.416667 0.458333 1.41667", "0 1 2"}}).clips.at(0);
  EXPECT_EQ(clip.frame_rate, (FrameRate{24, 1}));
  EXPECT_EQ(clip.first_frame, 10);
  EXPECT_EQ(clip.length, 1);
  EXPECT_EQ(clip.tracks.at({"Arm", v1::CHANNEL_TRANSLATION})->times()[1], 1.0 / 24);
}

TEST_F(ColladaTest, TurnsTheLongWayBetweenKeysFarApart) {
  for (const double degrees : {180.0, 270.0, 360.0, -1080.0}) {
    const Document document = ReadArm({{"a", "arm.id/z.ANGLE", "0 1", absl::StrCat("0 ", degrees)}});
    for (const double time : {0.1, 0.37, 0.5, 0.9}) {
      EXPECT_THAT(JointAt(document, "Arm", time).rotation, IsTurned(degrees * time, kZ)) << degrees << ' ' << time;
    }
  }
}

TEST_F(ColladaTest, FollowsTwoAnglesInTheirOrderBetweenKeysToo) {
  const Document document = ReadArm({{"a", "arm.id/z.ANGLE", "0 1", "0 90"}, {"b", "arm.id/x.ANGLE", "0 1", "0 100"}});
  for (const double time : {0.13, 0.5, 0.77, 1.0}) {
    const glm::dquat turn = JointAt(document, "Hand", time).rotation;
    EXPECT_THAT(glm::angleAxis(glm::radians(-90 * time), kZ) * turn, IsTurned(100 * time, kX));
  }
}

TEST_F(ColladaTest, SplitsMatrixKeysAndTurnsSteadilyBetweenThem) {
  const Document document = ReadText(Collada(
      R"(<node id="n" name="N"><matrix sid="m">1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</matrix></node>)",
      Animations({{"a", "n/m", "0 1", "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1 0 -3 0 4 2 0 0 6 0 0 1 8 0 0 0 1", 16}})));
  EXPECT_THAT(JointAt(document, "N", 1).own_scale, IsAt(2, 3, 1));
  EXPECT_THAT(JointAt(document, "N", 0.25).rotation, IsTurned(22.5, kZ));
  EXPECT_THAT(JointAt(document, "N", 0.5).position, IsAt(2, 3, 4));
}

TEST_F(ColladaTest, HoldsSteppedKeysWhileOtherChannelsMoveOn) {
  const Document document =
      ReadArm({{"a", "arm.id/move.X", "0 1 2", "0 5 7", 1, "STEP STEP STEP"}, {"b", "arm.id/move.Y", "0 1", "0 1"}});
  EXPECT_THAT(JointAt(document, "Arm", 0.999).position, IsAt(0, 0.999, 0));
  EXPECT_THAT(JointAt(document, "Arm", 1).position, IsAt(5, 1, 0));
  EXPECT_THAT(JointAt(document, "Arm", 1.999).position, IsAt(5, 1, 0));
  EXPECT_THAT(JointAt(document, "Arm", 2).position, IsAt(7, 1, 0));
}

TEST_F(ColladaTest, FollowsBezierAndHermiteKeys) {
  const Document document = ReadArm({{"a", "arm.id/move.X", "0 1", "0 1", 1, "BEZIER BEZIER", "0 0 0.9 1", "0.5 0 1 1"},
                                     {"b", "arm.id/move.Y", "0 1", "0 1", 1, "HERMITE HERMITE", "1 0 1 2", "1 0 1 2"}});
  for (const double s : {0.2, 0.5, 0.9}) {
    const double time = 3 * (1 - s) * (1 - s) * s * 0.5 + 3 * (1 - s) * s * s * 0.9 + s * s * s;
    EXPECT_THAT(JointAt(document, "Arm", time).position, IsAt(3 * s * s - 2 * s * s * s, time * time, 0));
  }
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(ColladaTest, WarnsOfWhatItCannotFollow) {
  ReadArm({{"a", "arm.id/move.X", "0 1", "0 1", 1, "BSPLINE BSPLINE"},
           {"b", "arm.id/move.Y", "0 1", "0 1", 1, "BEZIER BEZIER"},
           {"c", "arm.id/visibility", "0 1", "0 1"}});
  EXPECT_THAT(warnings_,
              ElementsAre(HasSubstr("BSPLINE"), HasSubstr("without their tangents"), HasSubstr("visibility")));
}

TEST_F(ColladaTest, ConvertsTheUnitAndTheUpAxisUnlessTold) {
  const std::string text = Collada(
      R"(<node id="n" name="N"><translate sid="t">0 0 0</translate><instance_geometry url="#triangle"/></node>)",
      Geometries(Triangle("triangle")) + Animations({{"a", "n/t", "0 1", "0 0 0 100 200 300", 3}}), kZUpCentimetres);
  EXPECT_THAT(VerticesAt(ReadText(text), 1), ElementsAre(IsAt(1, 3, -2), IsAt(1.01, 3, -2), IsAt(1, 3, -2.02)));
  EXPECT_THAT(JointAt(ReadText(text), "N", 1).rotation, IsTurned(-90, kX));
  options_.import.set_convert_scene(false);
  EXPECT_THAT(JointAt(ReadText(text), "N", 1).position, IsAt(1, 2, 3));
  options_.import.set_convert_scene(true);
  options_.import.set_convert_scene_unit(false);
  EXPECT_THAT(JointAt(ReadText(text), "N", 1).position, IsAt(100, 300, -200));
  const std::string x_up =
      Collada(R"(<node name="N"><translate>1 2 3</translate></node>)", "", "<up_axis>X_UP</up_axis>");
  EXPECT_THAT(JointAt(ReadText(x_up), "N", 0).position, IsAt(-2, 1, 3));
}

TEST_F(ColladaTest, CutsEachAnimationClipFromASharedTimeline) {
  const Document document = ReadText(Collada(kArm, Animations({{"a", "arm.id/move.X", "0 4", "0 8"}}) + R"(
    <library_animation_clips>
      <animation_clip name="Start" start="0" end="1"><instance_animation url="#a"/></animation_clip>
      <animation_clip name="Empty"/>
      <animation_clip name="Stop" start="2" end="4"><instance_animation url="#a"/></animation_clip>
    </library_animation_clips>)"));
  ASSERT_EQ(document.clips.size(), 3);
  EXPECT_EQ(document.clips[0].length, 1);
  EXPECT_THAT(JointAt(document, "Arm", 1).position, IsAt(2, 0, 0));
  EXPECT_TRUE(keyreel::IsEmpty(document.clips[1]));
  EXPECT_EQ(document.clips[2].name, "Stop");
  EXPECT_THAT(JointAt(document, "Arm", 0.5, 2).position, IsAt(5, 0, 0));
}

TEST_F(ColladaTest, MakesOneClipOfChannelsOfAnyLengthAndAnotherWhereATargetComesAgain) {
  const Document document = ReadArm({{"a", "arm.id/move.X", "0 1", "0 1"},
                                     {"b", "arm.id/move.Y", "0 2", "0 4"},
                                     {"c", "arm.id/move.X", "0 1", "0 9"}});
  ASSERT_EQ(document.clips.size(), 2);
  EXPECT_THAT(JointAt(document, "Arm", 2).position, IsAt(1, 4, 0));
  EXPECT_THAT(JointAt(document, "Arm", 1, 1).position, IsAt(9, 0, 0));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("read as 2 clips")));
}

TEST_F(ColladaTest, RestsInTheBindPoseAndKeysAJointThatIsHeldElsewhere) {
  const std::string text =
      Collada(kBones, Geometries(Triangle("triangle")) + Skin() + Animations({{"a", "root/z.ANGLE", "0 1", "0 90"}}));
  const Document document = ReadText(text);
  EXPECT_THAT(JointNames(document), ElementsAre("Root", "Tip"));
  EXPECT_THAT(document.skeleton.joints[1].rest.translation, IsAt(0, 1, 0));
  EXPECT_EQ(document.clips[0].tracks.at({"Tip", v1::CHANNEL_TRANSLATION})->size(), 1);
  EXPECT_THAT(VerticesAt(document, 1), ElementsAre(IsAt(0, 5, 0), IsAt(-1, 6, 0), IsAt(-4, 5, 0)));
  options_.mesh = false;
  const Document bare = ReadText(text);
  EXPECT_EQ(Difference({bare.skeleton, bare.mesh, bare.clips[0]}, {document.skeleton, nullptr, document.clips[0]}), "");
}

TEST_F(ColladaTest, SkinsInTheFilesUnitAndAxes) {
  const Document document = ReadText(
      Collada(kBones, Geometries(Triangle("triangle")) + Skin() + Animations({{"a", "root/z.ANGLE", "0 1", "0 90"}}),
              kZUpCentimetres));
  EXPECT_THAT(VerticesAt(document, 1), ElementsAre(IsAt(0, 0, -0.05), IsAt(-0.01, 0, -0.06), IsAt(-0.04, 0, -0.05)));
}

TEST_F(ColladaTest, LeavesAVertexWithNoJointWhereItWasBound) {
  const Document document =
      ReadText(Collada(kBones, Geometries(Triangle("triangle")) + Skin("<vcount>1 0 1</vcount><v>-1 0 1 0</v>")));
  EXPECT_THAT(VerticesAt(document, 0), ElementsAre(IsAt(5, 0, 0), IsAt(6, 0, 0), IsAt(5, 2, 0)));
  EXPECT_THAT(warnings_, testing::Contains(HasSubstr("have no skin weights")));
}

TEST_F(ColladaTest, AnimatesAMorphUnderASkin) {
  const std::string morph =
      absl::Substitute(R"(<library_controllers><controller id="morph"><morph source="#triangle">$0$1
    <targets><input semantic="MORPH_TARGET" source="#shapes"/><input semantic="MORPH_WEIGHT" source="#amounts"/></targets>
    </morph></controller></library_controllers>)",
                       Names("shapes", "Wide Tall", "IDREF_array"), Source("amounts", "0.5 0"));
  const Document document =
      ReadText(Collada(kBones, Geometries(Triangle("triangle") + Triangle("Wide", "0 0 0 3 0 0 0 2 0") +
                                          Triangle("Tall", "0 0 0 1 0 0 0 6 0")) +
                                   morph + Skin("<vcount>1 1 1</vcount><v>0 0 0 0 0 0</v>", "morph") +
                                   Animations({{"a", "amounts(1)", "0 1", "0 1"}})));
  EXPECT_EQ(KindOfCurve(document.clips.at(0), "Tall"), v1::CURVE_KIND_MORPH);
  EXPECT_THAT(VerticesAt(document, 0.25), ElementsAre(IsAt(5, 0, 0), IsAt(7, 0, 0), IsAt(5, 3, 0)));
}

TEST_F(ColladaTest, FindsATextureBesideTheFileWhereverTheArtistHadIt) {
  const fs::path image = fs::canonical(folder_.Write("Textures/skin tone.png", kPng));
  for (const char* name : {"Textures/skin%20tone.png", "file:///C:/Art/hero/Skin Tone.PNG", "..\\old\\skin tone.png"}) {
    const Document document = ReadText(Textured(name));
    const v1::Mesh& mesh = document.mesh->data();
    ASSERT_EQ(mesh.images_size(), 1) << name;
    EXPECT_EQ(mesh.images(0).data(), kPng);
    EXPECT_EQ(mesh.materials(0).name(), "Paint");
    EXPECT_TRUE(mesh.materials(0).has_base_color_texture());
    EXPECT_THAT(mesh.parts(0).geometry().uv_sets(0).values(), ElementsAre(0, 1, 1, 1, 0, 0.75));
    EXPECT_THAT(document.side_files, ElementsAre(image));
    EXPECT_THAT(warnings_, IsEmpty());
  }
}

TEST_F(ColladaTest, WarnsOfATextureThatIsMissingOutsideItsFolderOrNoImage) {
  const fs::path outside = folder_.Write("outside.png", kPng);
  folder_.Write("inner/notes.txt", "words");
  fs::create_symlink(outside, folder_ / "inner/link.png");
  for (const std::string& name :
       std::vector<std::string>{"absent.png", "../outside.png", outside, "link.png", "notes.txt"}) {
    const Document document = Must(Read("inner/take.dae", Textured(name)));
    EXPECT_EQ(document.mesh->data().images_size(), 0) << name;
    EXPECT_THAT(warnings_, ElementsAre(HasSubstr(fs::path(name).filename().string())));
  }
}

TEST_F(ColladaTest, ReadsAFileAsPeopleSaveIt) {
  const std::string text =
      Collada(kBones, Geometries(Triangle("triangle")) + Skin() + Animations({{"a", "root/z.ANGLE", "0 1", "0 90"}}));
  const Document clean = ReadText(text);
  std::string utf16 = "\xFF\xFE";
  for (const char letter : text) utf16 += {letter, '\0'};
  for (const std::string& variant : {"\xEF\xBB\xBF" + absl::StrReplaceAll(text, {{"\n", "\r\n"}}), utf16,
                                     absl::StrReplaceAll(text, {{">", ">\n\t "}}),
                                     absl::StrReplaceAll(text, {{"0.5", "0,5"}, {"0 3 0", "0 3,0 0"}})}) {
    const Document document = Must(Read("Übung 1/take.DAE", variant));
    EXPECT_EQ(Difference({document.skeleton, document.mesh, document.clips.at(0)},
                         {clean.skeleton, clean.mesh, clean.clips[0]}),
              "");
  }
}

TEST_F(ColladaTest, RefusesDamageWithItsLine) {
  const std::string text = Collada(kArm, Animations({{"a", "arm.id/move.X", "0 1 2", "4 5 6"}}));
  const auto changed = [&](const std::string& from, const std::string& to) {
    return Read("take.dae", absl::StrReplaceAll(text, {{from, to}}));
  };
  EXPECT_ERROR(Read("take.dae", text.substr(0, text.find("0 1 2"))), kInvalidArgument,
               "take.dae:5: its XML is cut short");
  EXPECT_ERROR(changed("0 1 2", "0 one 2"), kInvalidArgument, "take.dae:4: <float_array> holds \"one\"");
  EXPECT_ERROR(changed("4 5 6", "4 nan 6"), kInvalidArgument, "not a usable number");
  EXPECT_ERROR(changed("0 1 2", "0 2 1"), kInvalidArgument, "not in time order");
  EXPECT_ERROR(changed("count=\"3\"", "count=\"4000000000\""), kInvalidArgument, "claims 4000000000 items");
  EXPECT_ERROR(changed("#a-values\"", "#gone\""), kInvalidArgument, "\"#gone\", which is not in this file");
  EXPECT_ERROR(changed("COLLADA", "svg"), kInvalidArgument, "not Collada");
  EXPECT_ERROR(Read("take.dae", Collada(R"(<node id="n"><instance_node url="#n"/></node>)")), kInvalidArgument,
               "holds itself");
  EXPECT_ERROR(Read("take.dae", Collada(kBones, Geometries(Triangle("triangle")) +
                                                    Skin("<vcount>1 1 1</vcount><v>0 0 7 0 0 0</v>"))),
               kInvalidArgument, "weights of vertex 1 are damaged");
}

TEST_F(ColladaTest, BoundsTheKeysThatASmallFileCausesButLeavesRoomForALongSpin) {
  const auto spin = [&](const std::string& degrees) {
    return Read("take.dae", Collada(kArm, Animations({{"a", "arm.id/z.ANGLE", "0 1000", "0 " + degrees}})));
  };
  EXPECT_THAT(JointAt(Must(spin("360000")), "Arm", 999.25).rotation, IsTurned(90, kZ));
  EXPECT_ERROR(spin("1e12"), kInvalidArgument, "far more keys");
}

TEST_F(ColladaTest, RefusesDeepNesting) {
  std::string nodes;
  for (const char* tag : {"<node>", "</node>"}) {
    for (int level = 0; level < 100000; ++level) nodes += tag;
  }
  EXPECT_ERROR(Read("take.dae", Collada(nodes)), kInvalidArgument, "nested more than");
}

}  // namespace
}  // namespace keyreel
