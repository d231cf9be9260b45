#include "core/formats/table.h"

#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "core/formats/assimp/assimp.h"
#include "core/formats/bvh/bvh.h"
#include "core/formats/fbx/mesh/reader.h"
#include "core/formats/fbx/write/writer.h"
#include "core/formats/gltf/gltf.h"
#include "core/formats/import_options.h"
#include "core/formats/native.h"
#include "core/formats/roblox/roblox.h"
#include "core/platform/file.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

struct Format {
  absl::string_view extension;
  Reader read;
  // Null for a format that is only read.
  Writer write;
};

constexpr std::array<Format, 14> kFormats = {{
    {".glb", ReadGltf, WriteGlb},
    {".gltf", ReadGltf, WriteGltf},
    {".fbx", ReadFbx, WriteFbx},
    {".bvh", ReadBvh, WriteBvh},
    {".rbxm", ReadRoblox, WriteRbxm},
    {".rbxmx", ReadRoblox, WriteRbxmx},
    {".rbxl", ReadRoblox, nullptr},
    {".rbxlx", ReadRoblox, nullptr},
    {".dae", ReadWithAssimp, nullptr},
    {".x", ReadWithAssimp, nullptr},
    {".md5mesh", ReadWithAssimp, nullptr},
    {".md5anim", ReadWithAssimp, nullptr},
    {".smd", ReadWithAssimp, nullptr},
    {".keyreel", ReadNative, WriteNative},
}};

std::string Unknown(const fs::path& path) {
  const std::string extension = absl::AsciiStrToLower(path.extension().string());
  return extension.empty() ? "has no extension" : absl::StrCat("Keyreel does not know ", extension, " files");
}

absl::StatusOr<Format> FormatOf(const fs::path& path) {
  const std::string extension = absl::AsciiStrToLower(path.extension().string());
  for (const Format& format : kFormats) {
    if (format.extension == extension) return format;
  }
  const std::string known = absl::StrJoin(
      kFormats, ", ", [](std::string* out, const Format& format) { absl::StrAppend(out, format.extension); });
  return Invalid(path.string(), ": ", Unknown(path), ". Use one of ", known, ".");
}

absl::StatusOr<Writer> WriterOf(const fs::path& path) {
  const absl::StatusOr<Format> format = FormatOf(path);
  if (format.ok() && format->write != nullptr) return format->write;
  std::vector<absl::string_view> written;
  for (const Format& other : kFormats) {
    if (other.write != nullptr) written.push_back(other.extension);
  }
  const std::string cause = format.ok()
                                ? absl::StrCat("Keyreel reads ", format->extension, " files, but does not write them")
                                : Unknown(path);
  return Invalid(path.string(), ": ", cause, ". Use one of ", absl::StrJoin(written, ", "), ".");
}

void AddWarnings(const fs::path& path, const Warnings& from, Warnings& to) {
  for (const std::string& warning : from) to.push_back(absl::StrCat(path.string(), ": ", warning));
}

// The other options apply to every format, or, like a unit, to the file that is written too.
void WarnOfIdleOptions(const Format& format, const v1::ImportOptions& options, Warnings& warnings) {
  if (format.read == ReadFbx) return;
  if (options.preserve_local_transform()) warnings.emplace_back("--preserve-local-transform changes only FBX files.");
  if (format.extension != ".dae" && !(options.convert_scene() && options.convert_scene_unit())) {
    warnings.emplace_back("--no-convert-scene and --no-convert-scene-unit change only FBX and Collada files.");
  }
}

absl::Status Validate(const Document& document) {
  KEYREEL_RETURN_IF_ERROR(keyreel::Validate(document.skeleton));
  if (document.mesh) KEYREEL_RETURN_IF_ERROR(keyreel::Validate(*document.mesh, document.skeleton));
  for (const Clip& clip : document.clips) KEYREEL_RETURN_IF_ERROR(keyreel::Validate(clip, document.skeleton));
  return absl::OkStatus();
}

}  // namespace

bool IsReadable(const fs::path& path) { return FormatOf(path).ok(); }

absl::Status CheckWritable(const fs::path& path) { return WriterOf(path).status(); }

absl::StatusOr<Document> ReadDocument(const fs::path& path, const ReadOptions& options, Warnings& warnings) {
  KEYREEL_RETURN_IF_ERROR(CheckUnit(options.import.unit()));
  KEYREEL_ASSIGN_OR_RETURN(const auto file, InputFile::Open(path));
  KEYREEL_ASSIGN_OR_RETURN(const Format format, FormatOf(path));
  if (file->size() == 0) return Invalid(path.string(), ": the file is empty. Copy or export it again.");
  Warnings found;
  const bool rig_after = format.read != ReadRoblox && (options.rig != nullptr || !options.import.rig().empty());
  ReadOptions reading = options;
  reading.mesh |= rig_after;
  absl::StatusOr<Document> document = format.read(*file, path, reading, found);
  KEYREEL_RETURN_IF_ERROR(AboutFile(path, document.ok() ? Validate(*document) : document.status()));
  WarnOfIdleOptions(format, options.import, found);
  if (rig_after) KEYREEL_RETURN_IF_ERROR(AboutFile(path, ApplyRig(options, *document, found)));
  AddWarnings(path, found, warnings);
  return document;
}

absl::Status WriteDocument(const fs::path& path, const Document& document, const WriteOptions& options,
                           Warnings& warnings) {
  KEYREEL_RETURN_IF_ERROR(CheckUnit(options.unit));
  KEYREEL_ASSIGN_OR_RETURN(const Writer write, WriterOf(path));
  KEYREEL_RETURN_IF_ERROR(AboutFile(path, Validate(document)));
  KEYREEL_ASSIGN_OR_RETURN(const auto file, OutputFile::Create(path));
  Warnings found;
  const absl::Status written = write(document, options, *file, found);
  // The file's own errors name it already.
  KEYREEL_RETURN_IF_ERROR(absl::StartsWith(written.message(), path.string()) ? written : AboutFile(path, written));
  KEYREEL_RETURN_IF_ERROR(file->Commit());
  AddWarnings(path, found, warnings);
  return absl::OkStatus();
}

}  // namespace keyreel
