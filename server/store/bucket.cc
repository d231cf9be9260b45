#include "server/store/bucket.h"

#include <utility>

#include <curl/curl.h>
#include <pugixml.hpp>

#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "core/model/percent.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "server/store/outage.h"

namespace keyreel {
namespace {

constexpr long kConnectSeconds = 4;
// An attempt is given up once it has moved nothing for this long.
constexpr long kStallSeconds = 5;
constexpr int kMostAttempts = 6;
// No attempt starts later than this after the first has failed.
constexpr absl::Duration kRetryTime = absl::Seconds(4);
constexpr absl::Duration kFirstPause = absl::Milliseconds(100);
constexpr size_t kIdleHandles = 32;
constexpr uint64_t kMostReplyBytes = 2 * kMaxBlobBytes;

absl::Status Away(absl::string_view cause) { return Outage("its bucket", cause); }

size_t TakeBody(char* bytes, size_t /*size*/, size_t count, void* target) {
  std::string& body = *static_cast<std::string*>(target);
  body.append(bytes, count);
  return body.size() <= kMostReplyBytes ? count : 0;
}

// Only an error's code is read, as the rest may quote the request with its session token.
std::string ErrorCodeIn(const std::string& body) {
  pugi::xml_document document;
  document.load_buffer(body.data(), body.size());
  return Shortened(ToUtf8(document.child("Error").child_value("Code")), 64);
}

absl::string_view MeaningOf(const std::string& code) {
  if (code == "NoSuchBucket") return ": there is no such bucket";
  if (code == "InvalidAccessKeyId") return ": the access key is unknown";
  if (code == "SignatureDoesNotMatch") return ": the secret key is wrong";
  if (code == "AccessDenied") return ": the key may not do this";
  if (code == "ExpiredToken") return ": the session token has expired";
  if (code == "RequestTimeTooSkewed") return ": the server's clock is wrong";
  if (code == "PermanentRedirect" || code == "AuthorizationHeaderMalformed") return ": the region may be wrong";
  return "";
}

// From 0 to 1.
double Jitter() { return static_cast<uint8_t>(RandomBytes(1)[0]) / 255.0; }

}  // namespace

struct Bucket::Reply {
  bool ok() const { return status / 100 == 2; }
  bool transient() const {
    return status == 0 || status == 408 || status == 429 || (status >= 500 && status != 501) ||
           code == "RequestTimeout" || code == "OperationAborted" || code == "ConditionalRequestConflict";
  }

  // 0 if there was no whole answer, and then `code` is why.
  long status = 0;
  std::string code;
  std::string body;
  bool timed_out = false;
};

absl::StatusOr<std::unique_ptr<Bucket>> Bucket::Create(const BucketOptions& options) {
  KEYREEL_ASSIGN_OR_RETURN(BucketAddress address, AddressOf(options));
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) return absl::InternalError("libcurl could not be started.");
  return std::unique_ptr<Bucket>(new Bucket(options, std::move(address)));
}

Bucket::Handle Bucket::TakeHandle() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return {curl_easy_init(), [](void* handle) { curl_easy_cleanup(handle); }};
  Handle handle = std::move(idle_.back());
  idle_.pop_back();
  return handle;
}

Bucket::Reply Bucket::Attempt(const char* verb, const std::string& url, absl::string_view body) {
  ++requests_;
  Handle owner = TakeHandle();
  CURL* handle = owner.get();
  // S3 refuses a body that does not have this hash.
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl_slist_append(nullptr, ("x-amz-content-sha256: " + Hex(Sha256::Of(body))).c_str()), curl_slist_free_all);
  if (!options_.session_token.empty()) {
    curl_slist_append(headers.get(), ("x-amz-security-token: " + options_.session_token).c_str());
  }
  if (!body.empty()) {
    curl_slist_append(headers.get(), "Content-Type: application/octet-stream");
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, body.data());
  }
  Reply reply;
  curl_easy_setopt(handle, CURLOPT_URL, url.c_str());
  curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, verb);
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(handle, CURLOPT_AWS_SIGV4, absl::StrCat("aws:amz:", address_.region, ":s3").c_str());
  curl_easy_setopt(handle, CURLOPT_USERNAME, options_.access_key.c_str());
  curl_easy_setopt(handle, CURLOPT_PASSWORD, options_.secret_key.c_str());
  if (!options_.ca_bundle.empty()) {
    curl_easy_setopt(handle, CURLOPT_CAINFO, options_.ca_bundle.c_str());
    curl_easy_setopt(handle, CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  if (address_.loopback) curl_easy_setopt(handle, CURLOPT_PROXY, "");
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, kStallSeconds);
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, TakeBody);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &reply.body);
  const CURLcode result = curl_easy_perform(handle);
  if (result == CURLE_OK) curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &reply.status);
  if (!reply.ok()) reply.code = result == CURLE_OK ? ErrorCodeIn(reply.body) : curl_easy_strerror(result);
  reply.timed_out = result == CURLE_OPERATION_TIMEDOUT;
  curl_easy_reset(handle);
  if (const std::lock_guard lock(mutex_); owner && idle_.size() < kIdleHandles) idle_.push_back(std::move(owner));
  return reply;
}

absl::StatusOr<std::string> Bucket::Send(const char* verb, const std::string& url, absl::string_view body) {
  std::unique_lock probe(probe_mutex_, std::defer_lock);
  if (silent_ && !probe.try_lock()) return Away("it does not answer");
  Reply reply = Attempt(verb, url, body);
  const absl::Time give_up = absl::Now() + kRetryTime;
  absl::Duration pause = kFirstPause;
  for (int attempt = 1; reply.transient() && attempt < kMostAttempts && absl::Now() < give_up; ++attempt, pause *= 2) {
    absl::SleepFor(pause * Jitter());
    reply = Attempt(verb, url, body);
  }
  silent_ = reply.timed_out;
  if (reply.ok()) return std::move(reply.body);
  if (reply.status == 0) return Away(reply.code);
  if (reply.code == "NoSuchKey") return absl::NotFoundError("the bucket has no such object.");
  return Away(
      absl::StrCat("it answered ", reply.status, reply.code.empty() ? "" : " ", reply.code, MeaningOf(reply.code)));
}

absl::Status Bucket::Put(const std::string& name, absl::string_view bytes) {
  return Send("PUT", address_.UrlOf(name), bytes).status();
}

absl::StatusOr<std::string> Bucket::Get(const std::string& name) { return Send("GET", address_.UrlOf(name)); }

absl::Status Bucket::Remove(const std::string& name) {
  const absl::Status status = Send("DELETE", address_.UrlOf(name)).status();
  return absl::IsNotFound(status) ? absl::OkStatus() : status;
}

absl::Status Bucket::List(const std::string& folder,
                          absl::FunctionRef<absl::Status(const std::vector<std::string>&)> take, int page_size) {
  const std::string prefix = address_.prefix + folder;
  for (std::string token;;) {
    // Older releases of libcurl sign a query as it is written, so it is in S3's canonical order and encoding.
    KEYREEL_ASSIGN_OR_RETURN(
        const std::string body,
        Send("GET", absl::StrCat(address_.base, "/?", token.empty() ? "" : "continuation-token=" + token + "&",
                                 "list-type=2&max-keys=", page_size, "&prefix=", PercentEncoded(prefix))));
    pugi::xml_document document;
    const bool whole = document.load_buffer(body.data(), body.size());
    const pugi::xml_node page = document.child("ListBucketResult");
    const bool more = page.child("IsTruncated").text().as_bool();
    const std::string before = std::exchange(token, PercentEncoded(page.child_value("NextContinuationToken")));
    if (!whole || !page || (more && (token.empty() || token == before))) return Away("its listing is unreadable");
    std::vector<std::string> names;
    for (const pugi::xml_node entry : page.children("Contents")) {
      if (absl::string_view name = entry.child_value("Key"); absl::ConsumePrefix(&name, prefix))
        names.emplace_back(name);
    }
    KEYREEL_RETURN_IF_ERROR(take(names));
    if (!more) return absl::OkStatus();
  }
}

}  // namespace keyreel
