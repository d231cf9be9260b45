#include "core/codec/geometry_coding.h"

#include <bit>
#include <cstring>
#include <memory>

#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

using google::protobuf::RepeatedField;

constexpr size_t kWordBytes = 4;
constexpr uint64_t kLongestStride = 4;

// Each word's difference from the one `stride` before it, with all the lowest bytes first, and so on.
template <typename Word>
std::string DifferencePlanes(absl::Span<const Word> words, size_t stride) {
  std::string planes(words.size() * kWordBytes, '\0');
  for (size_t at = 0; at < words.size(); ++at) {
    const uint32_t before = at < stride ? 0 : std::bit_cast<uint32_t>(words[at - stride]);
    const uint32_t code = Zigzag(std::bit_cast<uint32_t>(words[at]) - before);
    for (size_t plane = 0; plane < kWordBytes; ++plane) {
      planes[plane * words.size() + at] = static_cast<char>(code >> (8 * plane));
    }
  }
  return planes;
}

template <typename Word>
void SumPlanes(absl::string_view planes, size_t stride, absl::Span<Word> words) {
  for (size_t at = 0; at < words.size(); ++at) {
    uint32_t code = 0;
    for (size_t plane = 0; plane < kWordBytes; ++plane) {
      code |= uint32_t{static_cast<uint8_t>(planes[plane * words.size() + at])} << (8 * plane);
    }
    const uint32_t before = at < stride ? 0 : std::bit_cast<uint32_t>(words[at - stride]);
    words[at] = std::bit_cast<Word>(before + Unzigzag(code));
  }
}

// Differences suit smooth surfaces and indices, and the words themselves suit vertices that repeat.
template <typename Word>
void PutArray(const RepeatedField<Word>& array, size_t stride, std::string& out) {
  const absl::Span<const Word> words(array.data(), array.size());
  std::string plain(1, '\0');
  PutSection(BytesOf(words), Content::kGeneral, plain);
  std::string differences(1, static_cast<char>(stride));
  PutSection(DifferencePlanes(words, stride), Content::kGeneral, differences);
  out += differences.size() < plain.size() ? differences : plain;
}

// Reads arrays that together are no larger than a blob may be.
class ArrayReader {
 public:
  explicit ArrayReader(FieldReader& in) : in_(in) {}

  template <typename Word>
  absl::Status Read(RepeatedField<Word>* array) {
    KEYREEL_ASSIGN_OR_RETURN(const uint64_t stride, in_.Varint(kLongestStride));
    KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, in_.Section(bytes_left_));
    if (bytes.size() % kWordBytes != 0) return Invalid("an array ends within a number.");
    if (bytes.empty()) return absl::OkStatus();
    bytes_left_ -= bytes.size();
    array->Resize(static_cast<int>(bytes.size() / kWordBytes), 0);
    if (stride == 0) {
      std::memcpy(array->mutable_data(), bytes.data(), bytes.size());
    } else {
      SumPlanes(bytes, stride, absl::MakeSpan(array->mutable_data(), array->size()));
    }
    return absl::OkStatus();
  }

 private:
  FieldReader& in_;
  uint64_t bytes_left_ = kMaxBlobBytes;
};

}  // namespace

void PutGeometry(const v1::Geometry& geometry, std::string& out) {
  PutVarint(geometry.topology(), out);
  PutVarint(geometry.uv_sets_size(), out);
  PutVarint(geometry.morphs_size(), out);
  PutArray(geometry.positions(), 3, out);
  PutArray(geometry.normals(), 3, out);
  PutArray(geometry.tangents(), 4, out);
  PutArray(geometry.colors(), 4, out);
  PutArray(geometry.weights(), 4, out);
  PutArray(geometry.joints(), 4, out);
  PutArray(geometry.indices(), 1, out);
  for (const v1::UvSet& set : geometry.uv_sets()) PutArray(set.values(), 2, out);
  for (const v1::MorphDeltas& morph : geometry.morphs()) {
    for (const auto* deltas : {&morph.positions(), &morph.normals(), &morph.tangents()}) PutArray(*deltas, 3, out);
  }
}

absl::StatusOr<GeometryPtr> ReadGeometry(FieldReader& in) {
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t topology, in.Varint(v1::Topology_MAX));
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t uv_sets, in.Varint(kMaxMeshItems));
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t morphs, in.Varint(kMaxCurves));
  auto geometry = std::make_shared<v1::Geometry>();
  geometry->set_topology(static_cast<v1::Topology>(topology));
  ArrayReader arrays(in);
  for (auto* array : {geometry->mutable_positions(), geometry->mutable_normals(), geometry->mutable_tangents(),
                      geometry->mutable_colors(), geometry->mutable_weights()}) {
    KEYREEL_RETURN_IF_ERROR(arrays.Read(array));
  }
  KEYREEL_RETURN_IF_ERROR(arrays.Read(geometry->mutable_joints()));
  KEYREEL_RETURN_IF_ERROR(arrays.Read(geometry->mutable_indices()));
  for (uint64_t set = 0; set < uv_sets; ++set) {
    KEYREEL_RETURN_IF_ERROR(arrays.Read(geometry->add_uv_sets()->mutable_values()));
  }
  for (uint64_t index = 0; index < morphs; ++index) {
    v1::MorphDeltas& morph = *geometry->add_morphs();
    for (auto* deltas : {morph.mutable_positions(), morph.mutable_normals(), morph.mutable_tangents()}) {
      KEYREEL_RETURN_IF_ERROR(arrays.Read(deltas));
    }
  }
  KEYREEL_RETURN_IF_ERROR(Validate(*geometry));
  return GeometryPtr(std::move(geometry));
}

}  // namespace keyreel
