// The table of the IDs that other systems gave to versions.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/store/catalog.h"

namespace keyreel {

struct ExternalIdRow {
  Pin subject;
  std::string system;
  std::string value;
  std::string user;
  absl::Time time;
  // Of its asset and its version. They are read with it, and not stored.
  std::string name;
  std::string digest;
};

// By version and then by system. Version 0 is every version.
absl::StatusOr<std::vector<ExternalIdRow>> ListExternalIdRows(Transaction& transaction, Pin subject);

// Where, among the rows of the asset that a HeadFilter starts at, a page starts.
struct ExternalIdPlace {
  uint32_t version = 0;
  std::string system;
};

// By name, version and system, and none from the trash. An empty `system` is every one.
absl::StatusOr<std::vector<ExternalIdRow>> ListExternalIdRows(Transaction& transaction, const HeadFilter& filter,
                                                              const ExternalIdPlace& from, const std::string& system);

// Replaces the version's row for that system or, if the value is empty, removes it.
absl::Status PutExternalId(Transaction& transaction, const ExternalIdRow& row);

}  // namespace keyreel
