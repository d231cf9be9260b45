// The change feed and the audit log.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/library/visit.h"
#include "server/store/journal.h"

namespace keyreel {

// Every write records what it did to an asset, which also drops the asset's replies from memory. Version 0 is all of
// it.
absl::Status Record(const Visit& visit, v1::Action action, const AssetRow& asset, uint32_t version = 0,
                    absl::string_view detail = "");
// For what is done to a project or, with project 0, to the server.
absl::Status RecordWide(const Visit& visit, v1::Action action, int64_t project, absl::string_view project_name,
                        absl::string_view detail);

// One client's place in the journal.
class JournalReader {
 public:
  static absl::StatusOr<JournalReader> Open(const Visit& visit, const v1::ChangeFilter& filter, bool audit);

  int64_t position() const { return position_; }
  // What follows the position, whoever reads it.
  absl::StatusOr<std::vector<JournalRow>> ReadAhead(Transaction& transaction) const;
  // Moves past those rows, and gives the ones that the caller wants and may see.
  v1::ChangePage Take(const Caller& caller, const std::vector<JournalRow>& rows);

 private:
  JournalReader() = default;
  bool Wants(const Caller& caller, const JournalRow& row) const;

  std::string store_;
  int64_t position_ = 0;
  // As NameKey gives them.
  std::string folder_;
  std::string user_;
  bool developers_ = false;
  bool audit_ = false;
};

absl::StatusOr<v1::ListChangesResponse> ListChanges(const Visit& visit, const v1::ListChangesRequest& request);
absl::StatusOr<v1::ListAuditLogResponse> ListAuditLog(const Visit& visit, const v1::ListAuditLogRequest& request);

}  // namespace keyreel
