#include "server/http/origins.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/model/address.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "server/http/replies.h"

namespace keyreel::http {
namespace {

// Empty if it has no scheme.
absl::string_view AuthorityOf(absl::string_view url) {
  if (!absl::ConsumePrefix(&url, "http://") && !absl::ConsumePrefix(&url, "https://")) return {};
  return url.substr(0, url.find('/'));
}

absl::string_view OriginOf(absl::string_view url) { return url.substr(0, url.find('/', url.find("//") + 2)); }

}  // namespace

absl::StatusOr<std::string> ParseUrl(absl::string_view text) {
  text = absl::StripSuffix(absl::StripAsciiWhitespace(text), "/");
  const std::string origin = absl::AsciiStrToLower(OriginOf(text));
  const absl::string_view path = text.substr(origin.size());
  if (!ParseAddress(AuthorityOf(origin)).ok() || path.find_first_of("?# ") != absl::string_view::npos || !IsUtf8(path))
    return Invalid(Quoted(text), " is not an address such as https://anim.example.");
  return absl::StrCat(absl::StripSuffix(origin, absl::StartsWith(origin, "https") ? ":443" : ":80"), path);
}

absl::StatusOr<std::vector<std::string>> ParseOrigins(absl::string_view text) {
  std::vector<std::string> origins;
  for (const absl::string_view piece : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    KEYREEL_ASSIGN_OR_RETURN(std::string origin, ParseUrl(piece));
    if (OriginOf(origin) != origin) return Invalid(Quoted(origin), " has a path. Give only ", OriginOf(origin), ".");
    origins.push_back(std::move(origin));
  }
  return origins;
}

Origins::Origins(const std::string& url, std::vector<std::string> allowed)
    : own_(OriginOf(url)), allowed_(std::move(allowed)) {}

absl::Status Origins::CheckHost(const Request& request) const {
  const absl::string_view host = request.Header("host");
  if (absl::EqualsIgnoreCase(host, AuthorityOf(own_))) return absl::OkStatus();
  if (const absl::StatusOr<Address> address = ParseAddress(host); address.ok() && IsLoopback(*address))
    return absl::OkStatus();
  return WithCode(421, absl::PermissionDeniedError(absl::StrCat("this server is not ", Quoted(host),
                                                                ". Use its own address, or name that in http_url.")));
}

bool Origins::Allows(absl::string_view origin) const {
  return std::find(allowed_.begin(), allowed_.end(), origin) != allowed_.end();
}

absl::Status Origins::CheckOrigin(const Request& request) const {
  const absl::string_view origin = request.Header("origin");
  if (origin.empty()) {
    // A page's images and scripts are fetched with no Origin. A link that the user follows is no harm.
    const absl::string_view site = request.Header("sec-fetch-site");
    if ((site != "cross-site" && site != "same-site") || request.Header("sec-fetch-dest") == "document")
      return absl::OkStatus();
  } else if (origin == own_ || Allows(origin) ||
             (!AuthorityOf(origin).empty() && absl::EqualsIgnoreCase(AuthorityOf(origin), request.Header("host")))) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(absl::StrCat("a page from ", origin.empty() ? "another site" : Quoted(origin),
                                                  " may not use this server. An admin can add it to http_origins."));
}

void Origins::Share(absl::string_view origin, Response& response) const {
  if (allowed_.empty()) return;
  response.Add("Vary", "Origin");
  if (!Allows(origin)) return;
  response.Add("Access-Control-Allow-Origin", origin);
  response.Add("Access-Control-Expose-Headers", "*");
}

}  // namespace keyreel::http
