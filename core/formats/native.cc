#include "core/formats/native.h"

#include "core/codec/container.h"
#include "core/formats/selection.h"
#include "core/platform/status.h"

namespace keyreel {

absl::StatusOr<Document> ReadNative(const ByteSource& bytes, const std::filesystem::path& /*path*/,
                                    const ReadOptions& options, Warnings& /*warnings*/) {
  KEYREEL_ASSIGN_OR_RETURN(Bundle bundle, ReadContainer(bytes));
  if (!options.mesh) bundle.mesh = nullptr;
  return ToDocument(std::move(bundle));
}

absl::Status WriteNative(const Document& document, const WriteOptions& /*options*/, ByteSink& sink,
                         Warnings& /*warnings*/) {
  KEYREEL_ASSIGN_OR_RETURN(const Bundle bundle, OnlyBundle(document));
  return WriteContainer(bundle, sink);
}

}  // namespace keyreel
