#include <algorithm>
#include <cmath>
#include <cstring>

#include <rapidcheck.h>

#include "tests/core/formats/gltf/fixtures.h"
#include "tests/support/composing.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Document Wave() {
  const Bundle bundle = WaveBundle();
  return {.skeleton = bundle.skeleton, .clips = {*bundle.clip}};
}

v1::Mesh Triangle() {
  v1::Mesh mesh = TriangleMesh()->data();
  mesh.mutable_images(0)->set_data(OnePixelPng());
  return mesh;
}

void EraseExtras(json& value) {
  if (value.is_object()) value.erase("extras");
  if (!value.is_structured()) return;
  for (json& member : value) EraseExtras(member);
}

// What a program that knows nothing of Keyreel sees.
Document AsOthersSeeIt(const Document& document) {
  GltfFile file = GltfFile::FromGlb(Export(document));
  EraseExtras(file.json);
  return Must(Import(file.Glb()));
}

void ExpectComesBack(const Document& document) { EXPECT_EQ(Difference(document, Must(Import(Export(document)))), ""); }

// The farthest that a joint strays for others, at times that miss every jump.
double PlaybackError(const Document& document) {
  const Document plain = AsOthersSeeIt(document);
  const JointIndex joints = IndexJoints(plain.skeleton);
  double worst = std::abs(plain.clips[0].length - document.clips[0].length);
  for (int step = 0; step < 200; ++step) {
    const double seconds = (step + 0.37) / 200 * document.clips[0].length;
    const auto wanted = WorldAt(document, 0, seconds);
    const auto got = WorldAt(plain, 0, seconds);
    for (size_t joint = 0; joint < wanted.size(); ++joint) {
      const WorldTransform& it = got[joints.at(document.skeleton.joints[joint].name)];
      worst = std::max(worst, glm::distance(it.position, wanted[joint].position));
    }
  }
  return worst;
}

TEST(GltfWriter, WritesKeysThatGltfHasAsTheyAre) {
  Warnings warnings;
  const GltfFile file = GltfFile::FromGlb(Export(Wave(), &warnings));
  EXPECT_THAT(warnings, IsEmpty());
  const json& animation = file.json["animations"][0];
  EXPECT_EQ(animation["name"], "Wave");
  EXPECT_EQ(animation["channels"][1], json::parse(R"({"sampler": 1, "target": {"node": 0, "path": "translation"}})"));
  EXPECT_EQ(animation["samplers"][0]["input"], animation["samplers"][1]["input"]);
  const json& output = file.json["accessors"][animation["samplers"][1]["output"].get<int>()];
  const size_t offset = file.json["bufferViews"][output["bufferView"].get<int>()]["byteOffset"];
  std::vector<float> values(6);
  std::memcpy(values.data(), &file.buffer[offset], 24);
  EXPECT_THAT(values, ElementsAre(0, 0, 0, 1, 0, 0));
  EXPECT_EQ(file.json["skins"][0]["joints"], json({0, 1, 2}));
}

TEST(GltfWriter, CarriesEverythingElseInExtras) {
  Document document = Wave();
  document.skeleton.sockets = {{"Grip", "Hand", {.translation = {-0.0F, 0.1F, 0}}}};
  Clip& clip = document.clips[0];
  clip.name_is_provenance = clip.complete = true;
  clip.length = 1.1;
  clip.frame_rate = {30000, 1001};
  clip.first_frame = -(int64_t{1} << 40);
  clip.timecode = "01:00:00;00";
  clip.settings.set_loop(false);
  clip.settings.set_priority(v1::PRIORITY_ACTION3);
  clip.events = {{"Début", -0.1, "[-0, \"a\"]"}, {"Step", 1.0 / 3, "", true}};
  clip.keyframes.emplace_back().set_opaque(std::string("\0\xFF", 2));
  clip.curves["Effort"] = MakeTrack(kCurveWidth, {0, 0.1, 0.7}, {-0.0F, 1e-40F, 3e38F}, {v1::EASING_ROBLOX_BOUNCE_IN});
  clip.curve_kinds["Effort"] = v1::CURVE_KIND_MATERIAL;
  v1::JointAttribute& attribute = clip.attributes.emplace_back();
  attribute.set_joint("Hand");
  attribute.set_name("Fingers");
  attribute.set_integer(0);
  document.clips.push_back({.name = "Empty"});
  ExpectComesBack(document);
  EXPECT_TRUE(Must(Import(Export(document))).clips[0].complete);
}

TEST(GltfWriter, KeepsTimesThatAFloatCannot) {
  Document document = Wave();
  document.clips[0].length = 5000.1;
  document.clips[0].tracks[{"Hand", v1::CHANNEL_SCALE}] =
      MakeTrack(kVectorWidth, {0, 5000.00001, 5000.00002, 5000.1}, std::vector<float>(12, 2));
  document.clips[0].tracks[{"Arm", v1::CHANNEL_SCALE}] =
      Must(Track::Create(kVectorWidth, {KeyTimes::Regular(3, {7, 3}, 0.01), std::vector<float>(9, 2)}));
  ExpectComesBack(document);
}

TEST(GltfWriter, KeepsAJointOrderThatIsNotDepthFirstAndSeveralTops) {
  Document document{.skeleton = {.joints = {{"A"}, {"B"}, {"A1", 0}, {"B1", 1}, {"A2", 0}}, .placeholder = true}};
  ExpectComesBack(document);
  EXPECT_EQ(GltfFile::FromGlb(Export(document)).json["scenes"][0]["nodes"].size(), 1);
}

TEST(GltfWriter, NormalisesRotationsOnlyForOthers) {
  Document document = Wave();
  document.skeleton.joints[0].rest.rotation = glm::quat(2, 0, 2, 0);
  document.clips[0].tracks[{"Arm", v1::CHANNEL_ROTATION}] = MakeTrack(kRotationWidth, {0, 1}, {0, 0, 0, 3, 0, 0, 5, 0});
  ExpectComesBack(document);
  EXPECT_THAT(AsOthersSeeIt(document).clips[0].tracks.begin()->second->keys().values,
              ElementsAre(0, 0, 0, 1, 0, 0, 1, 0));
  EXPECT_LT(PlaybackError(document), 1e-5);
}

TEST(GltfWriter, WarnsWhenItBakesButNotWhenItConvertsExactly) {
  for (const auto& [easing, count] :
       {std::pair(v1::EASING_ROBLOX_CONSTANT_IN, 0), {v1::EASING_ROBLOX_ELASTIC_OUT, 1}}) {
    Document document = Wave();
    document.clips[0].tracks[{"Root", v1::CHANNEL_TRANSLATION}] = MakeTrack(3, {0, 1}, {0, 0, 0, 1, 0, 0}, {easing});
    Warnings warnings;
    Export(document, &warnings);
    EXPECT_THAT(warnings, testing::AllOf(testing::SizeIs(count), testing::Each(HasSubstr("baked"))));
  }
}

TrackPtr AnyTrack(int width) {
  const int count = *rc::gen::inRange(1, 5);
  const auto number = [] { return static_cast<float>(*rc::gen::inRange(1, 20)) / 20; };
  const bool mixed = *rc::gen::arbitrary<bool>();
  std::vector<double> times;
  Keys keys;
  for (int key = 0; key < count; ++key) {
    times.push_back(key == 0 ? *rc::gen::inRange(-3, 6) / 10.0 : times.back() + *rc::gen::inRange(1, 8) / 10.0);
    const int easing = *rc::gen::oneOf(rc::gen::inRange(1, 4), rc::gen::inRange(16, 34));
    if (mixed || key == 0) keys.easings.push_back(static_cast<v1::Easing>(easing));
    for (int part = 0; part < width; ++part) keys.values.push_back(number());
  }
  keys.times = KeyTimes::Listed(times);
  if (std::count(keys.easings.begin(), keys.easings.end(), v1::EASING_CUBIC) > 0) {
    keys.in_tangents.assign(keys.values.size(), number());
    keys.out_tangents.assign(keys.values.size(), -number());
  }
  return Must(Track::Create(width, keys));
}

TEST(GltfWriter, AnyKeysPlayTheSameForOthersAndComeBackExactly) {
  EXPECT_TRUE(rc::check([] {
    Document document = Wave();
    Clip& clip = document.clips[0];
    clip.length = *rc::gen::inRange(0, 20) / 10.0;
    clip.tracks_start_at_first_key = *rc::gen::arbitrary<bool>();
    clip.tracks[{"Root", v1::CHANNEL_TRANSLATION}] = AnyTrack(kVectorWidth);
    clip.tracks[{"Arm", v1::CHANNEL_ROTATION}] = AnyTrack(kRotationWidth);
    RC_ASSERT(Difference(document, Must(Import(Export(document)))) == "");
    RC_ASSERT(PlaybackError(document) < 5e-4);
  }));
}

TEST(GltfWriter, BakesOtherWaysOfInheritingScale) {
  Document document = Wave();
  document.skeleton.joints[0].rest.scale = glm::vec3(2);
  document.skeleton.joints[1].scale_inheritance = v1::SCALE_INHERITANCE_IGNORE_PARENT;
  document.clips[0].tracks[{"Root", v1::CHANNEL_SCALE}] = MakeTrack(kVectorWidth, {0, 1}, {1, 1, 1, 3, 3, 3});
  // Root is at x = 1 and has lifted Arm to 3 m. Arm has turned Hand to its left, still 1 m away.
  EXPECT_LT(glm::distance(WorldAt(AsOthersSeeIt(document), 0, 1)[2].position, {0, 3, 0}), 1e-5);
  EXPECT_LT(PlaybackError(document), 2e-4);
  ExpectComesBack(document);
}

TEST(GltfWriter, PutsMorphCurvesWithDifferentKeysInOneChannel) {
  v1::Mesh mesh = Triangle();
  for (const char* name : {"Frown", "Blink"}) {
    v1::Morph& morph = *mesh.mutable_parts(0)->add_morphs();
    morph.set_curve(name);
    morph.set_default_weight(0.25);
    mesh.mutable_parts(0)->mutable_geometry()->add_morphs();
  }
  Document document = Wave();
  document.mesh = Must(Mesh::Create(mesh));
  document.clips[0].curves = {{"Smile", MakeTrack(kCurveWidth, {0, 1}, {0, 1})},
                              {"Frown", MakeTrack(kCurveWidth, {0.25, 0.5}, {1, 0})}};
  ExpectComesBack(document);
  const auto curves = AsOthersSeeIt(document).clips[0].curves;
  EXPECT_THAT(curves.at("Body[0]")->keys().values, ElementsAre(0, 0.25, 0.5, 1));
  EXPECT_THAT(curves.at("Body[1]")->keys().values, ElementsAre(1, 1, 0, 0));
  EXPECT_THAT(curves.at("Body[2]")->keys().values, testing::Each(0.25));
}

TEST(GltfWriter, KeepsPartsThatGltfHasNoNodeFor) {
  v1::Mesh mesh = Triangle();
  mesh.mutable_parts(0)->set_joint("Arm");
  mesh.mutable_skins(0)->set_joints(1, "Root");
  v1::MeshPart rigid = mesh.parts(0);
  rigid.clear_skin();
  rigid.mutable_geometry()->clear_joints();
  rigid.mutable_geometry()->clear_weights();
  for (const auto& [name, joint] : {std::pair("Sword", "Hand"), {"Shield", "Hand"}, {"", ""}}) {
    rigid.set_name(name);
    rigid.set_joint(joint);
    *mesh.add_parts() = rigid;
  }
  mesh.mutable_materials(0)->mutable_base_color_texture()->set_uv_set(2);
  Document document = Wave();
  document.mesh = Must(Mesh::Create(mesh));
  ExpectComesBack(document);
}

TEST(GltfWriter, CorrectsWhatTheValidatorWouldRefuse) {
  v1::Mesh mesh = Triangle();
  v1::Geometry& geometry = *mesh.mutable_parts(0)->mutable_geometry();
  geometry.set_weights(1, 1);
  geometry.mutable_normals()->Resize(9, 0);
  geometry.set_normals(2, 4);
  mesh.mutable_images(0)->set_data("a Targa file");
  Warnings warnings;
  const MeshPtr back = Must(Import(Export({ArmSkeleton(), Must(Mesh::Create(mesh))}, &warnings))).mesh;
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("only PNG"), HasSubstr("skin weights")));
  EXPECT_THAT(back->data().parts(0).geometry().normals(), ElementsAre(0, 0, 1, 0, 1, 0, 0, 1, 0));
}

TEST(GltfWriter, AnEditedStandInWinsOverItsOriginal) {
  Document document = Wave();
  Clip& clip = document.clips[0];
  clip.tracks = {
      {{"Root", v1::CHANNEL_TRANSLATION}, MakeTrack(3, {0, 1}, {0, 0, 0, 7, 0, 0}, {v1::EASING_ROBLOX_LINEAR_IN})}};
  clip.events = {{"Step", 0.5}};
  GltfFile file = GltfFile::FromGlb(Export(document));
  const size_t edited = file.AddFloats({0, 0, 0, 9, 0, 0}, 3);
  file.json["animations"][0]["samplers"][0]["output"] = edited;
  const Document back = Must(Import(file.Glb()));
  EXPECT_EQ(WorldAt(back, 0, 1)[0].position.x, 9);
  EXPECT_EQ(back.clips[0].events, clip.events);
}

TEST(GltfWriter, ExtrasThatAnotherProgramKeptDoNotOverruleItsKeys) {
  Document document = Wave();
  document.clips[0].settings.set_loop(true);
  document.skeleton.sockets = {{"Grip", "Hand"}, {"Belt", "Root"}};
  GltfFile file = GltfFile::FromGlb(Export(document));
  file.json["asset"] = {{"version", "2.0"}, {"generator", "Khronos glTF Blender I/O"}};
  file.json["nodes"][2]["name"] = "Paw";
  file.Animate(2, "scale", {0, 3}, {1, 1, 1, 2, 2, 2});
  const Document back = Must(Import(file.Glb()));
  EXPECT_EQ(back.clips[0].length, 3);
  EXPECT_TRUE(back.clips[0].settings.loop());
  EXPECT_THAT(back.skeleton.sockets, ElementsAre(Socket{"Belt", "Root"}));
}

TEST(GltfWriter, CarriesASkeletonsSettingsInExtras) {
  Document document = Wave();
  document.skeleton.settings = Parsed<v1::SkeletonSettings>(R"(
      retarget_poses { name: 'tall' joints { joint: 'Arm' } }
      retarget_modes { name: 'Hand' value: RETARGET_MODE_ORIENT_AND_SCALE }
      mirror_tables { name: 'sides' axis: AXIS_Z joints { name: 'Arm' value: 'Hand' } events { name: 'L' value: 'R' } }
      asset_user_data { name: 'by' value: 'é' })");
  EXPECT_EQ(Must(Import(Export(document))).skeleton.settings.DebugString(), document.skeleton.settings.DebugString());
}

TEST(GltfWriter, GivesOthersStepsForInterpolationStepAndKeepsTheOriginalKeys) {
  Document document = Wave();
  document.clips[0].settings.set_interpolation(v1::INTERPOLATION_STEP);
  const GltfFile file = GltfFile::FromGlb(Export(document));
  EXPECT_EQ(file.json["animations"][0]["samplers"].size(), 2);
  for (const json& sampler : file.json["animations"][0]["samplers"]) EXPECT_EQ(sampler["interpolation"], "STEP");
  ExpectComesBack(document);
}

TEST(GltfWriter, WarnsOfSettingsThatOnlyKeyreelObeys) {
  Document document = Wave();
  document.clips[0].settings.set_force_root_lock(true);
  document.clips[0].settings.set_additive_anim_type(v1::ADDITIVE_TYPE_LOCAL_SPACE);
  Warnings warnings;
  Export(document, &warnings);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("only Keyreel obeys its force_root_lock, additive_anim_type.")));
}

}  // namespace
}  // namespace keyreel
