#include "server/store/notes.h"

#include <string>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/platform/status.h"
#include "server/store/search_index.h"

namespace keyreel {

absl::StatusOr<v1::Notes> GetNotes(Transaction& transaction, int64_t asset) {
  KEYREEL_ASSIGN_OR_RETURN(Rows rows,
                           transaction.Query("SELECT tags, description FROM notes WHERE asset = ?1", {asset}));
  v1::Notes notes;
  if (rows.empty()) return notes;
  const std::string tags = rows[0].Take(0);
  for (const absl::string_view tag : absl::StrSplit(tags, ',', absl::SkipEmpty())) notes.add_tags(std::string(tag));
  notes.set_description(rows[0].Take(1));
  return notes;
}

absl::Status PutNotes(Transaction& transaction, int64_t asset, const v1::Notes& notes) {
  KEYREEL_RETURN_IF_ERROR(transaction.Run(R"(
    INSERT INTO notes (asset, tags, description) VALUES (?1, ?2, ?3)
    ON CONFLICT (asset) DO UPDATE SET tags = ?2, description = ?3)",
                                          {asset, absl::StrJoin(notes.tags(), ","), notes.description()}));
  return IndexAsset(transaction, asset);
}

}  // namespace keyreel
