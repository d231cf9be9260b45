#include "keyreel/sdk/options.h"

#include <array>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "core/model/address.h"
#include "core/model/setting_lines.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/file.h"
#include "core/platform/process.h"
#include "core/platform/secrets.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

constexpr std::array<absl::string_view, 8> kSettings = {"server", "user", "cache_directory", "cache_size",
                                                        "token",  "tls",  "certificate",     "source_root"};

// A relative path starts at `folder`.
absl::Status Apply(absl::string_view setting, absl::string_view value, const fs::path& folder, ClientOptions& options) {
  if (setting == "server") {
    options.server = std::string(value);
    return ParseAddresses(value).status();
  }
  if (setting == "user") {
    options.author = ToUtf8(value);
  } else if (setting == "cache_directory") {
    options.cache_directory = ConfiguredPath(std::string(value), folder);
  } else if (setting == "source_root") {
    options.source_root = ConfiguredPath(std::string(value), folder);
  } else if (setting == "cache_size") {
    KEYREEL_ASSIGN_OR_RETURN(options.cache_bytes, ParseBytes(value));
  } else if (setting == "token") {
    options.token = std::string(absl::StripAsciiWhitespace(value));
  } else if (setting == "tls") {
    KEYREEL_ASSIGN_OR_RETURN(const bool on, ParseSwitch(value));
    options.tls = on ? Tls::kOn : Tls::kOff;
  } else if (setting == "certificate") {
    KEYREEL_ASSIGN_OR_RETURN(options.certificate, ReadWholeFile(ConfiguredPath(std::string(value), folder)));
  } else {
    return Invalid(Quoted(setting), " is not a setting. Use one of ", absl::StrJoin(kSettings, ", "), ".");
  }
  return absl::OkStatus();
}

absl::Status ApplyFile(const fs::path& path, ClientOptions& options) {
  if (std::error_code error; UserConfigDirectory().empty() || !fs::exists(path, error)) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(const std::string text, ReadWholeFile(path));
  return ReadSettingLines(path.string(), text, [&](absl::string_view name, absl::string_view value) {
    return Apply(name, value, path.parent_path(), options);
  });
}

fs::path LastLogin() { return UserConfigDirectory() / "logins" / "last"; }

absl::StatusOr<fs::path> LoginFolder(const std::string& server) {
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<Address> addresses, ParseAddresses(server));
  std::set<std::string> names;
  for (const Address& address : addresses) {
    names.insert(absl::StrCat(absl::StrReplaceAll(address.host, {{":", "+"}}), "@", address.port));
  }
  // A login is for exactly these servers, in any order.
  const std::string rest = names.size() == 1 ? "" : "," + Hex(Sha256::Of(absl::StrJoin(names, ",")).substr(0, 16));
  return UserConfigDirectory() / "logins" / (*names.begin() + rest);
}

absl::Status ChooseServer(const std::string& given, ClientOptions& options) {
  const std::string variable = EnvironmentVariable("KEYREEL_SERVER");
  KEYREEL_ASSIGN_OR_RETURN(const fs::path configured, LoginFolder(options.server));
  if (!given.empty() || !variable.empty()) options.server = given.empty() ? variable : given;
  KEYREEL_ASSIGN_OR_RETURN(const fs::path folder,
                           given.empty() ? About("KEYREEL_SERVER", LoginFolder(options.server)) : LoginFolder(given));
  // What the configuration file has for its server is not sent to another.
  if (folder != configured) {
    options.token.clear();
    options.certificate.clear();
    options.tls = Tls::kAutomatic;
  }
  return ApplyFile(folder / "login", options);
}

}  // namespace

absl::StatusOr<ClientOptions> LoadClientOptions(const std::string& server) {
  ClientOptions options{.author = ToUtf8(LoginName()), .cache_directory = UserCacheDirectory()};
  KEYREEL_RETURN_IF_ERROR(ApplyFile(LastLogin(), options));
  KEYREEL_RETURN_IF_ERROR(ApplyFile(UserConfigDirectory() / "config", options));
  KEYREEL_RETURN_IF_ERROR(ChooseServer(server, options));
  for (const absl::string_view setting : absl::MakeConstSpan(kSettings).subspan(1)) {
    const std::string variable = "KEYREEL_" + absl::AsciiStrToUpper(setting);
    const std::string value = EnvironmentVariable(variable.c_str());
    if (!value.empty()) KEYREEL_RETURN_IF_ERROR(About(variable, Apply(setting, value, {}, options)));
  }
  return options;
}

absl::Status SaveLogin(const ClientOptions& options) {
  if (UserConfigDirectory().empty())
    return absl::FailedPreconditionError("there is no home folder to keep a login in. Set KEYREEL_TOKEN instead.");
  if (options.token.find_first_of("\r\n") != std::string::npos)
    return Invalid("the token has a line break. Copy it again.");
  KEYREEL_ASSIGN_OR_RETURN(const fs::path folder, LoginFolder(options.server));
  std::string text = absl::StrCat("token = ", options.token, "\n");
  if (options.tls != Tls::kAutomatic) absl::StrAppend(&text, "tls = ", options.tls == Tls::kOn ? "on" : "off", "\n");
  if (!options.certificate.empty()) {
    KEYREEL_RETURN_IF_ERROR(WritePrivateFile(folder / "certificate.pem", options.certificate));
    text += "certificate = certificate.pem\n";
  }
  KEYREEL_RETURN_IF_ERROR(WritePrivateFile(folder / "login", text));
  return WritePrivateFile(LastLogin(), absl::StrCat("server = ", absl::StripAsciiWhitespace(options.server), "\n"));
}

absl::Status ForgetLogin(const std::string& server) {
  KEYREEL_ASSIGN_OR_RETURN(const fs::path folder, LoginFolder(server));
  std::error_code error;
  if (UserConfigDirectory().empty() || fs::remove_all(folder, error) == 0)
    return absl::NotFoundError(absl::StrCat("you are not logged in to ", server, "."));
  if (error) return absl::PermissionDeniedError(absl::StrCat(folder.string(), ": ", error.message(), "."));
  if (ClientOptions last; ApplyFile(LastLogin(), last).ok() && LoginFolder(last.server).value_or("") == folder)
    fs::remove(LastLogin(), error);
  return absl::OkStatus();
}

}  // namespace keyreel
