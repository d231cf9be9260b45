#include "core/codec/blob.h"

#include <bit>
#include <cfloat>
#include <cmath>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include <rapidcheck.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "core/formats/bvh/bvh.h"
#include "core/model/messages.h"
#include "core/platform/file.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

// Equal only for payloads that are the same, bit for bit.
std::string BitsOf(const Payload& payload) {
  if (const auto* geometry = std::get_if<GeometryPtr>(&payload)) return "geometry" + (*geometry)->SerializeAsString();
  if (const auto* image = std::get_if<ImagePtr>(&payload)) return "image" + **image;
  return "track" + ToMessage(*std::get<TrackPtr>(payload)).SerializeAsString();
}

bool RoundTrips(const Payload& payload) { return BitsOf(Must(DecodeBlob(EncodeBlob(payload)))) == BitsOf(payload); }

std::string FromHex(absl::string_view hex) { return absl::HexStringToBytes(absl::StrReplaceAll(hex, {{" ", ""}})); }

absl::StatusOr<Payload> DecodeHex(absl::string_view hex) { return DecodeBlob(FromHex(hex)); }

TrackPtr Sampled(int width, std::vector<float> values, double start = 0) {
  const KeyTimes times = KeyTimes::Regular(values.size() / width, {120, 1}, start);
  return Must(Track::Create(width, {times, std::move(values)}));
}

// The samples below use only arithmetic that gives the same bits on every machine.

TrackPtr Turning(int keys) {
  std::vector<float> values;
  for (int key = 0; key < keys; ++key) {
    const int x = 300 - 9 * key, y = key * key % 701, z = 0, w = 2000;
    const double length = std::sqrt(static_cast<double>(int64_t{x} * x + y * y + w * w));
    for (const int part : {x, y, z, w}) values.push_back(static_cast<float>(part / length));
  }
  return Sampled(kRotationWidth, std::move(values));
}

// Its times are thirds, which are neither floats nor regular, or else quarters, which are floats.
TrackPtr Spline(int steps_a_second) {
  Keys keys;
  std::vector<double> times;
  for (int key = 0; key < 12; ++key) {
    times.push_back(static_cast<double>(key * key - 4) / steps_a_second);
    keys.values.push_back(static_cast<float>(key * key * key - 100) / 7);
    keys.in_tangents.push_back(key % 2 == 0 ? -0.0F : 1.5F);
    keys.out_tangents.push_back(static_cast<float>(key));
    keys.easings.push_back(key == 5 ? v1::EASING_STEP : v1::EASING_CUBIC);
  }
  keys.times = KeyTimes::Listed(times);
  return Must(Track::Create(kCurveWidth, keys));
}

// Every array is different, so that one in another's place shows.
GeometryPtr Strip(int triangles) {
  auto geometry = std::make_shared<v1::Geometry>();
  geometry->set_topology(v1::TOPOLOGY_POINTS);
  int salt = 0;
  const auto fill = [&](auto* array, int width) {
    ++salt;
    using Number = typename std::remove_pointer_t<decltype(array)>::value_type;
    for (int at = 0; at < 3 * triangles * width; ++at) array->Add(static_cast<Number>(at * salt % 97));
  };
  fill(geometry->mutable_positions(), 3);
  fill(geometry->mutable_normals(), 3);
  fill(geometry->mutable_tangents(), 4);
  fill(geometry->mutable_colors(), 4);
  fill(geometry->mutable_joints(), 4);
  fill(geometry->mutable_weights(), 4);
  for (int set = 0; set < 2; ++set) fill(geometry->add_uv_sets()->mutable_values(), 2);
  fill(geometry->add_morphs()->mutable_positions(), 3);
  fill(geometry->mutable_morphs(0)->mutable_tangents(), 3);
  fill(geometry->add_morphs()->mutable_normals(), 3);
  for (int vertex = 3 * triangles; vertex-- > 0;) geometry->add_indices(vertex);
  Must(Validate(*geometry));
  return geometry;
}

ImagePtr Image(std::string bytes) { return std::make_shared<const std::string>(std::move(bytes)); }

// Stores hold blobs like these. Add to the list, but never change what is in it.
std::vector<std::pair<Payload, std::string>> StoredBlobs() {
  return {
      {Sampled(kVectorWidth, {1, -0.0F, 0.5}, -2), "0101030101780100000000000000c0020100180000803f000000800000003f"},
      {Turning(48),
       "0101043000780102010540a040f060401d22211316181a1a1b1e202021212122222222212121212121212c2b28261a1c1d1d1e1d1e2c"
       "2a2824181a1e1f2a2a88011ecd2f7c063b60a7e3f81ca1a4105572cdf51d2a9c4f9456d515d40f97990ae76d578882ed3af5811c4101"
       "1d88cb0edbcd345db141dd2dcfa72bafe03fa8fe77c4ea9e2440a040f0600040192a1c1e1f2021222222222222222222222222212121"
       "21212133352d2e181a1c1d1e1e1e31342c2d18191a1b2f33a201966903b475ba2403bda9fea3bd27ca39c09a6d6397af3833695abb86"
       "150bfbb67e92122821b1c9c9f7a0c977219ec3771be97c231d180b557c32c0fe249c1f98240c60a78a2fc4692d96ad3fd7108f27f310"
       "0000002328b52ffd203045000010000001009b000b002328b52ffd203045000010000001009b000b00"},
      {Spline(3),
       "0101010c038f0128b52ffd2064f501000402d5aa8a8001ac858001aa958001a915abe57f0902d3552ad4a9d5aad5aad5ea020b281022"
       "4f0f103af60e398a3c44771ff530ba0dad3cbbb3ce398705180303030303020303030303030140a040f018411c23200f1319001b001f"
       "00189324c90224495092c4481201002f28b52ffd203075000040000000800000c03f010057162e0120f0000018004000000000000000"
       "000000080000003f"},
      {Spline(4),
       "0101010c020130d0100018402126000000000000000000160100003f0000400000a007180303030303020303030303030140a040f018"
       "411c23200f1319001b001f00189324c90224495092c4481201002f28b52ffd203075000040000000800000c03f010057162e0120f000"
       "0018004000000000000000000000080000003f"},
      {Strip(1),
       "02010202020048000000000000803f0000004000004040000080400000a0400000c0400000e040000000410048000000000000004000"
       "0080400000c0400000004100002041000040410000604100008041044f28b52ffd2030f50000c0008080208060a03000d0c0b8008081"
       "8282020101010000000100804e08044b28b52ffd2030e50000b000800040804000e0c0a00081828283020101010000000100d84e0804"
       "4f28b52ffd2030f50000c0008080208060a03000d0c0b80081828383020101010000000100804e08042f28b52ffd203075000030000a"
       "141e2800020000112ed00200180200000001000000000000000030000000000000e040000060410000a8410000e04100000c42003000"
       "00000000000041000080410000c041000000420000204200480000000000001041000090410000d84100001042000034420000584200"
       "007c42000090420000004800000000000020410000a0410000f04100002042000048420000704200008c420000a04200000048000000"
       "00000030410000b041000004420000304200005c420000844200009a420000b0420000"},
      {Image(std::string(100, 'k')), "03012328b52ffd2064450000086b010080d40901"},
  };
}

TEST(Blob, ReadsWhatEarlierReleasesStored) {
  for (const auto& [payload, hex] : StoredBlobs()) EXPECT_EQ(BitsOf(Must(DecodeHex(hex))), BitsOf(payload)) << hex;
}

TEST(Blob, AKeyTakesElevenBytesBeyondItsNumbers) {
  // Track, coding 1; width 3, one key; regular at 120/1; one easing, linear; plain, 12 bytes.
  EXPECT_EQ(EncodeBlob(Sampled(kVectorWidth, {1, 2, -2})),
            FromHex("0101 0301 007801 0201 0018 0000803f00000040000000c0"));
}

TEST(Blob, KeepsEveryBitOfAnyTrack) {
  EXPECT_TRUE(rc::check([] {
    const int width = *rc::gen::element(kCurveWidth, kVectorWidth, kRotationWidth);
    const int count = *rc::gen::inRange(1, 700);
    std::mt19937 random(*rc::gen::arbitrary<uint32_t>());
    // A smooth curve, so that prediction is chosen, with some of the floats that are hardest to predict.
    const uint32_t oddness = *rc::gen::element(1, 3, 50, 10000);
    const float scale = *rc::gen::element(0.5F, 1e-39F, 1e-3F, FLT_MAX);
    const auto numbers = [&] {
      const std::vector<float> odd = {0.0F, -0.0F, FLT_MAX, -FLT_MAX, FLT_MIN, -FLT_TRUE_MIN, 1};
      std::vector<float> values;
      for (int at = 0; at < count * width; ++at) {
        const auto any = std::bit_cast<float>(static_cast<uint32_t>(random()));
        const int key = at / width;
        values.push_back(scale * static_cast<float>(std::sin(key / 20.0 + at % width + 1)));
        if (random() % oddness == 0) values.back() = std::isfinite(any) && random() % 2 ? any : odd[random() % 7];
        if (at % width == 3 && values.back() == 0) values.back() = -1;
      }
      return values;
    };
    Keys keys{.times = KeyTimes::Regular(count, {30000, 1001}, *rc::gen::element(0.0, -1.25)), .values = numbers()};
    if (const int steps = *rc::gen::element(0, 3, 1024); steps != 0) {
      std::vector<double> times = {-0.0};
      while (times.size() < keys.times.size()) times.push_back(times.back() + (1.0 + random() % 9) / steps);
      keys.times = KeyTimes::Listed(times);
    }
    if (*rc::gen::arbitrary<bool>()) {
      keys.easings = {v1::EASING_CUBIC};
      while (keys.easings.size() < keys.times.size())
        keys.easings.push_back(static_cast<v1::Easing>(16 + random() % 18));
      keys.in_tangents = numbers();
      keys.out_tangents = numbers();
    }
    RC_ASSERT(RoundTrips(Must(Track::Create(width, keys))));
  }));
}

TEST(Blob, KeepsRegularTimesAsARate) {
  const auto track = std::get<TrackPtr>(Must(DecodeBlob(EncodeBlob(Turning(10)))));
  EXPECT_TRUE(track->times().regular());
  EXPECT_EQ(track->times().rate(), (FrameRate{120, 1}));
}

TEST(Blob, KeepsTheSignsOfUnitQuaternions) {
  std::vector<float> values = Turning(2000)->keys().values;
  for (size_t at = 0; at < values.size(); ++at) values[at] *= at / 400 % 2 == 0 ? 1.0F : -1.0F;
  EXPECT_TRUE(RoundTrips(Sampled(kRotationWidth, values)));
}

TEST(Blob, AValueThatHoldsTakesAlmostNothing) {
  std::vector<float> values(3 * 100000, 0.1F);
  std::fill(values.begin() + 3 * 50000, values.end(), 0.7F);
  const TrackPtr track = Sampled(kVectorWidth, values);
  EXPECT_LT(EncodeBlob(track).size(), 400);
  EXPECT_TRUE(RoundTrips(track));
}

TEST(Blob, NoiseGrowsByAFewBytesAtMost) {
  std::mt19937 random(1);
  std::vector<float> values(5000);
  for (float& value : values) value = std::bit_cast<float>(static_cast<uint32_t>(random()) & 0xFF7FFFFF);
  EXPECT_LT(EncodeBlob(Sampled(kCurveWidth, values)).size(), 4 * values.size() + 20);
  std::string bytes(200000, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  EXPECT_LT(EncodeBlob(Image(bytes)).size(), bytes.size() + 8);
  EXPECT_TRUE(RoundTrips(Image(bytes)));
}

TEST(Blob, CapturedMotionTakesUnderHalfOfItsFloats) {
  if (CorpusDirectory().empty()) GTEST_SKIP() << "There is no corpus.";
  const auto path = CorpusDirectory() / "cmu" / "05_02.bvh";
  Warnings warnings;
  const Clip clip = Must(ReadBvh(*Must(InputFile::Open(path)), path, {}, warnings)).clips.at(0);
  size_t bytes = 0;
  for (const auto& [target, track] : clip.tracks) {
    bytes += EncodeBlob(track).size();
    EXPECT_TRUE(RoundTrips(track)) << target.joint;
  }
  EXPECT_LT(bytes, DecodedBytes(clip) / 2);
}

TEST(Blob, KeepsEveryArrayOfAGeometry) {
  // A field that is added needs a place in a new coding, and in Strip.
  EXPECT_EQ(v1::Geometry::descriptor()->field_count(), 10);
  EXPECT_EQ(v1::UvSet::descriptor()->field_count(), 1);
  EXPECT_EQ(v1::MorphDeltas::descriptor()->field_count(), 3);
  const GeometryPtr geometry = Strip(3000);
  EXPECT_TRUE(RoundTrips(geometry));
  EXPECT_LT(EncodeBlob(geometry).size(), ShapeOf(*geometry).decoded_bytes / 100);
}

TEST(Blob, RefusesANewerCodingByName) {
  EXPECT_ERROR(DecodeHex("0102"), kUnimplemented, "coding version 2");
  EXPECT_ERROR(DecodeHex("0402"), kUnimplemented, "Upgrade Keyreel");
}

TEST(Blob, RefusesOneThatIsCutShortOrRunsOn) {
  for (const auto& [payload, hex] : StoredBlobs()) {
    for (size_t length = 0; length < hex.size(); length += 2) {
      EXPECT_ERROR(DecodeHex(hex.substr(0, length)), kInvalidArgument, "damaged");
    }
    EXPECT_ERROR(DecodeHex(hex + "00"), kInvalidArgument, "bytes after its end");
  }
}

TEST(Blob, GivesAnErrorOrAWholePayloadWhicheverBitIsFlipped) {
  for (const auto& [payload, hex] : StoredBlobs()) {
    for (size_t bit = 0; bit < 4 * hex.size(); ++bit) {
      std::string blob = FromHex(hex);
      blob[bit / 8] = static_cast<char>(blob[bit / 8] ^ (1 << bit % 8));
      const absl::StatusOr<Payload> decoded = DecodeBlob(blob);
      EXPECT_TRUE(decoded.ok() ? RoundTrips(*decoded) : bit / 8 == 1 || absl::IsInvalidArgument(decoded.status()));
    }
  }
}

TEST(Blob, RefusesContentThatIsNotValid) {
  EXPECT_ERROR(DecodeHex("01010101001e01020100080000c07f"), kInvalidArgument, "NaN");
  EXPECT_ERROR(DecodeHex("0101010100000102010008 0000803f"), kInvalidArgument, "rate has a zero");
  EXPECT_ERROR(DecodeHex("01010101001e01020900080000803f"), kInvalidArgument, "easing 9");
  EXPECT_ERROR(DecodeHex("0201000000" + std::string(28, '0')), kInvalidArgument, "at least one vertex");
  EXPECT_ERROR(DecodeHex("030100"), kInvalidArgument, "image is empty");
  EXPECT_ERROR(DecodeHex("0901"), kInvalidArgument, "not a track, a geometry or an image");
}

TEST(Blob, RefusesSizesThatAreOnlyClaimed) {
  // 2^32 - 1 keys; 2^22 keys with four bytes of values; 2^32 - 1 morphs; a section of 2^62 bytes.
  EXPECT_ERROR(DecodeHex("010104ffffffff0f"), kInvalidArgument, "where the most is 4194304");
  EXPECT_ERROR(DecodeHex("01010480808002001e01020100080000803f"), kInvalidArgument, "4 bytes instead of 67108864");
  EXPECT_ERROR(DecodeHex("02010000ffffffff0f"), kInvalidArgument, "where the most is 16384");
  EXPECT_ERROR(DecodeHex("030180808080808080808001"), kInvalidArgument, "ends early");
  // A zstd frame whose header asks for a 128 MiB window, and then gives one byte.
  EXPECT_ERROR(DecodeHex("030115 28b52ffd0088 0900006b"), kInvalidArgument, "cannot be decompressed");
}

TEST(Blob, StopsDecompressingAtWhatThePlaceCanHold) {
  // One key, whose four bytes are a frame that repeats a byte 131072 times.
  EXPECT_ERROR(DecodeHex("01010101001e01020100 15 28b52ffd0050 0300106b"), kInvalidArgument, "longer than it can be");
}

}  // namespace
}  // namespace keyreel
