#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/store/database.h"

struct pg_conn;
struct pg_result;

namespace keyreel {

// The error of a write that has waited too long for its turn.
absl::Status WriteTakesLong();

// One connection and its prepared statements, for one thread at a time. After any failure it only repeats that failure,
// and must be closed, which undoes its transaction.
class PostgresConnection : public Transaction {
 public:
  // `patience` is how long a statement may be silent. No error has the URL's password.
  static absl::StatusOr<std::unique_ptr<PostgresConnection>> Open(const std::string& url, absl::Duration patience);
  PostgresConnection(const PostgresConnection&) = delete;
  PostgresConnection& operator=(const PostgresConnection&) = delete;
  ~PostgresConnection() override;

  Dialect dialect() const override { return Dialect::kPostgres; }
  absl::StatusOr<Rows> Query(absl::string_view sql, Parameters parameters) override;
  absl::StatusOr<std::vector<Rows>> QueryEach(absl::string_view sql, const ParameterSets& sets) override;

  // Runs any number of statements, as they are written. Gives the first value of the last, as text, if it has one.
  absl::StatusOr<std::string> RunScript(const std::string& sql);

  const absl::Status& failure() const { return failure_; }
  // Whether that was the other end closing.
  bool lost() const;
  // libpq never shrinks its buffers, so one that has carried a large blob is not worth keeping either.
  bool reusable() const;

 private:
  using Result = std::unique_ptr<pg_result, void (*)(pg_result*)>;

  PostgresConnection(pg_conn* handle, absl::Duration patience) : handle_(handle), patience_(patience) {}

  absl::Status Fail(absl::Status status) { return failure_ = std::move(status); }
  absl::Status Sent(int outcome);
  // Null at the end of a command.
  absl::StatusOr<Result> NextResult();
  absl::StatusOr<Rows> NextRows();
  absl::Status Execute(const std::string& statement, Parameters parameters);

  pg_conn* handle_;
  const absl::Duration patience_;
  absl::Status failure_;
  bool ended_ = false;
  uint64_t largest_transfer_ = 0;
  // Their names, by their SQL.
  absl::flat_hash_map<std::string, std::string> statements_;
};

}  // namespace keyreel
