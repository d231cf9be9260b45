// What a response says of a file.
#pragma once

#include <string>
#include <vector>

#include "server/http/exchange.h"

namespace keyreel::http {

// A name that any system can save, as close to STEM.FORMAT as can be.
std::string FileName(absl::string_view stem, absl::string_view format);

// By the name's extension.
absl::string_view MediaType(absl::string_view name);

// For a download. One that `lasts` may be kept without asking again.
Response FileHead(const std::string& name, const std::string& tag, bool lasts);

// A whole line, or nothing if there are no warnings. Those past what proxies allow are only counted.
std::string WarningsHeader(const std::vector<std::string>& warnings);

}  // namespace keyreel::http
