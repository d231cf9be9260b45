#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "absl/strings/string_view.h"

struct evp_md_ctx_st;

namespace keyreel {

inline constexpr size_t kDigestBytes = 32;

// Results are raw bytes, not hex.
class Sha256 {
 public:
  Sha256();

  static std::string Of(absl::string_view bytes);

  void Add(absl::string_view bytes);
  // Call once.
  std::string Finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string HmacSha256(absl::string_view key, absl::string_view bytes);

// Bytes that nobody can guess.
std::string RandomBytes(size_t count);

std::string Hex(absl::string_view bytes);

}  // namespace keyreel
