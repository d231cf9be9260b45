#pragma once

#include <string>

namespace keyreel::http {

// The OpenAPI 3.0 description of Routes(). docs/openapi.json is a copy.
std::string OpenApi();

}  // namespace keyreel::http
