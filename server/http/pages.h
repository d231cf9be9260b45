// What the gateway gives to anyone: the review page, the plugins and the OpenAPI file.
#pragma once

#include <optional>
#include <string>

#include "server/http/exchange.h"

namespace keyreel::http {

// `path` has no slash before it.
std::optional<Response> FindPage(const Request& request, const std::string& path);

}  // namespace keyreel::http
