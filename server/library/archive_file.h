// The framing of an archive: a version, records and a checksum. docs/formats/archive.md describes it.
#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/model/sha256.h"
#include "core/platform/bytes.h"
#include "keyreel/v1/archive.pb.h"

namespace keyreel {

class ArchiveWriter {
 public:
  explicit ArchiveWriter(ByteSink& sink) : sink_(sink) {}

  // In this order.
  absl::Status Start();
  absl::Status Add(const v1::ArchiveRecord& record);
  absl::Status Finish();

 private:
  absl::Status Write(absl::string_view bytes);

  ByteSink& sink_;
  Sha256 checksum_;
};

// Both take any bytes, and hold one record at a time.

// Refuses what is no archive, is from a newer release, or is cut or damaged. Gives its checksum.
absl::StatusOr<std::string> VerifyArchive(const ByteSource& bytes);

// Calls `take` with each record, which has only fields that this release knows, until it fails.
absl::Status ReadArchive(const ByteSource& bytes, absl::FunctionRef<absl::Status(v1::ArchiveRecord&)> take);

}  // namespace keyreel
