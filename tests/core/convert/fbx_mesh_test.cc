#include <cstdlib>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "tests/core/convert/fixtures.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

std::string Vector(const std::string& name, const std::string& numbers) {
  return absl::Substitute("P: \"$0\", \"Vector3D\", \"Vector\", \"\", $1\n", name, numbers);
}

std::string Model(int id, const std::string& name, const std::string& kind, const std::string& properties = "") {
  return absl::Substitute("Model: $0, \"Model::$1\", \"$2\" {\nProperties70: {\n$3}\n}\n", id, name, kind, properties);
}

std::string Array(const std::string& name, const std::string& numbers) {
  return absl::Substitute("$0: *$1 {\na: $2\n}\n", name, 1 + std::count(numbers.begin(), numbers.end(), ','), numbers);
}

std::string Links(const std::vector<std::pair<int, int>>& links) {
  std::string text;
  for (const auto& [source, destination] : links) text += absl::Substitute("C: \"OO\",$0,$1\n", source, destination);
  return text;
}

// Bound with the bone at `bone`, and the mesh's Model `mesh` from that.
std::string Cluster(int id, const std::string& vertices, const std::string& weights, const std::string& mesh = "0,0,0",
                    const std::string& bone = "0,0,0") {
  const auto at = [](const std::string& place) { return "1,0,0,0,0,1,0,0,0,0,1,0," + place + ",1"; };
  return absl::StrCat("Deformer: ", id, ", \"SubDeformer::\", \"Cluster\" {\n", Array("Indexes", vertices),
                      Array("Weights", weights), Array("Transform", at(mesh)), Array("TransformLink", at(bone)), "}\n");
}

// Turns Model 20 by 90 degrees about Z, over one second.
const std::string kTake = R"(AnimationStack: 90, "AnimStack::Turn", "" {
}
AnimationLayer: 91, "AnimLayer::", "" {
}
AnimationCurveNode: 92, "AnimCurveNode::R", "" {
}
AnimationCurve: 93, "AnimCurve::", "" {
)" + Array("KeyTime", "0,46186158000") +
                          Array("KeyValueFloat", "0,90") + Array("KeyAttrFlags", "4") +
                          Array("KeyAttrDataFloat", "0,0,0,0") + Array("KeyAttrRefCount", "2") + "}\n";

// In centimetres. Model 10 holds geometry 1, a triangle.
std::string Fbx(const std::string& objects, const std::string& connections, const std::string& settings = "") {
  return absl::Substitute(R"(; FBX 7.4.0 project file
FBXHeaderExtension: {
FBXVersion: 7400
}
GlobalSettings: {
Properties70: {
$0}
}
Objects: {
Geometry: 1, "Geometry::", "Mesh" {
Vertices: *9 {
a: 0,0,0,100,0,0,0,200,0
}
PolygonVertexIndex: *3 {
a: 0,1,-3
}
LayerElementUV: 0 {
MappingInformationType: "ByPolygonVertex"
ReferenceInformationType: "Direct"
UV: *6 {
a: 0,0,1,0,0,1
}
}
LayerElementMaterial: 0 {
MappingInformationType: "AllSame"
ReferenceInformationType: "IndexToDirect"
Materials: *1 {
a: 0
}
}
Layer: 0 {
LayerElement: {
Type: "LayerElementUV"
TypedIndex: 0
}
LayerElement: {
Type: "LayerElementMaterial"
TypedIndex: 0
}
}
}
$1$2}
Connections: {
C: "OO",1,10
C: "OO",91,90
C: "OO",92,91
C: "OP",92,20,"Lcl Rotation"
C: "OP",93,92,"d|Z"
$3}
Takes: {
}
)",
                          settings, kTake, objects, connections);
}

std::string Prop(const std::string& objects = "", const std::string& connections = "") {
  return Fbx(Model(20, "Arm", "Null") + Model(10, "Prop", "Mesh") + objects, Links({{20, 0}, {10, 20}}) + connections);
}

std::string Painted(const std::string& content) {
  return Prop(R"(Material: 40, "Material::Paint", "" {
}
Texture: 41, "Texture::", "" {
RelativeFilename: "C:\Art\skin.png"
}
Video: 42, "Video::", "Clip" {
RelativeFilename: "C:\Art\skin.png"
)" + content + "}\n",
              Links({{40, 10}, {42, 41}}) + "C: \"OP\",41,40,\"DiffuseColor\"\n");
}

std::string ShapeOf(int id, const std::string& vertices, const std::string& offsets) {
  return absl::StrCat("Geometry: ", id, ", \"Geometry::Shape\", \"Shape\" {\n", Array("Indexes", vertices),
                      Array("Vertices", offsets), "}\n");
}

const std::string kSkin = "Deformer: 30, \"Deformer::\", \"Skin\" {\n}\n";

class FbxMeshTest : public ConvertTest {
 protected:
  Document ReadText(const std::string& text) { return Must(Read("take.fbx", text)); }
};

TEST_F(FbxMeshTest, PlacesARigidPartUnderPivotsAndAGeometricTransformThatChildrenDoNotInherit) {
  const Document document =
      ReadText(Fbx(Model(20, "Arm", "Mesh",
                         Vector("RotationPivot", "100,0,0") + Vector("GeometricTranslation", "0,0,300") +
                             Vector("GeometricScaling", "2,1,1")) +
                       Model(10, "Prop", "Mesh"),
                   Links({{20, 0}, {10, 20}, {1, 20}})));
  EXPECT_THAT(VerticesAt(document, 1), UnorderedElementsAre(IsAt(1, -1, 3), IsAt(1, 1, 3), IsAt(-1, -1, 3),
                                                            IsAt(1, -1, 0), IsAt(1, 0, 0), IsAt(-1, -1, 0)));
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(FbxMeshTest, SkinsToBonesThatShareANameInTheFilesUnitAndAxes) {
  const std::string z_up = R"(P: "UpAxis", "int", "Integer", "",2
P: "FrontAxis", "int", "Integer", "",1
P: "FrontAxisSign", "int", "Integer", "",-1
P: "UnitScaleFactor", "double", "Number", "",2
)";
  const Document document =
      ReadText(Fbx(Model(21, "Bone", "LimbNode") + Model(20, "Bone", "LimbNode", Vector("Lcl Translation", "0,100,0")) +
                       Model(10, "Body", "Mesh", Vector("GeometricTranslation", "0,0,50")) + kSkin +
                       Cluster(31, "0,1", "1,0.25") + Cluster(32, "1,2", "0.25,1", "0,-100,0", "0,100,0"),
                   Links({{21, 0}, {20, 21}, {10, 0}, {30, 1}, {31, 30}, {32, 30}, {21, 31}, {20, 32}}), z_up));
  EXPECT_THAT(VerticesAt(document, 0), ElementsAre(IsAt(0, 1, 0), IsAt(2, 1, 0), IsAt(0, 1, -4)));
  EXPECT_THAT(VerticesAt(document, 1), ElementsAre(IsAt(0, 1, 0), IsAt(2, 1, -2), IsAt(-2, 1, -2)));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("do not add up to 1")));
}

TEST_F(FbxMeshTest, KeepsEveryInfluenceAndLeavesAVertexWithNoneOnItsNode) {
  std::string objects = kSkin;
  std::string links = Links({{30, 1}});
  for (int bone = 50; bone < 56; ++bone) {
    objects += Model(bone, absl::StrCat(bone), "LimbNode") + Cluster(bone + 10, "0,1", "0.1666667,0.1666667");
    links += Links({{bone, 0}, {bone + 10, 30}, {bone, bone + 10}});
  }
  const Document document = ReadText(Prop(objects, links));
  const auto& weights = document.mesh->data().parts(0).geometry().weights();
  ASSERT_EQ(weights.size(), 3 * 8);
  EXPECT_NEAR(weights[5], 1.0 / 6, 1e-6);
  EXPECT_THAT(VerticesAt(document, 1), ElementsAre(IsAt(0, 0, 0), IsAt(1, 0, 0), IsAt(-2, 0, 0)));
}

TEST_F(FbxMeshTest, TiesShapesWithoutNormalsToTheirChannelsAndTakesTheLastOfInBetweens) {
  const Document document = ReadText(Prop(R"(Deformer: 70, "Deformer::Face", "BlendShape" {
}
Deformer: 71, "SubDeformer::Smile", "BlendShapeChannel" {
DeformPercent: 50
}
Deformer: 72, "SubDeformer::Blink", "BlendShapeChannel" {
DeformPercent: 100
}
)" + ShapeOf(73, "0", "0,0,7") + ShapeOf(74, "0", "0,0,100") +
                                              ShapeOf(75, "2", "0,0,300"),
                                          Links({{70, 1}, {71, 70}, {72, 70}, {73, 71}, {74, 71}, {75, 72}})));
  const v1::MeshPart& part = document.mesh->data().parts(0);
  ASSERT_EQ(part.morphs_size(), 2);
  EXPECT_EQ(part.morphs(0).curve(), "Smile");
  EXPECT_EQ(part.morphs(1).curve(), "Blink");
  EXPECT_THAT(VerticesAt(document, 0), ElementsAre(IsAt(0, 0, 0.5), IsAt(1, 0, 0), IsAt(0, 2, 3)));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("in-between")));
}

TEST_F(FbxMeshTest, ScalesAShapeByItsFullWeightOrByBlendersVertexGroup) {
  const auto with = [&](const std::string& full_weights) {
    const std::string channel =
        "Deformer: 70, \"Deformer::\", \"BlendShape\" {\n}\n"
        "Deformer: 71, \"SubDeformer::Smile\", \"BlendShapeChannel\" {\nDeformPercent: 50\n" +
        Array("FullWeights", full_weights) + "}\n";
    return VerticesAt(
        ReadText(Prop(channel + ShapeOf(72, "0,1", "0,0,100,0,0,100"), Links({{70, 1}, {71, 70}, {72, 71}}))), 0);
  };
  EXPECT_THAT(with("50"), ElementsAre(IsAt(0, 0, 1), IsAt(1, 0, 1), IsAt(0, 2, 0)));
  EXPECT_THAT(with("20,100"), ElementsAre(IsAt(0, 0, 0.1), IsAt(1, 0, 0.5), IsAt(0, 2, 0)));
}

TEST_F(FbxMeshTest, TakesAnEmbeddedTextureOrOneBesideTheFileOrWarns) {
  const Document embedded = ReadText(Painted("Content: ,\n\"" + absl::Base64Escape(kPng) + "\"\n"));
  ASSERT_EQ(embedded.mesh->data().images_size(), 1);
  EXPECT_EQ(embedded.mesh->data().images(0).data(), kPng);
  EXPECT_THAT(embedded.side_files, IsEmpty());
  EXPECT_EQ(ReadText(Painted("")).mesh->data().materials(0).name(), "Paint");
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("\"skin.png\" is left out")));
  const auto image = std::filesystem::canonical(folder_.Write("take.fbm/skin.png", kPng));
  EXPECT_THAT(ReadText(Painted("")).side_files, ElementsAre(image));
}

TEST_F(FbxMeshTest, ReadsTheMeshOfANodeWithAnAttributeThatAssimpAbortsOn) {
  const std::string tint = "P: \"Tint\", \"ColorAndAlpha\", \"\", \"U\",1,0,0,1\n";
  const Document document =
      ReadText(Fbx(Model(20, "Arm", "Null") + Model(10, "Prop", "Mesh", tint), Links({{20, 0}, {10, 0}})));
  EXPECT_THAT(VerticesAt(document, 0), ElementsAre(IsAt(0, 0, 0), IsAt(1, 0, 0), IsAt(0, 2, 0)));
}

TEST_F(FbxMeshTest, ReadsAFileWithABomAndCrlf) {
  const Document clean = ReadText(Prop());
  const Document saved = ReadText("\xEF\xBB\xBF" + absl::StrReplaceAll(Prop(), {{"\n", "\r\n"}}));
  ASSERT_NE(saved.mesh, nullptr);
  EXPECT_EQ(Difference({saved.skeleton, saved.mesh}, {clean.skeleton, clean.mesh}), "");
}

TEST_F(FbxMeshTest, KeepsTheAnimationWithAWarningIfAssimpCrashesHangsOrIsMissing) {
  setenv("KEYREEL_CONVERT_SECONDS", "2", 1);
  setenv("KEYREEL_CONVERT", (folder_ / "stand-in").c_str(), 1);
  for (const auto& [script, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "Install keyreel-convert"}, {"kill -SEGV $$", "crashed"}, {"exec sleep 100", "stopped after"}}) {
    if (!script.empty()) {
      std::filesystem::permissions(folder_.Write("stand-in", "#!/bin/sh\n" + script),
                                   std::filesystem::perms::owner_all);
    }
    const Document document = ReadText(Prop());
    EXPECT_EQ(document.mesh, nullptr);
    EXPECT_THAT(JointAt(document, "Prop", 1).rotation, IsTurned(90, kZ));
    EXPECT_THAT(warnings_, ElementsAre(testing::AllOf(HasSubstr("its meshes are left out"), HasSubstr(cause))));
  }
}

TEST_F(FbxMeshTest, WarnsOfAMeshThatIsDamaged) {
  const Document document = ReadText(absl::StrReplaceAll(Prop(), {{"a: 0,1,-3", "a: 0,1,-99"}}));
  EXPECT_EQ(document.mesh, nullptr);
  EXPECT_THAT(warnings_, Contains(HasSubstr("left out")));
}

TEST_F(FbxMeshTest, StartsNoChildWithoutGeometryOrWhenTheMeshIsNotWanted) {
  setenv("KEYREEL_CONVERT", (folder_ / "absent").c_str(), 1);
  ReadText(absl::StrReplaceAll(Prop(), {{"C: \"OO\",1,10\n", ""}}));
  EXPECT_THAT(warnings_, IsEmpty());
  options_.mesh = false;
  ReadText(Prop());
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(FbxMeshTest, ReadsBackTheSkinAndMorphThatKeyreelWrote) {
  const Bundle wave = WaveBundle();
  Document document{wave.skeleton, TriangleMesh(), {*wave.clip}};
  document.clips[0].curves["Smile"] = MakeTrack(kCurveWidth, {0, 1}, {0, 1});
  Must(WriteDocument(folder_ / "wave.fbx", document, {}, warnings_));
  const Document back = Must(ReadDocument(folder_ / "wave.fbx", options_, warnings_));
  const std::vector<glm::dvec3> wanted = VerticesAt(document, 0.5);
  const auto at = [&](int vertex) { return IsAt(wanted[vertex].x, wanted[vertex].y, wanted[vertex].z); };
  EXPECT_THAT(VerticesAt(back, 0.5), UnorderedElementsAre(at(0), at(1), at(2)));
}

TEST_F(FbxMeshTest, ReadsBackARigidHierarchyThatKeyreelWroteOnTheSameSkeleton) {
  const Bundle wave = WaveBundle();
  // On joints with children, twice on a leaf, and on no joint.
  const std::vector<std::pair<std::string, std::string>> parts = {
      {"Root", "Root"}, {"", "Arm"}, {"Hand", "Hand"}, {"Ring \"é\"", "Hand"}, {"Floor", ""}};
  v1::Mesh mesh;
  for (const auto& [name, joint] : parts) {
    v1::MeshPart& part = *mesh.add_parts();
    part.set_name(name);
    part.set_joint(joint);
    for (const int number : {0, 0, 0, 1, 0, 0, 0, mesh.parts_size(), 1}) {
      part.mutable_geometry()->add_positions(static_cast<float>(number));
    }
  }
  const Document document{wave.skeleton, Must(Mesh::Create(mesh)), {*wave.clip}};
  Must(WriteDocument(folder_ / "crane.fbx", document, {}, warnings_));
  const Document back = Must(ReadDocument(folder_ / "crane.fbx", options_, warnings_));
  EXPECT_EQ(back.skeleton, document.skeleton);
  std::vector<std::pair<std::string, std::string>> read;
  for (const v1::MeshPart& part : back.mesh->data().parts()) read.emplace_back(part.name(), part.joint());
  EXPECT_THAT(read, testing::UnorderedElementsAreArray(parts));
  std::vector<testing::Matcher<glm::dvec3>> wanted;
  for (const glm::dvec3& at : VerticesAt(document, 0.5)) wanted.push_back(IsAt(at.x, at.y, at.z));
  EXPECT_THAT(VerticesAt(back, 0.5), testing::UnorderedElementsAreArray(wanted));
}

}  // namespace
}  // namespace keyreel
