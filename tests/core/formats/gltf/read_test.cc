#include "absl/strings/escaping.h"
#include "tests/core/formats/gltf/fixtures.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;

constexpr const char* kOneNode = R"("nodes": [{"name": "Hips"}])";

Keys KeysOf(const Document& document, const std::string& joint, v1::Channel channel) {
  return document.clips.at(0).tracks.at({joint, channel})->keys();
}

std::vector<float> Shift(float x, float y, float z) { return {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1}; }

std::vector<float> Joined(std::vector<float> a, const std::vector<float>& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

GltfFile Walk() {
  GltfFile file(kOneNode);
  file.Animate(0, "translation", {0, 1}, {0, 0, 0, 1, 2, 3});
  return file;
}

TEST(GltfNodes, TheSkinsJointKeepsADuplicateName) {
  const GltfFile file(R"("nodes": [{"name": "Body", "children": [1, 2, 3]}, {"name": "Arm"}, {"name": "Arm"},
                                   {"name": "Arm"}], "skins": [{"joints": [2]}])");
  EXPECT_THAT(JointNames(Must(Import(file.Glb()))), ElementsAre("Body", "Body/Arm", "Arm", "Body/Arm (2)"));
}

TEST(GltfNodes, UnnamedOnesAreNamedByPlaceAndNotByIndex) {
  const GltfFile file(R"("nodes": [{}, {"camera": 0}, {}, {"children": [1, 2, 0]}])");
  EXPECT_THAT(JointNames(Must(Import(file.Glb()))), ElementsAre("node0", "node0.0", "node0.1"));
}

TEST(GltfNodes, ACameraIsAJointOnlyIfItMoves) {
  GltfFile file(R"("nodes": [{"name": "Crane", "children": [1]}, {"name": "Riding", "camera": 0},
                             {"name": "Fixed", "camera": 0}])");
  file.Animate(0, "translation", {0, 1}, {0, 0, 0, 1, 0, 0});
  EXPECT_THAT(JointNames(Must(Import(file.Glb()))), ElementsAre("Crane", "Riding"));
  Warnings warnings;
  Must(Import(file.Glb(), &warnings));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("cameras and lights")));
}

TEST(GltfNodes, ALongUnnamedChainIsRead) {
  GltfFile file("");
  for (int node = 0; node < 8191; ++node) file.json["nodes"][node]["children"] = {node + 1};
  file.json["nodes"].push_back(nlohmann::json::object());
  EXPECT_EQ(JointNames(Must(Import(file.Glb()))).size(), 8192);
}

TEST(GltfNodes, AMirrorMatrixKeepsItsEffectAndShearIsWarnedOf) {
  GltfFile file(R"("nodes": [{"matrix": [0,2,0,0, 3,0,0,0, 0,0,1,0, 5,6,7,1], "children": [1]},
                             {"translation": [1, 1, 1]}, {"matrix": [1,0,0,0, 1,1,0,0, 0,0,1,0, 0,0,0,1]}],
                   "animations": [{}])");
  Warnings warnings;
  EXPECT_LT(glm::distance(WorldAt(Must(Import(file.Glb(), &warnings)), 0, 0)[1].position, {8, 8, 8}), 1e-5);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("shear in the matrix of node 2")));
}

TEST(GltfBindPose, IsTheRestAndAJointHeldElsewhereGetsAKey) {
  GltfFile file(R"("nodes": [{"name": "Hips", "children": [1]}, {"name": "Spine", "translation": [0, 5, 0]}],
                   "skins": [{"joints": [0, 1], "inverseBindMatrices": 0}])");
  file.AddFloats(Joined(Shift(0, 0, 0), Shift(0, -1, 0)), 16);
  file.Animate(0, "scale", {0, 1}, {1, 1, 1, 2, 2, 2});
  file.json["animations"].push_back({{"name", "Empty"}});
  const Document document = Must(Import(file.Glb()));
  EXPECT_EQ(document.skeleton.joints[1].rest.translation, glm::vec3(0, 1, 0));
  EXPECT_THAT(KeysOf(document, "Spine", v1::CHANNEL_TRANSLATION).values, ElementsAre(0, 5, 0));
  EXPECT_EQ(document.clips[0].tracks.size(), 2);
  EXPECT_TRUE(keyreel::IsEmpty(document.clips[1]));
}

TEST(GltfBindPose, MayBeRelativeToATurnedArmature) {
  GltfFile file(R"("nodes": [{"rotation": [-0.70710678, 0, 0, 0.70710678], "children": [1]},
                             {"translation": [0, 0, 1.0000001]}],
                   "skins": [{"joints": [1], "inverseBindMatrices": 0}])");
  file.AddFloats(Shift(0, 0, -1), 16);
  EXPECT_EQ(Must(Import(file.Glb())).skeleton.joints[1].rest, (Transform{.translation = {0, 0, 1.0000001F}}));
}

TEST(GltfKeys, CubicOnesKeepTheirTangents) {
  GltfFile file(kOneNode);
  file.Animate(0, "translation", {0, 1}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 15, 16, 17, 18, 19},
               "CUBICSPLINE");
  const Keys keys = KeysOf(Must(Import(file.Glb())), "Hips", v1::CHANNEL_TRANSLATION);
  EXPECT_THAT(keys.easings, ElementsAre(v1::EASING_CUBIC));
  EXPECT_THAT(keys.in_tangents, ElementsAre(1, 2, 3, 11, 12, 13));
  EXPECT_THAT(keys.values, ElementsAre(4, 5, 6, 14, 15, 16));
  EXPECT_THAT(keys.out_tangents, ElementsAre(7, 8, 9, 17, 18, 19));
}

TEST(GltfKeys, MayBeNormalisedStridedAndSparse) {
  GltfFile file(kOneNode);
  file.Animate(0, "rotation", {0, 1, 2}, {});
  const size_t view = file.AddView<int16_t>({0, 0, 0, 32767, 9, 9, -32768, 0, 0, 0, 9, 9, 0, 0, 0, 32767});
  file.json["bufferViews"][view]["byteStride"] = 12;
  const size_t output =
      file.AddAccessor(R"("componentType": 5122, "normalized": true, "type": "VEC4", "count": 3)", view);
  const size_t places = file.AddView<uint8_t>({2});
  const size_t values = file.AddView<int16_t>({0, 32767, 0, 0});
  file.json["accessors"][output]["sparse"] = {{"count", 1},
                                              {"indices", {{"bufferView", places}, {"componentType", 5121}}},
                                              {"values", {{"bufferView", values}}}};
  file.json["animations"][0]["samplers"][0]["output"] = output;
  EXPECT_THAT(KeysOf(Must(Import(file.Glb())), "Hips", v1::CHANNEL_ROTATION).values,
              ElementsAre(0, 0, 0, 1, -1, 0, 0, 0, 0, 1, 0, 0));
}

TEST(GltfTimes, StartAtTheFirstKeyAndSnapToFrames) {
  GltfFile file(kOneNode);
  file.Animate(0, "scale", {7 / 24.F, 8 / 24.F, 9 / 24.F}, std::vector<float>(9, 1));
  const Document document = Must(Import(file.Glb()));
  const Clip& clip = document.clips[0];
  EXPECT_EQ(clip.frame_rate, (FrameRate{24, 1}));
  EXPECT_EQ(clip.first_frame, 7);
  EXPECT_EQ(clip.length, 2.0 / 24);
  EXPECT_TRUE(KeysOf(document, "Hips", v1::CHANNEL_SCALE).times.regular());
  EXPECT_EQ(clip.name, "take");
  EXPECT_TRUE(clip.name_is_provenance);
}

TEST(GltfTimes, StayAsTheyAreOffTheFrames) {
  GltfFile file(kOneNode);
  file.Animate(0, "scale", {0, 0.0333F, 0.0667F}, std::vector<float>(9, 1));
  EXPECT_EQ(KeysOf(Must(Import(file.Glb())), "Hips", v1::CHANNEL_SCALE).times[1], double{0.0333F});
}

TEST(GltfTimes, ARepeatIsAJump) {
  GltfFile file(kOneNode);
  file.Animate(0, "translation", {0, 1, 1, 2}, {0, 0, 0, 1, 0, 0, 5, 0, 0, 6, 0, 0});
  Warnings warnings;
  const Document document = Must(Import(file.Glb(), &warnings));
  EXPECT_NEAR(WorldAt(document, 0, 0.999)[0].position.x, 0.999, 1e-4);
  EXPECT_NEAR(WorldAt(document, 0, 1.001)[0].position.x, 5.001, 1e-4);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("share a time")));
}

TEST(GltfMorphs, NodesThatShareAMeshHaveTheirOwnCurves) {
  GltfFile file(R"("nodes": [{"name": "Left", "mesh": 0}, {"name": "Right", "mesh": 0, "weights": [0.5, 0]}])");
  file.AddTriangle()["targets"] = {{{"POSITION", 0}}, {{"POSITION", 0}}};
  file.json["meshes"][0]["extras"]["targetNames"] = {"Blink"};
  file.Animate(0, "weights", {0, 1}, {0, 0.25, 1, 0.75});
  const Document document = Must(Import(file.Glb()));
  EXPECT_THAT(document.clips[0].curves, ElementsAre(Key("Left.Blink"), Key("Left[1]")));
  EXPECT_THAT(document.clips[0].curves.at("Left[1]")->keys().values, ElementsAre(0.25, 0.75));
  EXPECT_EQ(KindOfCurve(document.clips[0], "Left[1]"), v1::CURVE_KIND_MORPH);
  EXPECT_EQ(document.mesh->data().parts(1).morphs(0).curve(), "Right.Blink");
  EXPECT_EQ(document.mesh->data().parts(1).morphs(0).default_weight(), 0.5);
  file.json["nodes"].erase(1);
  EXPECT_THAT(Must(Import(file.Glb())).clips[0].curves, Contains(Key("Blink")));
}

TEST(GltfMesh, StripsAndFansBecomeTriangles) {
  GltfFile file(R"("nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5},
                                                                      {"attributes": {"POSITION": 0}, "mode": 6}]}])");
  file.AddFloats({0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0}, 3);
  const MeshPtr mesh = Must(Import(file.Glb())).mesh;
  EXPECT_THAT(mesh->data().parts(0).geometry().indices(), ElementsAre(0, 1, 2, 1, 3, 2));
  EXPECT_THAT(mesh->data().parts(1).geometry().indices(), ElementsAre(1, 2, 0, 2, 3, 0));
}

TEST(GltfMesh, WeightsOfEverySetAddUpToOne) {
  GltfFile file(R"("nodes": [{"mesh": 0, "skin": 0}, {"children": [2]}, {}], "skins": [{"joints": [1, 2]}])");
  auto& attributes = file.AddTriangle()["attributes"];
  for (const uint8_t set : {0, 1}) {
    const size_t view = file.AddView<uint8_t>({set, 255, 0, 0, set, 0, 0, 0, set, 0, 0, 0});
    attributes["JOINTS_" + std::to_string(set)] =
        file.AddAccessor(R"("componentType": 5121, "type": "VEC4", "count": 3)", view);
    attributes["WEIGHTS_" + std::to_string(set)] =
        file.AddFloats({1.F + 2.F * set, 0, 0, 0, .5, 0, 0, 0, .5, 0, 0, 0}, 4);
  }
  Warnings warnings;
  const Document document = Must(Import(file.Glb(), &warnings));
  const v1::Geometry& geometry = document.mesh->data().parts(0).geometry();
  EXPECT_THAT(absl::MakeConstSpan(geometry.joints()).first(8), ElementsAre(0, 0, 0, 0, 1, 0, 0, 0));
  EXPECT_THAT(absl::MakeConstSpan(geometry.weights()).first(8), ElementsAre(0.25, 0, 0, 0, 0.75, 0, 0, 0));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("skin weights")));
  EXPECT_EQ(Difference(document, Must(Import(Export(document)))), "");
}

TEST(GltfMesh, KeepsTexturesTransformsAndMaterialExtensions) {
  GltfFile file(R"("nodes": [{"mesh": 0}], "images": [{"uri": "skin.png"}, {"uri": "gone.png"}],
      "samplers": [{"wrapS": 33071, "wrapT": 10497, "magFilter": 9728}],
      "textures": [{"source": 0, "sampler": 0}, {"source": 1}],
      "extensionsRequired": ["KHR_texture_transform", "KHR_mesh_quantization"],
      "materials": [{"alphaMode": "MASK", "emissiveTexture": {"index": 1},
        "normalTexture": {"index": 0, "scale": 2, "extensions": {"KHR_texture_transform": {"scale": [3, 4]}}},
        "extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 0.5, "clearcoatTexture": {"index": 0}}}}])");
  file.AddTriangle()["material"] = 0;
  const TestDirectory folder;
  folder.Write("skin.png", OnePixelPng());
  Warnings warnings;
  const Document document = Must(Import(file.Glb(), &warnings, {}, folder / "hero.glb"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("gone.png")));
  ASSERT_EQ(document.mesh->data().images_size(), 1);
  EXPECT_EQ(document.mesh->data().images(0).data(), OnePixelPng());
  const v1::Material& material = document.mesh->data().materials(0);
  EXPECT_FALSE(material.has_emissive_texture());
  EXPECT_EQ(material.alpha_cutoff(), 0.5);
  EXPECT_EQ(material.normal_texture().strength(), 2);
  EXPECT_EQ(material.normal_texture().wrap_s(), 33071);
  EXPECT_THAT(material.normal_texture().uv_transform(), ElementsAre(0, 0, 0, 3, 4));
  EXPECT_EQ(material.extensions(0).json(), R"({"clearcoatFactor":0.5})");
  EXPECT_THAT(material.extensions(0).texture_names(), ElementsAre("clearcoatTexture"));
  EXPECT_EQ(Difference(document, Must(Import(Export(document)))), "");
}

TEST(GltfText, IsReadAsPeopleSaveIt) {
  const GltfFile file = Walk();
  const Document wanted = Must(Import(file.Glb()));
  const TestDirectory folder;
  const auto read = [&](const std::string& text) { return Must(Import(text, nullptr, {}, folder / "take.gltf")); };
  EXPECT_EQ(
      Difference(read("\xEF\xBB\xBF\r\n" + file.Text("data:x/y;base64," + absl::Base64Escape(file.buffer))), wanted),
      "");
  const std::filesystem::path side = std::filesystem::canonical(folder.Write("data/Ü b+100%.bin", file.buffer));
  for (const char* uri : {"data/Ü b+100%.bin", "./data/%C3%9C%20b+100%25.bin", "data\\Ü b+100%.bin"}) {
    const Document document = read(file.Text(uri));
    EXPECT_EQ(Difference(document, wanted), "") << uri;
    EXPECT_THAT(document.side_files, ElementsAre(side));
  }
}

TEST(GltfText, LargeDataUrisGiveTheirOwnBytes) {
  GltfFile file = Walk();
  file.buffer.append(100000, '\0');
  const std::string picture = OnePixelPng() + std::string(100000, 'p');
  file.json.update(
      nlohmann::json::parse(R"({"textures": [{"source": 0}], "materials": [{"emissiveTexture": {"index": 0}}]})"));
  file.json["images"][0]["uri"] = "data:image/png;base64," + absl::Base64Escape(picture);
  file.json["nodes"][0]["mesh"] = 0;
  file.AddTriangle();
  const Document document = Must(Import(file.Text("data:;base64," + absl::Base64Escape(file.buffer))));
  EXPECT_TRUE(document.mesh->data().images(0).data() == picture);
  EXPECT_THAT(document.mesh->data().parts(0).geometry().positions(), ElementsAre(0, 0, 0, 1, 0, 0, 0, 1, 0));
}

TEST(GltfExtensions, AChannelWithNoNodeIsLeftOutWithAWarning) {
  GltfFile file = Walk();
  file.json["animations"][0]["channels"].push_back({{"sampler", 0}, {"target", {{"path", "pointer"}}}});
  Warnings warnings;
  EXPECT_EQ(Must(Import(file.Glb(), &warnings)).clips[0].tracks.size(), 1);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("pointer")));
}

TEST(GltfExtras, MayBeWrittenByHandAndAMalformedPartCostsOnlyItself) {
  GltfFile file = Walk();
  file.json["animations"][0]["extras"]["keyreel"] = nlohmann::json::parse(R"({
      "settings": {"loop": true, "root_joint": "Gone", "from_the_future": 1}, "length": "long",
      "events": [{"name": "Late", "time": 0.75}, {"name": "Early", "time": 0.25}], "curves": [{"name": "Empty", "keys": {}}]})");
  Warnings warnings;
  const Clip clip = Must(Import(file.Glb(), &warnings)).clips[0];
  EXPECT_TRUE(clip.settings.loop());
  EXPECT_EQ(clip.length, 1);
  EXPECT_THAT(clip.events, ElementsAre(Event{"Early", 0.25}, Event{"Late", 0.75}));
  EXPECT_THAT(clip.curves, IsEmpty());
  EXPECT_EQ(warnings.size(), 4);
}

}  // namespace
}  // namespace keyreel
