#include "core/codec/container.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/escaping.h"
#include "core/codec/blob.h"
#include "core/model/manifest.h"
#include "core/model/sha256.h"
#include "core/platform/file.h"
#include "keyreel/codec/keyreel_file.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

constexpr absl::string_view kMagic = "\x89KEYREEL\r\n\x1a\n";

Bundle FullBundle() {
  Bundle bundle = WaveBundle();
  bundle.mesh = TriangleMesh();
  bundle.skeleton.sockets = {{"Grip", "Hand", {.translation = {-0.0F, 0.25, 0}}}};
  Clip& clip = *bundle.clip;
  clip.settings.set_loop(true);
  clip.events = {{"Schritt ä", 0.5, "left"}};
  clip.curves["Smile"] = MakeTrack(kCurveWidth, {0, 0.7}, {0, 1}, {v1::EASING_STEP});
  clip.tracks[{"Hand", v1::CHANNEL_ROTATION}] = clip.tracks.at({"Arm", v1::CHANNEL_ROTATION});
  return bundle;
}

std::string Write(const Bundle& bundle) {
  MemoryBytes sink;
  Must(WriteContainer(bundle, sink));
  return sink.bytes();
}

absl::StatusOr<Bundle> Read(std::string bytes) { return ReadContainer(MemoryBytes(std::move(bytes))); }

// FullBundle as docs/formats/keyreel-file.md lays it out, with a manifest that matches its hash after `edit`.
std::string Documented(absl::FunctionRef<void(v1::Manifest&, std::string& blobs)> edit) {
  Parcel parcel = Split(FullBundle());
  std::string blobs;
  for (const v1::BlobRef* blob : DistinctBlobRefs(parcel.manifest))
    blobs += EncodeBlob(parcel.payloads.at(blob->digest()));
  for (v1::BlobRef* blob : MutableBlobRefs(parcel.manifest)) {
    const std::string stored = EncodeBlob(parcel.payloads.at(blob->digest()));
    blob->set_hash(Sha256::Of(stored));
    blob->set_size(stored.size());
  }
  edit(parcel.manifest, blobs);
  const std::string manifest = parcel.manifest.SerializeAsString();
  std::string size;
  for (int byte = 0; byte < 8; ++byte) size.push_back(static_cast<char>(uint64_t{manifest.size()} >> (8 * byte)));
  return absl::StrCat(kMagic, std::string("\1\0\0\0", 4), blobs, manifest, size, Sha256::Of(manifest), kMagic);
}

TEST(Container, KeepsABundleBitForBitWithOrWithoutItsParts) {
  for (int parts = 0; parts < 4; ++parts) {
    Bundle bundle = FullBundle();
    if (parts % 2 == 0) bundle.mesh = nullptr;
    if (parts / 2 == 0) bundle.clip.reset();
    EXPECT_EQ(Difference(Must(Read(Write(bundle))), bundle), "") << parts;
  }
}

TEST(Container, HasTheDocumentedLayoutWithEachBlobOnce) {
  EXPECT_EQ(Write(FullBundle()), Documented([](v1::Manifest&, std::string&) {}));
}

TEST(Container, ReadsWhatEarlierReleasesWrote) {
  Bundle want{.skeleton = {.joints = {{"Hips", Joint::kNoParent, {.translation = {0, 1, 0}}}}},
              .clip = Clip{.name = "Hop", .length = 0.5, .events = {{"Land", 0.5}}}};
  want.clip->settings.set_loop(true);
  want.clip->tracks[{"Hips", v1::CHANNEL_TRANSLATION}] = MakeTrack(kVectorWidth, {0, 0.5}, {0, 1, 0, 0, 1.5, 0});
  // Files like this one are on people's disks. Never change it.
  const std::string file = absl::HexStringToBytes(
      "894b45595245454c0d0a1a0a0100000001010302020010000000000000003f02010030000000000000803f00000000000000000000c0"
      "3f000000000801122b0a290a270a04486970731a1f0a05150000803f1205250000803f1a0f0d0000803f150000803f1d0000803f22a1"
      "010a290a03486f7019000000000000e03f2204081e10013a020801420f0a044c616e6411000000000000e03f12500a04486970731001"
      "1a460a200f13cfc81bc23b724e5c366f124440e06917d7ac2cef39f6572db4f7d0a06ab4122021b84b6cc7b15371e8b94ed45b8f3d68"
      "deaac8726aebd262c0e8ed429605b284182b2220d8b0d1bcd4c9ddc5059d1b935e69b822d09ac5f5c3002977c9d1e8a6c3c357b92801"
      "d30000000000000047646e32541f2242ec04a700fc56a03483301f1c5928e63e692777f20e8c3cd4894b45595245454c0d0a1a0a");
  EXPECT_EQ(Difference(Must(Read(file)), want), "");
}

TEST(Container, NoticesAChangeToAnyByte) {
  const std::string whole = Write(FullBundle());
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string bytes = whole;
    bytes[at] ^= 1;
    EXPECT_FALSE(Read(bytes).ok()) << at;
  }
}

TEST(Container, SaysThatAFileIsCutShortAtAnyLength) {
  const std::string whole = Write(FullBundle());
  for (size_t length = 0; length < whole.size(); ++length) {
    EXPECT_ERROR(Read(whole.substr(0, length)), kInvalidArgument, "cut short");
  }
}

TEST(Container, RefusesWhatIsNewerByName) {
  std::string bytes = Write(FullBundle());
  bytes[kMagic.size()] = 7;
  EXPECT_ERROR(Read(bytes), kUnimplemented, "format version 7");
  EXPECT_ERROR(Read(Documented([](v1::Manifest& manifest, std::string& blobs) {
                 manifest.set_format_version(3);
                 blobs += "of a kind that this release does not know";
               })),
               kUnimplemented, "manifest has format version 3");
}

TEST(Container, RefusesAManifestThatDisagreesWithItsBlobs) {
  const auto refused = [](absl::FunctionRef<void(v1::ClipManifest&)> edit, const std::string& message) {
    const auto edit_clip = [&](v1::Manifest& manifest, std::string&) { edit(*manifest.mutable_clip()); };
    EXPECT_ERROR(Read(Documented(edit_clip)), kInvalidArgument, message);
  };
  refused([](auto& clip) { clip.mutable_curves(0)->mutable_blob()->set_digest(Sha256::Of("")); }, "match its digest");
  refused([](auto& clip) { clip.mutable_curves(0)->mutable_blob()->set_hash(Sha256::Of("")); }, "match its hash");
  refused([](auto& clip) { clip.mutable_curves(0)->mutable_blob()->set_size(UINT64_MAX); }, "bytes are missing");
  refused([](auto& clip) { clip.mutable_tracks(1)->mutable_blob()->clear_hash(); }, "one blob in two ways");
  refused([](auto& clip) { clip.clear_curves(); }, "bytes that belong to no blob");
}

TEST(Container, ReadsNoMoreAtOnceThanOneBlob) {
  class Watched : public ByteSource {
   public:
    explicit Watched(std::string bytes) : bytes_(std::move(bytes)) {}
    uint64_t size() const override { return bytes_.size(); }
    size_t largest_read() const { return largest_read_; }

   private:
    absl::Status ReadInto(uint64_t offset, std::string& bytes) const override {
      largest_read_ = std::max(largest_read_, bytes.size());
      bytes_.copy(bytes.data(), bytes.size(), offset);
      return absl::OkStatus();
    }

    std::string bytes_;
    mutable size_t largest_read_ = 0;
  };
  Bundle bundle = WaveBundle();
  for (int curve = 1; curve <= 10; ++curve) {
    Keys keys{.times = KeyTimes::Regular(5000, {})};
    for (int key = 0; key < 5000; ++key) keys.values.push_back(static_cast<float>(std::sin(key * key + curve)));
    bundle.clip->curves[absl::StrCat(curve)] = Must(Track::Create(kCurveWidth, keys));
  }
  const Watched source(Write(bundle));
  EXPECT_OK(ReadContainer(source));
  EXPECT_LT(source.largest_read(), source.size() / 9);
}

TEST(KeyreelFile, ComesBackFromDisk) {
  const TestDirectory directory;
  EXPECT_OK(WriteKeyreelFile(directory / "wave ä.keyreel", FullBundle()));
  EXPECT_EQ(Difference(Must(ReadKeyreelFile(directory / "wave ä.keyreel")), FullBundle()), "");
}

TEST(KeyreelFile, ErrorsNameTheFile) {
  const TestDirectory directory;
  EXPECT_ERROR(ReadKeyreelFile(directory / "none.keyreel"), kNotFound, "none.keyreel");
  EXPECT_ERROR(ReadKeyreelFile(directory.Write("a.keyreel", "HIERARCHY")), kInvalidArgument,
               "a.keyreel: it does not start as a .keyreel file does");
}

TEST(KeyreelFile, ARefusedBundleLeavesTheOldFile) {
  const TestDirectory directory;
  const auto path = directory.Write("a.keyreel", "old");
  Bundle invalid = WaveBundle();
  invalid.skeleton.joints[1].name = "Leg";
  EXPECT_ERROR(WriteKeyreelFile(path, invalid), kInvalidArgument, "a.keyreel: a track names joint \"Arm\"");
  Bundle wordy = WaveBundle();
  wordy.clip->events = {{"Note", 0, std::string(kMaxManifestBytes, 'x')}};
  EXPECT_ERROR(WriteKeyreelFile(path, wordy), kInvalidArgument, "the limit is 128 MiB");
  EXPECT_EQ(Must(ReadWholeFile(path)), "old");
}

}  // namespace
}  // namespace keyreel
