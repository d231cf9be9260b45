#include "core/formats/native.h"

#include "core/codec/container.h"
#include "core/platform/status.h"

namespace keyreel {

absl::StatusOr<Document> ReadNative(const ByteSource& bytes, const std::filesystem::path& /*path*/,
                                    const ReadOptions& options, Warnings& /*warnings*/) {
  KEYREEL_ASSIGN_OR_RETURN(Bundle bundle, ReadContainer(bytes));
  Document document{.skeleton = std::move(bundle.skeleton), .mesh = options.mesh ? bundle.mesh : nullptr};
  if (bundle.clip) document.clips.push_back(*std::move(bundle.clip));
  return document;
}

absl::Status WriteNative(const Document& document, const WriteOptions& /*options*/, ByteSink& sink,
                         Warnings& /*warnings*/) {
  if (document.clips.size() > 1) {
    return Invalid("a .keyreel file holds one clip, and there are ", document.clips.size(),
                   ". Pick one with --clip or --clip-index.");
  }
  Bundle bundle{.skeleton = document.skeleton, .mesh = document.mesh};
  if (!document.clips.empty()) bundle.clip = document.clips.front();
  return WriteContainer(bundle, sink);
}

}  // namespace keyreel
