#include <cstring>
#include <fstream>
#include <sstream>

#include <zstd.h>

#include "absl/strings/str_replace.h"
#include "core/formats/table.h"
#include "tests/core/formats/roblox/models.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel::models {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string OnTorso(const std::string& poses) { return Holder("HumanoidRootPart", Holder("Torso", poses)); }

// The torso rises by a stud in a second: its joint's Z points up.
std::string Rise(const std::string& easing = "", const std::string& name = "Clip") {
  return Sequence(KeyframeItem(1, Holder("HumanoidRootPart", PoseItem("Torso", {0, 0, 1}))) +
                      KeyframeItem(0, Holder("HumanoidRootPart", PoseItem("Torso", {0, 0, 0}, "", easing))),
                  name);
}

std::string Crouch() {
  return Sequence(KeyframeItem(0, Holder("HumanoidRootPart", PoseItem("LowerTorso", {0, -1, 0}))), "Crouch");
}

std::string Part(const std::string& name, const std::string& children = "", const glm::dvec3& studs = {0, 0, 0}) {
  return Item("Part", name, Field("Vector3", "size", "<X>2</X><Y>4</Y><Z>6</Z>") + CFrameField("CFrame", studs),
              children);
}

std::string Link(const std::string& kind, const std::string& from, const std::string& to, const std::string& frames) {
  return Item(kind, "Joint", Field("Ref", "Part0", from) + Field("Ref", "Part1", to) + frames);
}

// Boom is 3 studs above Base, turned, and has its middle 2 studs along its joint's X.
std::string Crane(const std::string& more = "", double height = 3) {
  const std::string frames = CFrameField("C0", {0, height, 0}, kQuarterZ) + CFrameField("C1", {-2, 0, 0});
  return Item("Model", "Crane", "", Part("Boom") + Part("Base", Link("Motor6D", "Base", "Boom", frames)) + more);
}

std::string Lift() { return Sequence(KeyframeItem(0, Holder("Base", PoseItem("Boom", {1, 0, 0})))); }

std::string Contents(const std::filesystem::path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

std::string Words(std::initializer_list<uint32_t> words) {
  return {reinterpret_cast<const char*>(words.begin()), words.size() * 4};
}

std::string Chunk(const std::string& tag, const std::string& plain, bool zstd = false) {
  const auto size = static_cast<uint32_t>(plain.size());
  if (!zstd) return tag + Words({0, size, 0}) + plain;
  std::string packed(ZSTD_compressBound(size), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), plain.data(), size, 3));
  return tag + Words({static_cast<uint32_t>(packed.size()), size, 0}) + packed;
}

std::string Binary(const std::string& chunks) {
  return std::string("<roblox!\x89\xFF\r\n\x1A\n\0\0", 16) + Words({2, 2, 0, 0}) + chunks +
         Chunk(std::string("END\0", 4), "</roblox>");
}

// A sequence with one Keyframe at 0.15625 s, laid out by hand. `parents` are the Refs of the parents of 1 and of 0.
std::string TwoInstances(bool zstd, const std::string& parents = std::string("\0\0\0\0\0\0\0\1", 8)) {
  using namespace std::string_literals;
  return Chunk("INST", Words({0, 16}) + "KeyframeSequence\0"s + Words({1}) + "\0\0\0\0"s, zstd) +
         Chunk("INST", Words({1, 8}) + "Keyframe\0"s + Words({1}) + "\0\0\0\2"s, zstd) +
         Chunk("PROP", Words({1, 4}) + "Time\x04\x7C\x40\0\0"s, zstd) +
         Chunk("PROP", Words({0, 8}) + "Priority\x12\0\0\x03\xE8"s, zstd) +
         Chunk("PRNT", "\0"s + Words({2}) + "\0\0\0\0\0\0\2\1"s + parents, zstd);
}

TEST(RobloxReader, ReadsUncompressedAndZstdChunks) {
  for (const bool zstd : {false, true}) {
    const Clip clip = Must(Read(Binary(TwoInstances(zstd)))).clips.at(0);
    EXPECT_EQ(clip.length, 0.15625);
    EXPECT_EQ(clip.settings.priority(), v1::PRIORITY_CORE);
    EXPECT_TRUE(clip.settings.loop());
  }
}

TEST(RobloxReader, SkipsUnknownChunksAndTypesWithAWarning) {
  Warnings warnings;
  const std::string novel = Chunk("NOVL", "?") + Chunk("PROP", Words({1, 5}) + "Novel\x7F???");
  EXPECT_EQ(Must(Read(Binary(novel + TwoInstances(false)), {}, &warnings)).clips.at(0).length, 0.15625);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("NOVL"), HasSubstr("Keyframe.Novel")));
}

TEST(RobloxReader, RefusesAFileCutAnywhere) {
  for (const std::string& whole : {Write(WriteRbxm, Must(Read(File(Rise())))), File(Rise())}) {
    for (size_t size = 0; size + 1 < whole.size(); ++size) EXPECT_FALSE(Read(whole.substr(0, size)).ok()) << size;
  }
  EXPECT_ERROR(Read(Binary(TwoInstances(false)).substr(0, 60)), kInvalidArgument, "the INST chunk at byte 32");
}

TEST(RobloxReader, GivesAValidDocumentOrAnErrorWhicheverByteIsDamaged) {
  const std::string whole = Write(WriteRbxm, Must(Read(File(Rise()))));
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string damaged = whole;
    damaged[at] = static_cast<char>(~damaged[at]);
    const auto document = Read(damaged);
    if (!document.ok()) continue;
    for (const Clip& clip : document->clips) EXPECT_OK(Validate(clip, document->skeleton));
  }
}

TEST(RobloxReader, RefusesClaimedSizesCyclesAndDeepNesting) {
  EXPECT_ERROR(Read(Binary("INST" + Words({1, 4000000000, 0}) + "x")), kInvalidArgument, "the limit is");
  EXPECT_ERROR(Read(Binary("INST" + Words({1, 9000000, 0}) + "x")), kInvalidArgument, "LZ4");
  EXPECT_ERROR(Read(Binary(Chunk("INST", std::string(40 << 20, '\0'), true))), kInvalidArgument, "decompressed");
  EXPECT_ERROR(Read(Binary(Chunk("INST", Words({0, 4}) + "Pose?" + Words({4000000000})))), kInvalidArgument,
               "instances");
  const std::string each_other("\0\0\0\0\0\0\0\2", 8);
  EXPECT_ERROR(Read(Binary(TwoInstances(false, each_other))), kInvalidArgument, "outside the tree");
  std::string deep;
  for (int level = 0; level < 20000; ++level) deep += "<Item class=\"Folder\">";
  for (int level = 0; level < 20000; ++level) deep += "</Item>";
  EXPECT_ERROR(Read(File(deep)), kInvalidArgument, "600 levels");
}

TEST(RobloxReader, NamesThePlaceOfABadValue) {
  const TestDirectory folder;
  Warnings warnings;
  const auto path = folder.Write("bad.rbxmx", File(Sequence(Item("Keyframe", "K", Field("float", "Time", "0,5")))));
  EXPECT_ERROR(ReadDocument(path, {}, warnings), kInvalidArgument, "bad.rbxmx:3: Keyframe.Time is not a valid float");
  EXPECT_ERROR(Read(File(Sequence(KeyframeItem(2, OnTorso(PoseItem("Head", {NAN, 0, 0})))))), kInvalidArgument,
               "KeyframeSequence \"Clip\": the Keyframe at 2 s: Pose \"Head\": its CFrame");
  EXPECT_ERROR(Read(File(Item("Animation", "Walk"))), kInvalidArgument, "holds no KeyframeSequence");
}

TEST(RobloxReader, ReadsXmlAsPeopleSaveIt) {
  const std::string clean = File(Rise());
  const Document wanted = Must(Read(clean));
  std::string wide = "\xFF\xFE";
  for (const char c : clean) wide += {c, '\0'};
  for (const std::string& variant :
       {"\xEF\xBB\xBF<?xml version=\"1.0\"?>\r\n<!-- -->" + absl::StrReplaceAll(clean, {{"\n", "\r\n\r\n"}}), wide,
        absl::StrReplaceAll(clean, {{">Torso<", "><![CDATA[Tor]]>so<"}, {">1<", "> 1.0e0\n<"}})}) {
    const Document got = Must(Read(variant));
    EXPECT_EQ(Difference({wanted.skeleton, nullptr, wanted.clips[0]}, {got.skeleton, nullptr, got.clips.at(0)}), "");
  }
}

TEST(RobloxReader, PlaysEachEasingAsTheGameDoes) {
  // Style, direction, and the measured progress at a fifth of the span.
  const std::vector<std::tuple<int, int, double>> cases = {
      {0, 1, .2},   {1, 0, 1},    {1, 1, 0},    {1, 2, 0},    {2, 0, -.002}, {2, 1, 1.125}, {3, 0, .488},
      {3, 1, .008}, {4, 0, .060}, {4, 1, .303}, {4, 2, .114}, {5, 0, .008},  {5, 1, .488},  {5, 2, .032}};
  for (const auto& [style, direction, progress] : cases) {
    const Document document = Must(Read(File(Rise(EasingFields(style, direction)))));
    EXPECT_LT(StudsFrom(document, "Torso", 0.2, {0, progress, 0}), 1e-3) << style << " " << direction;
  }
}

TEST(RobloxReader, ReadsMarkersNamedKeyframesAndFaceControls) {
  const std::string face =
      Item("Folder", "FaceControls", "", Item("NumberPose", "JawDrop", Field("double", "Value", "0.5")));
  const std::string marker = Item("KeyframeMarker", "Step", Field("string", "Value", "left"));
  const Clip clip =
      Must(Read(File(Sequence(KeyframeItem(0.7, OnTorso(Holder("Head", face)) + marker, "Land"))))).clips.at(0);
  EXPECT_THAT(clip.events, ElementsAre(Event{"Land", 0.7, "", true}, Event{"Step", 0.7, "left"}));
  EXPECT_THAT(clip.curves.at("JawDrop")->keys().values, ElementsAre(0.5));
  EXPECT_THAT(clip.tracks, IsEmpty());
}

TEST(RobloxReader, PlaysNeitherAPoseOfWeightZeroNorOneAtTheTop) {
  const std::string skipped = PoseItem("Torso", {0, 0, 9}, "", Field("float", "Weight", "0"));
  const std::string frames = KeyframeItem(0, PoseItem("HumanoidRootPart", {5, 0, 0}, PoseItem("Torso"))) +
                             KeyframeItem(1, Holder("HumanoidRootPart", skipped)) +
                             KeyframeItem(2, Holder("HumanoidRootPart", PoseItem("Torso", {0, 0, 2})));
  Warnings warnings;
  EXPECT_LT(StudsFrom(Must(Read(File(Sequence(frames)), {}, &warnings)), "Torso", 1, {0, 1, 0}), 1e-5);
  EXPECT_THAT(warnings, ElementsAre(AllOf(HasSubstr("moves nothing"), HasSubstr("HumanoidRootPart"))));
}

TEST(RobloxRigs, DetectsR6AndR15) {
  Warnings warnings;
  EXPECT_LT(StudsFrom(Must(Read(File(Rise()), {}, &warnings)), "Left Arm", 1, {-1, 1.5, 0}), 1e-5);
  EXPECT_LT(StudsFrom(Must(Read(File(Crouch()), {}, &warnings)), "LeftUpperArm", 0, {-1, -0.237, 0}), 1e-5);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST(RobloxRigs, DoesNotTakeACustomRigWithATorsoForR6) {
  for (const auto& [root, poses] :
       {std::pair("Body", Holder("Body", PoseItem("Torso", {1, 0, 0}, PoseItem("Left Arm")))),
        std::pair("HumanoidRootPart", OnTorso(PoseItem("Head") + PoseItem("Tail")))}) {
    Warnings warnings;
    const Document document = Must(Read(File(Sequence(KeyframeItem(0, poses))), {}, &warnings));
    EXPECT_TRUE(document.skeleton.placeholder);
    EXPECT_EQ(document.skeleton.joints[0].name, root);
    EXPECT_EQ(document.mesh, nullptr);
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("--rig")));
  }
}

TEST(RobloxRigs, NamesThePosesThatTheRigLacks) {
  Warnings warnings;
  const std::string file = File(Sequence(KeyframeItem(0, OnTorso(PoseItem("Right Arm", {}, PoseItem("Sword"))))));
  EXPECT_EQ(Must(Read(file, {}, &warnings)).skeleton.joints.size(), 7);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("no joint for \"Sword\"")));
  EXPECT_EQ(Must(Read(file, WithRig("R15"))).skeleton.joints.size(), 16);
  EXPECT_ERROR(Read(file, WithRig("r16")), kInvalidArgument, "r16");
}

TEST(RobloxRigs, UsesTheRigInTheFileOrOneThatIsGiven) {
  const Document alone = Must(Read(File(Crane())));
  EXPECT_THAT(alone.clips, IsEmpty());
  const Bundle rig{alone.skeleton, alone.mesh};
  for (const Document& document : {Must(Read(File(Lift() + Crane()))), Must(Read(File(Lift()), {.rig = &rig}))}) {
    EXPECT_LT(StudsFrom(document, "Boom", 0, {0, 4, 0}), 1e-5);
    EXPECT_NE(document.mesh, nullptr);
  }
}

TEST(RobloxRigs, PrefersTheRigThatAClipWasSavedFor) {
  const std::string tall =
      absl::StrReplaceAll(Crane("", 10), {{"referent=\"", "referent=\"2"}, {"0\">B", "0\">2B"}, {"1\">B", "1\">2B"}});
  const std::string saves =
      Item("Model", "RBX_ANIMSAVES", "", Item("ObjectValue", "Saves", Field("Ref", "Value", "2Crane"), Lift()));
  Warnings warnings;
  EXPECT_LT(StudsFrom(Must(Read(File(Crane() + tall + saves), {}, &warnings)), "Boom", 0, {0, 11, 0}), 1e-5);
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_LT(StudsFrom(Must(Read(File(Crane() + tall + Lift()), {}, &warnings)), "Boom", 0, {0, 4, 0}), 1e-5);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("would fit as well")));
}

TEST(RobloxRigs, FollowsWeldsConstraintsAndBones) {
  const std::string bones =
      Item("Bone", "Tip", CFrameField("CFrame", {0, 0, 1}), Item("Bone", "Nail", CFrameField("CFrame", {0, 0, 1})));
  const std::string more =
      Part("Cab", Item("Attachment", "A", CFrameField("CFrame", {1, 0, 0})), {0, 0, 7}) + Part("Sign") +
      Part("Hook", Item("Attachment", "B", CFrameField("CFrame", {0, 0, -1})) + bones) +
      Link("WeldConstraint", "Boom", "Cab", "") + Link("Weld", "Base", "Sign", "") +
      Item("AnimationConstraint", "C", Field("Ref", "Attachment0", "A") + Field("Ref", "Attachment1", "B"));
  const Document document = Must(Read(File(Crane(more))));
  EXPECT_LT(StudsFrom(document, "Hook", 0, {0, 6, 7}), 1e-5);
  EXPECT_LT(StudsFrom(document, "Nail", 0, {0, 6, 10}), 1e-5);
  EXPECT_FALSE(IndexJoints(document.skeleton).contains("Sign"));
}

TEST(RobloxRigs, PlacesEachBoxThroughC1AndSkinsItToItsJoint) {
  const Document document = Must(Read(File(Crane())));
  const v1::Geometry& geometry = document.mesh->data().parts(0).geometry();
  glm::vec3 low(HUGE_VALF);
  glm::vec3 high(-HUGE_VALF);
  for (int vertex = 0; vertex < geometry.positions_size() / 3; ++vertex) {
    if (document.mesh->data().skins(0).joints(geometry.joints(4 * vertex)) != "Boom") continue;
    const float* at = &geometry.positions()[3 * vertex];
    low = glm::min(low, glm::vec3(at[0], at[1], at[2]) / 0.28F);
    high = glm::max(high, glm::vec3(at[0], at[1], at[2]) / 0.28F);
  }
  EXPECT_LT(glm::distance(low, {-2, 4, -3}) + glm::distance(high, {2, 6, 3}), 1e-4);
  EXPECT_EQ(Must(Read(File(Crane()), {.mesh = false})).mesh, nullptr);
}

TEST(RobloxRigs, UsesNoRigForClipsOfDifferentRigsUnlessOneIsPicked) {
  const std::string place = File(Item("Workspace", "W", "", Item("Folder", "F", "", Rise("", "Rise"))) + Crouch());
  Warnings warnings;
  const Document all = Must(Read(place, {}, &warnings));
  EXPECT_TRUE(all.skeleton.placeholder);
  EXPECT_EQ(all.clips.at(0).name + all.clips.at(1).name, "RiseCrouch");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("different rigs")));
  ReadOptions options;
  options.import.set_clip("crouch");
  warnings.clear();
  EXPECT_EQ(Must(Read(place, options, &warnings)).skeleton.joints.size(), 16);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST(RobloxCorpus, ReadsTheOneByteRotationsAsStudiosXmlHasThem) {
  if (CorpusDirectory().empty()) GTEST_SKIP() << "no corpus";
  const auto binary = Instances(Contents(CorpusDirectory() / "roblox-format/cframe-special-cases.rbxm"));
  const auto xml = Instances(Contents(CorpusDirectory() / "roblox-format/cframe-special-cases.rbxmx"));
  std::map<std::string, roblox::CFrame> wanted;
  for (const roblox::Instance& it : xml) wanted[it.name()] = std::get<roblox::CFrame>(*it.Find("Value"));
  ASSERT_EQ(binary.size(), 24);
  for (const roblox::Instance& it : binary)
    EXPECT_EQ(it.Get<roblox::CFrame>("Value"), wanted.at(it.name())) << it.name();
  EXPECT_EQ(Instances(Contents(CorpusDirectory() / "roblox-format/xml-unknown-type.rbxmx")).at(0).name(),
            "A NumberValue");
}

TEST(RobloxCorpus, TheBuiltInRigsAreStudios) {
  if (CorpusDirectory().empty()) GTEST_SKIP() << "no corpus";
  for (const std::string name : {"R6", "R15"}) {
    const Document saved = Must(Read(Contents(CorpusDirectory() / ("roblox-rigs/roavatar_Rig" + name + ".rbxm"))));
    const Document built_in = Must(Read(File(Sequence("")), WithRig(name)));
    ASSERT_EQ(saved.skeleton.joints.size(), built_in.skeleton.joints.size());
    for (const Joint& joint : saved.skeleton.joints) {
      const WorldTransform wanted = WorldOf(saved, joint.name, 0);
      EXPECT_LT(StudsFrom(built_in, joint.name, 0, wanted.position / 0.28), 2e-3) << joint.name;
      EXPECT_GT(std::abs(glm::dot(WorldOf(built_in, joint.name, 0).rotation, wanted.rotation)), 1 - 1e-9) << joint.name;
    }
  }
}

TEST(RobloxCorpus, EverySequenceComesBackOutWithAnyRig) {
  if (CorpusDirectory().empty()) GTEST_SKIP() << "no corpus";
  for (const auto& file : std::filesystem::directory_iterator(CorpusDirectory() / "roblox")) {
    const std::string bytes = Contents(file.path());
    if (Instances(bytes).at(0).class_name != "KeyframeSequence") continue;
    for (const char* rig : {"", "r6", "r15"}) {
      const Document document = Must(Read(bytes, WithRig(rig)));
      EXPECT_EQ(TreeDifference(bytes, Write(WriteRbxm, document)), "") << file.path() << rig;
      EXPECT_EQ(TreeDifference(bytes, Write(WriteRbxmx, document)), "") << file.path() << rig;
    }
  }
}

}  // namespace
}  // namespace keyreel::models
