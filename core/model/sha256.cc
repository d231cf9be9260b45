#include "core/model/sha256.h"

#include <cstdio>
#include <cstdlib>

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include "absl/strings/escaping.h"

namespace keyreel {
namespace {

// These calls fail only when memory or the system's entropy is gone, and carrying on would store a wrong digest.
void Require(bool succeeded) {
  if (succeeded) return;
  std::fputs("error: OpenSSL failed to hash or to give random bytes.\n", stderr);
  std::abort();
}

unsigned char* Data(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

}  // namespace

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  // With EVP_sha256(), OpenSSL would search its providers for each hash.
  static const EVP_MD* const kind = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  Require(context_ && EVP_DigestInit_ex(context_.get(), kind, nullptr) == 1);
}

std::string Sha256::Of(absl::string_view bytes) {
  Sha256 hash;
  hash.Add(bytes);
  return hash.Finish();
}

void Sha256::Add(absl::string_view bytes) {
  Require(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
}

std::string Sha256::Finish() {
  std::string digest(kDigestBytes, '\0');
  Require(EVP_DigestFinal_ex(context_.get(), Data(digest), nullptr) == 1);
  return digest;
}

std::string HmacSha256(absl::string_view key, absl::string_view bytes) {
  std::string digest(kDigestBytes, '\0');
  Require(HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
               reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), Data(digest), nullptr) != nullptr);
  return digest;
}

std::string RandomBytes(size_t count) {
  std::string bytes(count, '\0');
  Require(RAND_bytes(Data(bytes), static_cast<int>(count)) == 1);
  return bytes;
}

std::string Hex(absl::string_view bytes) { return absl::BytesToHexString(bytes); }

}  // namespace keyreel
