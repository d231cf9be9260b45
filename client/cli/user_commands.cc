// The commands that give access: user, role and token.
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "client/cli/access_output.h"
#include "client/cli/command.h"
#include "client/cli/time_flags.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr const char* kLifeHelp = "How long the token lasts (default 90d)";

template <typename Request>
absl::Status SetLife(const std::string& text, Request& request) {
  if (text.empty()) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(const absl::Duration life, ParseSpan("--ttl", text, absl::Hours(24 * 3653)));
  *request.mutable_ttl() = ToMessage(life);
  return absl::OkStatus();
}

class UserCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("user", "List, add, disable or promote users",
                {"keyreel user", "keyreel user add builder --ttl 365d", "keyreel user disable builder"});
    flags.Text("ACTION", "list|add|disable|enable|promote|demote", action_,
               "The default is list. To promote is to make a server admin");
    flags.Text("NAME", "", name_, "The user");
    flags.Switch("--admin", admin_, "Add them as an admin of the server, as its first user must be");
    flags.Text("--ttl", "TIME", life_, kLifeHelp);
  }

  absl::Status Run(Console& console) override {
    if (action_ != "add" && (admin_ || !life_.empty()))
      return UsageError("--admin and --ttl go with keyreel user add.");
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    v1::UpdateUserRequest update;
    update.set_name(name_);
    if (action_ == "disable" || action_ == "enable") {
      update.set_disabled(action_ == "disable");
    } else if (action_ == "promote" || action_ == "demote") {
      update.set_admin(action_ == "promote");
    } else if (action_ != "add" && action_ != "list") {
      return UsageError(absl::StrCat(Quoted(action_), " is not list, add, disable, enable, promote or demote."));
    }
    if (name_.empty() != (action_ == "list")) return UsageError("give one user's name, except to list.");
    if (action_ == "add") return Add(console, client);
    std::vector<v1::User> users(1);
    if (action_ == "list") {
      KEYREEL_ASSIGN_OR_RETURN(users, client.ListUsers());
    } else {
      KEYREEL_ASSIGN_OR_RETURN(users[0], client.UpdateUser(update));
    }
    PrintUsers(console, users);
    return absl::OkStatus();
  }

 private:
  absl::Status Add(Console& console, const Client& client) const {
    v1::AddUserRequest request;
    request.set_name(name_);
    request.set_admin(admin_);
    KEYREEL_RETURN_IF_ERROR(SetLife(life_, request));
    KEYREEL_ASSIGN_OR_RETURN(const v1::AddUserResponse added, client.AddUser(request));
    PrintNewToken(console, added.token(), added.secret());
    return absl::OkStatus();
  }

  std::string action_ = "list";
  std::string name_;
  bool admin_ = false;
  std::string life_;
};

class RoleCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("role", "Give a user a role in a project",
                {"keyreel role builder hero reader", "keyreel role builder hero none"});
    flags.Text("USER", "", user_, "Who", Flags::kRequired);
    flags.Text("PROJECT", "", project_, "A server admin may name a new one", Flags::kRequired);
    flags.Text("ROLE", "reader|writer|admin|none", role_, "What they may do there", Flags::kRequired);
  }

  absl::Status Run(Console& console) override {
    v1::Role role = v1::ROLE_UNSPECIFIED;
    if (const std::string word = absl::AsciiStrToUpper(role_);
        word != "NONE" && !v1::Role_Parse("ROLE_" + word, &role)) {
      return UsageError(absl::StrCat(Quoted(role_), " is not reader, writer, admin or none."));
    }
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const v1::User user, client.SetRole(user_, project_, role));
    PrintUsers(console, {user});
    return absl::OkStatus();
  }

 private:
  std::string user_;
  std::string project_;
  std::string role_;
};

class TokenCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("token", "List, create or revoke tokens",
                {"keyreel token", "keyreel token create --user builder -m \"Nightly cooks\" --ttl 365d",
                 "keyreel token revoke 7"});
    flags.Text("ACTION", "list|create|revoke", action_, "The default is list");
    flags.Text("ID", "", id_, "The token to revoke");
    flags.Text("--user", "NAME", user_, "Whose, for an admin of the server (default your own)");
    flags.Text("-m,--message", "TEXT", description_, "What a new one is for");
    flags.Text("--ttl", "TIME", life_, kLifeHelp);
  }

  absl::Status Run(Console& console) override {
    uint64_t id = 0;
    if (action_ != "create" && !(description_.empty() && life_.empty()))
      return UsageError("--message and --ttl go with keyreel token create.");
    if (action_ == "revoke" ? !absl::SimpleAtoi(id_, &id) || !user_.empty()
                            : !id_.empty() || (action_ != "list" && action_ != "create")) {
      return UsageError("give list, create, or revoke with only the number that list shows.");
    }
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    if (action_ == "create") return Create(console, client);
    std::vector<v1::Token> tokens(1);
    if (action_ == "list") {
      KEYREEL_ASSIGN_OR_RETURN(tokens, client.ListTokens(user_));
    } else {
      KEYREEL_ASSIGN_OR_RETURN(tokens[0], client.RevokeToken(id));
    }
    PrintTokens(console, tokens);
    return absl::OkStatus();
  }

 private:
  absl::Status Create(Console& console, const Client& client) const {
    v1::CreateTokenRequest request;
    request.set_user(user_);
    request.set_description(ToUtf8(description_));
    KEYREEL_RETURN_IF_ERROR(SetLife(life_, request));
    KEYREEL_ASSIGN_OR_RETURN(const v1::CreateTokenResponse created, client.CreateToken(request));
    PrintNewToken(console, created.token(), created.secret());
    return absl::OkStatus();
  }

  std::string action_ = "list";
  std::string id_;
  std::string user_;
  std::string description_;
  std::string life_;
};

}  // namespace

std::unique_ptr<Command> NewUserCommand() { return std::make_unique<UserCommand>(); }
std::unique_ptr<Command> NewRoleCommand() { return std::make_unique<RoleCommand>(); }
std::unique_ptr<Command> NewTokenCommand() { return std::make_unique<TokenCommand>(); }

}  // namespace keyreel
