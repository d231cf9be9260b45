// What the tables need of a SQL database.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "absl/types/span.h"

namespace keyreel {

// Marks a parameter as bytes, not text.
struct Bytes {
  absl::string_view data;
};

// A value for ?1, ?2 and so on. It does not own its text or bytes.
struct Parameter {
  template <typename T>
  requires std::integral<T> || std::is_enum_v<T> Parameter(T number) : value(static_cast<int64_t>(number)) {}
  Parameter(double number) : value(number) {}
  Parameter(absl::Time time) : value(absl::ToUnixMicros(time)) {}
  Parameter(const std::string& text) : value(absl::string_view(text)) {}
  Parameter(Bytes bytes) : value(bytes) {}

  std::variant<int64_t, double, absl::string_view, Bytes> value;
};

using Parameters = absl::Span<const Parameter>;
using ParameterSets = std::vector<std::vector<Parameter>>;

// A column that is NULL, or of another type, reads as zero or empty.
class Row {
 public:
  struct Column {
    int64_t integer = 0;
    double real = 0;
    std::string text;
  };

  explicit Row(std::vector<Column> columns) : columns_(std::move(columns)) {}

  template <typename T = int64_t>
  T Integer(size_t column) const {
    return static_cast<T>(columns_[column].integer);
  }
  double Real(size_t column) const { return columns_[column].real; }
  absl::Time Time(size_t column) const { return absl::FromUnixMicros(Integer(column)); }
  // Moves text or bytes out.
  std::string Take(size_t column) { return std::move(columns_[column].text); }

 private:
  std::vector<Column> columns_;
};

using Rows = std::vector<Row>;

template <typename T>
absl::StatusOr<std::optional<T>> First(absl::StatusOr<std::vector<T>> rows) {
  if (!rows.ok()) return rows.status();
  return rows->empty() ? std::nullopt : std::optional(std::move(rows->front()));
}

// The first column of each row.
inline absl::StatusOr<std::vector<std::string>> FirstTexts(absl::StatusOr<Rows> rows) {
  if (!rows.ok()) return rows.status();
  std::vector<std::string> texts;
  for (Row& row : *rows) texts.push_back(row.Take(0));
  return texts;
}

inline absl::Status DiskFull() {
  return absl::ResourceExhaustedError("the server's disk is full, so nothing was stored. Free some space there.");
}

enum class Dialect { kSqlite, kPostgres };

// A statement is written once, in what both databases read once postgres_sql.h has rewritten it. Its parameters have
// the same types each time. A bool is a number, so compare it with 0.
class Transaction {
 public:
  virtual ~Transaction() = default;

  virtual Dialect dialect() const = 0;

  // Runs one statement. `sql` is prepared once and kept, so it must never be built from users' text.
  // A full disk is RESOURCE_EXHAUSTED, damage is DATA_LOSS, and a database that is away is UNAVAILABLE.
  virtual absl::StatusOr<Rows> Query(absl::string_view sql, Parameters parameters) = 0;

  // Runs it for each set, in order. Across a network, that takes one round trip.
  virtual absl::StatusOr<std::vector<Rows>> QueryEach(absl::string_view sql, const ParameterSets& sets) = 0;

  absl::Status Run(absl::string_view sql, Parameters parameters) { return Query(sql, parameters).status(); }
  absl::Status RunEach(absl::string_view sql, const ParameterSets& sets) { return QueryEach(sql, sets).status(); }
};

// Safe to use from many threads. No transaction may wait for a client.
class Database {
 public:
  enum class Access {
    // Sees one moment, and waits for nobody.
    kRead,
    // Runs alone, across all servers, and is on disk when it returns. Nothing of it stays if `work` fails. If the
    // database goes away, it may have happened in spite of the error.
    kWrite,
    // A write that is always undone.
    kRehearse,
  };

  virtual ~Database() = default;

  virtual absl::Status Run(Access access, absl::FunctionRef<absl::Status(Transaction&)> work) = 0;

  // The same for work that gives an absl::StatusOr.
  template <typename Work>
  auto Get(Access access, const Work& work) -> std::invoke_result_t<Work, Transaction&> {
    std::invoke_result_t<Work, Transaction&> result;
    absl::Status status = Run(access, [&](Transaction& transaction) {
      result = work(transaction);
      return result.status();
    });
    if (!status.ok()) return status;
    return result;
  }

  // Describes whatever is wrong with the database's own structure.
  virtual absl::StatusOr<std::vector<std::string>> FindDamage() = 0;
};

}  // namespace keyreel
