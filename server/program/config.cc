#include "server/program/config.h"

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "core/model/setting_lines.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/file.h"
#include "core/platform/process.h"
#include "core/platform/status.h"
#include "server/http/origins.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

// `parse` gives an absl::StatusOr of what `field` gives a pointer to.
template <typename Parse, typename Field>
ServerSetting Setting(const char* name, const char* kind, const char* help, Parse parse, Field field) {
  return {name, kind, help, [parse, field](const std::string& value, const fs::path& /*folder*/, ServerConfig& config) {
            KEYREEL_ASSIGN_OR_RETURN(*field(config), parse(value));
            return absl::OkStatus();
          }};
}

template <typename Field>
ServerSetting PathSetting(const char* name, const char* kind, const char* help, Field field) {
  return {name, kind, help, [field](const std::string& value, const fs::path& folder, ServerConfig& config) {
            KEYREEL_RETURN_IF_ERROR(RefuseUrlAsPath(value));
            *field(config) = ConfiguredPath(value, folder);
            return absl::OkStatus();
          }};
}

// The store checks these, with errors that quote no secret.
absl::StatusOr<std::string> AsItIs(const std::string& text) { return text; }

ServerSetting SecretSetting(const char* name, std::string BucketOptions::*field) {
  ServerSetting setting =
      Setting(name, "KEY", "", AsItIs, [field](ServerConfig& it) { return &(it.store.bucket.*field); });
  setting.secret = true;
  return setting;
}

// Each takes the first of its variables that is set. Credentials come whole from the configuration, or whole from here.
void AddAwsVariables(BucketOptions& bucket) {
  const auto fill = [](std::string& value, std::initializer_list<const char*> variables) {
    for (const char* variable : variables) {
      if (value.empty()) value = EnvironmentVariable(variable);
    }
  };
  fill(bucket.endpoint, {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  fill(bucket.region, {"AWS_REGION", "AWS_DEFAULT_REGION"});
  fill(bucket.ca_bundle, {"AWS_CA_BUNDLE"});
  if (!bucket.access_key.empty() || !bucket.secret_key.empty()) return;
  fill(bucket.access_key, {"AWS_ACCESS_KEY_ID"});
  fill(bucket.secret_key, {"AWS_SECRET_ACCESS_KEY"});
  fill(bucket.session_token, {"AWS_SESSION_TOKEN"});
}

absl::StatusOr<uint32_t> ParseLimit(absl::string_view text) {
  uint32_t number = 0;
  if (absl::SimpleAtoi(text, &number) && number > 0) return number;
  return Invalid(Quoted(text), " is not a whole number from 1.");
}

absl::StatusOr<int> ParseRequestSize(absl::string_view text) {
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t bytes, ParseBytes(text));
  // An upload comes in pieces of 1 MiB, two of which may share a message.
  if (bytes >= 4 << 20 && bytes <= 1 << 30) return static_cast<int>(bytes);
  return Invalid(Quoted(text), " is not from 4MiB to 1GiB.");
}

absl::StatusOr<uint64_t> ParseFileSize(absl::string_view text) {
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t bytes, ParseBytes(text));
  if (bytes >= 1 << 10 && bytes < uint64_t{4} << 30) return bytes;
  return Invalid(Quoted(text), " is not from 1KiB to just under 4GiB.");
}

absl::StatusOr<uint64_t> ParseMemory(absl::string_view text) {
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t bytes, ParseBytes(text));
  if (bytes >= 128 << 20) return bytes;
  return Invalid(Quoted(text), " is under 128MiB, in which no program could start.");
}

absl::StatusOr<Address> ParseHttpAddress(absl::string_view text) {
  const bool has_port = absl::StrContains(text, ':') && !absl::EndsWith(text, "]");
  KEYREEL_ASSIGN_OR_RETURN(Address address, ParseAddress(text));
  if (!has_port) address.port = http::kDefaultPort;
  return address;
}

absl::StatusOr<absl::Duration> ParseTimeout(absl::string_view text) {
  absl::Duration time;
  if (absl::ParseDuration(text, &time) && time >= absl::Seconds(1) && time <= absl::Hours(24)) return time;
  return Invalid(Quoted(text), " is not a time from 1s to 24h.");
}

absl::StatusOr<absl::Duration> ParseDays(absl::string_view text) {
  KEYREEL_ASSIGN_OR_RETURN(const uint32_t days, ParseLimit(text));
  return days * absl::Hours(24);
}

absl::StatusOr<LogLevel> ParseLevel(absl::string_view text) {
  for (size_t level = 0; level < kLogLevelNames.size(); ++level) {
    if (absl::EqualsIgnoreCase(text, kLogLevelNames[level])) return static_cast<LogLevel>(level);
  }
  return Invalid(Quoted(text), " is not debug, info, warning or error.");
}

absl::Status Apply(absl::string_view name, const std::string& value, const fs::path& folder, ServerConfig& config) {
  std::vector<std::string> known;
  for (const ServerSetting& setting : ServerSettings()) {
    if (setting.name == name) return setting.apply(value, folder, config);
    known.push_back(setting.name);
  }
  return Invalid("it is not a setting. Did you mean ", Nearest(name, known), "?");
}

}  // namespace

const std::vector<ServerSetting>& ServerSettings() {
  using Config = ServerConfig;
  static const std::vector<ServerSetting> settings = {
      PathSetting("data", "DIR", "The store's directory, made if it is missing",
                  [](Config& it) { return &it.store.directory; }),
      Setting("database", "URL", "postgresql://..., in place of SQLite in that directory", AsItIs,
              [](Config& it) { return &it.store.postgres.url; }),
      Setting("database_connections", "N", "The most that calls may use at once (default 16)", ParseLimit,
              [](Config& it) { return &it.store.postgres.connections; }),
      Setting("blobs", "URL", "s3://BUCKET/PREFIX, in place of the database", AsItIs,
              [](Config& it) { return &it.store.bucket.url; }),
      Setting("s3_endpoint", "URL", "The S3 service (default AWS_ENDPOINT_URL, or else Amazon's)", AsItIs,
              [](Config& it) { return &it.store.bucket.endpoint; }),
      Setting("s3_region", "REGION", "Its region (default AWS_REGION, or else us-east-1)", AsItIs,
              [](Config& it) { return &it.store.bucket.region; }),
      SecretSetting("s3_access_key", &BucketOptions::access_key),
      SecretSetting("s3_secret_key", &BucketOptions::secret_key),
      Setting("keep_packs", "DAYS", "How long unused objects stay in the bucket, for backups (default 30)", ParseDays,
              [](Config& it) { return &it.library.keep_packs; }),
      Setting("listen", "HOST:PORT", "Where to serve; port 0 picks a free one (default 127.0.0.1:7533)", ParseAddress,
              [](Config& it) { return &it.listen; }),
      Setting("http", "HOST:PORT", "Where to serve HTTP, for the review page and the plugins", ParseHttpAddress,
              [](Config& it) { return &it.http; }),
      Setting("http_url", "URL", "Where users reach that, if it is elsewhere, such as behind a proxy", http::ParseUrl,
              [](Config& it) { return &it.gateway.url; }),
      Setting("http_origins", "ORIGIN,...", "Other sites whose pages may use it", http::ParseOrigins,
              [](Config& it) { return &it.gateway.origins; }),
      PathSetting("tls_certificate", "FILE", "The server's certificate and then its issuers', in PEM",
                  [](Config& it) { return &it.tls_certificate; }),
      PathSetting("tls_key", "FILE", "Its private key, in PEM", [](Config& it) { return &it.tls_key; }),
      Setting("tls_proxy", "", "A proxy in front provides TLS, so serve without it", ParseSwitch,
              [](Config& it) { return &it.tls_proxy; }),
      Setting("preview_quota", "SIZE", "The most that previews and live IDs may take (default 4GiB)", ParseBytes,
              [](Config& it) { return &it.library.preview_quota; }),
      Setting("cache", "SIZE", "The memory for replies that are kept ready (default 512MiB)", ParseBytes,
              [](Config& it) { return &it.library.cache_bytes; }),
      Setting("cook_quota", "SIZE", "The most that cooked clips may take (default 4GiB)", ParseBytes,
              [](Config& it) { return &it.library.cook_quota; }),
      Setting("resume_quota", "SIZE", "The most that unfinished uploads may keep (default 16GiB)", ParseBytes,
              [](Config& it) { return &it.library.resume_quota; }),
      Setting("max_request", "SIZE", "The largest message that it takes (default 64MiB)", ParseRequestSize,
              [](Config& it) { return &it.grpc.max_request_bytes; }),
      Setting("max_file", "SIZE", "The largest file that it takes over HTTP (default 2GiB)", ParseFileSize,
              [](Config& it) { return &it.gateway.max_file_bytes; }),
      Setting("convert_time", "TIME", "How long one conversion for HTTP may take (default 5m)", ParseTimeout,
              [](Config& it) { return &it.gateway.conversions.time; }),
      Setting("convert_memory", "SIZE", "How much memory it may take (default 8GiB)", ParseMemory,
              [](Config& it) { return &it.gateway.conversions.memory_bytes; }),
      Setting("max_rate", "N", "Calls a second from one user (default 20000)", ParseLimit,
              [](Config& it) { return &it.library.limits.calls_per_second; }),
      Setting("max_calls", "N", "Calls at once for one user (default 128)", ParseLimit,
              [](Config& it) { return &it.library.limits.calls; }),
      Setting("max_transfers", "N", "Uploads and downloads at once for one user (default 64)", ParseLimit,
              [](Config& it) { return &it.library.limits.transfers; }),
      Setting("max_watches", "N", "Watches at once for one user (default 2000)", ParseLimit,
              [](Config& it) { return &it.library.limits.watches; }),
      Setting("stall_timeout", "TIME", "How long a transfer may wait for its client (default 2m)", ParseTimeout,
              [](Config& it) { return &it.grpc.stall_timeout; }),
      Setting("drain_delay", "TIME", "How long it serves on after SIGTERM, reporting unready (default none)",
              ParseTimeout, [](Config& it) { return &it.drain_delay; }),
      Setting("drain_time", "TIME", "How long calls then have to finish (default 5s)", ParseTimeout,
              [](Config& it) { return &it.grpc.drain_time; }),
      Setting("log_level", "LEVEL", "debug, info, warning or error (default info)", ParseLevel,
              [](Config& it) { return &it.log_level; }),
  };
  return settings;
}

absl::Status RefuseUrlAsPath(const std::string& path) {
  return absl::StrContains(path, "://") ? Invalid("it takes a path, and this is a URL.") : absl::OkStatus();
}

std::string FlagFor(const std::string& name) { return "--" + absl::StrReplaceAll(name, {{"_", "-"}}); }

absl::StatusOr<ServerConfig> LoadServerConfig(fs::path file, const std::map<std::string, std::string>& flags) {
  ServerConfig config;
  if (const auto data = flags.find("data"); file.empty() && data != flags.end()) {
    if (std::error_code ignored; fs::exists(fs::path(data->second) / kConfigName, ignored))
      file = fs::path(data->second) / kConfigName;
  }
  if (!file.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(const std::string text, ReadWholeFile(file));
    KEYREEL_RETURN_IF_ERROR(ReadSettingLines(file.string(), text, [&](absl::string_view name, absl::string_view value) {
      // What comes before some other = of a mistyped line may be a secret.
      if (name.find_first_of(" \t:/") != absl::string_view::npos) return Invalid("write each line as NAME = VALUE.");
      return About(Printable(name), Apply(name, std::string(value), file.parent_path(), config));
    }));
  }
  for (const auto& [name, value] : flags) KEYREEL_RETURN_IF_ERROR(About(FlagFor(name), Apply(name, value, {}, config)));
  AddAwsVariables(config.store.bucket);
  if (config.store.directory.empty() && config.store.postgres.url.empty())
    return Invalid("no data directory is named. Give --data DIR or --database URL, or a line in the configuration.");
  if (config.tls_certificate.empty() != config.tls_key.empty())
    return Invalid("TLS needs both --tls-certificate and --tls-key.");
  return config;
}

}  // namespace keyreel
