// Users and tokens, for programs and for people.
#pragma once

#include <string>
#include <vector>

#include "client/cli/json.h"

namespace keyreel {

Json ToJson(const v1::User& user);
Json ToJson(const v1::Token& token);

// Each prints JSON or a table.
void PrintUsers(Console& console, const std::vector<v1::User>& users);
void PrintTokens(Console& console, const std::vector<v1::Token>& tokens);
// Without --json, only the secret goes to standard output.
void PrintNewToken(Console& console, const v1::Token& token, const std::string& secret);

}  // namespace keyreel
