// A real server with a store full of clips, for benchmarks.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "keyreel/sdk/client.h"
#include "server/grpc/grpc_server.h"
#include "tests/bench/swaying_clips.h"
#include "tests/support/files.h"

namespace keyreel {

class FilledLibrary {
 public:
  // Only the first `distinct` clips have keys of their own. The rest repeat those, as other assets. Without a
  // place in PostgreSQL, it is in SQLite.
  FilledLibrary(int clips, int distinct, int joints, size_t bytes, const StorePlace& place = {});

  // Starts another server on the store, and gives its address.
  std::string Serve(uint64_t cache_bytes = LibraryOptions().cache_bytes);

  // Unpinned, in a shuffled order.
  const std::vector<std::string>& ids() const { return ids_; }

 private:
  TestDirectory directory_;
  std::unique_ptr<Store> store_;
  std::vector<std::unique_ptr<Library>> libraries_;
  std::vector<std::unique_ptr<GrpcServer>> servers_;
  std::vector<std::string> ids_;
};

}  // namespace keyreel
