// The commands about one's own sign-in: login, logout and whoami.
#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "client/cli/access_output.h"
#include "client/cli/command.h"
#include "core/model/setting_lines.h"
#include "core/platform/file.h"
#include "core/platform/secrets.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

void PrintCaller(Console& console, const std::string& server, const v1::WhoAmIResponse& caller) {
  if (console.json()) {
    return PrintJson(console, {{"server", server},
                               {"signed_in", caller.has_token()},
                               {"user", ToJson(caller.user())},
                               {"token", ToJson(caller.token())}});
  }
  console.Note(caller.has_token() ? absl::StrCat("Signed in to ", server, " with token ", caller.token().id(), ".")
                                  : server + " has no users, so it needs no token and everyone is an admin.");
  PrintUsers(console, {caller.user()});
}

class LoginCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("login", "Sign in to a server with a token, which is asked for or read from standard input",
                {"keyreel login anim.example:7533 --certificate certificate.pem", "keyreel login < token.txt"});
    flags.Text("SERVER", "HOST:PORT", server_, "It also becomes your default server, unless one is configured");
    flags.Text("--certificate", "FILE", certificate_, "The server's, if no public authority issued it");
    flags.Callback("Options", "--tls", "on|off", "The default is on, except for loopback without a certificate",
                   [this](const std::string& text) {
                     KEYREEL_ASSIGN_OR_RETURN(const bool on, ParseSwitch(text));
                     tls_ = on ? Tls::kOn : Tls::kOff;
                     return absl::OkStatus();
                   });
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(ClientOptions options, console.client_options(server_));
    if (!certificate_.empty()) {
      KEYREEL_ASSIGN_OR_RETURN(options.certificate, ReadWholeFile(certificate_));
      options.tls = Tls::kAutomatic;
    }
    options.tls = tls_.value_or(options.tls);
    const std::string line = ReadSecretLine("Token: ");
    options.token = std::string(absl::StripAsciiWhitespace(absl::StripPrefix(line, "\xEF\xBB\xBF")));
    if (options.token.empty()) return UsageError("no token was given. Ask an admin for one, and type or pipe it in.");
    KEYREEL_ASSIGN_OR_RETURN(const v1::WhoAmIResponse caller, Client(options).WhoAmI());
    if (caller.has_token()) KEYREEL_RETURN_IF_ERROR(SaveLogin(options));
    PrintCaller(console, options.server, caller);
    return absl::OkStatus();
  }

 private:
  std::string server_;
  std::string certificate_;
  std::optional<Tls> tls_;
};

class LogoutCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("logout", "Forget your token for a server", {"keyreel logout", "keyreel logout --revoke"});
    flags.Switch("--revoke", revoke_, "Also end it on the server, so that no copy of it works");
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const ClientOptions options, console.client_options());
    if (revoke_) {
      const Client client(options);
      KEYREEL_ASSIGN_OR_RETURN(const v1::WhoAmIResponse caller, client.WhoAmI());
      KEYREEL_RETURN_IF_ERROR(client.RevokeToken(caller.token().id()).status());
    }
    KEYREEL_RETURN_IF_ERROR(ForgetLogin(options.server));
    console.json() ? PrintJson(console, {{"server", options.server}, {"revoked", revoke_}})
                   : console.PrintLine("Signed out of " + options.server);
    return absl::OkStatus();
  }

 private:
  bool revoke_ = false;
};

class WhoamiCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("whoami", "Show who the server takes you for, and your roles", {"keyreel whoami"});
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const ClientOptions options, console.client_options());
    KEYREEL_ASSIGN_OR_RETURN(const v1::WhoAmIResponse caller, Client(options).WhoAmI());
    PrintCaller(console, options.server, caller);
    return absl::OkStatus();
  }
};

}  // namespace

std::unique_ptr<Command> NewLoginCommand() { return std::make_unique<LoginCommand>(); }
std::unique_ptr<Command> NewLogoutCommand() { return std::make_unique<LogoutCommand>(); }
std::unique_ptr<Command> NewWhoamiCommand() { return std::make_unique<WhoamiCommand>(); }

}  // namespace keyreel
