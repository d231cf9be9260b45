// The fields that a blob is made of, as docs/formats/blobs.md defines them.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace keyreel {

static_assert(std::endian::native == std::endian::little, "Numbers are stored as they lie in memory.");

template <typename T>
absl::string_view BytesOf(absl::Span<const T> numbers) {
  static_assert(std::is_arithmetic_v<T>);
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T)};
}

// Interleaves negative numbers with positive ones, so that a small difference of either sign is a small number.
template <typename Unsigned>
constexpr Unsigned Zigzag(Unsigned difference) {
  return (difference << 1) ^ (0 - (difference >> (8 * sizeof(Unsigned) - 1)));
}

template <typename Unsigned>
constexpr Unsigned Unzigzag(Unsigned code) {
  return (code >> 1) ^ (0 - (code & 1));
}

// What a section holds, which decides how zstd looks for repeats in it.
enum class Content {
  kGeneral,
  // A few symbols in no order, where a short repeat is chance and costs more than it saves.
  kNoise,
};

template <typename T>
void PutNumber(T number, std::string& out) {
  const absl::string_view bytes = BytesOf<T>({&number, 1});
  out.append(bytes.data(), bytes.size());
}

void PutVarint(uint64_t number, std::string& out);

// Appends `bytes` and their length, compressed if that is smaller.
void PutSection(absl::string_view bytes, Content content, std::string& out);

// Takes fields from the front of bytes that it does not own. Whatever is wrong with them is INVALID_ARGUMENT.
class FieldReader {
 public:
  explicit FieldReader(absl::string_view bytes) : rest_(bytes) {}

  bool AtEnd() const { return rest_.empty(); }
  absl::string_view rest() const { return rest_; }

  absl::StatusOr<absl::string_view> Bytes(uint64_t count);

  template <typename T>
  absl::StatusOr<T> Number() {
    const absl::StatusOr<absl::string_view> bytes = Bytes(sizeof(T));
    if (!bytes.ok()) return bytes.status();
    T number;
    std::memcpy(&number, bytes->data(), sizeof(T));
    return number;
  }

  absl::StatusOr<uint64_t> Varint(uint64_t highest = UINT64_MAX);

  // Takes memory only as bytes really come out of it.
  absl::StatusOr<std::string> Section(uint64_t most_bytes);
  absl::StatusOr<std::string> SectionOfSize(uint64_t bytes);

 private:
  absl::string_view rest_;
};

}  // namespace keyreel
