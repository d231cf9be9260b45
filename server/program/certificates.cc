#include "server/program/certificates.h"

#include <memory>

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "absl/strings/strip.h"
#include "core/model/sha256.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr int kLifeDays = 3653;

template <typename T, typename Free>
std::unique_ptr<T, Free> Owned(T* pointer, Free free) {
  return {pointer, free};
}

bool AddExtension(X509* certificate, int kind, const std::string& value) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, certificate, certificate, nullptr, nullptr, 0);
  const auto extension = Owned(X509V3_EXT_conf_nid(nullptr, &context, kind, value.c_str()), X509_EXTENSION_free);
  return extension && X509_add_ext(certificate, extension.get(), -1) == 1;
}

std::string AlternativeNames(const std::vector<std::string>& hosts) {
  std::string names;
  for (const std::string& host : hosts) {
    const std::string bare(absl::StripSuffix(absl::StripPrefix(host, "["), "]"));
    const bool is_address = Owned(a2i_IPADDRESS(bare.c_str()), ASN1_OCTET_STRING_free) != nullptr;
    absl::StrAppend(&names, names.empty() ? "" : ",", is_address ? "IP:" : "DNS:", bare);
  }
  return names;
}

bool Fill(X509* certificate, EVP_PKEY* key, const std::vector<std::string>& hosts) {
  // A name of its own, so that a client which trusts two of these can tell them apart.
  const std::string name = "Keyreel " + Hex(RandomBytes(8));
  X509_NAME* subject = X509_get_subject_name(certificate);
  return X509_set_version(certificate, X509_VERSION_3) == 1 &&
         ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) == 1 &&
         X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, nullptr) != nullptr &&
         X509_time_adj_ex(X509_getm_notAfter(certificate), kLifeDays, 0, nullptr) != nullptr &&
         X509_NAME_add_entry_by_txt(subject, "O", MBSTRING_ASC, reinterpret_cast<const unsigned char*>(name.c_str()),
                                    -1, -1, 0) == 1 &&
         X509_set_issuer_name(certificate, subject) == 1 && X509_set_pubkey(certificate, key) == 1 &&
         AddExtension(certificate, NID_subject_alt_name, AlternativeNames(hosts)) &&
         AddExtension(certificate, NID_basic_constraints, "critical,CA:FALSE") &&
         AddExtension(certificate, NID_ext_key_usage, "serverAuth") && X509_sign(certificate, key, EVP_sha256()) > 0;
}

std::string TextIn(BIO* memory) {
  char* data = nullptr;
  const auto size = static_cast<size_t>(BIO_get_mem_data(memory, &data));
  return {data, size};
}

auto Reader(const std::string& text) {
  return Owned(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free);
}

// Otherwise OpenSSL would ask on the terminal.
int NoPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

}  // namespace

absl::StatusOr<KeyPair> MakeKeyPair(const std::vector<std::string>& hosts) {
  const auto key = Owned(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const auto certificate = Owned(X509_new(), X509_free);
  const auto public_part = Owned(BIO_new(BIO_s_mem()), BIO_free);
  const auto private_part = Owned(BIO_new(BIO_s_mem()), BIO_free);
  if (!key || !certificate || !public_part || !private_part || !Fill(certificate.get(), key.get(), hosts) ||
      PEM_write_bio_X509(public_part.get(), certificate.get()) != 1 ||
      PEM_write_bio_PrivateKey(private_part.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) != 1) {
    return absl::InternalError("OpenSSL could not make a certificate. Check the host names.");
  }
  return KeyPair{TextIn(public_part.get()), TextIn(private_part.get())};
}

absl::Status CheckKeyPair(const KeyPair& pair) {
  const auto certificate =
      Owned(PEM_read_bio_X509(Reader(pair.certificate).get(), nullptr, NoPassword, nullptr), X509_free);
  const auto key =
      Owned(PEM_read_bio_PrivateKey(Reader(pair.private_key).get(), nullptr, NoPassword, nullptr), EVP_PKEY_free);
  if (!certificate) return Invalid("it holds no certificate. Give one in PEM.");
  if (!key) return Invalid("its key cannot be read. Give one in PEM, without a password.");
  if (X509_check_private_key(certificate.get(), key.get()) != 1)
    return Invalid("the key is another certificate's. Give its own.");
  if (X509_cmp_current_time(X509_get0_notAfter(certificate.get())) <= 0) return Invalid("it has expired. Renew it.");
  return absl::OkStatus();
}

}  // namespace keyreel
