#pragma once

#include "client/sdk/cache.h"
#include "client/sdk/connection.h"
#include "keyreel/sdk/client.h"

namespace keyreel {

// Client::Get.
absl::StatusOr<Asset> Download(const ClientOptions& client, const Connection& connection, const Cache& cache,
                               absl::string_view id, const GetOptions& options);

}  // namespace keyreel
