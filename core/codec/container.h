// The .keyreel file, over any bytes. Errors do not name the file.
#pragma once

#include "absl/status/statusor.h"
#include "core/platform/bytes.h"
#include "keyreel/model/bundle.h"

namespace keyreel {

// Both hold one coded blob at a time.
absl::StatusOr<Bundle> ReadContainer(const ByteSource& bytes);
// `bundle` must be valid.
absl::Status WriteContainer(const Bundle& bundle, ByteSink& sink);

}  // namespace keyreel
