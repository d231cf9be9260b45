#include "server/store/bucket_address.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/model/address.h"
#include "core/model/percent.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

bool IsPlainName(absl::string_view name) {
  const auto plain = [](char it) { return absl::ascii_isalnum(it) || it == '-' || it == '.' || it == '_'; };
  return !name.empty() && absl::ascii_isalnum(name[0]) && std::all_of(name.begin(), name.end(), plain);
}

absl::Status CheckCredentials(const BucketOptions& options) {
  if (options.access_key.empty() || options.secret_key.empty()) {
    return Invalid("there are no credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or s3_access_key and ",
                   "s3_secret_key in the configuration file.");
  }
  const std::string sent = options.access_key + options.session_token;
  if (std::all_of(sent.begin(), sent.end(), absl::ascii_isgraph)) return absl::OkStatus();
  return Invalid("the access key or session token has a space or a line break. Copy it again.");
}

}  // namespace

std::string BucketAddress::UrlOf(const std::string& name) const {
  return absl::StrCat(base, "/", absl::StrReplaceAll(PercentEncoded(prefix + name), {{"%2F", "/"}}));
}

absl::StatusOr<BucketAddress> AddressOf(const BucketOptions& options) {
  absl::string_view url = options.url;
  const bool is_s3 = absl::ConsumePrefix(&url, "s3://");
  const std::pair<std::string, std::string> parts = absl::StrSplit(url, absl::MaxSplits('/', 1));
  const std::string& bucket = parts.first;
  if (!is_s3 || !IsPlainName(bucket) || url.find_first_of("@?") != absl::string_view::npos) {
    return Invalid("it is not a bucket's URL. Give s3://BUCKET/PREFIX, with no credentials in it.");
  }
  BucketAddress address{.region = options.region.empty() ? "us-east-1" : options.region};
  for (const absl::string_view folder : absl::StrSplit(parts.second, '/', absl::SkipEmpty())) {
    if (folder == "." || folder == "..") return Invalid("a part of its prefix is only dots. Leave that out.");
    absl::StrAppend(&address.prefix, folder, "/");
  }
  if (!IsPlainName(address.region)) return Invalid("the region is not a name such as us-east-1.");
  KEYREEL_RETURN_IF_ERROR(CheckCredentials(options));
  if (options.endpoint.empty()) {
    const std::string host =
        absl::StrCat("s3.", address.region, ".amazonaws.com", absl::StartsWith(address.region, "cn-") ? ".cn" : "");
    // Amazon's certificate covers only one more label.
    address.base = absl::StrContains(bucket, '.') ? absl::StrCat("https://", host, "/", bucket)
                                                  : absl::StrCat("https://", bucket, ".", host);
    return address;
  }
  const absl::string_view endpoint = absl::StripSuffix(options.endpoint, "/");
  absl::string_view host = endpoint;
  const bool has_scheme = absl::ConsumePrefix(&host, "https://") || absl::ConsumePrefix(&host, "http://");
  const absl::StatusOr<Address> parsed = ParseAddress(host);
  if (!has_scheme || !parsed.ok()) {
    return Invalid("its endpoint is not a URL such as https://s3.example:9000, with no path or credentials.");
  }
  address.base = absl::StrCat(endpoint, "/", bucket);
  address.loopback = IsLoopback(*parsed);
  return address;
}

}  // namespace keyreel
