#include "keyreel/edit/root.h"

#include <cmath>
#include <numbers>

#include "core/model/messages.h"
#include "keyreel/edit/static_mesh.h"
#include "keyreel/edit/timeline.h"
#include "tests/core/edit/edit_fixture.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

const TrackTarget kHipsMove{"Hips", v1::CHANNEL_TRANSLATION};
const TrackTarget kHipsTurn{"Hips", v1::CHANNEL_ROTATION};

glm::quat Yawed(float degrees) { return Turn(degrees, {0, 1, 0}); }

// Hips, 1 m up, walk from (1, 0) to (3, 4), rising and swaying half-way, and turn from 90 to 180 degrees.
class RootEdit : public EditFixture {
 protected:
  RootEdit() {
    skeleton() = {
        .joints = {{"Hips", Joint::kNoParent, {.translation = {0, 1, 0}}}, {"Nose", 0, {.translation = {0, 0, 1}}}}};
    clip().tracks = {{kHipsMove, MakeTrack(kVectorWidth, {0, 0.5, 1}, {1, 1, 0, 2.5, 1.5, 2, 3, 1, 4})},
                     {kHipsTurn, Turns({0, 1}, {Yawed(90), Yawed(180)})}};
  }

  // The same motion in centimetres under a parent that has Z up, as Blender exports it.
  void PutUnderArmature() {
    const glm::quat up = Turn(90, {1, 0, 0});
    skeleton() = {
        .joints = {{"Armature", Joint::kNoParent, {.rotation = Turn(-90, {1, 0, 0}), .scale = glm::vec3(0.01F)}},
                   {"Hips", 0, {{0, 0, 100}, up}},
                   {"Nose", 1, {.translation = {0, 0, 100}}},
                   {"Lamp", 0, {.translation = {500, 0, 0}}}}};
    clip().tracks = {{kHipsMove, MakeTrack(kVectorWidth, {0, 0.5, 1}, {100, 0, 100, 250, -200, 150, 300, -400, 100})},
                     {kHipsTurn, Turns({0, 1}, {up * Yawed(90), up * Yawed(180)})}};
  }

  Transform Local(const std::string& joint, double seconds) {
    Bundle alone = bundle_;
    for (Joint& it : alone.skeleton.joints) it.parent = Joint::kNoParent;
    const WorldTransform world = WorldAt(alone, joint, seconds);
    return {world.position, glm::quat(world.rotation)};
  }
};

TEST_F(RootEdit, ANewRootTakesTheTravelAndLeavesTheHeight) {
  const Bundle before = bundle_;
  bundle_ = Must(AddRoot(before));
  EXPECT_EQ(skeleton().joints[0], (Joint{"root"}));
  EXPECT_EQ(skeleton().joints[2].parent, 1);
  EXPECT_EQ(clip().settings.root_joint(), "root");
  EXPECT_THAT(clip().tracks.at({"root", v1::CHANNEL_TRANSLATION})->keys().values,
              ElementsAre(1, 0, 0, 2.5, 0, 2, 3, 0, 4));
  EXPECT_THAT(clip().tracks[kHipsMove]->keys().values, ElementsAre(0, 1, 0, 0, 1.5, 0, 0, 1, 0));
  EXPECT_EQ(clip().tracks[kHipsTurn], before.clip->tracks.at(kHipsTurn));
  EXPECT_EQ(clip().tracks.size(), 3);
}

TEST_F(RootEdit, ItTakesTheTurningButNotTheTiltUnderAnyParent) {
  PutUnderArmature();
  const glm::quat up = Turn(90, {1, 0, 0});
  clip().tracks[kHipsTurn] = Turns({0, 1}, {up * Yawed(90) * Turn(30), up * Yawed(180) * Turn(30)});
  const Bundle before = bundle_;
  bundle_ = Must(AddRoot(before, {.turning = true}));
  EXPECT_THAT(At("root", 0.25), IsAt(1.75, 0, 1));
  // The armature's X, turned by 135 degrees about the world's Y.
  EXPECT_THAT(100.0 * WorldAt(bundle_, "root", 0.5).basis[0], IsAt(-std::sqrt(0.5), 0, -std::sqrt(0.5)));
  EXPECT_THAT(glm::dvec3(Local("Hips", 0.5).translation), IsAt(0, 0, 150, 1e-3));
  EXPECT_LT(MotionGap(before, bundle_), 1e-5);
}

TEST_F(RootEdit, TheRestPoseMeshSocketsAndSavedPosesStayWhereTheyWere) {
  bundle_ = WaveBundle();
  bundle_.mesh = TriangleMesh();
  skeleton().joints[0].rest.translation = {2, 1, 3};
  skeleton().sockets = {{"Grip", "Hand"}};
  v1::RetargetPose& tall = *skeleton().settings.add_retarget_poses();
  tall.set_name("tall");
  tall.add_joints()->set_joint("Root");
  *tall.mutable_joints(0)->mutable_transform() = ToMessage(Transform{.translation = {2, 5, 3}});
  const Bundle before = bundle_;
  bundle_ = Must(AddRoot(before, {.name = "Ground"}));
  EXPECT_EQ(bundle_.mesh, before.mesh);
  EXPECT_EQ(skeleton().sockets, before.skeleton.sockets);
  EXPECT_EQ(FromMessage(skeleton().settings.retarget_poses(0).joints(0).transform()).translation, glm::vec3(0, 5, 0));
  EXPECT_THAT(Must(MakeStaticMesh(bundle_, 1)).mesh->data().parts(0).geometry().positions(),
              Pointwise(FloatNear(1e-6F), {1, 0, 0, 2, 0, 0, 0, 1, 0}));
  clip() = {};
  EXPECT_THAT(At("Ground", 0), IsAt(2, 0, 3));
  EXPECT_THAT(At("Hand", 0), IsAt(2, 3, 3));
}

TEST_F(RootEdit, ARootThatIsThereTakesTheTravelAndItsOtherChildrenStayPut) {
  PutUnderArmature();
  const Bundle before = bundle_;
  bundle_ = Must(AddRoot(before, {.name = "Armature", .turning = true}));
  EXPECT_EQ(skeleton(), before.skeleton);
  EXPECT_THAT(At("Armature", 1), IsAt(3, 0, 4));
  EXPECT_THAT(At("Lamp", 0.3), IsAt(5, 0, 0, 1e-4));
  EXPECT_THAT(At("Nose", 1), IsAt(3, 1, 3));
  const Bundle again = Must(AddRoot(bundle_, {.name = "Armature", .turning = true}));
  EXPECT_THAT(PositionAt(again, "Nose", 1), IsAt(3, 1, 3));
}

TEST_F(RootEdit, ACharactersOwnRootIsUsedWhateverItsCaseAndHoweverFarAboveTheHips) {
  skeleton() = {.joints = {{"rig:Root"},
                           {"HipsCtrl", 0, {.translation = {0, 0.5F, 0}}},
                           {"Hips", 1, {.translation = {0, 0.5F, 0}}},
                           {"Nose", 2, {.translation = {0, 0, 1}}},
                           {"Lamp", 1, {.translation = {5, 0, 0}}}}};
  const Bundle before = bundle_;
  for (const bool turning : {false, false, true}) {
    bundle_ = Must(AddRoot(bundle_, {.turning = turning}));
    EXPECT_EQ(skeleton(), before.skeleton);
    EXPECT_EQ(clip().settings.root_joint(), "rig:Root");
    EXPECT_THAT(At("rig:Root", 1), IsAt(3, 0, 4));
    EXPECT_THAT(At("HipsCtrl", 1), IsAt(3, 0.5, 4));
    EXPECT_THAT(At("Nose", 1), IsAt(3, 1.5, 3));
    EXPECT_THAT(At("Lamp", 1), IsAt(5, 0.5, 0, 1e-4));
  }
  EXPECT_THAT(WorldAt(bundle_, "rig:Root", 1).basis[2], IsAt(0, 0, -1));
}

TEST_F(RootEdit, ARootDoesNotSpinWhileTheHipsAreUpsideDown) {
  std::vector<double> times;
  std::vector<glm::quat> flip;
  for (int frame = 0; frame <= 20; ++frame) {
    times.push_back(frame / 20.0);
    flip.push_back(Turn(18.0F * static_cast<float>(frame), {1, 0, 0}) * Turn(2));
  }
  clip().tracks[kHipsTurn] = Turns(times, flip);
  bundle_ = Must(AddRoot(bundle_, {.turning = true}));
  for (const double time : times)
    EXPECT_GT(WorldAt(bundle_, "root", time).basis[2].z, std::cos(glm::radians(5.0))) << time;
}

TEST_F(RootEdit, EveryModeOfScaleInheritanceKeepsItsPoses) {
  for (const auto mode :
       {v1::SCALE_INHERITANCE_UNSPECIFIED, v1::SCALE_INHERITANCE_COMPONENTWISE, v1::SCALE_INHERITANCE_IGNORE_PARENT}) {
    for (const float side : {1.0F, -1.0F}) {
      PutUnderArmature();
      skeleton().joints[0].rest.scale.x *= side;
      skeleton().joints[1].scale_inheritance = mode;
      skeleton().joints[2].rest.translation = {0, 0, 1};
      EXPECT_LT(MotionGap(bundle_, Must(AddRoot(bundle_, {.turning = true}))), 1e-4) << mode << " " << side;
    }
  }
}

TEST(AddRoot, ChangesNoWorldPoseOfAnyClip) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 20; ++trial) {
    const Bundle before = RandomBundle(random);
    const Bundle after = Must(AddRoot(before, {"Ground", "Root", trial % 2 == 0}));
    for (int sample = 0; sample <= 101; ++sample) {
      const double time = sample / 101.0;
      // 0.1 mm, and 0.01 degrees at 1 m beyond a layer's offset of up to 1.7 m.
      ASSERT_LT(Gap(WorldAt(before, "Root", time), WorldAt(after, "Root", time)), 1e-4 + 2.7 * glm::radians(0.01))
          << trial << " at " << time;
      const glm::dvec3 hips = PositionAt(before, "Root", time);
      ASSERT_THAT(PositionAt(after, "Ground", time), IsAt(hips.x, 0, hips.z, 1e-4)) << trial << " at " << time;
    }
  }
}

TEST_F(RootEdit, InPlaceHoldsTheHipsOverTheirStart) {
  PutUnderArmature();
  const Clip before = clip();
  Keep(PlayInPlace(before, skeleton()));
  EXPECT_THAT(At("Hips", 0.5), IsAt(1, 1.5, 0));
  EXPECT_THAT(At("Nose", 1), IsAt(1, 1, -1));
  EXPECT_THAT(At("Lamp", 1), IsAt(5, 0, 0));
  EXPECT_EQ(clip().tracks[kHipsTurn], before.tracks.at(kHipsTurn));
  Keep(PlayInPlace(before, skeleton(), {.turning = true}));
  EXPECT_THAT(At("Nose", 0.5), IsAt(2, 1.5, 0));
  Keep(PlayInPlace(before, skeleton(), {.keep_sway = true}));
  EXPECT_THAT(At("Hips", 0.5), IsAt(1.5, 1.5, 0));
  EXPECT_THAT(At("Hips", 1), IsAt(1, 1, 0));
}

TEST_F(RootEdit, InPlaceBringsAPropAlongAndRemembersTheRoot) {
  skeleton().joints.push_back({"Ball"});
  clip().tracks[kHipsMove] = MakeTrack(kVectorWidth, {0, 1}, {0, 1, 0, 4, 1, 0});
  clip().tracks[{"Ball", v1::CHANNEL_TRANSLATION}] = MakeTrack(kVectorWidth, {0, 1}, {1, 0, 0, 6, 0, 0});
  Keep(PlayInPlace(clip(), skeleton()));
  EXPECT_THAT(At("Ball", 1), IsAt(2, 0, 0));
  EXPECT_EQ(clip().settings.root_joint(), "Hips");
}

TEST_F(RootEdit, AFootBesideTheBodyIsNotTakenForItAndGoesWhereItGoes) {
  skeleton() = {.joints = {{"Foot"}, {"Hips", Joint::kNoParent, {.translation = {0, 1, 0}}}, {"Nose", 1}}};
  const TrackTarget foot{"Foot", v1::CHANNEL_TRANSLATION};
  clip().tracks[foot] = MakeTrack(kVectorWidth, {0, 1}, {1, 0, 1, 3, 0.5, 6});
  const Bundle rooted = Must(AddRoot(bundle_));
  EXPECT_THAT(PositionAt(rooted, "root", 1), IsAt(3, 0, 4));
  EXPECT_THAT(rooted.clip->tracks.at(foot)->value(2), ElementsAre(0, 0.5, 2));
  EXPECT_LT(MotionGap(bundle_, rooted), 1e-5);
  Keep(CloseLoop(clip(), skeleton()));
  EXPECT_THAT(At("Foot", 1), IsAt(3, 0, 5));
}

TEST_F(RootEdit, StartingAtTheOriginMovesAndTurnsTheWholePath) {
  for (const bool with_root : {false, true}) {
    PutUnderArmature();
    clip().settings.clear_root_joint();
    if (with_root) bundle_ = Must(AddRoot(bundle_));
    const Clip before = clip();
    Keep(StartAtOrigin(before, skeleton()));
    EXPECT_THAT(At("Nose", 0), IsAt(0, 1, 1));
    // It faced +X and went 2 m ahead and 4 m to its right.
    EXPECT_THAT(At("Hips", 1), IsAt(-4, 1, 2));
    EXPECT_EQ(Must(StartAtOrigin(clip(), skeleton())).tracks, clip().tracks);
    Keep(StartAtOrigin(before, skeleton(), {.face_forward = false}));
    EXPECT_THAT(At("Nose", 0), IsAt(1, 1, 0));
  }
}

TEST_F(RootEdit, ALayerCountsAndIsLeftAlone) {
  // Along the hips' own Z, which starts as the world's X.
  clip().layers = {{"fix", false, {{kHipsMove, MakeTrack(kVectorWidth, {0}, {0, 0, 2})}}}};
  const TrackPtr offset = clip().layers[0].tracks[kHipsMove];
  Keep(PlayInPlace(clip(), skeleton()));
  EXPECT_THAT(At("Hips", 0.25), IsAt(3, 1.25, 0, 1e-4));
  Keep(StartAtOrigin(clip(), skeleton()));
  EXPECT_THAT(At("Nose", 0), IsAt(0, 1, 1));
  EXPECT_EQ(clip().layers[0].tracks[kHipsMove], offset);
}

TEST_F(RootEdit, EachCopesWithNoLengthOneKeyAndNoTracks) {
  for (const double length : {0.0, 1.0}) {
    clip() = {.length = length};
    EXPECT_TRUE(Must(AddRoot(bundle_, {.turning = true})).clip->tracks.empty());
    EXPECT_TRUE(Must(PlayInPlace(clip(), skeleton(), {"", true, true})).tracks.empty());
    EXPECT_TRUE(Must(StartAtOrigin(clip(), skeleton())).tracks.empty());
    clip().tracks[kHipsMove] = MakeTrack(kVectorWidth, {0}, {3, 2, 1});
    EXPECT_THAT(PositionAt(Must(AddRoot(bundle_)), "root", 0), IsAt(3, 0, 1));
    EXPECT_EQ(Must(PlayInPlace(clip(), skeleton())).tracks, clip().tracks);
    Keep(StartAtOrigin(clip(), skeleton()));
    EXPECT_THAT(At("Hips", 0), IsAt(0, 2, 0));
  }
}

TEST_F(RootEdit, MistakesNameTheCause) {
  EXPECT_ERROR(AddRoot(bundle_, {.name = "Nose"}), kInvalidArgument, "not above \"Hips\"");
  EXPECT_ERROR(AddRoot(bundle_, {.name = ""}), kInvalidArgument, "name");
  EXPECT_ERROR(AddRoot({.skeleton = skeleton()}), kInvalidArgument, "not a clip");
  EXPECT_ERROR(PlayInPlace(clip(), skeleton(), {"hips"}), kInvalidArgument, "The nearest is \"Hips\"");
  EXPECT_ERROR(StartAtOrigin({}, {.joints = {{"Part"}}, .placeholder = true}), kFailedPrecondition, "no rig");
  PutUnderArmature();
  skeleton().joints[0].rest.scale.x = 0.02F;
  EXPECT_ERROR(StartAtOrigin(clip(), skeleton()), kInvalidArgument, "uneven or zero");
  skeleton().joints[0].rest.scale.x = 0;
  EXPECT_ERROR(AddRoot(bundle_), kInvalidArgument, "uneven or zero");
  clip().settings.mutable_ref_pose_seq()->set_id("keyreel://1@1");
  EXPECT_ERROR(AddRoot(bundle_), kFailedPrecondition, "ref_pose_seq would not fit");
}

class StaticMesh : public EditFixture {
 protected:
  StaticMesh() { bundle_.mesh = TriangleMesh(); }
};

TEST_F(StaticMesh, MorphsAndThenSkinsEachVertex) {
  clip().curves["Smile"] = MakeTrack(kCurveWidth, {0, 1}, {0, 0.5});
  const Bundle statue = Must(MakeStaticMesh(bundle_, 1));
  EXPECT_OK(Validate(statue));
  EXPECT_FALSE(statue.clip);
  const v1::Mesh& mesh = statue.mesh->data();
  EXPECT_THAT(mesh.parts(0).geometry().positions(),
              Pointwise(FloatNear(1e-6F), {1., 0., .25, 2., 0., .25, 0., 1., .25}));
  EXPECT_EQ(mesh.skins_size() + mesh.parts(0).morphs_size() + mesh.parts(0).geometry().weights_size(), 0);
  EXPECT_EQ(mesh.images(0).data(), bundle_.mesh->data().images(0).data());
  EXPECT_EQ(mesh.parts(0).geometry().uv_sets(0).values_size(), 6);
}

TEST_F(StaticMesh, MixesJointsByWeightAndUsesAMorphsDefault) {
  v1::Mesh data = bundle_.mesh->data();
  data.mutable_parts(0)->mutable_morphs(0)->set_default_weight(1);
  // The last vertex is now a quarter Arm's, at (0, 1, 0), and three quarters Root's, at (1, 2, 0).
  data.mutable_parts(0)->mutable_geometry()->set_weights(9, 3);
  bundle_.mesh = Must(Mesh::Create(data));
  EXPECT_THAT(Must(MakeStaticMesh(bundle_, 1)).mesh->data().parts(0).geometry().positions(),
              Pointwise(FloatNear(1e-6F), {1., 0., .5, 2., 0., .5, .75, 1.75, .5}));
}

TEST_F(StaticMesh, ARigidPartUnderAMirrorKeepsItsOutsideOut) {
  v1::Mesh data;
  v1::MeshPart& part = *data.add_parts();
  part.set_joint("Hand");
  const auto half = static_cast<float>(std::numbers::sqrt2 / 2);
  for (const float number : {1.F, 0.F, 0.F, 0.F, 1.F, 0.F, 0.F, 1.F, 1.F})
    part.mutable_geometry()->add_positions(number);
  for (int vertex = 0; vertex < 3; ++vertex) {
    for (const float number : {half, half, 0.F}) part.mutable_geometry()->add_normals(number);
    for (const float number : {0.F, 0.F, 1.F, 1.F}) part.mutable_geometry()->add_tangents(number);
  }
  bundle_ = {.skeleton = ArmSkeleton(), .mesh = Must(Mesh::Create(data))};
  skeleton().joints[2].rest.scale = {-4, 3, 1};
  const v1::Geometry geometry = Must(MakeStaticMesh(bundle_, 0)).mesh->data().parts(0).geometry();
  EXPECT_THAT(geometry.positions(), ElementsAre(-4, 2, 0, 0, 5, 0, 0, 5, 1));
  EXPECT_THAT(geometry.indices(), ElementsAre(0, 2, 1));
  EXPECT_FLOAT_EQ(geometry.normals(0), -0.6);
  EXPECT_FLOAT_EQ(geometry.normals(1), 0.8);
  EXPECT_EQ(geometry.tangents(3), -1);
}

TEST_F(StaticMesh, MistakesNameTheCause) {
  EXPECT_ERROR(MakeStaticMesh(bundle_, 12), kInvalidArgument, "Give a time from 0 to 1 s");
  EXPECT_ERROR(MakeStaticMesh(bundle_, {}, {}), kInvalidArgument, "each of the 3 joints");
  EXPECT_ERROR(MakeStaticMesh(WaveBundle(), 0), kFailedPrecondition, "no mesh");
}

}  // namespace
}  // namespace keyreel
