#include "server/program/setup.h"

#include "core/model/text.h"
#include "core/platform/file.h"
#include "core/platform/secrets.h"
#include "core/platform/status.h"
#include "server/library/users.h"
#include "server/program/certificates.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<std::string> AdminToken(const Visit& visit, const std::string& name) {
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<UserRow> user, FindUser(visit.transaction, name));
  if (!user) {
    v1::AddUserRequest add;
    add.set_name(name);
    add.set_admin(true);
    KEYREEL_ASSIGN_OR_RETURN(const v1::AddUserResponse added, AddUser(visit, add));
    return added.secret();
  }
  v1::UpdateUserRequest update;
  update.set_name(name);
  update.set_admin(true);
  update.set_disabled(false);
  if (!user->admin || user->disabled) KEYREEL_RETURN_IF_ERROR(UpdateUser(visit, update).status());
  v1::CreateTokenRequest create;
  create.set_user(name);
  KEYREEL_ASSIGN_OR_RETURN(const v1::CreateTokenResponse created, CreateToken(visit, create));
  return created.secret();
}

std::string StoreLines(const StorePlace& store) {
  std::string lines;
  const auto add = [&](const char* name, const std::string& value) {
    if (!value.empty()) absl::StrAppend(&lines, "\n", name, " = ", value);
  };
  add("database", store.postgres.url);
  add("blobs", store.bucket.url);
  if (store.bucket.url.empty()) return lines;
  add("s3_endpoint", store.bucket.endpoint);
  add("s3_region", store.bucket.region);
  return lines;
}

}  // namespace

absl::StatusOr<std::string> MakeAdminToken(const ServerConfig& config, const std::string& admin) {
  KEYREEL_ASSIGN_OR_RETURN(const auto store, Store::Open(config.store));
  return Library(*store, {}).Write(Caller::Operator("keyreel-server"), [&](const Visit& visit) {
    return AdminToken(visit, admin);
  });
}

absl::StatusOr<std::string> SetUpForNetwork(const ServerConfig& config, bool listen_given,
                                            const std::vector<std::string>& hosts, const std::string& admin) {
  const fs::path& data = config.store.directory;
  if (data.empty()) return Invalid("the certificate and configuration need a directory. Give --data DIR too.");
  const fs::path file = data / kConfigName;
  if (std::error_code ignored; fs::exists(file, ignored)) {
    return absl::AlreadyExistsError(file.string() +
                                    " exists. Edit it, or remove it to set up again with a new certificate.");
  }
  std::vector<std::string> names;
  for (const std::string& host : hosts) {
    KEYREEL_ASSIGN_OR_RETURN(const Address address, About("--host", ParseAddress(host)));
    names.push_back(address.host);
  }
  const std::string address = absl::StrCat(names.front(), ":", config.listen.port);
  const std::string gateway = config.http ? absl::StrCat("\nhttp = ", config.http->host, ":", config.http->port) : "";
  names.insert(names.end(), {"localhost", "127.0.0.1"});
  KEYREEL_ASSIGN_OR_RETURN(const KeyPair pair, MakeKeyPair(names));
  KEYREEL_ASSIGN_OR_RETURN(const std::string token, MakeAdminToken(config, admin));
  const fs::path certificate = data / "tls" / "certificate.pem";
  KEYREEL_RETURN_IF_ERROR(WritePrivateFile(data / "tls" / "key.pem", pair.private_key));
  KEYREEL_RETURN_IF_ERROR(WritePrivateFile(certificate, pair.certificate));
  KEYREEL_RETURN_IF_ERROR(WritePrivateFile(
      file,
      absl::StrCat("# Any flag of keyreel-server can be a line here.\nlisten = ",
                   listen_given ? config.listen.host : "0.0.0.0", ":", config.listen.port, gateway,
                   StoreLines(config.store), "\ntls_certificate = tls/certificate.pem\ntls_key = tls/key.pem\n")));
  return absl::StrCat("Start the server:\n  keyreel-server --data ", Printable(data.string()),
                      "\nGive everyone a copy of ", Printable(certificate.string()),
                      ", which is no secret, and sign in:\n  keyreel login ", address,
                      " --certificate certificate.pem\nThe token of ", Printable(admin),
                      " lasts 90 days, and is shown only now:\n  ", token);
}

}  // namespace keyreel
