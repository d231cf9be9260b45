#include "core/formats/fbx/write/records.h"

#include <bit>
#include <cstring>
#include <limits>

#include <zlib.h>

#include "core/platform/status.h"

namespace keyreel::fbx_writer {
namespace {

static_assert(std::endian::native == std::endian::little, "Numbers are written as they are in memory.");

// The offset of its end, the count and size of its values, and the length of its name. All zero, it ends a list.
constexpr size_t kHeaderSize = 13;
constexpr size_t kLargestPlainArray = 128;
constexpr uint64_t kLargestOffset = std::numeric_limits<uint32_t>::max();

absl::Status TooLarge() {
  return Invalid(
      "it would be larger than the 4 GiB that FBX 7.4 can hold. Export fewer or shorter clips, or leave "
      "out the mesh.");
}

}  // namespace

template <typename T>
void Records::Append(T number) {
  pending_.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

template <typename T>
void Records::AddArray(char type, const std::vector<T>& numbers) {
  absl::string_view bytes(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T));
  if (bytes.size() > kLargestOffset) Fail(TooLarge());
  if (!status_.ok()) return;
  const bool deflated = bytes.size() > kLargestPlainArray;
  std::string packed;
  if (deflated) {
    uLongf size = compressBound(bytes.size());
    packed.resize(size);
    if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
                  bytes.size(), Z_BEST_SPEED) != Z_OK) {
      return Fail(absl::ResourceExhaustedError("there is not enough memory to compress it. Free some."));
    }
    bytes = {packed.data(), size};
  }
  ++value_count_;
  pending_ += type;
  Append(static_cast<uint32_t>(numbers.size()));
  Append(static_cast<uint32_t>(deflated));
  Append(static_cast<uint32_t>(bytes.size()));
  pending_.append(bytes.data(), bytes.size());
}

void Records::AddBytes(char type, absl::string_view bytes) {
  ++value_count_;
  pending_ += type;
  Append(static_cast<uint32_t>(bytes.size()));
  pending_.append(bytes.data(), bytes.size());
}

void Records::Add(int32_t number) {
  ++value_count_;
  pending_ += 'I';
  Append(number);
}

void Records::Add(int64_t number) {
  ++value_count_;
  pending_ += 'L';
  Append(number);
}

void Records::Add(double number) {
  ++value_count_;
  pending_ += 'D';
  Append(number);
}

void Records::Add(Letter letter) {
  ++value_count_;
  pending_ += {'C', letter.value};
}

void Records::Add(const glm::dvec3& numbers) {
  for (int axis = 0; axis < 3; ++axis) Add(numbers[axis]);
}

void Records::Add(const glm::dmat4& matrix) {
  std::vector<double> numbers(16);
  for (int at = 0; at < 16; ++at) numbers[at] = matrix[at / 4][at % 4];
  Add(numbers);
}

void Records::Add(const std::vector<int32_t>& numbers) { AddArray('i', numbers); }
void Records::Add(const std::vector<int64_t>& numbers) { AddArray('l', numbers); }
void Records::Add(const std::vector<float>& numbers) { AddArray('f', numbers); }
void Records::Add(const std::vector<double>& numbers) { AddArray('d', numbers); }

void Records::Patch(size_t at, uint64_t number) {
  if (number > kLargestOffset) Fail(TooLarge());
  const auto narrow = static_cast<uint32_t>(number);
  std::memcpy(pending_.data() + at, &narrow, sizeof(narrow));
}

void Records::Begin(absl::string_view name) {
  open_.push_back(pending_.size());
  pending_.append(kHeaderSize - 1, '\0');
  Append(static_cast<uint8_t>(name.size()));
  pending_.append(name.data(), name.size());
  values_start_ = pending_.size();
  value_count_ = 0;
}

void Records::EndValues() {
  Patch(open_.back() + 4, value_count_);
  Patch(open_.back() + 8, pending_.size() - values_start_);
}

void Records::End() {
  Patch(open_.back(), position_ + pending_.size());
  open_.pop_back();
  if (open_.empty()) Flush();
}

void Records::Close() {
  pending_.append(kHeaderSize, '\0');
  End();
}

void Records::OpenMeasured(absl::string_view name, uint64_t size) {
  Begin(name);
  Patch(0, position_ + pending_.size() + size + kHeaderSize);
  open_.clear();
  Flush();
}

void Records::EndList() { WriteBytes(std::string(kHeaderSize, '\0')); }

void Records::WriteBytes(absl::string_view bytes) {
  if (sink_ != nullptr && status_.ok()) status_ = sink_->Write(bytes);
  position_ += bytes.size();
}

void Records::Flush() {
  WriteBytes(pending_);
  pending_.clear();
}

}  // namespace keyreel::fbx_writer
