// Running keyreel-convert, so that the server itself never parses or writes another program's format.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "core/convert/errands/folder.h"
#include "core/platform/child_process.h"
#include "errand.pb.h"
#include "keyreel/v1/gateway.pb.h"
#include "server/library/library.h"

namespace keyreel::http {

struct ConverterLimits {
  absl::Duration time = absl::Minutes(5);
  uint64_t memory_bytes = uint64_t{8} << 30;
};

// The files of one request's errands. They are removed with it.
class Desk {
 public:
  static absl::StatusOr<Desk> Open();

  const std::filesystem::path& path() const { return folder_->path(); }
  std::filesystem::path files() const { return path() / errand::kFilesName; }
  errand::Pack pack() const { return errand::Pack(path()); }

  // Puts the blobs of `resolved` in the pack.
  absl::Status Stock(Library& library, const Resolved& resolved) const;

 private:
  explicit Desk(std::unique_ptr<WorkFolder> folder) : folder_(std::move(folder)) {}

  std::unique_ptr<WorkFolder> folder_;
};

// Runs one errand for each core at a time. Safe to call from many threads.
class Converter {
 public:
  explicit Converter(ConverterLimits limits);

  // An errand's own error is returned as one. It is given up once `abandoned` is true.
  absl::StatusOr<errand::Report> Run(const Desk& desk, const errand::Errand& errand,
                                     const std::function<bool()>& abandoned);

  absl::StatusOr<v1::Formats> Formats();

  uint64_t runs();

 private:
  absl::StatusOr<ChildResult> RunInTurn(const Desk& desk, const std::function<bool()>& abandoned);

  const ConverterLimits limits_;
  std::mutex mutex_;
  std::condition_variable freed_;
  unsigned free_;
  uint64_t runs_ = 0;
  std::optional<v1::Formats> formats_;
};

}  // namespace keyreel::http
