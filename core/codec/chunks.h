// Blobs on the wire: cut into chunks, and joined again.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "core/codec/blob.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/v1/transfer_service.pb.h"

namespace keyreel {

// Packs blobs into messages, each with about 1 MiB of `chunks`.
template <typename Message>
class ChunkSender {
 public:
  explicit ChunkSender(std::function<absl::Status(const Message&)> send) : send_(std::move(send)) {}

  absl::Status Add(absl::string_view blob) {
    do {
      const absl::string_view piece = blob.substr(0, kMessageBytes - bytes_);
      blob.remove_prefix(piece.size());
      v1::Chunk& chunk = *message_.add_chunks();
      chunk.set_data(piece.data(), piece.size());
      chunk.set_last(blob.empty());
      bytes_ += piece.size();
      if (bytes_ == kMessageBytes) KEYREEL_RETURN_IF_ERROR(Flush());
    } while (!blob.empty());
    return absl::OkStatus();
  }

  absl::Status Flush() {
    bytes_ = 0;
    return message_.chunks().empty() ? absl::OkStatus() : send_(std::exchange(message_, {}));
  }

 private:
  static constexpr size_t kMessageBytes = size_t{1} << 20;

  std::function<absl::Status(const Message&)> send_;
  Message message_;
  size_t bytes_ = 0;
};

class ChunkJoiner {
 public:
  // Calls `whole` with the blob if this chunk ends one.
  absl::Status Add(const v1::Chunk& chunk, absl::FunctionRef<absl::Status(absl::string_view)> whole) {
    KEYREEL_RETURN_IF_ERROR(CheckSize(partial_.size() + chunk.data().size(), kMaxCodedBlobBytes, "a blob"));
    if (chunk.last() && partial_.empty()) return whole(chunk.data());
    partial_ += chunk.data();
    return chunk.last() ? whole(std::exchange(partial_, {})) : absl::OkStatus();
  }

 private:
  std::string partial_;
};

}  // namespace keyreel
