#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "core/platform/file.h"
#include "keyreel/v1/gateway.pb.h"
#include "server/library/caller.h"

namespace keyreel::http {

// Bodies that arrive in several requests. They are in nameless files, so a crash leaves none. Safe for many threads.
class PartStore {
 public:
  // One user may have four times `most_bytes`, and all of them sixteen times.
  PartStore(std::filesystem::path directory, uint64_t most_bytes)
      : directory_(std::move(directory)), most_bytes_(most_bytes) {}

  absl::StatusOr<v1::Parts> Start(const Caller& caller, const ByteSource& piece, absl::Time now);
  absl::StatusOr<v1::Parts> Add(const Caller& caller, const std::string& id, uint64_t offset, const ByteSource& piece,
                                absl::Time now);
  // Writes what has arrived to `sink`, unless that is over `most` bytes.
  absl::Status Copy(const Caller& caller, const std::string& id, uint64_t most, ByteSink& sink, absl::Time now);
  absl::StatusOr<v1::Parts> Remove(const Caller& caller, const std::string& id, absl::Time now);

  // Removes those that have not been used for an hour.
  void Sweep(absl::Time now);

 private:
  struct Body {
    Body(const std::filesystem::path& directory, int64_t user) : owner(user), file(directory) {}

    const int64_t owner;
    // The store's mutex guards these two.
    absl::Time used;
    uint64_t size = 0;
    std::mutex mutex;
    ScratchFile file;
  };

  absl::StatusOr<std::shared_ptr<Body>> Find(const Caller& caller, const std::string& id, absl::Time now);
  absl::Status Reserve(Body& body, uint64_t size);

  const std::filesystem::path directory_;
  const uint64_t most_bytes_;
  std::mutex mutex_;
  absl::flat_hash_map<std::string, std::shared_ptr<Body>> bodies_;
};

// Writes `source` from `offset` on.
absl::Status CopyBytes(const ByteSource& source, ByteSink& sink, uint64_t offset = 0);

}  // namespace keyreel::http
