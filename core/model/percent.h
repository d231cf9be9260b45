// Text within a URL.
#pragma once

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/string_view.h"

namespace keyreel {

// Leaves only letters, digits and -._~ as they are.
inline std::string PercentEncoded(absl::string_view text) {
  std::string result;
  for (const char byte : text) {
    if (absl::ascii_isalnum(byte) || byte == '-' || byte == '.' || byte == '_' || byte == '~') {
      result += byte;
    } else {
      absl::StrAppendFormat(&result, "%%%02X", static_cast<unsigned char>(byte));
    }
  }
  return result;
}

// A % that two hex digits do not follow stands for itself.
inline std::string PercentDecoded(absl::string_view text) {
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%' && at + 2 < text.size() && absl::ascii_isxdigit(text[at + 1]) &&
        absl::ascii_isxdigit(text[at + 2])) {
      result += absl::HexStringToBytes(text.substr(at + 1, 2));
      at += 2;
    } else {
      result += text[at];
    }
  }
  return result;
}

}  // namespace keyreel
