#include "core/model/manifest.h"

#include <bit>
#include <set>
#include <string>
#include <vector>

#include <google/protobuf/unknown_field_set.h>

#include "core/model/digests.h"
#include "core/model/sha256.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

// Canonical bytes as docs/formats/digests.md lays them out, sharing no code with the product. Stores hold these
// digests, so a test that needs other bytes needs a new kind too.

std::string Unsigned(uint64_t number, int bytes) {
  std::string out;
  for (int byte = 0; byte < bytes; ++byte) out.push_back(static_cast<char>(number >> (8 * byte)));
  return out;
}

std::string U32(uint64_t number) { return Unsigned(number, 4); }
std::string I64(int64_t number) { return Unsigned(number, 8); }
std::string F32(float number) { return U32(std::bit_cast<uint32_t>(number)); }
std::string F64(double number) { return Unsigned(std::bit_cast<uint64_t>(number), 8); }
std::string Text(const std::string& text) { return Unsigned(text.size(), 8) + text; }
std::string Message(const std::string& fields) { return fields + U32(0); }

std::string Field(int number, const std::vector<std::string>& values) {
  std::string out = U32(number) + U32(values.size());
  for (const std::string& value : values) out += value;
  return out;
}

std::string Digest(const std::string& kind, const std::string& bytes) { return Sha256::Of(Text(kind) + bytes); }

// A transform that only translates. `fields` are the translation's.
std::string Translation(const std::string& fields) {
  return Message(Field(1, {Message(fields)}) + Field(2, {Message(Field(4, {F32(1)}))}) +
                 Field(3, {Message(Field(1, {F32(1)}) + Field(2, {F32(1)}) + Field(3, {F32(1)}))}));
}

Skeleton TwoJoints() {
  return {.joints = {{"Root"}, {"Arm", 0, {.translation = {-0.0F, 2, 0}}, v1::SCALE_INHERITANCE_IGNORE_PARENT}},
          .sockets = {{"Grip", "Arm"}}};
}

std::string TwoJointsField() {
  return Field(1, {Message(Field(1, {Text("Root")}) + Field(3, {Translation("")})),
                   Message(Field(1, {Text("Arm")}) + Field(2, {Text("Root")}) +
                           Field(3, {Translation(Field(1, {F32(-0.0F)}) + Field(2, {F32(2)}))}) + Field(4, {I64(2)}))});
}

std::string BlobRef(const std::string& digest) { return Message(Field(1, {Text(digest)})); }

std::string DigestOfClip(const Bundle& bundle) { return ClipDigest(Split(bundle).manifest.clip()); }

TEST(Sha256, GivesThePublishedValues) {
  // FIPS 180-2, appendix B.1, and RFC 4231, test case 2.
  EXPECT_EQ(Hex(Sha256::Of("abc")), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(Hex(HmacSha256("Jefe", "what do ya want for nothing?")),
            "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
}

TEST(Digest, OfATrackIsOverTheDocumentedBytes) {
  const TrackPtr linear = MakeTrack(kCurveWidth, {0, 0.5}, {1, -2});
  EXPECT_EQ(linear->digest(),
            Digest("keyreel.track.1", U32(1) + U32(2) + F64(0) + F64(0.5) + F32(1) + F32(-2) + U32(1) + "\1"));
  EXPECT_EQ(Hex(linear->digest()), "326018f3070daa342756312363bdae07c166a847a032b513a50ed56dd0aebcbe");
  const Keys cubic{KeyTimes::Listed({0, 3}), {1, 2}, {v1::EASING_CUBIC, v1::EASING_STEP}, {3, 4}, {5, 6}};
  EXPECT_EQ(Must(Track::Create(kCurveWidth, cubic))->digest(),
            Digest("keyreel.track.1", U32(1) + U32(2) + F64(0) + F64(3) + F32(1) + F32(2) + U32(2) + "\3\2" + F32(3) +
                                          F32(4) + F32(5) + F32(6)));
}

TEST(Digest, OfALongTrackIsTheSameWhetherItsTimesAreARateOrAList) {
  constexpr int kKeys = 5000;
  std::vector<double> times;
  std::string bytes = U32(3) + U32(kKeys);
  for (int key = 0; key < kKeys; ++key) bytes += F64(times.emplace_back(key / 4.0));
  for (int number = 0; number < 3 * kKeys; ++number) bytes += F32(7);
  const std::string want = Digest("keyreel.track.1", bytes + U32(1) + "\1");
  const std::vector<float> values(3 * kKeys, 7);
  EXPECT_EQ(MakeTrack(kVectorWidth, times, values)->digest(), want);
  EXPECT_EQ(Must(Track::Create(kVectorWidth, {KeyTimes::Regular(kKeys, {4, 1}), values}))->digest(), want);
}

TEST(Digest, OfASkeletonIsOverTheDocumentedBytes) {
  EXPECT_EQ(JointsDigest(TwoJoints(), 2), Digest("keyreel.joints.1", Message(TwoJointsField())));
  const std::string socket = Message(Field(1, {Text("Grip")}) + Field(2, {Text("Arm")}) + Field(3, {Translation("")}));
  EXPECT_EQ(SkeletonDigest(TwoJoints(), "mesh"),
            Digest("keyreel.skeleton.1",
                   Message(Field(1, {Message(TwoJointsField() + Field(3, {socket}))}) + Field(2, {Text("mesh")}))));
  const std::string arm = Message(Field(1, {Text("Arm")}) + Field(2, {Text("Root")}) + Field(4, {I64(2)}));
  EXPECT_EQ(HierarchyDigest(TwoJoints()),
            Digest("keyreel.hierarchy.1", Message(Field(1, {arm, Message(Field(1, {Text("Root")}))}))));
}

TEST(Digest, OfAMeshIsOverTheDocumentedBytes) {
  v1::Mesh mesh;
  v1::MeshPart& part = *mesh.add_parts();
  part.set_material(0);
  part.mutable_geometry()->set_topology(v1::TOPOLOGY_POINTS);
  for (const float number : {0.F, 1.F, 2.F}) part.mutable_geometry()->add_positions(number);
  part.mutable_geometry()->add_indices(0);
  mesh.add_materials();
  mesh.add_images()->set_data("pixels");
  const std::string geometry = Digest(
      "keyreel.geometry.1", Message(Field(1, {I64(2)}) + Field(2, {F32(0), F32(1), F32(2)}) + Field(9, {I64(0)})));
  const std::string image = Digest("keyreel.image.1", Text("pixels"));
  const std::string outline =
      Message(Field(1, {Message(Field(4, {I64(0)}))}) + Field(3, {Message("")}) + Field(4, {Message("")}));
  EXPECT_EQ(MeshDigest(Split({.skeleton = TwoJoints(), .mesh = Must(Mesh::Create(mesh))}).manifest.mesh()),
            Digest("keyreel.mesh.1",
                   Message(Field(1, {outline}) + Field(2, {BlobRef(geometry)}) + Field(3, {BlobRef(image)}))));
}

TEST(Digest, OfAClipIsOverTheDocumentedBytes) {
  Clip clip{.name = "Hop", .first_frame = -5, .events = {{"Land", 0.5}}};
  clip.settings.set_loop(true);
  const TrackPtr scale = clip.tracks[{"Arm", v1::CHANNEL_SCALE}] = MakeTrack(kVectorWidth, {0}, {1, 2, 3});
  const TrackPtr curve = clip.curves["Smile"] = MakeTrack(kCurveWidth, {0}, {1});
  const std::string outline = Message(Field(1, {Text("Hop")}) + Field(3, {F64(0)}) +
                                      Field(4, {Message(Field(1, {I64(30)}) + Field(2, {I64(1)}))}) +
                                      Field(5, {I64(-5)}) + Field(7, {Message(Field(1, {I64(1)}))}) +
                                      Field(8, {Message(Field(1, {Text("Land")}) + Field(2, {F64(0.5)}))}));
  const std::string manifest =
      Message(Field(1, {outline}) +
              Field(2, {Message(Field(1, {Text("Arm")}) + Field(2, {I64(3)}) + Field(3, {BlobRef(scale->digest())}))}) +
              Field(3, {Message(Field(1, {Text("Smile")}) + Field(2, {BlobRef(curve->digest())}))}) +
              Field(4, {Text(Digest("keyreel.joints.1", Message(TwoJointsField())))}) + Field(5, {I64(2)}));
  EXPECT_EQ(DigestOfClip({.skeleton = TwoJoints(), .clip = clip}), Digest("keyreel.clip.1", manifest));
}

TEST(Digest, OfAClipLeavesOutProvenanceDefaultsSocketsAndCoding) {
  Bundle plain = WaveBundle();
  plain.clip->name = "";
  Bundle same = WaveBundle();
  same.clip->name_is_provenance = true;
  same.clip->complete = true;
  same.clip->settings.set_loop(false);
  same.clip->settings.set_priority(v1::PRIORITY_ACTION);
  same.clip->settings.set_root_joint("");
  same.skeleton.sockets = {{"Grip", "Hand"}};
  v1::Manifest manifest = Split(same).manifest;
  for (v1::BlobRef* blob : MutableBlobRefs(manifest)) {
    blob->set_hash("as stored");
    blob->set_size(9);
  }
  EXPECT_EQ(ClipDigest(manifest.clip()), DigestOfClip(plain));
}

TEST(Digest, OfAClipChangesWithAnythingThatItHolds) {
  std::set<std::string> seen = {DigestOfClip(WaveBundle())};
  const std::vector<void (*)(Bundle&)> edits = {
      [](Bundle& it) { it = WaveBundle(91); },
      [](Bundle& it) { it.mesh = TriangleMesh(); },
      [](Bundle& it) { it.skeleton.joints[2].rest.scale.x = 2; },
      [](Bundle& it) { it.clip->name = "Bow"; },
      [](Bundle& it) { it.clip->length = 2; },
      [](Bundle& it) { it.clip->frame_rate.numerator = 60; },
      [](Bundle& it) { it.clip->timecode = "01:00:00:00"; },
      [](Bundle& it) { it.clip->settings.set_priority(v1::PRIORITY_CORE); },
      [](Bundle& it) { it.clip->keyframes.emplace_back(); },
      [](Bundle& it) { it.clip->tracks_start_at_first_key = true; },
  };
  for (const auto& edit : edits) {
    Bundle bundle = WaveBundle();
    edit(bundle);
    EXPECT_TRUE(seen.insert(DigestOfClip(bundle)).second) << seen.size();
  }
}

class ManifestTest : public testing::Test {
 protected:
  ManifestTest() {
    bundle_.mesh = TriangleMesh();
    bundle_.clip->tracks[{"Hand", v1::CHANNEL_ROTATION}] = bundle_.clip->tracks.begin()->second;
    bundle_.clip->curves["Smile"] = MakeTrack(kCurveWidth, {0}, {1});
    parcel_ = Split(bundle_);
  }

  absl::StatusOr<Bundle> Build(const v1::Manifest& manifest) {
    return Assemble(manifest, [&](const v1::BlobRef& blob) -> absl::StatusOr<Payload> {
      loaded_.push_back(blob.digest());
      const auto found = parcel_.payloads.find(blob.digest());
      if (found == parcel_.payloads.end()) return absl::NotFoundError("no such blob");
      return found->second;
    });
  }

  Bundle bundle_ = WaveBundle();
  Parcel parcel_;
  std::vector<std::string> loaded_;
};

TEST_F(ManifestTest, AssemblesWhatWasSplitAndLoadsEachBlobOnceInOrder) {
  EXPECT_EQ(Difference(Must(Build(parcel_.manifest)), bundle_), "");
  const Clip& clip = *bundle_.clip;
  EXPECT_THAT(loaded_, testing::ElementsAre(GeometryDigest(bundle_.mesh->data().parts(0).geometry()),
                                            ImageDigest(bundle_.mesh->data().images(0).data()),
                                            clip.tracks.at({"Arm", v1::CHANNEL_ROTATION})->digest(),
                                            clip.tracks.at({"Root", v1::CHANNEL_TRANSLATION})->digest(),
                                            clip.curves.at("Smile")->digest()));
  EXPECT_EQ(BlobRefs(parcel_.manifest).size(), 6);
}

TEST_F(ManifestTest, PassesOnWhyABlobCouldNotBeLoaded) {
  parcel_.payloads.erase(bundle_.clip->curves.at("Smile")->digest());
  EXPECT_ERROR(Build(parcel_.manifest), kNotFound, "no such blob");
}

TEST_F(ManifestTest, AClipStillFitsAfterJointsAreAdded) {
  parcel_.manifest.mutable_skeleton()->mutable_skeleton()->add_joints()->set_name("Prop");
  EXPECT_EQ(Must(Build(parcel_.manifest)).skeleton.joints.size(), 4);
}

TEST_F(ManifestTest, RefusesPartsThatDoNotFitTogether) {
  using M = v1::Manifest;
  const std::vector<std::pair<void (*)(M&), std::string>> faults = {
      {[](M& it) { it.clear_format_version(); }, "no format version"},
      {[](M& it) { it.clear_skeleton(); }, "no joints"},
      {[](M& it) { it.mutable_skeleton()->mutable_skeleton()->mutable_joints(1)->clear_rest(); },
       "digest of its joints"},
      {[](M& it) { it.mutable_clip()->set_joint_count(4); }, "digest of its joints"},
      {[](M& it) { it.clear_mesh(); }, "clip's mesh"},
      {[](M& it) { it.mutable_mesh()->mutable_outline()->set_copyright("Ours"); }, "clip's mesh"},
      {[](M& it) { it.mutable_mesh()->clear_images(); }, "one blob for each part and each image"},
      {[](M& it) { it.mutable_clip()->mutable_outline()->add_curves(); }, "belong in blobs"},
      {[](M& it) { it.mutable_clip()->mutable_tracks()->SwapElements(0, 1); }, "out of order"},
      {[](M& it) { *it.mutable_clip()->add_curves() = it.clip().curves(0); }, "listed twice"},
      {[](M& it) { MutableBlobRefs(it)[2]->set_digest("short"); }, "not 32 bytes long"},
      {[](M& it) { *MutableBlobRefs(it)[2] = *BlobRefs(it)[5]; }, "joint \"Arm\" refers to a blob of another kind"},
      {[](M& it) { *MutableBlobRefs(it)[5] = *BlobRefs(it)[1]; }, "curve \"Smile\" refers to a blob of another kind"},
      {[](M& it) { it.clear_clip(), *MutableBlobRefs(it)[0] = *BlobRefs(it)[1]; }, "its blob is not geometry"},
      {[](M& it) { it.clear_clip(), *MutableBlobRefs(it)[1] = *BlobRefs(it)[0]; }, "is not an image"},
  };
  for (const auto& [apply, message] : faults) {
    M manifest = parcel_.manifest;
    apply(manifest);
    EXPECT_ERROR(Build(manifest), kInvalidArgument, message);
  }
}

TEST_F(ManifestTest, CountsASharedBlobEachTimeTowardsTheClipsLimit) {
  parcel_.manifest.clear_mesh();
  parcel_.manifest.mutable_clip()->clear_curves();
  parcel_.manifest.mutable_clip()->mutable_tracks()->RemoveLast();
  const auto shape = [](const v1::BlobRef&) { return Shape{.decoded_bytes = uint64_t{3} << 29, .width = 4}; };
  EXPECT_ERROR(ValidateShapes(parcel_.manifest, shape), kInvalidArgument, "the clip takes 3 GiB");
}

TEST_F(ManifestTest, RefusesWhatANewerReleaseWroteInsteadOfDroppingIt) {
  v1::Manifest manifest = parcel_.manifest;
  manifest.set_format_version(kManifestVersion + 1);
  EXPECT_ERROR(Build(manifest), kUnimplemented, "Upgrade Keyreel");
  manifest = parcel_.manifest;
  manifest.mutable_clip()->mutable_outline()->mutable_settings()->mutable_unknown_fields()->AddVarint(99, 1);
  EXPECT_ERROR(Build(manifest), kUnimplemented, "ClipSettings has field 99");
  manifest = parcel_.manifest;
  manifest.mutable_clip()->mutable_tracks(0)->set_channel(static_cast<v1::Channel>(7));
  EXPECT_ERROR(Build(manifest), kUnimplemented, "has the value 7");
  EXPECT_THAT(loaded_, testing::IsEmpty());
}

}  // namespace
}  // namespace keyreel
