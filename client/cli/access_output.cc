#include "client/cli/access_output.h"

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/cli/table.h"
#include "core/model/times.h"
#include "core/model/words.h"

namespace keyreel {

Json ToJson(const v1::User& user) {
  Json grants = Json::array();
  for (const v1::Grant& grant : user.grants())
    grants.push_back({{"project", grant.project()}, {"role", EnumWord(grant.role())}});
  return {{"name", user.name()}, {"admin", user.admin()}, {"disabled", user.disabled()}, {"grants", grants}};
}

Json ToJson(const v1::Token& token) {
  return {{"id", token.id()},
          {"user", token.user()},
          {"description", token.description()},
          {"create_time", TimeText(token.create_time())},
          {"expire_time", TimeText(token.expire_time())},
          {"revoked", token.revoked()}};
}

void PrintUsers(Console& console, const std::vector<v1::User>& users) {
  Json json = Json::array();
  Table table({"USER", "STATUS", "ROLES"});
  for (const v1::User& user : users) {
    std::string roles;
    for (const v1::Grant& grant : user.grants())
      absl::StrAppend(&roles, roles.empty() ? "" : ", ", grant.project(), ": ", EnumWord(grant.role()));
    json.push_back(ToJson(user));
    table.Add({user.name(), user.disabled() ? "disabled" : user.admin() ? "server admin" : "user", roles});
  }
  console.json() ? PrintJson(console, {{"users", json}}) : console.PrintRaw(table.Render());
}

void PrintTokens(Console& console, const std::vector<v1::Token>& tokens) {
  Json json = Json::array();
  Table table({"ID", "USER", "STATUS", "EXPIRES", "DESCRIPTION"});
  for (const v1::Token& token : tokens) {
    const absl::Time end = FromMessage(token.expire_time());
    json.push_back(ToJson(token));
    table.Add({absl::StrCat(token.id()), token.user(),
               token.revoked()      ? "revoked"
               : end <= absl::Now() ? "expired"
                                    : "working",
               FormatMoment(end), token.description()});
  }
  console.json() ? PrintJson(console, {{"tokens", json}}) : console.PrintRaw(table.Render());
}

void PrintNewToken(Console& console, const v1::Token& token, const std::string& secret) {
  if (console.json()) return PrintJson(console, {{"token", ToJson(token)}, {"secret", secret}});
  console.Note(absl::StrCat("Token ", token.id(), " lets ", token.user(), " run keyreel login until ",
                            FormatMoment(FromMessage(token.expire_time())), ". It is shown only now."));
  console.PrintLine(secret);
}

}  // namespace keyreel
