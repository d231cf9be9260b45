#include "server/store/catalog.h"

#include <algorithm>

#include "core/model/id.h"
#include "core/platform/status.h"
#include "server/store/projects.h"
#include "server/store/search_index.h"

namespace keyreel {
namespace {

absl::Status Damaged(Pin pin, absl::string_view cause) {
  return absl::DataLossError(absl::StrCat("the store is damaged: ", VersionId(pin.asset, pin.version), " ", cause,
                                          ". Restore it from a backup."));
}

AssetRow ToAsset(Row& row, size_t trashed_column) {
  return {row.Integer(0),
          row.Integer(1),
          row.Take(2),
          row.Integer<v1::AssetType>(3),
          row.Integer<uint32_t>(4),
          row.Integer<bool>(trashed_column)};
}

absl::StatusOr<std::vector<VersionRow>> SelectVersions(Transaction& transaction, absl::string_view condition,
                                                       Parameters parameters) {
  constexpr absl::string_view kSelect = R"(
    SELECT a.id, a.project, a.name, a.type, a.head, v.version, v.digest, v.likeness, v.skeleton_asset,
           v.skeleton_version, v.mesh_asset, v.mesh_version, v.duration, v.create_time, v.provenance, v.extent,
           a.name_key >= x'ff'
    FROM assets a JOIN versions v ON v.asset = a.id WHERE )";
  KEYREEL_ASSIGN_OR_RETURN(Rows rows, transaction.Query(absl::StrCat(kSelect, condition), parameters));
  std::vector<VersionRow> versions;
  for (Row& row : rows) {
    VersionRow& version = versions.emplace_back(VersionRow{.asset = ToAsset(row, 16),
                                                           .version = row.Integer<uint32_t>(5),
                                                           .digest = row.Take(6),
                                                           .likeness = row.Take(7),
                                                           .extent = row.Real(15),
                                                           .skeleton = {row.Integer(8), row.Integer<uint32_t>(9)},
                                                           .mesh = {row.Integer(10), row.Integer<uint32_t>(11)},
                                                           .duration = row.Real(12),
                                                           .create_time = row.Time(13)});
    if (!version.provenance.ParseFromString(row.Take(14))) return Damaged(version.pin(), "has unreadable provenance");
  }
  return versions;
}

}  // namespace

absl::StatusOr<std::optional<VersionRow>> FindHead(Transaction& transaction, absl::string_view name) {
  return First(SelectVersions(transaction, "a.name_key = ?1 AND v.version = a.head", {Bytes{NameKey(name)}}));
}

absl::StatusOr<bool> IsNameTaken(Transaction& transaction, absl::string_view name) {
  KEYREEL_ASSIGN_OR_RETURN(const Rows rows,
                           transaction.Query("SELECT 1 FROM assets WHERE name_key = ?1", {Bytes{NameKey(name)}}));
  return !rows.empty();
}

absl::StatusOr<std::optional<VersionRow>> FindVersion(Transaction& transaction, Pin pin) {
  return First(SelectVersions(transaction, "a.id = ?1 AND v.version = coalesce(nullif(?2, 0), a.head)",
                              {pin.asset, pin.version}));
}

absl::StatusOr<VersionRow> GetVersion(Transaction& transaction, Pin pin) {
  KEYREEL_ASSIGN_OR_RETURN(std::optional<VersionRow> row, FindVersion(transaction, pin));
  if (!row) return Damaged(pin, "is missing");
  return *std::move(row);
}

absl::StatusOr<v1::Manifest> GetManifest(Transaction& transaction, Pin pin) {
  KEYREEL_ASSIGN_OR_RETURN(
      Rows rows,
      transaction.Query("SELECT manifest FROM versions WHERE asset = ?1 AND version = ?2", {pin.asset, pin.version}));
  v1::Manifest manifest;
  if (rows.empty() || !manifest.ParseFromString(rows[0].Take(0))) return Damaged(pin, "has no readable manifest");
  return manifest;
}

absl::StatusOr<std::vector<VersionRow>> ListByDigest(Transaction& transaction, const std::string& digest) {
  return SelectVersions(transaction, "v.digest = ?1 ORDER BY +a.id, v.version", {Bytes{digest}});
}

absl::StatusOr<std::optional<VersionRow>> FindByDigest(Transaction& transaction, const std::string& digest,
                                                       int64_t asset, int64_t project) {
  return First(SelectVersions(transaction,
                              "v.digest = ?1 AND (+a.id = ?2 OR (a.project = ?3 AND +a.name_key < x'ff')) "
                              "ORDER BY a.id <> ?2, +a.id, v.version DESC LIMIT 1",
                              {Bytes{digest}, asset, project}));
}

absl::StatusOr<std::vector<VersionRow>> FindAlike(Transaction& transaction, int64_t project,
                                                  const std::string& likeness, double extent, double margin) {
  return SelectVersions(transaction,
                        "v.likeness = ?1 AND v.extent BETWEEN ?3 AND ?4 AND a.project = ?2 AND +a.name_key < x'ff' "
                        "ORDER BY +a.id, v.version DESC",
                        {Bytes{likeness}, project, extent - margin, extent + margin});
}

absl::StatusOr<std::vector<VersionRow>> ListHeads(Transaction& transaction, const HeadFilter& filter) {
  // What is under "a" lies from "a/" up to "a0", as '0' follows '/'. No UTF-8 text reaches \xff.
  const std::string key = NameKey(filter.folder);
  const std::string first = std::max(key, NameKey(filter.from));
  return SelectVersions(
      transaction, R"(
    a.name_key >= ?1 AND a.name_key < ?2 AND NOT (a.name_key > ?3 AND a.name_key < ?4) AND ?5 IN (0, a.type)
    AND (?7 = 0 OR a.project IN (SELECT project FROM roles WHERE "user" = ?7)) AND (?8 <> 0 OR a.developer = 0)
    AND v.version = a.head ORDER BY a.name_key LIMIT ?6)",
      {Bytes{first}, Bytes{key.empty() ? "\xff" : key + "0"}, Bytes{key}, Bytes{key.empty() ? key : key + "/"},
       filter.type, filter.limit, filter.reader, filter.developers});
}

absl::StatusOr<std::vector<AssetRow>> ListAssetRows(Transaction& transaction, int64_t after, int limit,
                                                    int64_t project) {
  KEYREEL_ASSIGN_OR_RETURN(Rows rows, transaction.Query(R"(
    SELECT id, project, name, type, head, name_key >= x'ff' FROM assets
    WHERE id > ?1 AND ?3 IN (0, project) ORDER BY id LIMIT ?2)",
                                                        {after, limit, project}));
  std::vector<AssetRow> assets;
  for (Row& row : rows) assets.push_back(ToAsset(row, 5));
  return assets;
}

absl::StatusOr<std::vector<VersionRow>> ListVersions(Transaction& transaction, Pin newest, int64_t limit) {
  return SelectVersions(transaction, "v.asset = ?1 AND v.version <= ?2 ORDER BY v.version DESC LIMIT ?3",
                        {newest.asset, newest.version, limit});
}

absl::StatusOr<AssetRow> AddAsset(Transaction& transaction, const std::string& name, v1::AssetType type) {
  KEYREEL_ASSIGN_OR_RETURN(const int64_t project, FindOrAddProject(transaction, ProjectOf(name)));
  KEYREEL_ASSIGN_OR_RETURN(
      const Rows rows,
      transaction.Query(
          "INSERT INTO assets (project, name, name_key, type, head) VALUES (?1, ?2, ?3, ?4, 0) RETURNING id",
          {project, name, Bytes{NameKey(name)}, type}));
  return AssetRow{rows.front().Integer(0), project, name, type, 0};
}

absl::Status AddNamelessAsset(Transaction& transaction, AssetRow& asset) {
  KEYREEL_ASSIGN_OR_RETURN(const Rows rows, transaction.Query(R"(
    INSERT INTO assets (id, project, name, name_key, type, head) VALUES (nullif(?1, 0), ?2, ?3, x'ff', ?4, 0)
    RETURNING id)",
                                                              {asset.id, asset.project, asset.name, asset.type}));
  asset.id = rows.front().Integer(0);
  return absl::OkStatus();
}

absl::Status AddVersion(Transaction& transaction, VersionRow& row, const v1::Manifest& manifest) {
  row.version = ++row.asset.head;
  KEYREEL_RETURN_IF_ERROR(transaction.Run("UPDATE assets SET head = ?2 WHERE id = ?1", {row.asset.id, row.version}));
  KEYREEL_RETURN_IF_ERROR(
      transaction.Run(R"(
    INSERT INTO versions (asset, version, digest, likeness, skeleton_asset, skeleton_version, mesh_asset, mesh_version,
                          duration, create_time, provenance, manifest, extent)
    VALUES (?1, ?2, ?3, nullif(?4, x''), nullif(?5, 0), nullif(?6, 0), nullif(?7, 0), nullif(?8, 0), ?9, ?10, ?11, ?12,
            ?13))",
                      {row.asset.id, row.version, Bytes{row.digest}, Bytes{row.likeness}, row.skeleton.asset,
                       row.skeleton.version, row.mesh.asset, row.mesh.version, row.duration, row.create_time,
                       Bytes{row.provenance.SerializeAsString()}, Bytes{manifest.SerializeAsString()}, row.extent}));
  return IndexAsset(transaction, row.asset.id);
}

absl::Status SetSources(Transaction& transaction, const VersionRow& row, const v1::Manifest& manifest) {
  return transaction.Run(
      "UPDATE versions SET provenance = ?3, manifest = ?4 WHERE asset = ?1 AND version = ?2",
      {row.asset.id, row.version, Bytes{row.provenance.SerializeAsString()}, Bytes{manifest.SerializeAsString()}});
}

absl::Status ReleaseName(Transaction& transaction, int64_t asset) {
  return transaction.Run("UPDATE assets SET name_key = ?2 WHERE id = ?1", {asset, Bytes{absl::StrCat("\xff", asset)}});
}

absl::Status SetName(Transaction& transaction, int64_t asset, int64_t project, const std::string& name) {
  KEYREEL_RETURN_IF_ERROR(transaction.Run("UPDATE assets SET project = ?2, name = ?3, name_key = ?4 WHERE id = ?1",
                                          {asset, project, name, Bytes{NameKey(name)}}));
  return IndexAsset(transaction, asset);
}

}  // namespace keyreel
