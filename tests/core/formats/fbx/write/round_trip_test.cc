#include <algorithm>
#include <cmath>

#include "core/formats/fbx/read/animation.h"
#include "core/formats/fbx/write/writer.h"
#include "core/formats/selection.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::Key;

FbxAnimation ThereAndBack(const Document& document) {
  MemoryBytes file;
  Warnings warnings;
  Must(WriteFbx(document, {}, file, warnings));
  warnings.clear();
  FbxAnimation read = Must(ReadFbxAnimation(file, {}, warnings));
  EXPECT_THAT(warnings, testing::IsEmpty());
  return read;
}

std::vector<WorldTransform> WorldAt(const Document& document, double time) {
  std::vector<Transform> pose = RestPose(document.skeleton);
  ClipSampler(document.skeleton, document.clips[0]).SamplePose(time, absl::MakeSpan(pose));
  std::vector<WorldTransform> world(pose.size());
  LocalToWorld(document.skeleton, pose, absl::MakeSpan(world));
  return world;
}

// In metres, of any joint, between frames too.
double WorstError(const Document& before, const Document& after) {
  const JointIndex joints = IndexJoints(after.skeleton);
  double worst = 0;
  for (int step = 0; step <= 211; ++step) {
    const std::vector<WorldTransform> wanted = WorldAt(before, before.clips[0].length * step / 211);
    const std::vector<WorldTransform> got = WorldAt(after, before.clips[0].length * step / 211);
    for (size_t joint = 0; joint < wanted.size(); ++joint) {
      const glm::dvec3& position = got[joints.at(before.skeleton.joints[joint].name)].position;
      worst = std::max(worst, glm::distance(wanted[joint].position, position));
    }
  }
  return worst;
}

float ValueAt(const TrackPtr& curve, double time) {
  float value = 0;
  SampleTrack(*curve, time, {&value, 1});
  return value;
}

TEST(FbxRoundTrip, KeepsEachTakesNameRangeAndRate) {
  for (const FrameRate rate : {FrameRate{24, 1}, {30000, 1001}, {90, 1}, {25, 2}}) {
    Document document = ToDocument(WaveBundle());
    Clip& first = document.clips[0];
    first.name = "Armature|Wave é::1";
    first.frame_rate = rate;
    first.first_frame = -12;
    Clip second{.name = "Still", .length = 2.5, .frame_rate = rate, .first_frame = 1001};
    document.clips.push_back(second);
    const std::vector<Clip> clips = ThereAndBack(document).document.clips;
    ASSERT_EQ(clips.size(), 2);
    for (size_t index = 0; index < 2; ++index) {
      EXPECT_EQ(clips[index].name, document.clips[index].name);
      EXPECT_NEAR(clips[index].length, document.clips[index].length, 1e-9);
      EXPECT_EQ(clips[index].frame_rate, rate);
      EXPECT_EQ(clips[index].first_frame, document.clips[index].first_frame);
    }
  }
}

TEST(FbxRoundTrip, KeepsASkeletonWithNoClips) {
  Document document{.skeleton = ArmSkeleton()};
  document.skeleton.joints[1].name = "mixamorig:Left Arm|é";
  const Document read = ThereAndBack(document).document;
  EXPECT_EQ(read.skeleton, document.skeleton);
  EXPECT_TRUE(read.clips.empty());
}

TEST(FbxRoundTrip, KeepsEachWayOfInheritingScale) {
  for (const v1::ScaleInheritance mode :
       {v1::SCALE_INHERITANCE_UNSPECIFIED, v1::SCALE_INHERITANCE_COMPONENTWISE, v1::SCALE_INHERITANCE_IGNORE_PARENT}) {
    Document document = ToDocument(WaveBundle(60));
    document.skeleton.joints[1].scale_inheritance = mode;
    document.clips[0].tracks[{"Root", v1::CHANNEL_SCALE}] = MakeTrack(3, {0, 1}, {1, 1, 1, 2, 0.5F, 3});
    const Document read = ThereAndBack(document).document;
    EXPECT_EQ(read.skeleton.joints[1].scale_inheritance, mode);
    EXPECT_LT(WorstError(document, read), 1e-4);
  }
}

TEST(FbxRoundTrip, PlaysARobloxClipTheSame) {
  Document document = ToDocument(WaveBundle());
  Clip& clip = document.clips[0];
  clip.tracks_start_at_first_key = true;
  clip.tracks[{"Root", v1::CHANNEL_TRANSLATION}] =
      MakeTrack(3, {-0.5, 0.4, 0.9}, {0, 0, 0, 1, 2, 0, 0, 0, 1},
                {v1::EASING_ROBLOX_CUBIC_V2_IN, v1::EASING_ROBLOX_CONSTANT_IN_OUT, v1::EASING_LINEAR});
  clip.tracks[{"Arm", v1::CHANNEL_ROTATION}] =
      MakeTrack(4, {0.3, 1.2}, {0.5F, 0.5F, 0.5F, 0.5F, 0, 0.6F, 0, 0.8F}, {v1::EASING_ROBLOX_BOUNCE_OUT});
  // Writing and reading may each be 0.01 cm off.
  EXPECT_LT(WorstError(document, ThereAndBack(document).document), 2e-4);
}

TEST(FbxRoundTrip, KeepsEveryCurvesNameKindAndValuesWithOrWithoutAMesh) {
  const std::map<std::string, v1::CurveKind> kinds = {
      {"Smile", v1::CURVE_KIND_MORPH},           {"Arm.Grip", v1::CURVE_KIND_ATTRIBUTE},
      {"Arm.Tint.R", v1::CURVE_KIND_MATERIAL},   {"Arm.Lcl Scaling", v1::CURVE_KIND_ATTRIBUTE},
      {"Root.Speed", v1::CURVE_KIND_ATTRIBUTE},  {"Speed", v1::CURVE_KIND_UNSPECIFIED},
      {"Visibility", v1::CURVE_KIND_UNSPECIFIED}};
  for (const MeshPtr& mesh : {MeshPtr(), TriangleMesh()}) {
    Document document = ToDocument(WaveBundle());
    document.mesh = mesh;
    Clip& clip = document.clips[0];
    float last = 0;
    for (const auto& [name, kind] : kinds) {
      clip.curves[name] = MakeTrack(1, {0, 1}, {0, last += 0.125F});
      if (kind != v1::CURVE_KIND_UNSPECIFIED) clip.curve_kinds[name] = kind;
    }
    const Document read = ThereAndBack(document).document;
    EXPECT_EQ(read.clips[0].curve_kinds, clip.curve_kinds);
    EXPECT_EQ(read.clips[0].curves.size(), kinds.size());
    for (const auto& [name, curve] : clip.curves) {
      ASSERT_THAT(read.clips[0].curves, Contains(Key(name)));
      EXPECT_FLOAT_EQ(ValueAt(read.clips[0].curves.at(name), 0.5), curve->value(1)[0] / 2) << name;
    }
    EXPECT_LT(WorstError(document, read), 1e-4);
  }
}

TEST(FbxRoundTrip, KeepsAttributesOfEveryType) {
  Document document = ToDocument(WaveBundle());
  std::vector<v1::JointAttribute>& attributes = document.clips[0].attributes;
  const auto add = [&]() -> v1::JointAttribute& {
    v1::JointAttribute& attribute = attributes.emplace_back();
    attribute.set_joint("Hand");
    attribute.set_name(std::to_string(attributes.size()));
    return attribute;
  };
  add().set_number(0.1);
  add().set_integer(-7);
  add().set_integer((int64_t{1} << 60) + 1);
  add().set_flag(true);
  add().set_text("Übung \"1\" &quot;");
  for (int count = 2; count <= 4; ++count) add().mutable_numbers()->mutable_values()->Resize(count, 0.3 * count);
  const Clip read = ThereAndBack(document).document.clips[0];
  ASSERT_EQ(read.attributes.size(), attributes.size());
  for (size_t index = 0; index < attributes.size(); ++index) {
    EXPECT_EQ(read.attributes[index].DebugString(), attributes[index].DebugString());
  }
}

TEST(FbxRoundTrip, BindsEachClusterAsTheSkinSays) {
  Document document = ToDocument(WaveBundle());
  v1::Mesh mesh = TriangleMesh()->data();
  // Arm was bound 3 m up, though it rests at 2 m, and the vertices are 1 m below their place.
  for (int at = 0; at < 32; ++at) mesh.mutable_skins(0)->set_inverse_bind_matrices(at, at % 16 % 5 == 0 ? 1 : 0);
  mesh.mutable_skins(0)->set_inverse_bind_matrices(16 + 13, -2);
  document.skeleton.joints[0].rest.translation = {0, 1, 0};
  document.mesh = Must(Mesh::Create(mesh));
  const FbxAnimation read = ThereAndBack(document);
  const auto model = std::find_if(read.models.begin(), read.models.end(), [](auto& it) { return it.has_mesh; });
  ASSERT_NE(model, read.models.end());
  EXPECT_THAT(model->morphs, ElementsAre(Field(&FbxMorph::curve, "Smile")));
  ASSERT_EQ(model->clusters.size(), 2);
  const FbxCluster& arm = model->clusters[1];
  EXPECT_EQ(read.models[arm.model].name, "Arm");
  EXPECT_EQ(arm.bone_to_scene[3], glm::dvec4(0, 300, 0, 1));
  EXPECT_EQ(arm.mesh_to_bone[3], glm::dvec4(0, -300, 0, 1));
}

}  // namespace
}  // namespace keyreel
