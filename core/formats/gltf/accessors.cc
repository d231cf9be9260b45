#include "core/formats/gltf/accessors.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>

#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel::gltf {
namespace {

// Elements that lie in a buffer view.
struct Run {
  int view = 0;
  uint64_t offset = 0;
  uint64_t count = 0;
  int component_type = 0;
  int width = 1;
  bool normalized = false;
  // 0 if they are packed.
  uint64_t stride = 0;
};

template <typename To, typename From>
To Convert(From number, bool normalized) {
  if constexpr (std::is_floating_point_v<To> && std::is_integral_v<From>) {
    if (normalized) return std::max(static_cast<To>(number) / static_cast<To>(std::numeric_limits<From>::max()), -1.0F);
  }
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    // Whatever is out of range stays so, and is refused with the rest.
    if (!(number >= 0 && number < 1e9F)) return std::numeric_limits<To>::max();
  }
  return static_cast<To>(number);
}

template <typename To, typename From>
absl::StatusOr<std::vector<To>> Decode(Input& input, const Run& run) {
  constexpr uint64_t kBlockElements = 1 << 14;
  const uint64_t element = sizeof(From) * run.width;
  const uint64_t stride = run.stride == 0 ? element : run.stride;
  if (run.count == 0) return std::vector<To>();
  if (stride < element ||
      run.offset + (run.count - 1) * stride + element > input.model().bufferViews[run.view].byteLength) {
    return Invalid("its ", run.count, " elements do not fit in buffer view ", run.view, ". Export the file again.");
  }
  KEYREEL_RETURN_IF_ERROR(input.Spend(run.count * run.width * sizeof(To)));
  std::vector<To> numbers;
  for (uint64_t first = 0; first < run.count; first += kBlockElements) {
    const uint64_t count = std::min(kBlockElements, run.count - first);
    KEYREEL_ASSIGN_OR_RETURN(const std::string bytes,
                             input.ReadView(run.view, {run.offset + first * stride, (count - 1) * stride + element}));
    // Only now is the view known to be real.
    numbers.reserve(run.count * run.width);
    for (uint64_t at = 0; at < bytes.size(); at += stride) {
      for (uint64_t within = 0; within < element; within += sizeof(From)) {
        From number;
        std::memcpy(&number, bytes.data() + at + within, sizeof(From));
        numbers.push_back(Convert<To>(number, run.normalized));
      }
    }
  }
  return numbers;
}

template <typename To>
absl::StatusOr<std::vector<To>> ReadRun(Input& input, const Run& run) {
  switch (run.component_type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
      return Decode<To, int8_t>(input, run);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
      return Decode<To, uint8_t>(input, run);
    case TINYGLTF_COMPONENT_TYPE_SHORT:
      return Decode<To, int16_t>(input, run);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
      return Decode<To, uint16_t>(input, run);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
      return Decode<To, uint32_t>(input, run);
    case TINYGLTF_COMPONENT_TYPE_FLOAT:
      return Decode<To, float>(input, run);
    default:
      return Invalid("it has component type ", run.component_type, ", which glTF does not. Export the file again.");
  }
}

template <typename T>
absl::Status ApplySparse(Input& input, const tinygltf::Accessor& accessor, Run run, std::vector<T>& numbers) {
  const auto& source = accessor.sparse.values;
  const auto& indices = accessor.sparse.indices;
  run = {source.bufferView,
         static_cast<uint64_t>(source.byteOffset),
         static_cast<uint64_t>(accessor.sparse.count),
         run.component_type,
         run.width,
         run.normalized};
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<T> values, ReadRun<T>(input, run));
  run = {indices.bufferView, static_cast<uint64_t>(indices.byteOffset), run.count, indices.componentType};
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<uint32_t> places, ReadRun<uint32_t>(input, run));
  const size_t width = tinygltf::GetNumComponentsInType(accessor.type);
  for (size_t at = 0; at < places.size(); ++at) {
    if (places[at] >= accessor.count) {
      return Invalid("it replaces element ", places[at], ", but has ", accessor.count, ". Export the file again.");
    }
    std::copy_n(&values[at * width], width, &numbers[places[at] * width]);
  }
  return absl::OkStatus();
}

template <typename T>
absl::StatusOr<std::vector<T>> Read(Input& input, int index, int width) {
  const tinygltf::Accessor& accessor = input.model().accessors[index];
  if (AccessorWidth(input, index) != width) {
    return Invalid("it has ", AccessorWidth(input, index), " numbers an element, where ", width,
                   " are needed. Export the file again.");
  }
  const uint64_t bytes = accessor.count * width * sizeof(T);
  KEYREEL_RETURN_IF_ERROR(CheckSize(bytes, kMaxBlobBytes, absl::StrCat("with ", accessor.count, " elements, it")));
  Run run{accessor.bufferView, accessor.byteOffset, accessor.count, accessor.componentType, width, accessor.normalized};
  std::vector<T> numbers;
  if (accessor.bufferView < 0) {
    KEYREEL_RETURN_IF_ERROR(input.Spend(bytes));
    numbers.resize(accessor.count * width);
  } else {
    run.stride = input.model().bufferViews[accessor.bufferView].byteStride;
    KEYREEL_ASSIGN_OR_RETURN(numbers, ReadRun<T>(input, run));
  }
  if (accessor.sparse.isSparse) KEYREEL_RETURN_IF_ERROR(ApplySparse(input, accessor, run, numbers));
  return numbers;
}

}  // namespace

int AccessorWidth(const Input& input, int accessor) {
  return tinygltf::GetNumComponentsInType(input.model().accessors[accessor].type);
}

bool HasData(const Input& input, int accessor) {
  const tinygltf::Accessor& it = input.model().accessors[accessor];
  return it.bufferView >= 0 || it.sparse.isSparse;
}

absl::StatusOr<std::vector<float>> ReadFloats(Input& input, int accessor, int width) {
  return About(absl::StrCat("accessor ", accessor), Read<float>(input, accessor, width));
}

absl::StatusOr<std::vector<uint32_t>> ReadIntegers(Input& input, int accessor, int width) {
  return About(absl::StrCat("accessor ", accessor), Read<uint32_t>(input, accessor, width));
}

}  // namespace keyreel::gltf
