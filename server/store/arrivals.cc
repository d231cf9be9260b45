#include "server/store/arrivals.h"

#include "core/platform/status.h"
#include "server/store/batch.h"

namespace keyreel {

absl::StatusOr<bool> HasArrivals(Transaction& transaction, int64_t user) {
  KEYREEL_ASSIGN_OR_RETURN(const Rows rows,
                           transaction.Query(R"(SELECT 1 FROM arrivals WHERE "user" = ?1 LIMIT 1)", {user}));
  return !rows.empty();
}

absl::StatusOr<ArrivalBytes> MeasureArrivals(Transaction& transaction, int64_t user) {
  KEYREEL_ASSIGN_OR_RETURN(const Rows rows, transaction.Query(R"(
    SELECT CAST(sum(CASE WHEN "user" = ?1 THEN size + ?2 END) AS BIGINT), CAST(sum(size + ?2) AS BIGINT) FROM arrivals)",
                                                              {user, kArrivalOverhead}));
  return ArrivalBytes{rows.front().Integer<uint64_t>(0), rows.front().Integer<uint64_t>(1)};
}

absl::StatusOr<std::optional<std::string>> FindArrival(Transaction& transaction, int64_t user,
                                                       const std::string& digest, absl::Time now) {
  KEYREEL_ASSIGN_OR_RETURN(
      Rows rows,
      transaction.Query(R"(SELECT data FROM arrivals WHERE "user" = ?1 AND digest = ?2 AND expire_time > ?3)",
                        {user, Bytes{digest}, now}));
  return rows.empty() ? std::nullopt : std::optional(rows[0].Take(0));
}

absl::Status PutArrival(Transaction& transaction, int64_t user, const std::string& digest, absl::string_view bytes,
                        absl::Time expire_time) {
  return transaction.Run(
      R"(
    INSERT INTO arrivals ("user", digest, size, expire_time, data) VALUES (?1, ?2, ?3, ?4, ?5)
    ON CONFLICT ("user", digest) DO UPDATE SET size = ?3, expire_time = ?4, data = ?5)",
      {user, Bytes{digest}, bytes.size(), expire_time, Bytes{bytes}});
}

absl::Status RemoveArrival(Transaction& transaction, int64_t user, const std::string& digest) {
  return transaction.Run(R"(DELETE FROM arrivals WHERE "user" = ?1 AND digest = ?2)", {user, Bytes{digest}});
}

absl::StatusOr<bool> SweepArrivals(Transaction& transaction, absl::Time now) {
  KEYREEL_ASSIGN_OR_RETURN(
      Rows rows, transaction.Query(R"(SELECT "user", size, digest FROM arrivals WHERE expire_time <= ?1 LIMIT ?2)",
                                   {now, Batch::kRows}));
  Batch batch;
  for (auto row = rows.begin(); row != rows.end() && !batch.full(); ++row) {
    KEYREEL_RETURN_IF_ERROR(RemoveArrival(transaction, row->Integer(0), row->Take(2)));
    batch.Add(row->Integer<uint64_t>(1));
  }
  return !rows.empty();
}

}  // namespace keyreel
