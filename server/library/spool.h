#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "core/platform/file.h"
#include "keyreel/v1/manifest.pb.h"
#include "server/store/blobs.h"
#include "server/store/store.h"

namespace keyreel {

// Refuses a blob, as a client coded it, unless it is valid and has this digest.
absl::StatusOr<Shape> VerifyCoded(absl::string_view bytes, const std::string& digest);

// The valid blobs of one upload, kept out of memory and out of the database until all of it has arrived. So a slow
// client holds up nobody, and a failed upload leaves nothing behind.
class Spool {
 public:
  explicit Spool(const keyreel::Store& store) : store_(store), file_(store.directory()) {}

  // Takes a blob as a client coded it, if it is valid and has this digest.
  absl::Status AddCoded(absl::string_view bytes, const std::string& digest);
  // Gives its digest.
  absl::StatusOr<std::string> Add(const Payload& payload);

  // One that is here.
  absl::StatusOr<std::string> Coded(const std::string& digest) const;

  // UNAVAILABLE unless it is here.
  absl::Status RequireBlob(const std::string& digest) const;

  // Reads from here, or else from `scope`.
  absl::StatusOr<Payload> Load(Transaction& transaction, int64_t scope, const std::string& digest) const;

  // Writes those of `manifest` that are here, and that `scope` lacks, to the store's bucket, so that the transaction
  // which stores them need not wait for that. Without a scope, the project is new.
  absl::Status Stage(std::optional<int64_t> scope, const v1::Manifest& manifest, absl::Time now);

  // Stores the blobs of `manifest` that `scope` lacks, and checks that each is what its place there needs.
  // One that is in neither is UNAVAILABLE: it was swept after the client was told not to send it.
  absl::Status Store(Transaction& transaction, int64_t scope, const v1::Manifest& manifest) const;

  // Replaces each damaged blob in `scope` that is here too, and counts them.
  absl::StatusOr<int> Mend(Transaction& transaction, int64_t scope) const;

  uint64_t size() const { return file_.size(); }

 private:
  struct Entry {
    BlobRow row;
    uint64_t offset = 0;
    // Whether Stage found it whole in the store.
    bool sound = false;
  };

  absl::Status Append(absl::string_view bytes, const std::string& digest, const Shape& shape);

  absl::Status Write(BlobWriter& writer, int64_t scope, const Entry& entry) const;

  const keyreel::Store& store_;
  ScratchFile file_;
  absl::flat_hash_map<std::string, Entry> entries_;
  uint64_t decoded_bytes_ = 0;
};

}  // namespace keyreel
