// Manual pages, in roff.
#pragma once

#include <map>
#include <string>

#include "core/usage/usage.h"

namespace keyreel {

// A page for the program and one for each command, by file name: keyreel.1, keyreel-upload.1.
std::map<std::string, std::string> ManualPages(const Usage& program, const std::string& version);

}  // namespace keyreel
