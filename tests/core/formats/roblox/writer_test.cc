#include <cmath>

#include "core/formats/table.h"
#include "keyreel/playback/sampler.h"
#include "tests/core/formats/roblox/models.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel::models {
namespace {

using roblox::Instance;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string Root(const std::string& poses) { return Holder("HumanoidRootPart", poses); }
std::string Weight(const std::string& weight) { return Field("float", "Weight", weight); }

Document ThroughFile(const Document& document, const std::string& name, const ReadOptions& options = {}) {
  const TestDirectory folder;
  Warnings warnings;
  Must(WriteDocument(folder / name, document, {}, warnings));
  return Must(ReadDocument(folder / name, options, warnings));
}

void ExpectComesBack(const std::string& items) {
  const std::string file = File(items);
  for (const char* rig : {"", "r6", "r15"}) {
    const Document read = Must(Read(file, WithRig(rig)));
    const Document stored = read.clips.size() == 1 ? ThroughFile(read, "clip.keyreel") : read;
    EXPECT_EQ(TreeDifference(file, Write(WriteRbxm, stored)), "") << rig;
    EXPECT_EQ(TreeDifference(file, Write(WriteRbxmx, stored)), "") << rig;
  }
}

// An R6 bow: the torso drops and tips, and an arm swings with an easing.
std::string Bow() {
  const Rows tipped = {1, 0, 0, 0, 0.8, -0.6, 0, 0.6, 0.8};
  const std::string start = PoseItem("Torso", {}, PoseItem("Right Arm", {}, "", EasingFields(4, 1)));
  const std::string end =
      PoseItem("Torso", {0, 0, -0.5}, PoseItem("Right Arm", {0.25, 0, 0}, "", "", kQuarterZ), "", tipped);
  return File(Sequence(KeyframeItem(0, Root(start)) + KeyframeItem(1, Root(end), "Low")));
}

void ExpectSameMotion(const Document& wanted, const Document& got, double studs = 1e-4) {
  for (const Joint& joint : wanted.skeleton.joints) {
    for (const double time : {0.0, 0.2, 0.5, 0.9, 1.0}) {
      const WorldTransform a = WorldOf(wanted, joint.name, time);
      EXPECT_LT(StudsFrom(got, joint.name, time, a.position / 0.28), studs) << joint.name << " at " << time;
      const glm::dvec3 probe(0.6, 0.48, 0.64);
      EXPECT_LT(glm::distance(a.rotation * probe, WorldOf(got, joint.name, time).rotation * probe), studs)
          << joint.name;
    }
  }
}

// What Blender makes of a rig: a scaled and turned node above it, other bone axes, leaf bones, and a key on each frame.
Document AsAnotherToolSavesIt(const Document& original) {
  const glm::dquat armature = glm::angleAxis(glm::radians(90.0), glm::dvec3(1, 0, 0));
  const glm::dquat axes = glm::angleAxis(glm::radians(90.0), glm::dvec3(0, 0, 1));
  const Skeleton& rig = original.skeleton;
  const auto local = [&](const Document& from, const Joint& joint, double time) {
    const WorldTransform own = WorldOf(from, joint.name, time);
    const WorldTransform above =
        joint.parent < 0 ? WorldTransform() : WorldOf(from, rig.joints[joint.parent].name, time);
    const glm::dquat into = glm::conjugate(joint.parent < 0 ? armature : above.rotation * axes);
    return Transform{into * (own.position - above.position) * 100.0, glm::quat(into * own.rotation * axes)};
  };
  Document edited{.skeleton = {{{"Armature", -1, {.rotation = glm::quat(armature), .scale = glm::vec3(0.01F)}}}},
                  .clips = {{.name = "Clip", .length = 1}}};
  for (const Joint& joint : rig.joints) {
    edited.skeleton.joints.push_back({joint.name, joint.parent + 1, local({rig}, joint, 0)});
    std::vector<double> times;
    std::vector<float> places;
    std::vector<float> turns;
    for (int frame = 0; frame <= 10; ++frame) {
      const auto [t, r, s] = local(original, joint, times.emplace_back(frame / 10.0));
      places.insert(places.end(), {t.x, t.y, t.z});
      turns.insert(turns.end(), {r.x, r.y, r.z, r.w});
    }
    edited.clips[0].tracks[{joint.name, v1::CHANNEL_TRANSLATION}] = MakeTrack(3, times, places);
    edited.clips[0].tracks[{joint.name, v1::CHANNEL_ROTATION}] = MakeTrack(4, times, turns);
  }
  edited.skeleton.joints.push_back({"Head_end", 3, {.translation = {0, 30, 0}}});
  edited.clips[0].tracks[{"Head_end", v1::CHANNEL_TRANSLATION}] = MakeTrack(3, {0}, {0, 30, 0});
  v1::Mesh mesh = original.mesh->data();
  v1::Skin& skin = *mesh.mutable_skins(0);
  skin.clear_inverse_bind_matrices();
  for (const std::string& joint : skin.joints()) {
    const glm::mat4 inverse(glm::inverse(WorldOf({edited.skeleton}, joint, 0).Matrix()));
    for (int at = 0; at < 16; ++at) skin.add_inverse_bind_matrices(inverse[at / 4][at % 4]);
  }
  edited.mesh = Must(Mesh::Create(mesh));
  return edited;
}

TEST(RobloxRoundTrip, KeepsEveryEasingWeightAndSetting) {
  std::string frames;
  for (int at = 0; at < 18; ++at) {
    const std::string easing = EasingFields(at / 3, at % 3);
    const std::string limbs =
        PoseItem("Left Leg", {}, "", easing + Weight("0.25")) + PoseItem("Head", {}, "", easing + Weight("0"));
    frames += KeyframeItem((at - 1) / 60.0, Root(PoseItem("Torso", {at % 4, 0, 0}, limbs, easing, kQuarterZ)));
  }
  ExpectComesBack(
      Sequence(frames, "Tänzer &amp; &lt;Co&gt; ", Field("bool", "Loop", "FALSE") + Field("token", "Priority", "5")));
}

TEST(RobloxRoundTrip, KeepsAttributesTagsRigDataAndLeftovers) {
  const std::string tagged =
      Field("BinaryString", "Tags", "YQBi") + Field("BinaryString", "AttributesSerialize", "AQAAAP8=");
  const std::string leftovers =
      Item("IntValue", "Null", Field("int64", "Value", "-7")) +
      Item("Folder", "Ease", "", Item("StringValue", "Type", Field("string", "Value", "Back")));
  ExpectComesBack(Sequence(KeyframeItem(0, Root(leftovers + PoseItem("Torso", {1, 2, 3}, "", tagged))) +
                               Item("Keyframe", "", tagged + Field("float", "Time", "1")) +
                               Item("AnimationRigData", "Rig", Field("BinaryString", "name", "AAEC")),
                           "Clip", tagged + Field("float", "AuthoredHipHeight", "1.35")));
}

TEST(RobloxRoundTrip, KeepsMarkersAndNumberPoses) {
  const std::string numbers =
      Item("NumberPose", "LeftEyeClosed", Field("double", "Value", "0.1") + EasingFields(2, 2)) +
      Item("NumberPose", "JawDrop", Field("double", "Value", "1") + Weight("0"));
  const std::string face = Root(Holder("Torso", Holder("Head", Item("Folder", "FaceControls", "", numbers))));
  const std::string markers = Item("KeyframeMarker", "Step", Field("string", "Value", " a&#13;\n")) +
                              Item("KeyframeMarker", "Step") + Item("KeyframeMarker", "");
  ExpectComesBack(Sequence(KeyframeItem(0, markers + face, "Start") + KeyframeItem(1, Item("KeyframeMarker", "End"))));
}

TEST(RobloxRoundTrip, KeepsOddTrees) {
  const std::string hands =
      PoseItem("Left", {}, PoseItem("Grip", {1, 0, 0})) + PoseItem("Right", {}, PoseItem("Grip", {2, 0, 0}));
  const std::string twins = PoseItem("Torso", {1, 0, 0}) + PoseItem("Torso", {2, 0, 0}) + PoseItem("", {3, 0, 0});
  const std::string skewed =
      PoseItem("Torso", {4321.123, 0, 0}, PoseItem("Head", {}, "", EasingFields(9, 0), {2, 0, 0, 0, 1, 0, 0, 0, -1}));
  ExpectComesBack(Sequence(KeyframeItem(0, PoseItem("Main", {1, 1, 1}, hands) + PoseItem("Prop", {0, 2, 0})) +
                           KeyframeItem(1, Holder("Main", PoseItem("Grip", {5, 0, 0}))) +
                           KeyframeItem(2, Root(twins), "A") +
                           KeyframeItem(2, Root(PoseItem("Torso", {7, 0, 0})), "B") + KeyframeItem(2, "") +
                           KeyframeItem(3, Root(skewed)) + KeyframeItem(4, PoseItem("Torso", {1, 0, 0}))));
}

TEST(RobloxRoundTrip, KeepsClipsOfDifferentRigsAndEmptyOnes) {
  ExpectComesBack(
      Sequence(KeyframeItem(0, Root(Holder("Torso", PoseItem("Head", {1, 0, 0}))))) + Sequence("") +
      Sequence(KeyframeItem(0, Root(Holder("LowerTorso", Holder("UpperTorso", PoseItem("Head", {2, 0, 0})))))));
}

TEST(RobloxRoundTrip, KeepsTheOwnDataOfAnEmptyClip) {
  const std::string tagged = Item("KeyframeSequence", "Clip",
                                  Field("BinaryString", "Tags", "SGVybw==") + Field("bool", "Loop", "true") +
                                      Field("token", "Priority", "2") + Field("float", "AuthoredHipHeight", "3"),
                                  Item("IntValue", "Take"));
  ExpectComesBack(tagged);
  EXPECT_TRUE(IsEmpty(Must(Read(File(tagged))).clips.at(0)));
}

TEST(RobloxRoundTrip, KeepsAClipsOwnDataThroughGltfAndARangeWhileFbxAndBvhWarnOfIt) {
  const auto dropped = [](double time) { return KeyframeItem(time, Root(PoseItem("Torso", {0, 0, time}))); };
  const std::string file = File(Sequence(dropped(0) + dropped(1) + Item("IntValue", "Take")));
  const Document document = Must(Read(file, WithRig("r6")));
  ReadOptions late;
  late.import.set_range("10:30");
  for (const Document& back : {ThroughFile(document, "clip.glb"), ThroughFile(document, "clip.rbxm", late)}) {
    EXPECT_EQ(Instances(Write(WriteRbxm, back)).at(0).children.back().name(), "Take");
  }
  const TestDirectory folder;
  for (const char* name : {"clip.fbx", "clip.bvh"}) {
    Warnings warnings;
    Must(WriteDocument(folder / name, document, {}, warnings));
    EXPECT_THAT(warnings, Contains(HasSubstr("the authoring tool's own data"))) << name;
  }
}

TEST(RobloxWriter, WarnsOfSettingsThatAreNotAtTheirDefaultAndOfWhatEventsLose) {
  Document document = Must(Read(Bow()));
  Clip& clip = document.clips[0];
  clip.settings.set_priority(v1::PRIORITY_IDLE);
  clip.settings.set_rate_scale(1);
  Warnings warnings;
  Write(WriteRbxm, document, &warnings);
  EXPECT_THAT(warnings, testing::IsEmpty());
  clip.settings.set_rate_scale(2);
  clip.settings.set_root_joint("Torso");
  clip.settings.add_meta_data()->set_name("mood");
  clip.events = {{.name = "Trail", .time = 0, .duration = 0.5},
                 {.name = "Foot", .time = 0.5, .sync_marker = true},
                 {.name = "Dust", .time = 0.6, .min_weight = 0.5F},
                 {.name = "Plain", .time = 1}};
  Write(WriteRbxm, document, &warnings);
  EXPECT_THAT(warnings, testing::UnorderedElementsAre(HasSubstr(R"(lost "meta_data", "rate_scale" and "root_joint".)"),
                                                      HasSubstr(R"(only the start of "Trail" was)"),
                                                      HasSubstr(R"(sync markers "Foot" became)"),
                                                      HasSubstr(R"(conditions on "Dust" were)")));
}

TEST(RobloxWriter, WarnsOfSocketsSkeletonSettingsCurveKindsAndTheFirstFrame) {
  Document document = Must(Read(Bow()));
  document.skeleton.sockets = {{"Grip", "Torso"}};
  document.skeleton.settings.add_mirror_tables()->set_name("sides");
  Clip& clip = document.clips[0];
  clip.first_frame = 101;
  for (const char* name : {"Glow", "Smile"}) clip.curves[name] = MakeTrack(kCurveWidth, {0}, {1});
  clip.curve_kinds = {{"Glow", v1::CURVE_KIND_MATERIAL}, {"Smile", v1::CURVE_KIND_MORPH}};
  Warnings warnings;
  Write(WriteRbxm, document, &warnings);
  for (const char* lost : {R"(sockets "Grip")", R"(lost "mirror_tables")", R"(curves "Glow" will)", "first frame"}) {
    EXPECT_THAT(warnings, Contains(HasSubstr(lost)));
  }
}

TEST(RobloxWriter, WritesEditsOverTheTreeThatWasKept) {
  const std::string limbs =
      PoseItem("Left Leg", {1, 0, 0}) + PoseItem("Right Arm", {1, 0, 0}) + Item("IntValue", "Null");
  Document document =
      Must(Read(File(Sequence(KeyframeItem(0, Root(Holder("Torso", limbs)) + Item("KeyframeMarker", "Old"), "Name")))));
  Clip& clip = document.clips[0];
  clip.events = {{"New", 0}};
  std::erase_if(clip.tracks, [](const auto& track) { return track.first.joint == "Left Leg"; });
  clip.tracks[{"Head", v1::CHANNEL_TRANSLATION}] = MakeTrack(3, {0}, {0, 0, 0.56F});
  const std::string wanted = PoseItem("Right Arm", {1, 0, 0}) + Item("IntValue", "Null") + PoseItem("Head", {0, 0, 1});
  EXPECT_EQ(
      TreeDifference(File(Sequence(KeyframeItem(0, Root(Holder("Torso", wanted)) + Item("KeyframeMarker", "New")))),
                     Write(WriteRbxm, document)),
      "");
}

TEST(RobloxWriter, ChecksOpaqueDataOnTheWayOut) {
  Document document = Must(Read(Bow()));
  Warnings warnings;
  MemoryBytes sink;
  std::string& opaque = *document.clips[0].keyframes[0].mutable_opaque();
  opaque = "KRBX\x02";
  EXPECT_ERROR(WriteRbxm(document, {}, sink, warnings), kInvalidArgument, "version 2");
  opaque = std::string("KRBX\x01\x08Keyframe\0\1\3a\"b\0\0", 22);
  EXPECT_ERROR(WriteRbxmx(document, {}, sink, warnings), kInvalidArgument, "damaged");
  opaque = "someone else's";
  EXPECT_EQ(TreeDifference(Bow(), Write(WriteRbxm, document, &warnings)), "");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("another tool's")));
  document.clips[0].opaque = std::exchange(opaque, "");
  warnings.clear();
  Write(WriteRbxm, document, &warnings);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("another tool's opaque data on \"Clip\"")));
  document.clips[0].opaque = std::string("KRBX\x01\x08Keyframe\0\0", 16);
  EXPECT_ERROR(WriteRbxm(document, {}, sink, warnings), kInvalidArgument, "damaged");
}

TEST(RobloxWriter, PutsAMovingTopJointUnderARootPoseAndWarnsOfWhatIsLost) {
  const Bundle wave = WaveBundle();
  Document document{wave.skeleton, TriangleMesh(), {*wave.clip}};
  document.clips[0].tracks[{"Hand", v1::CHANNEL_SCALE}] = MakeTrack(3, {0, 1}, {1, 1, 1, 2, 2, 2});
  Warnings warnings;
  const std::string written = Write(WriteRbxm, document, &warnings);
  EXPECT_THAT(warnings, AllOf(Contains(HasSubstr("scaling of \"Hand\"")), Contains(HasSubstr("no mesh")),
                              Contains(HasSubstr("put under \"HumanoidRootPart\""))));
  const Instance top = Instances(written).at(0).children.at(1).children.at(0);
  EXPECT_EQ(top.name() + "/" + top.children.at(0).name(), "HumanoidRootPart/Root");
  EXPECT_NEAR(top.children[0].Get<roblox::CFrame>("CFrame").position.x, 1 / 0.28, 1e-5);
  ExpectSameMotion(document, Must(Read(written, {.rig = &wave})));
}

TEST(RobloxWriter, WritesAHoldAsConstantOut) {
  Document document{ArmSkeleton(), nullptr, {{.length = 1}}};
  document.clips[0].tracks[{"Arm", v1::CHANNEL_TRANSLATION}] =
      MakeTrack(3, {0, 1}, {0, 1, 0, 0, 1.28F, 0}, {v1::EASING_STEP});
  const auto frame = [](double time) {
    return KeyframeItem(time, Holder("Root", PoseItem("Arm", {0, time, 0}, "", EasingFields(1, 1))));
  };
  EXPECT_EQ(TreeDifference(File(Sequence(frame(0) + frame(1), "KeyframeSequence", Field("bool", "Loop", "false"))),
                           Write(WriteRbxmx, document)),
            "");
}

TEST(RobloxWriter, RefusesAPlaceFileAndADocumentWithNoClip) {
  EXPECT_ERROR(CheckWritable("game.rbxl"), kInvalidArgument, "game.rbxl: Keyreel reads");
  Warnings warnings;
  MemoryBytes sink;
  EXPECT_ERROR(WriteRbxm({ArmSkeleton()}, {}, sink, warnings), kInvalidArgument, "no clip");
}

TEST(RobloxReturn, AnUneditedGltfGivesTheSameKeyframes) {
  const Document original = Must(Read(Bow()));
  EXPECT_EQ(TreeDifference(Bow(), Write(WriteRbxm, ThroughFile(original, "bow.glb"))), "");
  EXPECT_EQ(TreeDifference(Bow(), Write(WriteRbxm, ThroughFile(original, "bow.glb", WithRig("r6")))), "");
}

TEST(RobloxReturn, SeesThroughAnArmatureNodeBoneAxesAndLeafBones) {
  const Document original = Must(Read(Bow()));
  const Document edited = AsAnotherToolSavesIt(original);
  for (const char* rig : {"r6", ""}) {
    const std::string written = Write(WriteRbxm, ThroughFile(edited, "edited.glb", WithRig(rig)));
    Warnings warnings;
    ExpectSameMotion(original, Must(Read(written, {}, &warnings)));
    EXPECT_THAT(warnings, IsEmpty());
  }
}

TEST(RobloxReturn, AClipComesBackThroughFbx) {
  const Document original = Must(Read(Bow()));
  for (const Document& saved : {original, AsAnotherToolSavesIt(original)}) {
    // Baking an easing for FBX may move a joint by 0.01 cm.
    ExpectSameMotion(original, Must(Read(Write(WriteRbxm, ThroughFile(saved, "bow.fbx", WithRig("r6"))))), 1e-3);
  }
}

TEST(RobloxReturn, KeepsRoundedRestsOutOfThePoses) {
  Document edited = Must(Read(Bow()));
  for (Joint& joint : edited.skeleton.joints) {
    if (joint.parent == Joint::kNoParent) continue;
    joint.rest.translation.y += 4e-4F;
    joint.rest.rotation.x += 2e-4F;
  }
  Warnings warnings;
  Must(ApplyRig(WithRig("r6"), edited, warnings));
  EXPECT_EQ(TreeDifference(Bow(), Write(WriteRbxm, edited)), "");
}

TEST(RobloxReturn, GivesTheMotionOfTheRootPartToTheBody) {
  Document edited = Must(Read(Bow()));
  edited.clips[0].tracks[{"HumanoidRootPart", v1::CHANNEL_TRANSLATION}] = MakeTrack(3, {0, 1}, {0, 0, 0, 2.8F, 0, 0});
  Warnings warnings;
  const Document back = Must(Read(Write(WriteRbxm, edited, &warnings)));
  EXPECT_LT(StudsFrom(back, "Torso", 0.5, {5, -0.25, 0}), 1e-4);
  EXPECT_LT(StudsFrom(back, "HumanoidRootPart", 0.5, {0, 0, 0}), 1e-9);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("baked into")));
}

TEST(RobloxReturn, TakesAnUnskinnedRestAtOddAnglesForAPosedFrame) {
  const Document original = Must(Read(Bow()));
  Document edited{original.skeleton, nullptr, original.clips};
  std::vector<Transform> pose = RestPose(edited.skeleton);
  ClipSampler(edited.skeleton, edited.clips[0]).SamplePose(0.5, absl::MakeSpan(pose));
  for (size_t joint = 0; joint < pose.size(); ++joint) edited.skeleton.joints[joint].rest = pose[joint];
  Warnings warnings;
  Must(ApplyRig(WithRig("r6"), edited, warnings));
  ExpectSameMotion(original, edited);
  EXPECT_THAT(warnings, Contains(HasSubstr("taken for a pose")));
}

TEST(RobloxReturn, KnowsAnEditOfARigFromAnotherCharacter) {
  const Document original = Must(Read(Bow()));
  Document edited = AsAnotherToolSavesIt(original);
  EXPECT_TRUE(IsEditOf(edited, original.skeleton));
  EXPECT_FALSE(IsEditOf(edited, Must(Read(Bow(), WithRig("r15"))).skeleton));
  EXPECT_FALSE(IsEditOf({edited.skeleton, TriangleMesh()}, original.skeleton));
  edited.skeleton.joints.push_back({"Tail", 2});
  EXPECT_FALSE(IsEditOf(edited, original.skeleton));
}

TEST(RobloxReturn, PutsAnEditBackOnItsRigUnlessAnOptionPlacesItOrItIsForAnother) {
  const Document original = Must(Read(Bow()));
  const Document edited = AsAnotherToolSavesIt(original);
  Bundle bundle{edited.skeleton, edited.mesh, edited.clips[0]};
  v1::ImportOptions options;
  EXPECT_TRUE(MayBeReturning(bundle, options));
  EXPECT_FALSE(MayBeReturning(WaveBundle(), options));
  options.set_force_front_x_axis(true);
  EXPECT_FALSE(MayBeReturning(bundle, options));
  Warnings warnings;
  Must(ReturnToRig(Must(Read(Bow(), WithRig("r15"))).skeleton, bundle, warnings));
  EXPECT_EQ(bundle.skeleton, edited.skeleton);
  Must(ReturnToRig(original.skeleton, bundle, warnings));
  EXPECT_EQ(bundle.skeleton, original.skeleton);
  ExpectSameMotion(original, {bundle.skeleton, nullptr, {*bundle.clip}});
}

TEST(RobloxReturn, RefusesARigWithNoJointInCommon) {
  Document document{ArmSkeleton()};
  Warnings warnings;
  EXPECT_ERROR(ApplyRig(WithRig("r15"), document, warnings), kInvalidArgument, "none of its joints");
}

}  // namespace
}  // namespace keyreel::models
