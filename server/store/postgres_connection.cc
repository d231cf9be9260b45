#include "server/store/postgres_connection.h"

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>

#include <libpq-fe.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "core/platform/socket.h"
#include "core/platform/status.h"
#include "server/store/outage.h"
#include "server/store/postgres_sql.h"

namespace keyreel {
namespace {

constexpr uint64_t kLargeTransfer = uint64_t{32} << 20;
// TLS may hold bytes that the socket no longer shows, so no wait for the socket is longer than this.
constexpr absl::Duration kLongestWait = absl::Milliseconds(100);
constexpr int kBinary = 1;

// From the catalogue pg_type.
enum Type : Oid { kBool = 16, kBytea = 17, kInt8 = 20, kInt4 = 23, kText = 25, kFloat8 = 701 };

// Every statement is written for an index, and a plan that was made while its table was small would scan it when it is
// large. The keepalives free the write lock of a server whose machine has vanished.
constexpr const char* kSessionSettings = R"(
  SET enable_seqscan = off; SET jit = off; SET standard_conforming_strings = on; SET client_encoding = 'UTF8';
  SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
  SHOW server_encoding)";

std::string OneLine(const char* message) {
  std::string line = message == nullptr ? "" : message;
  std::replace(line.begin(), line.end(), '\n', ' ');
  absl::RemoveExtraAsciiWhitespace(&line);
  return std::string(absl::StripSuffix(line, "."));
}

absl::Status Away(absl::string_view cause) { return Outage("its database", cause); }

absl::Status ErrorOf(const PGresult* result) {
  const char* code = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  if (code == nullptr) return Away(OneLine(PQresultErrorMessage(result)));
  const std::string cause = OneLine(PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
  const auto is = [&](const char* start) { return absl::StartsWith(code, start); };
  if (is("53100")) return DiskFull();
  if (is("XX001") || is("XX002")) {
    return absl::DataLossError(absl::StrCat("the store is damaged (", cause, "). Restore it from a backup."));
  }
  if (is("55P03")) return WriteTakesLong();
  // The connection, a standby, an idle transaction, a rollback, resources, an operator, and the system.
  if (is("08") || is("25006") || is("25P03") || is("40") || is("53") || is("57") || is("58")) return Away(cause);
  return absl::InternalError(absl::StrCat("the store failed (", cause, "). Check PostgreSQL's log."));
}

// libpq's errors quote whatever it took for a host, port or name, which a stray @ or / makes part of the password.
absl::Status CheckUrl(const std::string& url) {
  absl::string_view rest = url;
  if (!absl::ConsumePrefix(&rest, "postgresql://") && !absl::ConsumePrefix(&rest, "postgres://")) {
    return Invalid("it is not a database's URL. Give postgresql://USER@HOST/NAME.");
  }
  PQconninfoOption* options = PQconninfoParse(url.c_str(), nullptr);
  const size_t at = rest.rfind('@');
  const bool sound = options != nullptr && (at == absl::string_view::npos || rest.find_first_of("@/") == at);
  PQconninfoFree(options);
  if (sound) return absl::OkStatus();
  return Invalid(
      "the URL is malformed, or has an unknown parameter. In a password, write @ as %40, / as %2F and % as %25.");
}

Oid TypeOf(const Parameter& parameter) {
  if (std::holds_alternative<int64_t>(parameter.value)) return kInt8;
  return std::holds_alternative<double>(parameter.value) ? kFloat8 : kBytea;
}

using Number = std::array<char, 8>;

// `number` is where one is kept.
absl::string_view Encode(const Parameter& parameter, Number& number) {
  if (const auto* text = std::get_if<absl::string_view>(&parameter.value)) return *text;
  if (const auto* bytes = std::get_if<Bytes>(&parameter.value)) return bytes->data;
  const auto* real = std::get_if<double>(&parameter.value);
  uint64_t bits = real != nullptr ? std::bit_cast<uint64_t>(*real) : std::get<int64_t>(parameter.value);
  for (auto byte = number.rbegin(); byte != number.rend(); ++byte, bits >>= 8U) *byte = static_cast<char>(bits);
  return {number.data(), number.size()};
}

absl::Status Decode(Oid type, absl::string_view bytes, Row::Column& column) {
  if (type == kBytea || type == kText) {
    column.text = std::string(bytes);
    return absl::OkStatus();
  }
  uint64_t bits = 0;
  for (const char byte : bytes) bits = bits << 8U | static_cast<uint8_t>(byte);
  if (type == kFloat8) {
    column.real = std::bit_cast<double>(bits);
  } else if (type == kInt8 || type == kInt4 || type == kBool) {
    column.integer = type == kInt4 ? static_cast<int32_t>(bits) : static_cast<int64_t>(bits);
  } else {
    return absl::InternalError(absl::StrCat("the store gave a value of the unexpected type ", type, "."));
  }
  return absl::OkStatus();
}

absl::StatusOr<Rows> RowsOf(const PGresult* result) {
  Rows rows;
  rows.reserve(PQntuples(result));
  for (int row = 0; row < PQntuples(result); ++row) {
    std::vector<Row::Column> columns(PQnfields(result));
    for (int column = 0; column < PQnfields(result); ++column) {
      const absl::string_view bytes(PQgetvalue(result, row, column), PQgetlength(result, row, column));
      KEYREEL_RETURN_IF_ERROR(Decode(PQftype(result, column), bytes, columns[column]));
    }
    rows.emplace_back(std::move(columns));
  }
  return rows;
}

}  // namespace

absl::Status WriteTakesLong() { return Away("another write is taking long"); }

absl::StatusOr<std::unique_ptr<PostgresConnection>> PostgresConnection::Open(const std::string& url,
                                                                             absl::Duration patience) {
  KEYREEL_RETURN_IF_ERROR(CheckUrl(url));
  // The URL comes last, so that its own parameters win. Of several hosts, the one that takes writes is chosen.
  const std::array<const char*, 9> names = {"connect_timeout",  "keepalives_idle",  "keepalives_interval",
                                            "keepalives_count", "tcp_user_timeout", "target_session_attrs",
                                            "application_name", "dbname",           nullptr};
  const std::array<const char*, 9> values = {"5",          "5",       "2",         "3",    "15000",
                                             "read-write", "keyreel", url.c_str(), nullptr};
  std::unique_ptr<PostgresConnection> connection(
      new PostgresConnection(PQconnectdbParams(names.data(), values.data(), 1), patience));
  KEYREEL_RETURN_IF_ERROR(connection->Sent(PQstatus(connection->handle_) == CONNECTION_OK &&
                                           PQsetnonblocking(connection->handle_, 1) == 0));
  PQsetNoticeProcessor(
      connection->handle_, [](void* /*context*/, const char* /*notice*/) {}, nullptr);
  KEYREEL_ASSIGN_OR_RETURN(const std::string encoding, connection->RunScript(kSessionSettings));
  if (encoding == "UTF8") return connection;
  return absl::FailedPreconditionError(
      absl::StrCat("its encoding is ", encoding, ". Make one with createdb --encoding UTF8 --template template0."));
}

PostgresConnection::~PostgresConnection() { PQfinish(handle_); }

bool PostgresConnection::lost() const { return !failure_.ok() && (ended_ || PQstatus(handle_) != CONNECTION_OK); }

bool PostgresConnection::reusable() const {
  return failure_.ok() && largest_transfer_ < kLargeTransfer && PQtransactionStatus(handle_) == PQTRANS_IDLE;
}

absl::Status PostgresConnection::Sent(int outcome) {
  return outcome == 1 ? absl::OkStatus() : Fail(Away(OneLine(PQerrorMessage(handle_))));
}

absl::StatusOr<PostgresConnection::Result> PostgresConnection::NextResult() {
  for (auto heard = std::chrono::steady_clock::now(); PQisBusy(handle_) != 0;) {
    const int unsent = PQflush(handle_);
    KEYREEL_RETURN_IF_ERROR(Sent(unsent >= 0));
    // Flushing may have read the answer.
    if (PQisBusy(handle_) == 0) break;
    const bool ready = WaitForSocket(PQsocket(handle_), unsent > 0, kLongestWait);
    const auto now = std::chrono::steady_clock::now();
    if (ready) heard = now;
    if (absl::FromChrono(now - heard) > patience_) return Fail(Away("it does not answer"));
    KEYREEL_RETURN_IF_ERROR(Sent(PQconsumeInput(handle_)));
  }
  Result result(PQgetResult(handle_), PQclear);
  if (!result) return result;
  if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) {
    ended_ = absl::NullSafeStringView(PQresultErrorField(result.get(), PG_DIAG_SEVERITY_NONLOCALIZED)) != "ERROR";
    return Fail(ErrorOf(result.get()));
  }
  largest_transfer_ = std::max<uint64_t>(largest_transfer_, PQresultMemorySize(result.get()));
  return result;
}

absl::StatusOr<Rows> PostgresConnection::NextRows() {
  KEYREEL_ASSIGN_OR_RETURN(const Result result, NextResult());
  KEYREEL_RETURN_IF_ERROR(Sent(result != nullptr));
  KEYREEL_RETURN_IF_ERROR(NextResult().status());
  absl::StatusOr<Rows> rows = RowsOf(result.get());
  return rows.ok() ? std::move(rows) : Fail(rows.status());
}

absl::Status PostgresConnection::Execute(const std::string& statement, Parameters parameters) {
  std::vector<Number> numbers(parameters.size());
  std::vector<const char*> values;
  std::vector<int> lengths;
  for (const Parameter& parameter : parameters) {
    const absl::string_view bytes = Encode(parameter, numbers[values.size()]);
    // A null pointer would be NULL.
    values.push_back(bytes.empty() ? "" : bytes.data());
    lengths.push_back(static_cast<int>(bytes.size()));
    largest_transfer_ = std::max<uint64_t>(largest_transfer_, bytes.size());
  }
  const std::vector<int> formats(parameters.size(), kBinary);
  return Sent(PQsendQueryPrepared(handle_, statement.c_str(), static_cast<int>(parameters.size()), values.data(),
                                  lengths.data(), formats.data(), kBinary));
}

absl::StatusOr<std::vector<Rows>> PostgresConnection::QueryEach(absl::string_view sql, const ParameterSets& sets) {
  KEYREEL_RETURN_IF_ERROR(failure_);
  std::vector<Rows> results(sets.size());
  if (sets.empty()) return results;
  KEYREEL_RETURN_IF_ERROR(Sent(PQenterPipelineMode(handle_)));
  std::string& name = statements_[sql];
  const bool preparing = name.empty();
  if (preparing) {
    name = absl::StrCat("s", statements_.size());
    std::vector<Oid> types(sets.front().size());
    std::transform(sets.front().begin(), sets.front().end(), types.begin(), TypeOf);
    KEYREEL_RETURN_IF_ERROR(Sent(
        PQsendPrepare(handle_, name.c_str(), ForPostgres(sql).c_str(), static_cast<int>(types.size()), types.data())));
  }
  for (const std::vector<Parameter>& parameters : sets) KEYREEL_RETURN_IF_ERROR(Execute(name, parameters));
  KEYREEL_RETURN_IF_ERROR(Sent(PQpipelineSync(handle_)));
  if (preparing) KEYREEL_RETURN_IF_ERROR(NextRows().status());
  for (Rows& rows : results) {
    KEYREEL_ASSIGN_OR_RETURN(rows, NextRows());
  }
  KEYREEL_RETURN_IF_ERROR(NextResult().status());
  KEYREEL_RETURN_IF_ERROR(Sent(PQexitPipelineMode(handle_)));
  return results;
}

absl::StatusOr<Rows> PostgresConnection::Query(absl::string_view sql, Parameters parameters) {
  KEYREEL_ASSIGN_OR_RETURN(std::vector<Rows> results,
                           QueryEach(sql, {std::vector<Parameter>(parameters.begin(), parameters.end())}));
  return std::move(results.front());
}

absl::StatusOr<std::string> PostgresConnection::RunScript(const std::string& sql) {
  KEYREEL_RETURN_IF_ERROR(failure_);
  KEYREEL_RETURN_IF_ERROR(Sent(PQsendQuery(handle_, sql.c_str())));
  for (std::string value;;) {
    KEYREEL_ASSIGN_OR_RETURN(const Result result, NextResult());
    if (!result) return value;
    value = PQntuples(result.get()) > 0 && PQnfields(result.get()) > 0 ? PQgetvalue(result.get(), 0, 0) : "";
  }
}

}  // namespace keyreel
