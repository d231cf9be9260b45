#include "core/formats/table.h"

#include <array>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "core/formats/bvh/bvh.h"
#include "core/formats/fbx/read/animation.h"
#include "core/formats/fbx/write/writer.h"
#include "core/formats/gltf/gltf.h"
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
  Writer write;
};

constexpr std::array<Format, 9> kFormats = {{
    {".glb", ReadGltf, WriteGlb},
    {".gltf", ReadGltf, WriteGltf},
    {".fbx", ReadFbxWithoutMesh, WriteFbx},
    {".bvh", ReadBvh, WriteBvh},
    {".rbxm", ReadRoblox, WriteRbxm},
    {".rbxmx", ReadRoblox, WriteRbxmx},
    {".rbxl", ReadRoblox, nullptr},
    {".rbxlx", ReadRoblox, nullptr},
    {".keyreel", ReadNative, WriteNative},
}};

absl::StatusOr<Format> FormatOf(const fs::path& path) {
  const std::string extension = absl::AsciiStrToLower(path.extension().string());
  for (const Format& format : kFormats) {
    if (format.extension == extension) return format;
  }
  const std::string known = absl::StrJoin(
      kFormats, ", ", [](std::string* out, const Format& format) { absl::StrAppend(out, format.extension); });
  return Invalid(path.string(), ": ",
                 extension.empty() ? "has no extension" : absl::StrCat("Keyreel does not know ", extension, " files"),
                 ". Use one of ", known, ".");
}

void AddWarnings(const fs::path& path, const Warnings& from, Warnings& to) {
  for (const std::string& warning : from) to.push_back(absl::StrCat(path.string(), ": ", warning));
}

absl::Status CheckUnit(double metres) {
  if (std::isfinite(metres) && metres >= 1e-9 && metres <= 1e9) return absl::OkStatus();
  return Invalid("a unit of ", metres, " metres is not usable. Give a positive length, such as 0.01 for centimetres.");
}

absl::Status Validate(const Document& document) {
  KEYREEL_RETURN_IF_ERROR(keyreel::Validate(document.skeleton));
  if (document.mesh) KEYREEL_RETURN_IF_ERROR(keyreel::Validate(*document.mesh, document.skeleton));
  for (const Clip& clip : document.clips) KEYREEL_RETURN_IF_ERROR(keyreel::Validate(clip, document.skeleton));
  return absl::OkStatus();
}

}  // namespace

bool IsReadable(const fs::path& path) { return FormatOf(path).ok(); }

absl::Status CheckWritable(const fs::path& path) {
  KEYREEL_ASSIGN_OR_RETURN(const Format format, FormatOf(path));
  return format.write ? absl::OkStatus() : Invalid(path.string(), ": Keyreel reads such files, but cannot write them.");
}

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
  if (rig_after) KEYREEL_RETURN_IF_ERROR(AboutFile(path, ApplyRig(options, *document, found)));
  AddWarnings(path, found, warnings);
  return document;
}

absl::Status WriteDocument(const fs::path& path, const Document& document, const WriteOptions& options,
                           Warnings& warnings) {
  KEYREEL_RETURN_IF_ERROR(CheckUnit(options.unit));
  KEYREEL_RETURN_IF_ERROR(CheckWritable(path));
  KEYREEL_ASSIGN_OR_RETURN(const Format format, FormatOf(path));
  KEYREEL_RETURN_IF_ERROR(AboutFile(path, Validate(document)));
  KEYREEL_ASSIGN_OR_RETURN(const auto file, OutputFile::Create(path));
  Warnings found;
  const absl::Status written = format.write(document, options, *file, found);
  // The file's own errors name it already.
  KEYREEL_RETURN_IF_ERROR(absl::StartsWith(written.message(), path.string()) ? written : AboutFile(path, written));
  KEYREEL_RETURN_IF_ERROR(file->Commit());
  AddWarnings(path, found, warnings);
  return absl::OkStatus();
}

}  // namespace keyreel
