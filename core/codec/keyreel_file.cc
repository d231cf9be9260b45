#include "keyreel/codec/keyreel_file.h"

#include "absl/strings/match.h"
#include "core/codec/container.h"
#include "core/platform/file.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// The file's own errors name it already.
absl::Status Naming(const std::filesystem::path& path, const absl::Status& status) {
  return absl::StartsWith(status.message(), path.string() + ":") ? status : About(path.string(), status);
}

}  // namespace

absl::StatusOr<Bundle> ReadKeyreelFile(const std::filesystem::path& path) {
  KEYREEL_ASSIGN_OR_RETURN(const auto file, InputFile::Open(path));
  absl::StatusOr<Bundle> bundle = ReadContainer(*file);
  KEYREEL_RETURN_IF_ERROR(Naming(path, bundle.status()));
  return bundle;
}

absl::Status WriteKeyreelFile(const std::filesystem::path& path, const Bundle& bundle) {
  KEYREEL_RETURN_IF_ERROR(Naming(path, Validate(bundle)));
  KEYREEL_ASSIGN_OR_RETURN(const auto file, OutputFile::Create(path));
  KEYREEL_RETURN_IF_ERROR(Naming(path, WriteContainer(bundle, *file)));
  return file->Commit();
}

}  // namespace keyreel
