#include "server/store/table_copy.h"

#include <algorithm>
#include <deque>

#include "absl/strings/str_join.h"
#include "core/model/canonical.h"
#include "core/platform/status.h"
#include "server/store/catalog.h"
#include "server/store/search_index.h"

namespace keyreel {
namespace {

using Column = CopiedTable::Column;
using Type = Column::Type;

constexpr int kPageRows = 200;

struct Statements {
  std::string select;
  std::string insert;
};

Statements StatementsFor(const CopiedTable& table) {
  std::vector<std::string> names;
  std::vector<std::string> read;
  std::vector<std::string> written;
  for (const Column& column : table.columns) {
    const std::string& name = names.emplace_back(absl::StrCat("\"", column.name, "\""));
    const std::string parameter = absl::StrCat("?", names.size());
    const bool nullable = column.absent != nullptr;
    read.push_back(nullable ? absl::StrCat("coalesce(", name, ", ", column.absent, ")") : name);
    written.push_back(nullable ? absl::StrCat("nullif(", parameter, ", ", column.absent, ")") : parameter);
  }
  const auto key_of = [&](const std::vector<std::string>& all) {
    return absl::StrJoin(absl::MakeSpan(all).first(table.keys), ", ");
  };
  return {absl::StrCat("SELECT ", absl::StrJoin(read, ", "), " FROM ", table.name, " WHERE (", key_of(names), ") > (",
                       key_of(written), ") ORDER BY ", key_of(names), " LIMIT ", kPageRows),
          absl::StrCat("INSERT INTO ", table.name, " (", absl::StrJoin(names, ", "), ") VALUES (",
                       absl::StrJoin(written, ", "), ")")};
}

// Rows as parameters, with the text that those refer to.
struct Page {
  void Add(const CopiedTable& table, Row& row, CanonicalHash& hash) {
    std::vector<Parameter>& values = rows.emplace_back();
    for (const Column& column : table.columns) {
      const size_t index = values.size();
      const std::string& text = texts.emplace_back(row.Take(index));
      hash.AddNumbers<double>({static_cast<double>(row.Integer(index) >> 32),
                               static_cast<double>(row.Integer<uint32_t>(index)), row.Real(index)});
      hash.AddText(text);
      values.push_back(column.type == Type::kInteger ? Parameter(row.Integer(index))
                       : column.type == Type::kReal  ? Parameter(row.Real(index))
                       : column.type == Type::kText  ? Parameter(text)
                                                     : Parameter(Bytes{text}));
    }
  }

  ParameterSets rows;
  std::deque<std::string> texts;
};

const char* CountersIn(const Transaction& transaction) {
  return transaction.dialect() == Dialect::kSqlite ? "sqlite_sequence" : "counters";
}

absl::StatusOr<int64_t> LastId(Transaction& transaction, const std::string& table) {
  KEYREEL_ASSIGN_OR_RETURN(const Rows rows,
                           transaction.Query(absl::StrCat("SELECT (SELECT max(id) FROM ", table, "), (SELECT seq FROM ",
                                                          CountersIn(transaction), " WHERE name = ?1)"),
                                             {table}));
  return std::max(rows[0].Integer(0), rows[0].Integer(1));
}

absl::Status SetLastId(Transaction& transaction, const std::string& table, int64_t id) {
  const char* counters = CountersIn(transaction);
  KEYREEL_RETURN_IF_ERROR(transaction.Run(absl::StrCat("DELETE FROM ", counters, " WHERE name = ?1"), {table}));
  return transaction.Run(absl::StrCat("INSERT INTO ", counters, " (name, seq) VALUES (?1, ?2)"), {table, id});
}

// Copies it too, unless `to` is null.
absl::StatusOr<std::string> ReadTable(const CopiedTable& table, Transaction& from, Transaction* to) {
  const Statements sql = StatementsFor(table);
  CanonicalHash hash("keyreel.table");
  // Every key follows one of zeros and empty text.
  Page page;
  Row start(std::vector<Row::Column>(table.columns.size()));
  for (page.Add(table, start, hash); !page.rows.empty();) {
    KEYREEL_ASSIGN_OR_RETURN(Rows rows, from.Query(sql.select, absl::MakeSpan(page.rows.back()).first(table.keys)));
    page = {};
    for (Row& row : rows) page.Add(table, row, hash);
    if (to != nullptr) KEYREEL_RETURN_IF_ERROR(to->RunEach(sql.insert, page.rows));
  }
  if (table.numbered) {
    KEYREEL_ASSIGN_OR_RETURN(const int64_t last, LastId(from, table.name));
    hash.AddText(absl::StrCat(last));
    if (to != nullptr) KEYREEL_RETURN_IF_ERROR(SetLastId(*to, table.name, last));
  }
  return hash.Finish();
}

absl::StatusOr<TableHashes> ReadTables(Transaction& from, Transaction* to) {
  TableHashes hashes;
  for (const CopiedTable& table : CopiedTables()) {
    KEYREEL_ASSIGN_OR_RETURN(hashes[table.name], ReadTable(table, from, to));
  }
  return hashes;
}

}  // namespace

const std::vector<CopiedTable>& CopiedTables() {
  constexpr Type kText = Type::kText;
  constexpr Type kBytes = Type::kBytes;
  constexpr Type kReal = Type::kReal;
  constexpr Type kInteger = Type::kInteger;
  // clang-format off
  static const std::vector<CopiedTable> tables = {
      {"projects", 1, {{"id"}, {"name_key", kBytes}, {"revision"}, {"settings", kBytes}}, true},
      {"assets", 1, {{"id"}, {"project"}, {"name", kText}, {"name_key", kBytes}, {"type"}, {"head"}}, true},
      {"versions", 2, {{"asset"}, {"version"}, {"digest", kBytes}, {"likeness", kBytes, "x''"}, {"extent", kReal},
                       {"skeleton_asset", kInteger, "0"}, {"skeleton_version", kInteger, "0"},
                       {"mesh_asset", kInteger, "0"}, {"mesh_version", kInteger, "0"}, {"duration", kReal},
                       {"create_time"}, {"provenance", kBytes}, {"manifest", kBytes}}},
      // Before `uses`, whose trigger would guess them.
      {"pins", 2, {{"used_asset"}, {"asset"}, {"version"}}},
      {"uses", 3, {{"used_asset"}, {"asset"}, {"used_version"}}},
      {"trash", 1, {{"asset"}, {"name_key", kBytes}, {"delete_time"}, {"user", kText}}},
      {"purged", 1, {{"asset"}, {"project"}}},
      {"locks", 1, {{"asset"}, {"owner", kText}, {"message", kText}, {"create_time"}, {"expire_time"}}},
      {"label_moves", 1, {{"id"}, {"asset"}, {"name", kText}, {"name_key", kBytes}, {"version"}, {"previous_version"},
                          {"user", kText}, {"time"}}, true},
      {"labels", 2, {{"asset"}, {"name_key", kBytes}, {"move"}}},
      {"comments", 1, {{"id"}, {"asset"}, {"version"}, {"author", kText}, {"create_time"}, {"seconds", kReal, "-1.0"},
                       {"joint", kText}, {"text", kText}}, true},
      {"notes", 1, {{"asset"}, {"tags", kText}, {"description", kText}}},
      {"external_ids", 3, {{"asset"}, {"version"}, {"system", kText}, {"value", kText}, {"user", kText}, {"time"}}},
      {"users", 1, {{"id"}, {"name", kText}, {"name_key", kBytes}, {"admin"}, {"disabled"}}, true},
      {"roles", 2, {{"user"}, {"project"}, {"role"}}},
      {"tokens", 1, {{"id"}, {"user"}, {"hash", kBytes}, {"description", kText}, {"create_time"}, {"expire_time"},
                     {"revoked"}}, true},
      {"journal", 1, {{"id"}, {"time"}, {"user", kText}, {"action"}, {"project"}, {"asset"}, {"version"},
                      {"name", kText}, {"detail", kText}}, true},
      {"temporaries", 1, {{"id", kText}, {"type"}, {"revision"}, {"digest", kBytes}, {"bundle_digest", kBytes},
                          {"duration", kReal}, {"create_time"}, {"expire_time"}, {"manifest", kBytes}}},
      {"leases", 2, {{"temporary", kText}, {"digest", kBytes}, {"expire_time"}, {"owner"}}},
      {"requests", 1, {{"id", kBytes}, {"fingerprint", kBytes}, {"create_time"}, {"response", kBytes}}}};
  // clang-format on
  return tables;
}

absl::StatusOr<TableHashes> CopyTables(Transaction& from, Transaction& to) {
  for (auto table = CopiedTables().rbegin(); table != CopiedTables().rend(); ++table) {
    KEYREEL_RETURN_IF_ERROR(to.Run(absl::StrCat("DELETE FROM ", table->name), {}));
  }
  KEYREEL_ASSIGN_OR_RETURN(TableHashes hashes, ReadTables(from, &to));
  for (std::vector<AssetRow> page(1); !page.empty();) {
    KEYREEL_ASSIGN_OR_RETURN(page, ListAssetRows(to, page.back().id, kPageRows));
    for (const AssetRow& asset : page) KEYREEL_RETURN_IF_ERROR(IndexAsset(to, asset.id));
  }
  if (to.dialect() == Dialect::kPostgres)
    KEYREEL_RETURN_IF_ERROR(to.Run("ANALYZE assets, versions, search, blobs", {}));
  return hashes;
}

absl::StatusOr<TableHashes> HashTables(Transaction& transaction) { return ReadTables(transaction, nullptr); }

}  // namespace keyreel
