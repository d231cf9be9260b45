// The disk cache. docs/formats/cache.md describes its files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace keyreel {

// Safe to share between threads and programs. It never fails: what cannot be read and verified is a miss, and what
// cannot be written is not kept.
class Cache {
 public:
  // An empty `directory` keeps nothing.
  Cache(const std::filesystem::path& directory, uint64_t capacity);

  bool enabled() const { return !directory_.empty(); }

  // What an entry of this size counts as.
  static uint64_t Footprint(uint64_t bytes);

  // Makes room for entries with this footprint, and returns whether they may be added.
  bool Reserve(uint64_t footprint) const;

  // Blobs are found by the SHA-256 of their bytes. Room must have been reserved.
  std::optional<std::string> FindBlob(const std::string& hash) const;
  void AddBlob(const std::string& hash, absl::string_view bytes) const;

  // Records are found by any key, and make their own room.
  std::optional<std::string> FindRecord(absl::string_view key) const;
  void SetRecord(absl::string_view key, absl::string_view bytes) const;

 private:
  std::filesystem::path PathOf(const std::string& hash) const;
  std::optional<std::string> Read(const std::string& hash) const;
  // Removes the entries used longest ago until the rest take at most `target`, and gives what they take.
  uint64_t Trim(uint64_t target) const;

  std::filesystem::path directory_;
  uint64_t capacity_;
};

}  // namespace keyreel
