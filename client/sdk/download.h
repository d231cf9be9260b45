#pragma once

#include "client/sdk/cache.h"
#include "client/sdk/connection.h"
#include "keyreel/sdk/client.h"

namespace keyreel {

// Client::Get.
absl::StatusOr<Asset> Download(const ClientOptions& client, const Connection& connection, const Cache& cache,
                               absl::string_view id, const GetOptions& options);

// Client::GetSources.
absl::StatusOr<std::vector<SourceFile>> DownloadSources(const ClientOptions& client, const Connection& connection,
                                                        absl::string_view id, const CallOptions& options);

}  // namespace keyreel
