// Any bytes are refused, or give a valid document and XML for Assimp. Assimp itself is never run.
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "core/convert/collada/simplify.h"
#include "core/convert/importers.h"

namespace keyreel::convert {
namespace {

void CheckAnimation(absl::string_view bytes, Job& job) {
  const absl::StatusOr<Document> document = ImportCollada(bytes, job);
  if (!document.ok()) return;
  if (!Validate(document->skeleton).ok()) std::abort();
  for (const Clip& clip : document->clips) {
    if (!Validate(clip, document->skeleton).ok()) std::abort();
  }
}

absl::Status PrepareMeshes(absl::string_view bytes, Job& job) {
  KEYREEL_ASSIGN_OR_RETURN(const auto file, collada::File::Parse(bytes));
  Scene scene;
  KEYREEL_ASSIGN_OR_RETURN(const auto nodes, collada::ReadNodes(*file, scene, job));
  KEYREEL_ASSIGN_OR_RETURN(const auto objects, collada::ReadObjects(*file, nodes, scene, job));
  KEYREEL_RETURN_IF_ERROR(collada::Simplify(*file, objects, job));
  if (file->Text().empty()) std::abort();
  return absl::OkStatus();
}

void Check(absl::string_view bytes) {
  // The length picks the options, so that any Collada file is a seed as it is.
  Job job({.origin = "take.dae",
           .mesh = false,
           .convert_axes = bytes.size() % 5 != 1,
           .convert_unit = bytes.size() % 7 != 1});
  CheckAnimation(bytes, job);
  PrepareMeshes(bytes, job).IgnoreError();
}

}  // namespace
}  // namespace keyreel::convert

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  keyreel::convert::Check({reinterpret_cast<const char*>(data), size});
  return 0;
}
