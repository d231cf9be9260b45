#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace keyreel {

struct BucketOptions {
  // s3://BUCKET/PREFIX.
  std::string url;
  // Such as https://s3.example:9000. Empty is Amazon's, in the region.
  std::string endpoint;
  // Empty is us-east-1.
  std::string region;
  std::string access_key;
  std::string secret_key;
  std::string session_token;
  // A file of the issuers to trust, in place of the system's.
  std::string ca_bundle;
};

struct BucketAddress {
  // The bucket's own URL, without a final slash.
  std::string base;
  // Empty, or with a final slash.
  std::string prefix;
  std::string region;
  bool loopback = false;

  std::string UrlOf(const std::string& name) const;
};

// Also checks that there are credentials. No error quotes what may be a secret.
absl::StatusOr<BucketAddress> AddressOf(const BucketOptions& options);

}  // namespace keyreel
