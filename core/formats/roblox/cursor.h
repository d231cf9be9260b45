// Little-endian fields, in and out.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>

#include "absl/strings/string_view.h"

namespace keyreel::roblox {

static_assert(std::endian::native == std::endian::little, "Numbers are stored as they lie in memory.");

// Takes fields from the front of bytes that it does not own. Past their end it gives zeros and stays failed, so that
// one check covers a whole record.
class Cursor {
 public:
  explicit Cursor(absl::string_view bytes) : rest_(bytes) {}

  bool failed() const { return failed_; }
  // Every byte was taken, and no more.
  bool finished() const { return !failed_ && rest_.empty(); }
  absl::string_view rest() const { return rest_; }
  void Fail() { failed_ = true; }

  absl::string_view Bytes(uint64_t count) {
    if (count > rest_.size()) Fail();
    if (failed_) return "";
    const absl::string_view bytes = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return bytes;
  }

  template <typename T>
  T Number() {
    T number{};
    const absl::string_view bytes = Bytes(sizeof(T));
    if (!failed_) std::memcpy(&number, bytes.data(), sizeof(T));
    return number;
  }

  // After its 32-bit length.
  absl::string_view String() { return Bytes(Number<uint32_t>()); }

 private:
  absl::string_view rest_;
  bool failed_ = false;
};

template <typename T>
void Put(const T& number, std::string& out) {
  out.append(reinterpret_cast<const char*>(&number), sizeof(T));
}

inline void PutString(absl::string_view text, std::string& out) {
  Put(static_cast<uint32_t>(text.size()), out);
  out.append(text.data(), text.size());
}

}  // namespace keyreel::roblox
