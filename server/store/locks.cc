#include "server/store/locks.h"

#include "core/model/id.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

absl::StatusOr<std::vector<LockRow>> SelectLocks(Transaction& transaction, absl::string_view rest,
                                                 Parameters parameters) {
  constexpr absl::string_view kSelect = "SELECT asset, owner, message, create_time, expire_time FROM locks ";
  KEYREEL_ASSIGN_OR_RETURN(Rows rows, transaction.Query(absl::StrCat(kSelect, rest), parameters));
  std::vector<LockRow> locks;
  for (Row& row : rows) locks.push_back({row.Integer(0), row.Take(1), row.Take(2), row.Time(3), row.Time(4)});
  return locks;
}

}  // namespace

absl::StatusOr<std::optional<LockRow>> FindLock(Transaction& transaction, int64_t asset, absl::Time now) {
  return First(SelectLocks(transaction, "WHERE asset = ?1 AND expire_time > ?2", {asset, now}));
}

absl::StatusOr<std::vector<LockRow>> ListLockRows(Transaction& transaction, const HeadFilter& filter, absl::Time now) {
  // CROSS JOIN makes SQLite start from the locks, which are few.
  return SelectLocks(transaction, R"(
    CROSS JOIN assets a ON a.id = asset
    WHERE expire_time > ?1 AND a.name_key >= ?2 AND a.name_key < x'ff'
    AND (?3 = x'' OR a.name_key = ?3 OR substr(a.name_key, 1, length(?4)) = ?4)
    AND (?5 = 0 OR a.project IN (SELECT project FROM roles WHERE "user" = ?5)) ORDER BY a.name_key LIMIT ?6)",
                     {now, Bytes{NameKey(filter.from)}, Bytes{NameKey(filter.folder)},
                      Bytes{NameKey(filter.folder) + "/"}, filter.reader, filter.limit});
}

absl::Status PutLock(Transaction& transaction, const LockRow& lock) {
  return transaction.Run(
      R"(
    INSERT INTO locks (asset, owner, message, create_time, expire_time) VALUES (?1, ?2, ?3, ?4, ?5)
    ON CONFLICT (asset) DO UPDATE SET owner = ?2, message = ?3, create_time = ?4, expire_time = ?5)",
      {lock.asset, lock.owner, lock.message, lock.create_time, lock.expire_time});
}

absl::Status RemoveLock(Transaction& transaction, int64_t asset) {
  return transaction.Run("DELETE FROM locks WHERE asset = ?1", {asset});
}

}  // namespace keyreel
