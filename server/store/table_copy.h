// Copying a store's rows to another database, of either kind.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "server/store/database.h"

namespace keyreel {

struct CopiedTable {
  struct Column {
    enum class Type { kInteger, kReal, kText, kBytes };

    const char* name;
    Type type = Type::kInteger;
    // If it may be NULL, a value that it never has, in SQL.
    const char* absent = nullptr;
  };

  const char* name;
  // How many of the first columns make its key.
  size_t keys;
  std::vector<Column> columns;
  // Whether its IDs are given out, and never again.
  bool numbered = false;
};

// Each comes after those that it refers to. The other tables are blobs, or are made from these, or are caches.
const std::vector<CopiedTable>& CopiedTables();

// A hash of each table's rows, and of the last ID that it gave out.
using TableHashes = std::map<std::string, std::string>;

// Replaces what those tables of `to` hold, and builds its search index. Gives the hashes of what was read.
absl::StatusOr<TableHashes> CopyTables(Transaction& from, Transaction& to);

absl::StatusOr<TableHashes> HashTables(Transaction& transaction);

}  // namespace keyreel
