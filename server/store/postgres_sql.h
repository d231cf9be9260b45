#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace keyreel {

// Rewrites the four things that our statements say in SQLite's way: a parameter, ?1; bytes, x'ff'; and the hints to its
// planner, CROSS JOIN with ON and a + that touches a column's name.
std::string ForPostgres(absl::string_view sql);

}  // namespace keyreel
