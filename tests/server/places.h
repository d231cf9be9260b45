// Where a test keeps a store.
#pragma once

#include <filesystem>
#include <string>

#include "server/store/store.h"

namespace keyreel {

// Whether on_cluster.sh is running this program.
bool OnCluster();

// In `directory` or, on a cluster, in a new schema and prefix, with even the smallest blob in a pack.
StorePlace NewPlace(const std::filesystem::path& directory);

// The one number that a query gives.
int64_t Number(Database& database, const std::string& sql);

}  // namespace keyreel
