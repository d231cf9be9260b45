#include "core/formats/import_options.h"

#include <glm/gtc/type_ptr.hpp>
#include <google/protobuf/text_format.h>

#include "core/formats/selection.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Key;

const TrackTarget kRootMove = {"Root", v1::CHANNEL_TRANSLATION};

v1::ImportOptions Options(const std::string& text) {
  v1::ImportOptions options;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &options));
  return options;
}

class ImportOption : public testing::Test {
 protected:
  ImportOption() {
    document_.mesh = TriangleMesh();
    clip().frame_rate = {10, 1};
    clip().first_frame = 100;
    clip().curves["Smile"] = MakeTrack(kCurveWidth, {0, 0.5, 1}, {0, 0, 0});
    clip().curves["Arm.glow_mat"] = MakeTrack(kCurveWidth, {0, 0.2, 0.4, 0.6, 0.8, 1}, {1, 1, 1, 2, 2, 2});
    clip().curves["Arm.grip"] = MakeTrack(kCurveWidth, {0, 1}, {0, 1});
    clip().curve_kinds = {{"Smile", v1::CURVE_KIND_MORPH},
                          {"Arm.glow_mat", v1::CURVE_KIND_ATTRIBUTE},
                          {"Arm.grip", v1::CURVE_KIND_ATTRIBUTE}};
    v1::JointAttribute& attribute = clip().attributes.emplace_back();
    attribute.set_joint("Arm");
    attribute.set_name("side");
    attribute.set_integer(1);
  }

  Clip& clip() { return document_.clips[0]; }

  absl::Status Try(const std::string& text) {
    const absl::Status valid = ValidateImportOptions(Options(text));
    return valid.ok() ? ApplyImportOptions(Options(text), document_, warnings_) : valid;
  }

  void Apply(const std::string& text) {
    Must(Try(text));
    Must(Validate(Must(OnlyBundle(document_))));
  }

  std::vector<WorldTransform> World(double time) {
    std::vector<Transform> pose = RestPose(document_.skeleton);
    ClipSampler(document_.skeleton, clip()).SamplePose(time, absl::MakeSpan(pose));
    std::vector<WorldTransform> world(pose.size());
    LocalToWorld(document_.skeleton, pose, absl::MakeSpan(world));
    return world;
  }

  // At the end, with no options, both the hand and the triangle's tip are at (0, 1, 0).
  void ExpectHandAndTipAtEnd(const glm::dvec3& wanted) {
    EXPECT_LT(glm::distance(World(1)[2].position, wanted), 1e-5);
    const v1::Mesh& mesh = document_.mesh->data();
    const glm::dvec3 tip(glm::make_vec3(mesh.parts(0).geometry().positions().data() + 6));
    const glm::dmat4 unbind(glm::make_mat4(mesh.skins(0).inverse_bind_matrices().data() + 16));
    EXPECT_LT(glm::distance(glm::dvec3(World(1)[1].Matrix() * unbind * glm::dvec4(tip, 1)), wanted), 1e-5);
  }

  Document document_ = ToDocument(WaveBundle());
  Warnings warnings_;
};

TEST_F(ImportOption, NoneChangesNothing) {
  const Bundle before = Must(OnlyBundle(document_));
  Apply("");
  EXPECT_EQ(Difference(Must(OnlyBundle(document_)), before), "");
  ExpectHandAndTipAtEnd({0, 1, 0});
}

TEST_F(ImportOption, SetRangeCutsInTheSourcesFrameNumbers) {
  clip().events = {{"early", 0.1}, {"kept", 0.5}};
  clip().timecode = "01:00:59:08";
  Apply("range: '103:107'");
  EXPECT_EQ(clip().length, 0.4);
  EXPECT_EQ(clip().first_frame, 103);
  EXPECT_EQ(clip().timecode, "01:01:00:01");
  EXPECT_THAT(clip().events, ElementsAre(Event{"kept", 0.2}));
  EXPECT_THAT(clip().tracks[kRootMove]->keys().values,
              testing::Pointwise(FloatNear(1e-6F), {0.3, 0., 0., 0.7, 0., 0.}));
  Apply("range: '105:200'");
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("has frames 103 to 107")));
  EXPECT_ERROR(Try("range: '1:5'"), kInvalidArgument, "Give a range within those");
}

TEST_F(ImportOption, SetRangeKeepsTheShapeOfAnEasedSpanThatItCutsInto) {
  clip().tracks[kRootMove] = MakeTrack(kVectorWidth, {0, 1}, {0, 0, 0, 1, 0, 0}, {v1::EASING_ROBLOX_CUBIC_V2_IN});
  Apply("range: '102:108'");
  EXPECT_NEAR(World(0.3)[0].position.x, 0.125, 1e-6);
}

TEST_F(ImportOption, SetRangeWarnsOfTheOpaqueDataThatItCutsOff) {
  clip().keyframes.emplace_back().set_opaque("tags");
  Apply("range: '102:108'");
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("such as tags")));
}

TEST_F(ImportOption, AnimatedRangeDropsTheStillEnds) {
  clip() = {.length = 5, .tracks = {{kRootMove, MakeTrack(kVectorWidth, {2, 3}, {0, 0, 0, 1, 0, 0})}}};
  Apply("range: 'animated'");
  EXPECT_EQ(clip().length, 1);
  EXPECT_EQ(clip().first_frame, 60);
  EXPECT_NEAR(World(0.5)[0].position.x, 0.5, 1e-6);
}

TEST_F(ImportOption, SampleRatesKeyEveryFrameAndTheEnd) {
  Apply("use_default_sample_rate: true");
  EXPECT_EQ(clip().tracks[kRootMove]->size(), 31);
  EXPECT_EQ(clip().first_frame, 300);
  Apply("custom_sample_rate: 23.976");
  EXPECT_EQ(clip().frame_rate, (FrameRate{24000, 1001}));
  EXPECT_EQ(clip().tracks[kRootMove]->size(), 25);
  ExpectHandAndTipAtEnd({0, 1, 0});
}

TEST_F(ImportOption, ASampleRateOfZeroFindsTheKeysOwn) {
  clip().curves["Arm.grip"] = MakeTrack(kCurveWidth, {0, 0.02, 1}, {0, 1, 0});
  Apply("custom_sample_rate: 0");
  EXPECT_EQ(clip().frame_rate, (FrameRate{50, 1}));
  EXPECT_EQ(clip().curves["Arm.grip"]->value(1)[0], 1);
}

TEST_F(ImportOption, CustomAttributesCanBeLeftOut) {
  Apply("custom_attributes: false");
  EXPECT_THAT(clip().curves, ElementsAre(Key("Smile")));
  EXPECT_TRUE(clip().attributes.empty());
}

TEST_F(ImportOption, MaterialCurvesAreChosenBySuffixOrAllAtOnce) {
  Apply("material_curve_suffixes: '_MAT' material_curve_suffixes: 'ile'");
  EXPECT_EQ(KindOfCurve(clip(), "Arm.glow_mat"), v1::CURVE_KIND_MATERIAL);
  EXPECT_EQ(KindOfCurve(clip(), "Arm.grip"), v1::CURVE_KIND_ATTRIBUTE);
  Apply("set_material_curve_type: true");
  EXPECT_EQ(KindOfCurve(clip(), "Arm.grip"), v1::CURVE_KIND_MATERIAL);
  EXPECT_EQ(KindOfCurve(clip(), "Smile"), v1::CURVE_KIND_MORPH);
}

TEST_F(ImportOption, RedundantKeysGoAndTheRampStays) {
  Apply("remove_redundant_keys: true");
  const Track& glow = *clip().curves["Arm.glow_mat"];
  EXPECT_THAT(glow.keys().values, ElementsAre(1, 1, 2));
  EXPECT_EQ(glow.times()[1], 0.4);
  EXPECT_EQ(glow.times()[2], 0.6);
}

TEST_F(ImportOption, ZeroCurvesAndBoneTracksAndTheMeshCanBeDropped) {
  Apply("drop_zero_curves: true");
  EXPECT_THAT(clip().curves, ElementsAre(Key("Arm.glow_mat"), Key("Arm.grip")));
  Apply("bone_tracks: false");
  EXPECT_TRUE(clip().tracks.empty());
  EXPECT_EQ(clip().curves.size(), 2);
  Apply("mesh: false");
  EXPECT_EQ(document_.mesh, nullptr);
}

TEST_F(ImportOption, AMeshUnderABoneCanBecomeJustAJoint) {
  v1::Mesh mesh = document_.mesh->data();
  for (const char* joint : {"Hand", "Floor"}) {
    v1::MeshPart& part = *mesh.add_parts();
    part.set_joint(joint);
    *part.mutable_geometry()->mutable_positions() = mesh.parts(0).geometry().positions();
  }
  document_.skeleton.joints.push_back({"Floor"});
  document_.mesh = Must(Mesh::Create(mesh));
  Apply("meshes_in_bone_hierarchy: false");
  ASSERT_EQ(document_.mesh->data().parts_size(), 2);
  EXPECT_EQ(document_.mesh->data().parts(1).joint(), "Floor");
}

TEST_F(ImportOption, ScaleThenRotationThenTranslationMoveJointsAndSkinAlike) {
  Apply("import_uniform_scale: 2");
  ExpectHandAndTipAtEnd({0, 2, 0});
  Apply("import_rotation: [90, 0, 0]");
  ExpectHandAndTipAtEnd({0, 0, 2});
  Apply("force_front_x_axis: true");
  ExpectHandAndTipAtEnd({2, 0, 0});
  Apply("import_translation: [1, 2, 3]");
  ExpectHandAndTipAtEnd({3, 2, 3});
  Apply("import_uniform_scale: 10 import_rotation: [90, 0, 90] import_translation: [0, 0, 1]");
  ExpectHandAndTipAtEnd({30, 30, 21});
}

TEST_F(ImportOption, MalformedOnesAreRefused) {
  for (const char* text : {"range: '9:3'", "range: 'all'", "custom_sample_rate: -1", "import_rotation: 90",
                           "import_uniform_scale: 0", "import_translation: [0, nan, 0]", "clip: 'a' clip_index: 0",
                           "use_default_sample_rate: true custom_sample_rate: 60"}) {
    EXPECT_ERROR(Try(text), kInvalidArgument, "") << text;
  }
  clip().length = 1e6;
  EXPECT_ERROR(Try("custom_sample_rate: 10000"), kInvalidArgument, "frames at that rate");
}

TEST_F(ImportOption, ASkeletonIsBoundByNameWithEachSharedJointsMotionKept) {
  const Transform turned{.translation = {5, 0, 0}, .rotation = glm::quat(0, 0, 1, 0), .scale = glm::vec3(2)};
  const Skeleton other{.joints = {{"Armature", Joint::kNoParent, turned}, {"Arm", 0, {}}, {"Hand", 1, turned}}};
  Must(BindDocument(document_, {.skeleton = other}, warnings_));
  EXPECT_EQ(document_.skeleton, other);
  EXPECT_LT(glm::distance(World(1)[2].position, glm::dvec3(0, 1, 0)), 1e-5);
  EXPECT_LT(glm::distance(World(0.5)[2].position, glm::dvec3(0.5 - std::sqrt(0.5), 1 + std::sqrt(0.5), 0)), 1e-5);
  EXPECT_THAT(warnings_,
              ElementsAre(HasSubstr("lacks: \"Root\""), HasSubstr("at rest: \"Armature\""),
                          HasSubstr("motion: \"Arm\""), HasSubstr("another size"), HasSubstr("mesh was left out")));
  EXPECT_ERROR(BindDocument(document_, {.skeleton = {.joints = {{"Wing"}}}}, warnings_), kFailedPrecondition,
               "no joint");
}

}  // namespace
}  // namespace keyreel
