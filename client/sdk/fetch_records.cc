#include "client/sdk/fetch_records.h"

#include "absl/strings/str_cat.h"

namespace keyreel {
namespace {

std::string WithoutVersion(const AssetId& id) { return AssetId{id.kind, id.number, id.text}.ToString(); }

}  // namespace

std::string FetchRecords::KeyOf(absl::string_view kind, absl::string_view store, absl::string_view id) const {
  return absl::StrCat(kind, " ", store, " ", NameKey(id), platform_.empty() ? "" : "\n", platform_);
}

void FetchRecords::NoteStore(const std::string& store) const {
  if (cache_.enabled()) cache_.SetRecord("server " + server_, store);
}

void FetchRecords::Remember(const AssetId& asked, const v1::FetchResponse& reply) const {
  if (asked.temporary() || !cache_.enabled()) return;
  const v1::VersionInfo& info = reply.resolved().info();
  const std::string record = reply.SerializeAsString();
  cache_.SetRecord(KeyOf("version", info.store(), info.id()), record);
  cache_.SetRecord(KeyOf("version", info.store(), absl::StrCat(info.name(), "@", info.version())), record);
  cache_.SetRecord(KeyOf("last", info.store(), info.id().substr(0, info.id().find('@'))), info.id());
  cache_.SetRecord(KeyOf("last", info.store(), info.name()), info.id());
}

std::optional<v1::FetchResponse> FetchRecords::Find(absl::string_view store, absl::string_view version) const {
  const std::optional<std::string> record = cache_.FindRecord(KeyOf("version", store, version));
  v1::FetchResponse reply;
  return record && reply.ParseFromString(*record) ? std::optional(std::move(reply)) : std::nullopt;
}

std::optional<v1::FetchResponse> FetchRecords::Exact(const AssetId& id) const {
  if (id.version == 0 || !cache_.enabled()) return std::nullopt;
  const std::optional<std::string> store = cache_.FindRecord("server " + server_);
  return store ? Find(*store, id.ToString()) : std::nullopt;
}

std::optional<v1::FetchResponse> FetchRecords::Nearest(const AssetId& id) const {
  if (id.temporary() || !cache_.enabled()) return std::nullopt;
  if (std::optional<v1::FetchResponse> exact = Exact(id)) return exact;
  const std::optional<std::string> store = cache_.FindRecord("server " + server_);
  const std::optional<std::string> last =
      store ? cache_.FindRecord(KeyOf("last", *store, WithoutVersion(id))) : std::nullopt;
  return last ? Find(*store, *last) : std::nullopt;
}

}  // namespace keyreel
