// The review page and the plugins, which cmake/ServedFiles.cmake has compiled in.
#pragma once

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace keyreel::http {

struct ServedFile {
  // Without a slash before it.
  absl::string_view path;
  // An ETag, in its quotes.
  absl::string_view tag;
  absl::string_view bytes;
};

absl::Span<const ServedFile> ServedFiles();

}  // namespace keyreel::http
