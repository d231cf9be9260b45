#include "server/store/external_ids.h"

#include <algorithm>

#include "core/model/id.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

absl::StatusOr<std::vector<ExternalIdRow>> SelectExternalIds(Transaction& transaction, absl::string_view condition,
                                                             Parameters parameters) {
  constexpr absl::string_view kSelect = R"(
    SELECT e.asset, e.version, e.system, e.value, e.user, e.time, a.name, v.digest
    FROM assets a CROSS JOIN external_ids e ON e.asset = a.id
    CROSS JOIN versions v ON v.asset = e.asset AND v.version = e.version WHERE )";
  KEYREEL_ASSIGN_OR_RETURN(Rows rows, transaction.Query(absl::StrCat(kSelect, condition), parameters));
  std::vector<ExternalIdRow> found;
  for (Row& row : rows) {
    found.push_back({.subject = {row.Integer(0), row.Integer<uint32_t>(1)},
                     .system = row.Take(2),
                     .value = row.Take(3),
                     .user = row.Take(4),
                     .time = row.Time(5),
                     .name = row.Take(6),
                     .digest = row.Take(7)});
  }
  return found;
}

}  // namespace

absl::StatusOr<std::vector<ExternalIdRow>> ListExternalIdRows(Transaction& transaction, Pin subject) {
  return SelectExternalIds(transaction, "a.id = ?1 AND ?2 IN (0, e.version) ORDER BY e.version, e.system",
                           {subject.asset, subject.version});
}

absl::StatusOr<std::vector<ExternalIdRow>> ListExternalIdRows(Transaction& transaction, const HeadFilter& filter,
                                                              const ExternalIdPlace& from, const std::string& system) {
  // The range of names is that of ListHeads.
  const std::string key = NameKey(filter.folder);
  const std::string start = NameKey(filter.from);
  return SelectExternalIds(transaction, R"(
    a.name_key >= ?1 AND a.name_key < ?2 AND NOT (a.name_key > ?3 AND a.name_key < ?4)
    AND (a.name_key <> ?5 OR (e.version, e.system) >= (?6, ?7)) AND (length(?8) = 0 OR e.system = ?8)
    AND (?9 = 0 OR a.project IN (SELECT project FROM roles WHERE "user" = ?9))
    ORDER BY a.name_key, e.version, e.system LIMIT ?10)",
                           {Bytes{std::max(key, start)}, Bytes{key.empty() ? "\xff" : key + "0"}, Bytes{key},
                            Bytes{key.empty() ? key : key + "/"}, Bytes{start}, from.version, from.system, system,
                            filter.reader, filter.limit});
}

absl::Status PutExternalId(Transaction& transaction, const ExternalIdRow& row) {
  if (row.value.empty()) {
    return transaction.Run("DELETE FROM external_ids WHERE asset = ?1 AND version = ?2 AND system = ?3",
                           {row.subject.asset, row.subject.version, row.system});
  }
  return transaction.Run(
      R"(
    INSERT INTO external_ids (asset, version, system, value, "user", time) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
    ON CONFLICT (asset, version, system) DO UPDATE SET value = ?4, "user" = ?5, time = ?6)",
      {row.subject.asset, row.subject.version, row.system, row.value, row.user, row.time});
}

}  // namespace keyreel
