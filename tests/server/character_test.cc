// The skeletons and meshes that uploads make and reuse.
#include "keyreel/edit/keyframes.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"
#include "tests/server/test_server.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Characters : public testing::Test {
 protected:
  v1::Receipt Upload(const Bundle& bundle, const std::string& name, const UploadOptions& options = {}) {
    return Must(client_.Upload(bundle, name, options));
  }
  Bundle Get(const std::string& id) { return Must(client_.Get(id)).bundle; }

  glm::dvec3 HandAtStart(const std::string& id) {
    const Bundle bundle = Get(id);
    std::vector<Transform> pose = RestPose(bundle.skeleton);
    ClipSampler(bundle.skeleton, *bundle.clip).SamplePose(0, absl::MakeSpan(pose));
    std::vector<WorldTransform> world(pose.size());
    LocalToWorld(bundle.skeleton, pose, absl::MakeSpan(world));
    return world[IndexJoints(bundle.skeleton).at("Hand")].position;
  }

  static Bundle WithForearm(float metres) {
    Bundle bundle = WaveBundle();
    bundle.skeleton.joints[2].rest.translation.y = metres;
    return bundle;
  }

  static Bundle WithMesh(const std::string& copyright = "") {
    v1::Mesh mesh = TriangleMesh()->data();
    mesh.set_copyright(copyright);
    Bundle bundle = WaveBundle();
    bundle.mesh = Must(Mesh::Create(mesh));
    return bundle;
  }

  TestServer server_;
  Client client_ = server_.client();
};

TEST_F(Characters, ShareASkeletonWithinATenthOfAMillimetreAndKeepTheirOwnMotion) {
  EXPECT_TRUE(Upload(WaveBundle(), "hero/a").new_skeleton());
  EXPECT_EQ(Upload(WithForearm(1.00005F), "hero/near").skeleton_name(), "hero/skeletons/a");
  EXPECT_NEAR(HandAtStart("hero/near").y, 2.00005, 1e-7);
  EXPECT_EQ(Upload(WithForearm(1.0002F), "hero/far/a").skeleton_name(), "hero/skeletons/a-2");
  EXPECT_EQ(Upload(WaveBundle(), "villain/a").skeleton_name(), "villain/skeletons/a");
}

TEST_F(Characters, KeepTheReplacedAssetsSkeletonIfTheJointsFit) {
  const std::string skeleton = Upload(WaveBundle(), "hero/a").info().skeleton();
  EXPECT_EQ(Upload(WithForearm(3), "hero/a").info().skeleton(), skeleton);
  EXPECT_NEAR(HandAtStart("hero/a").y, 4, 1e-7);
  Bundle other = WaveBundle();
  other.skeleton.joints[2].name = "Claw";
  const v1::Receipt moved = Upload(other, "hero/a");
  EXPECT_TRUE(moved.new_skeleton());
  EXPECT_THAT(moved.warnings(), ElementsAre(HasSubstr("do not fit its old skeleton")));
  EXPECT_ERROR(client_.Upload(other, "hero/b", {.skeleton = "hero/a@1"}), kFailedPrecondition, "lacks \"Claw\"");
  EXPECT_EQ(Upload(WithForearm(3), "hero/b", {.skeleton = "hero/a@1"}).info().skeleton(), skeleton);
}

TEST_F(Characters, GiveOldClipsLaterJointsAndSocketsWithoutANewVersion) {
  const v1::VersionInfo clip = Upload(WaveBundle(), "hero/a").info();
  Skeleton grown = ArmSkeleton();
  grown.joints[2].rest.translation.y = 5;
  grown.joints.push_back({"Finger", 2, {.translation = {0, 0.1F, 0}}});
  grown.sockets.push_back({"Ring", "Finger", {}});
  Upload({.skeleton = grown}, "hero/skeletons/a");
  const Asset asset = Must(client_.Get("hero/a"));
  EXPECT_EQ(asset.info.digest(), clip.digest());
  grown.joints[2].rest.translation.y = 1;
  EXPECT_EQ(asset.bundle.skeleton, grown);
  EXPECT_EQ(Upload(asset.bundle, "hero/a").outcome(), v1::OUTCOME_UNCHANGED);
  EXPECT_EQ(Upload(WaveBundle(), "hero/a").outcome(), v1::OUTCOME_UNCHANGED);
  grown.sockets.clear();
  EXPECT_THAT(Upload({.skeleton = grown}, "hero/skeletons/a").inherited(), ElementsAre("1 socket"));
}

TEST_F(Characters, LendTheDefaultMeshToClipsWithoutOne) {
  Upload(WaveBundle(10), "hero/bare");
  EXPECT_EQ(Get("hero/bare").mesh, nullptr);
  const std::string mesh = Upload(WithMesh(), "hero/dressed").info().mesh();
  EXPECT_EQ(Upload(WithMesh(), "hero/twin").info().mesh(), mesh);
  ASSERT_NE(Get("hero/bare").mesh, nullptr);
  EXPECT_EQ(Upload(Get("hero/bare"), "hero/bare").outcome(), v1::OUTCOME_UNCHANGED);

  Upload(WithMesh("second"), "hero/dressed");
  EXPECT_EQ(Must(client_.Describe("hero/meshes/dressed")).version(), 2);
  EXPECT_EQ(Get("hero/bare").mesh->data().copyright(), "second");
  EXPECT_EQ(Get("hero/twin").mesh->data().copyright(), "");
  EXPECT_EQ(Must(client_.Get("hero/twin", {.mesh = false})).bundle.mesh, nullptr);
}

TEST_F(Characters, NeverWearAMeshOfAnotherSize) {
  Bundle small = WaveBundle();
  for (Joint& joint : small.skeleton.joints) joint.rest.translation *= 0.01F;
  Upload(WithMesh(), "hero/a");
  Upload(WaveBundle(10), "hero/bare");
  EXPECT_THAT(Upload(small, "hero/a").warnings(), ElementsAre(HasSubstr("on a new one"), HasSubstr("was not kept")));
  EXPECT_EQ(Get("hero/a").mesh, nullptr);
  Bundle larger = WaveBundle();
  for (Joint& joint : larger.skeleton.joints) joint.rest.translation *= 1.1F;
  EXPECT_FALSE(Upload(WithForearm(1.2F), "hero/bare").new_skeleton());
  EXPECT_TRUE(Upload(larger, "hero/bare").new_skeleton());
  Upload({.skeleton = small.skeleton, .mesh = WithMesh("small").mesh}, "hero/skeletons/a");
  EXPECT_EQ(Get("hero/bare@1").mesh->data().copyright(), "");
}

TEST_F(Characters, CanBeFetchedWhenClipAndMeshAreEachNearTheLimit) {
  Upload(WithMesh(std::string(17 << 20, 'c')), "hero/a");
  Bundle wordy = WaveBundle();
  wordy.clip->events = {{"Note", 0, std::string(17 << 20, 'e')}};
  Upload(wordy, "hero/a");
  EXPECT_EQ(Get("hero/a").mesh->data().copyright().size(), 17 << 20);
  wordy.clip->events.push_back(wordy.clip->events[0]);
  EXPECT_ERROR(client_.Upload(wordy, "hero/a"), kInvalidArgument, "the limit is 32 MiB");
}

TEST_F(Characters, UploadWithoutAnimationAndComeBackUnchanged) {
  const Bundle character{.skeleton = ArmSkeleton(), .mesh = TriangleMesh()};
  EXPECT_EQ(Upload(character, "hero/body").info().type(), v1::ASSET_TYPE_MESH);
  for (const char* name : {"hero/body", "hero/skeletons/body"}) {
    EXPECT_EQ(Difference(Get(name), character), "");
    EXPECT_EQ(Upload(Get(name), name).outcome(), v1::OUTCOME_UNCHANGED);
  }
  EXPECT_ERROR(client_.Upload(WaveBundle(), "hero/body"), kAlreadyExists, "hero/body is a mesh, and this is a clip");
}

TEST_F(Characters, GivePosesNoMoreKeysForARestThatIsAlmostTheSame) {
  Upload(WaveBundle(), "hero/a");
  const Skeleton near = WithForearm(1.00001F).skeleton;
  const std::vector<Keyframe> keyframes = {{.poses = {{.name = "Arm"}}}};
  EXPECT_EQ(Upload(Must(FromKeyframes(keyframes, &near)), "hero/b").skeleton_name(), "hero/skeletons/a");
  EXPECT_FALSE(Get("hero/b").clip->tracks.contains({"Hand", v1::CHANNEL_TRANSLATION}));
}

TEST_F(Characters, TakePosesWithoutARigAsDeltasFromTheirRest) {
  Upload(WaveBundle(), "hero/a");
  const Pose hand{.name = "Hand", .delta = {.translation = {0.5F, 0, 0}}};
  const std::vector<Keyframe> keyframes = {
      {.poses = {{.name = "Root", .children = {{.name = "Arm", .children = {hand}}}}}}};
  const Bundle posed = Must(FromKeyframes(keyframes));
  const std::string foretold = Upload(posed, "hero/a", {.dry_run = true}).info().digest();
  EXPECT_EQ(Upload(posed, "hero/a").info().digest(), foretold);
  EXPECT_EQ(HandAtStart("hero/a"), glm::dvec3(0.5, 2, 0));
  Upload(posed, "hero/unrigged");
  EXPECT_EQ(Difference(Get("hero/unrigged"), posed), "");
}

TEST_F(Characters, MayHaveTheMostJointsInOneChain) {
  Bundle bundle = WaveBundle();
  for (int joint = 3; joint < 16384; ++joint) bundle.skeleton.joints.push_back({std::to_string(joint), joint - 1, {}});
  Upload(bundle, "hero/snake");
  EXPECT_EQ(Difference(Get("hero/snake"), bundle), "");
  bundle.skeleton.joints.push_back({"one more", 0, {}});
  EXPECT_ERROR(client_.Upload(bundle, "hero/snake"), kInvalidArgument, "the limit is 16384");
}

}  // namespace
}  // namespace keyreel
