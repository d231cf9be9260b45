#include "core/formats/table.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "core/edit/flatten.h"
#include "core/formats/assimp/assimp.h"
#include "core/formats/bvh/bvh.h"
#include "core/formats/fbx/mesh/reader.h"
#include "core/formats/fbx/write/writer.h"
#include "core/formats/gltf/gltf.h"
#include "core/formats/import_options.h"
#include "core/formats/json/composition_json.h"
#include "core/formats/krc.h"
#include "core/formats/native.h"
#include "core/formats/roblox/roblox.h"
#include "core/formats/selection.h"
#include "core/formats/stepping.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/file.h"
#include "core/platform/status.h"
#include "keyreel/edit/bake.h"
#include "keyreel/edit/control_rig.h"
#include "keyreel/model/asset.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

struct Format {
  absl::string_view extension;
  Reader read;
  // Null for a format that is only read.
  Writer write;
};

absl::StatusOr<Document> ReadJson(const ByteSource& bytes, const fs::path& /*path*/, const ReadOptions& options,
                                  Warnings& /*warnings*/) {
  KEYREEL_ASSIGN_OR_RETURN(Bundle bundle, ReadCompositionJson(bytes));
  if (!options.link)
    return Invalid("it refers to assets on a server, so it cannot be read here. Upload it, and give its ID.");
  KEYREEL_RETURN_IF_ERROR(options.link(bundle));
  return ToDocument(std::move(bundle));
}

constexpr std::array<Format, 16> kFormats = {{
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
    {".krc", ReadKrc, WriteKrc},
    {".json", ReadJson, WriteCompositionJson},
}};

struct Signature {
  absl::string_view start;
  absl::string_view extension;
};

constexpr std::array<Signature, 9> kSignatures = {{
    {"glTF", ".glb"},
    {"Kaydara FBX Binary", ".fbx"},
    {"; FBX ", ".fbx"},
    {"HIERARCHY", ".bvh"},
    {"<roblox!", ".rbxm"},
    {"<roblox", ".rbxmx"},
    {"<COLLADA", ".dae"},
    {"\x89KEYREEL", ".keyreel"},
    {"\x89KRC", ".krc"},
}};
constexpr uint64_t kSniffedBytes = 512;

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

// Passes over what text may start with: a byte order mark, space and an XML declaration.
absl::string_view WithoutPreamble(absl::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(absl::StripPrefix(text, "\xEF\xBB\xBF"));
  const size_t end = text.find("?>");
  if (!absl::StartsWith(text, "<?xml") || end == absl::string_view::npos) return text;
  return absl::StripLeadingAsciiWhitespace(text.substr(end + 2));
}

// `path`, with another extension if the content has the signature of a format that its own would not read.
fs::path NameByContent(fs::path path, const ByteSource& bytes) {
  const std::string start = bytes.Read(0, std::min(bytes.size(), kSniffedBytes)).value_or("");
  const absl::StatusOr<Format> named = FormatOf(path);
  for (const Signature& signature : kSignatures) {
    if (!absl::StartsWith(WithoutPreamble(start), signature.start)) continue;
    fs::path renamed = fs::path(path).replace_extension(std::string(signature.extension));
    return named.ok() && named->read == FormatOf(renamed)->read ? path : renamed;
  }
  return path;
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

// Leaves only what other programs' formats can be given: keys, without layers. With `steps_itself`, the writer sees to
// interpolation=step and keeps the original keys, which it cannot once layers are baked into them.
absl::Status MakePlain(Document& document, bool steps_itself, Warnings& warnings) {
  KEYREEL_RETURN_IF_ERROR(DecompressClips(document));
  for (Clip& clip : document.clips) {
    if (clip.settings.interpolation() == v1::INTERPOLATION_STEP && (!steps_itself || !clip.layers.empty())) {
      KEYREEL_ASSIGN_OR_RETURN(clip, WithSteppedKeys(std::move(clip)));
      if (!steps_itself) clip.settings.clear_interpolation();
      warnings.push_back(
          absl::StrCat("clip ", Quoted(clip.name),
                       " has interpolation=step, so its keys are written as steps, without their own easings."));
    }
    KEYREEL_ASSIGN_OR_RETURN(clip, FlattenLayers(clip, document.skeleton, warnings));
  }
  return absl::OkStatus();
}

absl::Status BakeRig(Document& document, Warnings& warnings) {
  KEYREEL_ASSIGN_OR_RETURN(const Bundle rigged, OnlyBundle(document));
  KEYREEL_ASSIGN_OR_RETURN(Bundle plain, FromRig(rigged));
  warnings.emplace_back("its control rig is baked to the joints. .keyreel keeps the controls.");
  document = ToDocument(std::move(plain));
  return absl::OkStatus();
}

}  // namespace

std::vector<std::string> FormatExtensions(bool written) {
  std::vector<std::string> extensions;
  for (const Format& format : kFormats) {
    if (!written || format.write != nullptr) extensions.emplace_back(format.extension);
  }
  return extensions;
}

bool IsReadable(const fs::path& path) {
  const absl::StatusOr<Format> format = FormatOf(path);
  return format.ok() && format->read != ReadJson;
}

std::string ExtensionByContent(const fs::path& path) {
  const auto file = InputFile::Open(path);
  return absl::AsciiStrToLower((file.ok() ? NameByContent(path, **file) : path).extension().string());
}

absl::Status BakeComposition(Document& document, Warnings& warnings) {
  KEYREEL_ASSIGN_OR_RETURN(const Bundle composed, OnlyBundle(document));
  warnings.push_back(
      absl::StrCat(TypeWords(TypeOf(composed)), " is baked to a plain clip. .keyreel and .json keep it whole."));
  const auto cooked = [](const auto& part) { return part.second->clip && part.second->clip->compressed; };
  if (absl::c_any_of(composed.dependencies, cooked))
    warnings.emplace_back("it is baked from cooked clips, so it has their error as well as any that the file adds.");
  KEYREEL_ASSIGN_OR_RETURN(Bundle baked, Bake(composed, {}, &warnings));
  document = ToDocument(std::move(baked));
  return absl::OkStatus();
}

absl::Status CheckWritable(const fs::path& path) { return WriterOf(path).status(); }

absl::StatusOr<Document> ReadDocument(const fs::path& path, const ReadOptions& options, Warnings& warnings) {
  KEYREEL_RETURN_IF_ERROR(CheckUnit(options.import.unit()));
  KEYREEL_ASSIGN_OR_RETURN(const auto file, InputFile::Open(path));
  const fs::path proper = NameByContent(path, *file);
  KEYREEL_ASSIGN_OR_RETURN(const Format format, FormatOf(proper));
  if (file->size() == 0) return Invalid(path.string(), ": the file is empty. Copy or export it again.");
  Warnings found;
  if (proper != path && FormatOf(path).ok())
    found.push_back(absl::StrCat("it has the content of a ", format.extension, " file, and is read as one."));
  const bool rig_after = format.read != ReadRoblox && (options.rig != nullptr || !options.import.rig().empty());
  ReadOptions reading = options;
  reading.mesh |= rig_after;
  absl::StatusOr<Document> document = format.read(*file, proper, reading, found);
  KEYREEL_RETURN_IF_ERROR(AboutFile(path, document.ok() ? Validate(*document) : document.status()));
  if (!options.keep_compressed || rig_after) KEYREEL_RETURN_IF_ERROR(AboutFile(path, DecompressClips(*document)));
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
  Document plain = document;
  const bool whole = write == WriteNative || write == WriteCompositionJson;
  if (!whole && plain.composition) KEYREEL_RETURN_IF_ERROR(AboutFile(path, BakeComposition(plain, found)));
  if (!whole && IsRigged(plain.skeleton)) KEYREEL_RETURN_IF_ERROR(AboutFile(path, BakeRig(plain, found)));
  if (!whole && write != WriteKrc)
    KEYREEL_RETURN_IF_ERROR(AboutFile(path, MakePlain(plain, write == WriteGlb || write == WriteGltf, found)));
  const absl::Status written = write(plain, options, *file, found);
  // The file's own errors name it already.
  KEYREEL_RETURN_IF_ERROR(absl::StartsWith(written.message(), path.string()) ? written : AboutFile(path, written));
  KEYREEL_RETURN_IF_ERROR(file->Commit());
  AddWarnings(path, found, warnings);
  return absl::OkStatus();
}

}  // namespace keyreel
