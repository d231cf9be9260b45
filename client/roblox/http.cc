#include "client/roblox/http.h"

#include <utility>

#include <curl/curl.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/model/address.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel::roblox {
namespace {

constexpr size_t kReplyBytes = size_t{1} << 20;
constexpr long kConnectSeconds = 10;
// A request is given up once it has moved nothing for this long.
constexpr long kStallSeconds = 60;

std::string PartOf(CURLU* url, CURLUPart which) {
  char* text = nullptr;
  if (curl_url_get(url, which, &text, 0) != CURLUE_OK) return "";
  const std::unique_ptr<char, void (*)(void*)> owner(text, curl_free);
  return text;
}

size_t TakeBody(char* bytes, size_t /*size*/, size_t count, void* target) {
  std::string& body = static_cast<HttpReply*>(target)->body;
  body.append(bytes, count);
  return body.size() <= kReplyBytes ? count : 0;
}

size_t TakeHeader(char* bytes, size_t /*size*/, size_t count, void* target) {
  const std::pair<absl::string_view, absl::string_view> header =
      absl::StrSplit(absl::string_view(bytes, count), absl::MaxSplits(':', 1));
  static_cast<HttpReply*>(target)->headers[absl::AsciiStrToLower(header.first)] =
      std::string(absl::StripAsciiWhitespace(header.second));
  return count;
}

}  // namespace

absl::StatusOr<HttpService> HttpService::Create(const std::string& base, const std::string& header) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
  const bool parsed = curl_url_set(url.get(), CURLUPART_URL, base.c_str(), 0) == CURLUE_OK;
  const std::string scheme = parsed ? PartOf(url.get(), CURLUPART_SCHEME) : "";
  HttpService service;
  service.loopback_ = parsed && IsLoopback({PartOf(url.get(), CURLUPART_HOST)});
  if (scheme != "https" && !(scheme == "http" && service.loopback_))
    return Invalid(Quoted(base),
                   " is not an address that a key may go to. Give an https:// one, or http:// on loopback.");
  service.base_ = std::string(absl::StripSuffix(base, "/"));
  service.header_ = header;
  service.handle_ = std::shared_ptr<void>(curl_easy_init(), curl_easy_cleanup);
  if (!service.handle_) return absl::InternalError("libcurl could not be started.");
  return service;
}

absl::StatusOr<HttpReply> HttpService::Send(const std::string& path, const std::vector<FormPart>& form) {
  CURL* handle = handle_.get();
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl_slist_append(curl_slist_append(nullptr, header_.c_str()), "Expect:"), curl_slist_free_all);
  const std::unique_ptr<curl_mime, void (*)(curl_mime*)> mime(curl_mime_init(handle), curl_mime_free);
  for (const FormPart& field : form) {
    curl_mimepart* part = curl_mime_addpart(mime.get());
    curl_mime_name(part, field.name.c_str());
    curl_mime_data(part, field.bytes.data(), field.bytes.size());
    if (field.file_name.empty()) continue;
    curl_mime_filename(part, field.file_name.c_str());
    curl_mime_type(part, field.type.c_str());
  }
  HttpReply reply;
  curl_easy_setopt(handle, CURLOPT_URL, (base_ + path).c_str());
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "Keyreel");
  if (!form.empty()) curl_easy_setopt(handle, CURLOPT_MIMEPOST, mime.get());
  if (loopback_) curl_easy_setopt(handle, CURLOPT_PROXY, "");
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, kStallSeconds);
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, TakeBody);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &reply);
  curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, TakeHeader);
  curl_easy_setopt(handle, CURLOPT_HEADERDATA, &reply);
  const CURLcode result = curl_easy_perform(handle);
  long status = 0;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_reset(handle);
  if (result != CURLE_OK)
    return absl::UnavailableError(absl::StrCat(base_, " gave no answer (", curl_easy_strerror(result), ")."));
  reply.status = static_cast<int>(status);
  return reply;
}

}  // namespace keyreel::roblox
