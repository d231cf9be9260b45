#include "client/sdk/cache.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "absl/strings/numbers.h"
#include "core/model/sha256.h"
#include "core/platform/file.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kDiskBlock = 4096;

absl::Status Replace(const fs::path& path, absl::string_view bytes) {
  KEYREEL_ASSIGN_OR_RETURN(const auto file, OutputFile::Create(path));
  KEYREEL_RETURN_IF_ERROR(file->Write(bytes));
  return file->Commit(OutputFile::Durability::kCache);
}

std::string RecordName(absl::string_view key) { return Sha256::Of(absl::StrCat("record\n", key)); }

std::string RecordChecksum(absl::string_view key, absl::string_view bytes) {
  return Sha256::Of(absl::StrCat(RecordName(key), bytes));
}

}  // namespace

// Everything is under a folder of our own, so that trimming cannot touch a user's files wherever they point the cache.
Cache::Cache(const fs::path& directory, uint64_t capacity)
    : directory_(directory.empty() || capacity == 0 ? fs::path() : directory / "keyreel-cache-1"),
      capacity_(capacity) {}

uint64_t Cache::Footprint(uint64_t bytes) { return (bytes + kDiskBlock - 1) / kDiskBlock * kDiskBlock; }

fs::path Cache::PathOf(const std::string& hash) const { return directory_ / "entries" / Hex(hash); }

bool Cache::Reserve(uint64_t footprint) const {
  if (directory_.empty() || footprint > capacity_ || !CreatePrivateDirectories(directory_ / "entries").ok())
    return false;
  const auto lock = FileLock::Acquire(directory_ / "lock");
  if (!lock.ok()) return false;
  const fs::path tally = directory_ / "used";
  uint64_t used = 0;
  if (!absl::SimpleAtoi(ReadWholeFile(tally).value_or(""), &used) || used > capacity_ - footprint) {
    // Going a fifth further than is needed keeps these scans rare.
    used = Trim((capacity_ - footprint) / 5 * 4);
  }
  return Replace(tally, absl::StrCat(used + footprint)).ok();
}

uint64_t Cache::Trim(uint64_t target) const {
  std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> entries;
  uint64_t used = 0;
  std::error_code error;
  for (fs::directory_iterator entry(directory_ / "entries", error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code gone;
    const uint64_t footprint = Footprint(entry->file_size(gone));
    if (gone) continue;
    entries.emplace_back(entry->last_write_time(gone), footprint, entry->path());
    used += footprint;
  }
  std::sort(entries.begin(), entries.end());
  for (const auto& [time, footprint, path] : entries) {
    if (used <= target) break;
    if (fs::remove(path, error)) used -= footprint;
  }
  return used;
}

std::optional<std::string> Cache::Read(const std::string& hash) const {
  if (directory_.empty()) return std::nullopt;
  absl::StatusOr<std::string> bytes = ReadWholeFile(PathOf(hash));
  if (!bytes.ok()) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(PathOf(hash), fs::file_time_type::clock::now(), ignored);
  return *std::move(bytes);
}

std::optional<std::string> Cache::FindBlob(const std::string& hash) const {
  std::optional<std::string> bytes = Read(hash);
  if (bytes && Sha256::Of(*bytes) != hash) bytes.reset();
  return bytes;
}

void Cache::AddBlob(const std::string& hash, absl::string_view bytes) const {
  Replace(PathOf(hash), bytes).IgnoreError();
}

std::optional<std::string> Cache::FindRecord(absl::string_view key) const {
  const std::optional<std::string> file = Read(RecordName(key));
  if (!file || file->size() < kDigestBytes) return std::nullopt;
  std::string bytes = file->substr(kDigestBytes);
  if (file->substr(0, kDigestBytes) != RecordChecksum(key, bytes)) return std::nullopt;
  return bytes;
}

void Cache::SetRecord(absl::string_view key, absl::string_view bytes) const {
  if (FindRecord(key) == bytes) return;
  if (Reserve(Footprint(kDigestBytes + bytes.size()))) {
    Replace(PathOf(RecordName(key)), absl::StrCat(RecordChecksum(key, bytes), bytes)).IgnoreError();
  } else if (std::error_code ignored; !directory_.empty()) {
    fs::remove(PathOf(RecordName(key)), ignored);
  }
}

}  // namespace keyreel
