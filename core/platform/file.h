// Files and locks. Errors from opening, and from any write, name the path. A full disk is RESOURCE_EXHAUSTED.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "core/platform/bytes.h"

namespace keyreel {

// A regular file, open for reading. Safe to read from many threads.
class InputFile : public ByteSource {
 public:
  // A missing file is NOT_FOUND.
  static absl::StatusOr<std::unique_ptr<InputFile>> Open(const std::filesystem::path& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() override;

  uint64_t size() const override { return size_; }

 private:
  InputFile(int handle, uint64_t size) : handle_(handle), size_(size) {}
  absl::Status ReadInto(uint64_t offset, std::string& bytes) const override;

  int handle_;
  uint64_t size_;
};

absl::StatusOr<std::string> ReadWholeFile(const std::filesystem::path& path);

// A file that appears whole or not at all: until Commit, whatever was at the path stays there.
class OutputFile : public ByteSink {
 public:
  enum class Durability { kSynced, kCache };

  static absl::StatusOr<std::unique_ptr<OutputFile>> Create(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() override;

  absl::Status Write(absl::string_view bytes) override;
  absl::Status Commit(Durability durability = Durability::kSynced);

 private:
  OutputFile() = default;
  absl::Status Flush();

  int handle_ = -1;
  std::filesystem::path path_;
  std::filesystem::path temporary_;  // Empty while the file has no name.
  std::string buffer_;
};

// Bytes that are appended and read back. They move from memory to a nameless file in `directory` as they grow.
class ScratchFile : public ByteSource, public ByteSink {
 public:
  explicit ScratchFile(std::filesystem::path directory) : directory_(std::move(directory)) {}
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() override;

  uint64_t size() const override { return size_; }
  absl::Status Write(absl::string_view bytes) override;

 private:
  absl::Status ReadInto(uint64_t offset, std::string& bytes) const override;

  std::filesystem::path directory_;
  std::string memory_;
  int handle_ = -1;
  uint64_t size_ = 0;
};

// An exclusive lock, held until it is destroyed or its process dies.
class FileLock {
 public:
  // Waits for the lock.
  static absl::StatusOr<std::unique_ptr<FileLock>> Acquire(const std::filesystem::path& path);
  // Gives ALREADY_EXISTS, with the holder's process as its message, if the lock is held.
  static absl::StatusOr<std::unique_ptr<FileLock>> TryAcquire(const std::filesystem::path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  explicit FileLock(int handle) : handle_(handle) {}
  static absl::StatusOr<std::unique_ptr<FileLock>> Lock(const std::filesystem::path& path, bool wait);

  int handle_;
};

// Makes a directory and its parents so that they survive a power cut. Only their owner may enter the new ones.
absl::Status CreatePrivateDirectories(const std::filesystem::path& path);

// Makes the names in a directory survive a power cut.
absl::Status SyncDirectory(const std::filesystem::path& path);

bool IsOnNetworkFileSystem(const std::filesystem::path& path);

}  // namespace keyreel
