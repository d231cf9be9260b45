#include "client/workflow/shipped_file.h"

#include <memory>
#include <utility>

#include "absl/strings/strip.h"
#include "core/formats/selection.h"
#include "core/formats/shipping/plain_clip.h"
#include "core/formats/table.h"
#include "core/platform/status.h"
#include "keyreel/cook/cook.h"

namespace keyreel {

absl::Status WriteShippedFile(const std::filesystem::path& path, Bundle bundle, const std::string& name,
                              const v1::ProjectSettings& presets, const std::string& platform, Warnings& warnings) {
  if (path.extension() != ".keyreel") {
    KEYREEL_ASSIGN_OR_RETURN(bundle, AsPlainClip(std::move(bundle), name, warnings));
  }
  // Renaming an asset makes no version, so it must not change the files of those that use it.
  for (auto& [digest, named] : bundle.dependencies) {
    Dependency dependency = *named;
    dependency.name.clear();
    named = std::make_shared<const Dependency>(std::move(dependency));
  }
  if (!platform.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(bundle, Cook(bundle, presets, platform));
  }
  Warnings own;
  const absl::Status status = WriteDocument(path, ToDocument(std::move(bundle)), {}, own);
  const std::string prefix = path.string() + ": ";
  for (const std::string& warning : own) warnings.emplace_back(absl::StripPrefix(warning, prefix));
  return {status.code(), absl::StripPrefix(status.message(), prefix)};
}

}  // namespace keyreel
