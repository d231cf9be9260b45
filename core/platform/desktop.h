#pragma once

#include <string>

namespace keyreel {

// Has the user's browser, or the program that BROWSER names, show an http or https URL. False if there is none.
bool OpenInBrowser(const std::string& url);

}  // namespace keyreel
