// What the disk cache remembers of earlier fetches. docs/formats/cache.md lists the records.
#pragma once

#include <optional>
#include <string>

#include "client/sdk/cache.h"
#include "core/model/id.h"
#include "keyreel/v1/fetch_service.pb.h"

namespace keyreel {

// A record is a reply without its blobs. Nothing of a temporary ID is recorded. It refers to its arguments.
class FetchRecords {
 public:
  FetchRecords(const Cache& cache, const std::string& server, const std::string& platform)
      : cache_(cache), server_(server), platform_(platform) {}

  // The store that is now at the server's address.
  void NoteStore(const std::string& store) const;
  void Remember(const AssetId& asked, const v1::FetchResponse& reply) const;

  // That very version, from the store that was last seen at this address.
  std::optional<v1::FetchResponse> Exact(const AssetId& id) const;
  // That, or else whichever version of the asset was fetched last.
  std::optional<v1::FetchResponse> Nearest(const AssetId& id) const;

 private:
  std::string KeyOf(absl::string_view kind, absl::string_view store, absl::string_view id) const;
  std::optional<v1::FetchResponse> Find(absl::string_view store, absl::string_view version) const;

  const Cache& cache_;
  const std::string& server_;
  const std::string& platform_;
};

}  // namespace keyreel
