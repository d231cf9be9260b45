#include "server/http/exchange.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace keyreel::http {

absl::string_view Request::Header(absl::string_view name) const {
  for (const auto& [own, value] : headers) {
    if (own == name) return value;
  }
  return {};
}

void Response::Add(absl::string_view name, absl::string_view value) {
  absl::StrAppend(&headers, name, ": ");
  for (const char byte : value) headers += absl::ascii_isprint(byte) ? byte : ' ';
  headers += "\r\n";
}

void Response::SetBody(absl::string_view type, std::string bytes) {
  Add("Content-Type", type);
  body = std::make_shared<const std::string>(std::move(bytes));
}

}  // namespace keyreel::http
