// Fetching content, verifying it, and keeping it in the cache.
#pragma once

#include <string>
#include <vector>

#include "client/sdk/cache.h"
#include "client/sdk/connection.h"
#include "keyreel/sdk/client.h"

namespace keyreel {

// The parts of a client that a download uses.
struct Channels {
  const ClientOptions& client;
  const Connection& connection;
  const Cache& cache;
};

struct Downloaded {
  Asset asset;
  // What its digest covers that its bundle may not show, as a Dependency has them.
  size_t joint_count = 0;
  std::string mesh_digest;
};

absl::StatusOr<Downloaded> Download(const Channels& channels, absl::string_view id, const GetOptions& options);

// Client::GetMany.
std::vector<absl::StatusOr<Asset>> DownloadMany(const Channels& channels, absl::Span<const std::string> ids,
                                                const GetOptions& options);

// Client::GetSources.
absl::StatusOr<std::vector<SourceFile>> DownloadSources(const Channels& channels, absl::string_view id,
                                                        const CallOptions& options);

}  // namespace keyreel
