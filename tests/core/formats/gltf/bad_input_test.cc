#include <cmath>
#include <set>

#include "tests/core/formats/gltf/fixtures.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using nlohmann::json;

GltfFile Walk(const std::vector<float>& times = {0, 1}, const std::vector<float>& values = {0, 0, 0, 1, 2, 3}) {
  GltfFile file(R"("nodes": [{"name": "Hips"}], "animations": [{"name": "Walk"}])");
  file.Animate(0, "translation", times, values);
  return file;
}

absl::Status ImportWith(GltfFile file, const std::string& pointer, const json& value) {
  file.json[json::json_pointer(pointer)] = value;
  return Import(file.Glb()).status();
}

TEST(GltfBadInput, EveryTruncationIsRefused) {
  const Document document = Must(Import(Walk().Glb()));
  for (const std::string& bytes : {Walk().Glb(), Export(document, nullptr, WriteGltf)}) {
    for (size_t length = 4; length + 1 < bytes.size(); ++length) {
      EXPECT_ERROR(Import(bytes.substr(0, length)), kInvalidArgument, "cut short") << length;
    }
  }
}

TEST(GltfBadInput, OtherFilesAreToldApart) {
  EXPECT_ERROR(Import("HIERARCHY"), kInvalidArgument, "not glTF");
  EXPECT_ERROR(Import("{}"), kInvalidArgument, "no asset.version");
  EXPECT_ERROR(Import(R"({"asset": {"version": "1.0"}})"), kInvalidArgument, "version \"1.0\"");
  EXPECT_ERROR(Import(Walk().Glb().replace(4, 1, "\1")), kInvalidArgument, "version 1");
  EXPECT_ERROR(Import("{\n\"nodes\": [{\"scale\": [NaN, 1, 1]}]}"), kInvalidArgument, "line 2");
  EXPECT_ERROR(Import(GltfFile("").Glb()), kInvalidArgument, "no nodes");
  EXPECT_ERROR(ImportWith(Walk(), "/asset/extras/keyreel/version", 2), kUnimplemented, "format version 2");
}

TEST(GltfBadInput, BadKeysNameTheirClipAndNode) {
  const std::string where = R"(clip "Walk": the translation of node "Hips": )";
  EXPECT_ERROR(Import(Walk({1, 0}).Glb()), kInvalidArgument, where + "key 1 is at 0 s, which is before");
  EXPECT_ERROR(Import(Walk({0, NAN}).Glb()), kInvalidArgument, where + "the time of key 1 is NaN");
  EXPECT_ERROR(Import(Walk({0, 1}, {0, 0, 0, 0, NAN, 0}).Glb()), kInvalidArgument,
               where + "key 1 has a value that is NaN");
  EXPECT_ERROR(Import(Walk({0, 1}, {0, 0, 0}).Glb()), kInvalidArgument, where + "it has 3 numbers, but 2 keys need 6");
}

TEST(GltfBadInput, TheHierarchyMustBeATree) {
  EXPECT_ERROR(Import(GltfFile(R"("nodes": [{"children": [0]}])").Glb()), kInvalidArgument, "cycle");
  EXPECT_ERROR(Import(GltfFile(R"("nodes": [{}, {"children": [0, 2]}, {"children": [1]}])").Glb()), kInvalidArgument,
               "cycle");
  EXPECT_ERROR(Import(GltfFile(R"("nodes": [{"children": [2]}, {"children": [2]}, {}])").Glb()), kInvalidArgument,
               "node 2 is a child of both node 0 and node 1");
}

TEST(GltfBadInput, AValueOfTheWrongKindIsNamedAndNotSkipped) {
  EXPECT_ERROR(ImportWith(Walk(), "/nodes/0/translation", {nullptr, 0, 0}), kInvalidArgument,
               "nodes[0].translation holds NaN");
  EXPECT_ERROR(ImportWith(Walk(), "/nodes/0/children", json::array({4294967296})), kInvalidArgument,
               "there are 1 nodes");
  EXPECT_ERROR(ImportWith(Walk(), "/accessors/1/byteOffset", -4), kInvalidArgument, "accessors[1].byteOffset is -4");
  EXPECT_ERROR(ImportWith(Walk(), "/bufferViews/1/byteOffset", 12), kInvalidArgument, "past the end");
  EXPECT_ERROR(ImportWith(Walk(), "/animations/0/channels/0/sampler", 1), kInvalidArgument, "uses sampler 1");
}

TEST(GltfBadInput, ACountThatIsOnlyClaimedIsRefused) {
  GltfFile file = Walk();
  EXPECT_ERROR(ImportWith(file, "/accessors/0/count", 4000000000), kInvalidArgument, "the limit is");
  EXPECT_ERROR(ImportWith(file, "/accessors/1/count", 4000000), kInvalidArgument, "do not fit");
  file.json["accessors"][1].erase("bufferView");
  EXPECT_ERROR(ImportWith(file, "/accessors/1/count", 20000000), kInvalidArgument, "claims more data");
}

TEST(GltfBadInput, OneViewMayNotBeReadWithoutEnd) {
  std::vector<float> times(20000);
  for (size_t key = 0; key < times.size(); ++key) times[key] = static_cast<float>(key);
  GltfFile file = Walk(times, std::vector<float>(3 * times.size()));
  json& channels = file.json["animations"][0]["channels"];
  channels = json(1000, channels[0]);
  EXPECT_ERROR(Import(file.Glb()), kInvalidArgument, "claims more data");
}

TEST(GltfBadInput, DeepNestingIsRefused) {
  EXPECT_ERROR(Import("{\"extras\":" + std::string(100000, '[') + std::string(100000, ']') + "}"), kInvalidArgument,
               "nested");
}

TEST(GltfBadInput, AUriMayNotLeaveTheFolder) {
  const GltfFile file = Walk();
  const TestDirectory folder;
  const std::filesystem::path outside = folder.Write("outside.bin", file.buffer);
  const std::filesystem::path path = folder.Write("in/take.gltf", "");
  std::filesystem::create_symlink(outside, folder / "in/link.bin");
  std::filesystem::create_directory_symlink(folder.path(), folder / "in/up");
  for (const std::string& uri : std::vector<std::string>{
           "../outside.bin", "a/../../outside.bin", "%2e%2e%2foutside.bin", "..\\outside.bin", outside.string(),
           "file://" + outside.string(), "C:\\outside.bin", "link.bin", "up/outside.bin"}) {
    EXPECT_ERROR(Import(file.Text(uri), nullptr, {}, path), kInvalidArgument, "outside the folder") << uri;
    GltfFile pictured = file;
    pictured.json["images"][0]["uri"] = uri;
    EXPECT_ERROR(Import(pictured.Glb(), nullptr, {}, path), kInvalidArgument, "outside the folder") << uri;
    EXPECT_OK(Import(pictured.Glb(), nullptr, {.mesh = false}, path));
  }
}

TEST(GltfBadInput, AMissingOrShortBufferIsNamed) {
  const TestDirectory folder;
  EXPECT_ERROR(Import(Walk().Text("keys.bin"), nullptr, {}, folder / "take.gltf"), kInvalidArgument, "\"keys.bin\"");
  folder.Write("keys.bin", "1234");
  EXPECT_ERROR(Import(Walk().Text("keys.bin"), nullptr, {}, folder / "take.gltf"), kInvalidArgument,
               "4 of its 32 bytes");
}

TEST(GltfBadInput, CompressionIsRefusedByNameWhereItMatters) {
  GltfFile draco = Walk();
  draco.json["extensionsRequired"] = {"KHR_draco_mesh_compression"};
  draco.AddTriangle()["indices"] = 2;
  draco.json["accessors"][2].erase("bufferView");
  EXPECT_ERROR(Import(draco.Glb()), kInvalidArgument, "KHR_draco_mesh_compression");
  EXPECT_EQ(Must(Import(draco.Glb(), nullptr, {.mesh = false})).clips[0].tracks.size(), 1);

  GltfFile meshopt = Walk();
  meshopt.json["extensionsRequired"] = {"EXT_meshopt_compression"};
  meshopt.json["buffers"] = {json::object(), {{"byteLength", 64}}};
  meshopt.json["bufferViews"][1]["extensions"]["EXT_meshopt_compression"] = json::object();
  EXPECT_ERROR(ImportWith(meshopt, "/bufferViews/1/buffer", 1), kInvalidArgument, "EXT_meshopt_compression");
}

// Import throws if it accepts what is not valid.
TEST(GltfBadInput, AnyValueReplacedGivesAValidDocumentOrAPlainError) {
  Bundle bundle = WaveBundle();
  bundle.clip->length = 2;
  bundle.clip->curves["Smile"] = MakeTrack(kCurveWidth, {0, 0.1}, {0, 1});
  bundle.clip->events = {{"Step", 0.5}};
  bundle.skeleton.sockets = {{"Grip", "Hand"}};
  const GltfFile whole = GltfFile::FromGlb(Export({bundle.skeleton, TriangleMesh(), {*bundle.clip}}));
  std::set<std::string> pointers;
  const json leaves = whole.json.flatten();
  for (const auto& leaf : leaves.items()) {
    for (json::json_pointer it(leaf.key()); !it.empty(); it = it.parent_pointer()) pointers.insert(it.to_string());
  }
  for (const std::string& pointer : pointers) {
    if (pointer.starts_with("/buffers")) continue;
    for (const json& value : json::parse(R"([null, -1, 1, 1e30, "x", [], {}])")) {
      const std::string message(ImportWith(whole, pointer, value).message());
      EXPECT_THAT(message, testing::Not(testing::HasSubstr("json.exception"))) << pointer << " = " << value;
    }
  }
}

}  // namespace
}  // namespace keyreel
