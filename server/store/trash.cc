#include "server/store/trash.h"

#include <algorithm>

#include "core/model/id.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

TrashRow ToTrash(Row& row) { return {row.Integer(0), row.Take(1), row.Time(2), row.Take(3)}; }

}  // namespace

absl::Status PutInTrash(Transaction& transaction, const AssetRow& asset, absl::Time time, const std::string& user) {
  KEYREEL_RETURN_IF_ERROR(ReleaseName(transaction, asset.id));
  return transaction.Run(R"(INSERT INTO trash (asset, name_key, delete_time, "user") VALUES (?1, ?2, ?3, ?4))",
                         {asset.id, Bytes{NameKey(asset.name)}, time, user});
}

absl::Status TakeFromTrash(Transaction& transaction, const AssetRow& asset) {
  KEYREEL_RETURN_IF_ERROR(SetName(transaction, asset.id, asset.project, asset.name));
  return transaction.Run("DELETE FROM trash WHERE asset = ?1", {asset.id});
}

absl::StatusOr<TrashRow> GetTrashRow(Transaction& transaction, int64_t asset) {
  KEYREEL_ASSIGN_OR_RETURN(
      Rows rows,
      transaction.Query(R"(SELECT asset, name_key, delete_time, "user" FROM trash WHERE asset = ?1)", {asset}));
  if (!rows.empty()) return ToTrash(rows[0]);
  return absl::DataLossError(absl::StrCat("the store is damaged: ", VersionId(asset, 0),
                                          " has no name and is not in the trash. Restore it from a backup."));
}

absl::StatusOr<std::vector<TrashRow>> ListTrashRows(Transaction& transaction, const TrashFilter& filter) {
  // What is under "a" lies from "a/" up to "a0", as '0' follows '/'.
  const std::string key = NameKey(filter.folder);
  const TrashRow& from = filter.from;
  KEYREEL_ASSIGN_OR_RETURN(
      Rows rows, transaction.Query(R"(
    SELECT t.asset, t.name_key, t.delete_time, t.user FROM trash t CROSS JOIN assets a ON a.id = t.asset
    WHERE t.name_key >= ?1 AND t.name_key < ?2 AND NOT (t.name_key > ?3 AND t.name_key < ?4)
    AND (t.name_key, t.delete_time, t.asset) >= (?5, ?6, ?7)
    AND (?8 = 0 OR a.project IN (SELECT project FROM roles WHERE "user" = ?8))
    ORDER BY t.name_key, t.delete_time, t.asset LIMIT ?9)",
                                   {Bytes{std::max(key, from.name_key)}, Bytes{key.empty() ? "\xff" : key + "0"},
                                    Bytes{key}, Bytes{key.empty() ? key : key + "/"}, Bytes{from.name_key},
                                    from.delete_time, from.asset, filter.reader, filter.limit}));
  std::vector<TrashRow> trash;
  for (Row& row : rows) trash.push_back(ToTrash(row));
  return trash;
}

absl::Status RenameTrash(Transaction& transaction, int64_t project, const std::string& name) {
  KEYREEL_ASSIGN_OR_RETURN(
      Rows rows, transaction.Query("SELECT id, name FROM assets WHERE name_key >= x'ff' AND project = ?1", {project}));
  for (Row& row : rows) {
    const std::string old = row.Take(1);
    const std::string renamed = name + old.substr(ProjectOf(old).size());
    KEYREEL_RETURN_IF_ERROR(transaction.Run("UPDATE assets SET name = ?2 WHERE id = ?1", {row.Integer(0), renamed}));
    KEYREEL_RETURN_IF_ERROR(
        transaction.Run("UPDATE trash SET name_key = ?2 WHERE asset = ?1", {row.Integer(0), Bytes{NameKey(renamed)}}));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> ListTrashedUses(Transaction& transaction, int64_t asset) {
  return FirstTexts(transaction.Query(R"(
    SELECT name FROM assets WHERE id IN (SELECT used_asset FROM uses WHERE asset = ?1) AND +name_key >= x'ff')",
                                      {asset}));
}

absl::StatusOr<std::vector<Pin>> ListPinners(Transaction& transaction, int64_t asset) {
  KEYREEL_ASSIGN_OR_RETURN(
      const Rows rows,
      transaction.Query("SELECT asset, version FROM pins WHERE used_asset = ?1 AND asset <> ?1 ORDER BY asset",
                        {asset}));
  std::vector<Pin> pinners;
  for (const Row& row : rows) pinners.push_back({row.Integer(0), row.Integer<uint32_t>(1)});
  return pinners;
}

absl::Status EraseAsset(Transaction& transaction, const AssetRow& asset) {
  for (const char* sql : {"DELETE FROM uses WHERE asset = ?1", "DELETE FROM versions WHERE asset = ?1",
                          "DELETE FROM assets WHERE id = ?1"}) {
    KEYREEL_RETURN_IF_ERROR(transaction.Run(sql, {asset.id}));
  }
  return transaction.Run("INSERT INTO purged (asset, project) VALUES (?1, ?2)", {asset.id, asset.project});
}

absl::StatusOr<std::optional<int64_t>> FindErased(Transaction& transaction, int64_t asset) {
  KEYREEL_ASSIGN_OR_RETURN(const Rows rows, transaction.Query("SELECT project FROM purged WHERE asset = ?1", {asset}));
  return rows.empty() ? std::nullopt : std::optional(rows[0].Integer(0));
}

}  // namespace keyreel
