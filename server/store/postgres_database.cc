#include "server/store/postgres_database.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "core/platform/status.h"
#include "server/store/migrations.h"
#include "server/store/outage.h"
#include "server/store/postgres_connection.h"

namespace keyreel {
namespace {

using ConnectionPtr = std::unique_ptr<PostgresConnection>;

// For a connection, and for this server's turn to write, and then for the other servers'.
constexpr auto kLongestQueue = std::chrono::seconds(20);

constexpr const char* kBeginRead = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
// The lock keeps out other writes, but no read and no pg_dump.
constexpr const char* kLockFormat = "LOCK TABLE keyreel_format IN EXCLUSIVE MODE; SELECT version FROM keyreel_format";

// The number is "KYRL". A server holds this lock, shared, for as long as it is connected.
constexpr const char* kServingLock = "(1264144972, 'keyreel_format'::regclass::int)";

// A server that freezes between two statements of a write loses its connection, and with it the lock.
std::string BeginWrite(absl::Duration patience) {
  const int64_t idle = patience == absl::InfiniteDuration() ? 0 : absl::ToInt64Milliseconds(patience);
  return absl::StrCat(
      "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = ", idle,
      "; SET LOCAL lock_timeout = ", absl::ToInt64Milliseconds(std::min(patience / 2, absl::FromChrono(kLongestQueue))),
      "; ", kLockFormat);
}

// PostgreSQL has no limit for one that freezes within a statement.
absl::Status EvictFrozenWriter(const PostgresOptions& options) {
  if (options.patience == absl::InfiniteDuration()) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(const ConnectionPtr connection, PostgresConnection::Open(options.url, options.patience));
  return connection->Run(R"(
    SELECT pg_terminate_backend(pid) FROM pg_locks l JOIN pg_stat_activity a USING (pid)
    WHERE l.database = a.datid AND a.datname = current_database() AND l.relation = 'keyreel_format'::regclass
    AND l.mode = 'ExclusiveLock' AND l.granted AND a.application_name = current_setting('application_name')
    AND a.wait_event_type = 'Client' AND a.state_change < now() - make_interval(secs => ?1))",
                         {absl::ToDoubleSeconds(options.patience)});
}

class PostgresDatabase : public Database {
 public:
  PostgresDatabase(PostgresOptions options, size_t version)
      : options_(std::move(options)), version_(absl::StrCat(version)), begin_write_(BeginWrite(options_.patience)) {}

  absl::Status Run(Access access, absl::FunctionRef<absl::Status(Transaction&)> work) override {
    // Writers queue here, so that they do not take every connection to wait for the lock.
    std::unique_lock turn(writer_mutex_, std::defer_lock);
    if (access != Access::kRead && !turn.try_lock_for(kLongestQueue)) return WriteTakesLong();
    KEYREEL_ASSIGN_OR_RETURN(ConnectionPtr connection, TakePlace());
    const absl::Cleanup give_back = [&] { GiveBack(std::move(connection)); };
    KEYREEL_RETURN_IF_ERROR(Begin(access, connection));
    absl::Status status = work(*connection);
    // Whatever the work made of a failed statement, such as that nothing was found, the failure is the answer.
    KEYREEL_RETURN_IF_ERROR(connection->failure());
    if (status.ok() && access == Access::kWrite) return connection->RunScript("COMMIT").status();
    connection->RunScript("ROLLBACK").IgnoreError();
    return status;
  }

  absl::StatusOr<std::vector<std::string>> FindDamage() override {
    return Get(Access::kRead, [](Transaction& transaction) {
      return FirstTexts(transaction.Query(R"(
        SELECT 'the index ' || c.relname || ' is invalid' FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
        WHERE NOT i.indisvalid AND c.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema()))",
                                          {}));
    });
  }

 private:
  // Gives an idle connection, or null if one may be opened.
  absl::StatusOr<ConnectionPtr> TakePlace() {
    std::unique_lock lock(mutex_);
    if (!freed_.wait_for(lock, kLongestQueue, [&] { return in_use_ < options_.connections; })) {
      return Outage("its database", "every connection is in use");
    }
    ++in_use_;
    if (idle_.empty()) return ConnectionPtr();
    ConnectionPtr connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }

  void GiveBack(ConnectionPtr connection) {
    const std::lock_guard lock(mutex_);
    if (connection && connection->reusable()) idle_.push_back(std::move(connection));
    --in_use_;
    freed_.notify_one();
  }

  // An idle connection may have outlived a restart of the database, so a new one is tried after it.
  absl::Status Begin(Access access, ConnectionPtr& connection) const {
    const std::string begin = access == Access::kRead ? kBeginRead : begin_write_;
    absl::StatusOr<std::string> version;
    if (connection) version = connection->RunScript(begin);
    if (!connection || connection->lost()) {
      KEYREEL_ASSIGN_OR_RETURN(connection, PostgresConnection::Open(options_.url, options_.patience));
      if (options_.serving) {
        KEYREEL_RETURN_IF_ERROR(
            connection->RunScript(absl::StrCat("SELECT pg_advisory_lock_shared", kServingLock)).status());
      }
      version = connection->RunScript(begin);
    }
    if (version.status() == WriteTakesLong()) EvictFrozenWriter(options_).IgnoreError();
    if (!version.ok() || access == Access::kRead || *version == version_) return version.status();
    return Outage("its database", "another release has upgraded it");
  }

  const PostgresOptions options_;
  const std::string version_;
  const std::string begin_write_;
  std::timed_mutex writer_mutex_;
  std::mutex mutex_;
  std::condition_variable freed_;
  std::vector<ConnectionPtr> idle_;
  uint32_t in_use_ = 0;
};

// Gives 0 for an empty schema.
absl::StatusOr<size_t> FormatVersion(PostgresConnection& connection, size_t newest) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string ours, connection.RunScript(R"(
    SELECT bool_or(tablename = 'keyreel_format') FROM pg_tables WHERE schemaname = current_schema())"));
  if (ours.empty()) return 0;
  if (ours != "t") {
    return absl::FailedPreconditionError("it has another program's tables. Give Keyreel a database of its own.");
  }
  KEYREEL_ASSIGN_OR_RETURN(const std::string text, connection.RunScript("SELECT version FROM keyreel_format"));
  size_t version = 0;
  if (!absl::SimpleAtoi(text, &version))
    return absl::DataLossError("it has no format version. Restore it from a backup.");
  KEYREEL_RETURN_IF_ERROR(RefuseNewerFormat(version, newest));
  return version;
}

absl::Status Migrate(PostgresConnection& connection, absl::Span<const char* const> migrations) {
  KEYREEL_RETURN_IF_ERROR(
      connection.RunScript("BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(1264144972)").status());
  KEYREEL_ASSIGN_OR_RETURN(const size_t version, FormatVersion(connection, migrations.size()));
  if (version == migrations.size()) return absl::OkStatus();
  KEYREEL_RETURN_IF_ERROR(
      connection.RunScript(version == 0 ? "CREATE TABLE keyreel_format AS SELECT 0 AS version" : kLockFormat).status());
  for (const char* script : migrations.subspan(version)) KEYREEL_RETURN_IF_ERROR(connection.RunScript(script).status());
  return connection.RunScript(absl::StrCat("UPDATE keyreel_format SET version = ", migrations.size(), "; COMMIT"))
      .status();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenPostgresDatabase(const PostgresOptions& options,
                                                               absl::Span<const char* const> migrations) {
  KEYREEL_ASSIGN_OR_RETURN(const auto connection, PostgresConnection::Open(options.url, absl::InfiniteDuration()));
  KEYREEL_RETURN_IF_ERROR(Migrate(*connection, migrations));
  return std::make_unique<PostgresDatabase>(options, migrations.size());
}

absl::StatusOr<std::unique_ptr<Database>> InspectPostgresDatabase(const PostgresOptions& options,
                                                                  absl::Span<const char* const> migrations) {
  KEYREEL_ASSIGN_OR_RETURN(const auto connection, PostgresConnection::Open(options.url, options.patience));
  KEYREEL_ASSIGN_OR_RETURN(const size_t version, FormatVersion(*connection, migrations.size()));
  if (version == 0) return absl::NotFoundError("it holds no store. Check the URL.");
  KEYREEL_RETURN_IF_ERROR(RefuseOlderFormat(version, migrations.size()));
  return std::make_unique<PostgresDatabase>(options, version);
}

absl::StatusOr<bool> IsServed(Database& postgres) {
  const auto try_lock = [](Transaction& transaction) {
    return transaction.Query(absl::StrCat("SELECT pg_try_advisory_xact_lock", kServingLock), {});
  };
  // The connection of one that has just stopped may take a moment to go.
  for (int attempt = 0; attempt < 20; ++attempt, absl::SleepFor(absl::Milliseconds(50))) {
    KEYREEL_ASSIGN_OR_RETURN(const Rows rows, postgres.Get(Database::Access::kRead, try_lock));
    if (rows.front().Integer<bool>(0)) return false;
  }
  return true;
}

}  // namespace keyreel
